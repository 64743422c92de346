#include "workflow/init/instance.h"

#include "target/source/preprocess/macro.h"

#include <ctype.h>
#include <inttypes.h>

enum { USUAL_THREADS = 256, MOST_THREADS = 1024, MOST_MENTIONS = 20 };

#define THREAD_COUNTS "*block_size* *blocksize* *block_dim* block *threads* tpb nt *_tpb"

/* The first row whose patterns fit its name gives an integer parameter its value. */
static const struct {
    const char *names;
    int64_t value;
} NUMBERS[] = {
    {"*warp_size* *warpsize* *wave_size*", 32},
    {"*per_thread* *perthread* *items* *vec* ilp *unroll* *pack* width *warps*", 4},
    {THREAD_COUNTS, USUAL_THREADS},
    {"*tile* *block*", 16},
    {"*dim* *size* *head* *cols* *len* d n m k", 64},
    {"", 4},
};

typedef struct {
    const char *text; /* NULL if nothing says what it is */
    rp_value value;
} argument;
typedef RP_LIST(argument) arguments;

const char *rp_qualified_name(rp_arena *arena, const rp_declaration *declaration, const char *name)
{
    if (declaration->qualifier)
        name = rp_format(arena, "%s::%s", declaration->qualifier->text, name);
    for (; declaration->parent; declaration = declaration->parent)
        if (declaration->parent->names.count)
            name = rp_format(arena, "%s::%s", declaration->parent->names.items[0]->text, name);
    for (const rp_namespace *space = declaration->space; space; space = space->outer)
        name = rp_format(arena, "%s::%s", space->name->text, name);
    return name;
}

/* The tokens as they would be written outside every function; NULL if they cannot be. */
static const char *global_text(rp_walk *walk, rp_span span)
{
    rp_arena *arena = walk->algebra.arena;
    const char *text = "";
    for (size_t at = span.begin; at < span.end; at++) {
        const rp_token *token = RP_TOKEN(at);
        const char *word = token->word->text;
        const rp_declarations *all = rp_names_find(walk->globals, word);
        if (token->kind == RP_TOKEN_NAME && !rp_is(token - 1, "::")) {
            bool is_known = all ? token->word->for_device
                                : rp_built_in_type(walk, word) || rp_is(RP_TOKEN(at + 1), "::") ||
                                      rp_is_any(token, "true false unsigned signed const void");
            if (!is_known || rp_find_binding(walk->scope, 0, word)) return NULL;
            if (all) word = rp_qualified_name(arena, all->items[0], word);
        }
        text = rp_format(arena, "%s%s%s", text, at > span.begin && token->spaced ? " " : "", word);
    }
    rp_error *error = rp_cpp_name_check(text);
    rp_error_free(error);
    return error ? NULL : text;
}

static const rp_c_type *type_of(rp_walk *walk, const rp_head_parameter *parameter)
{
    rp_span span = parameter->declarator;
    return rp_is_any(RP_TOKEN(span.begin), "typename class template")
               ? NULL
               : rp_read_specifiers(walk, &span);
}

static const char *number_text(rp_walk *walk, const rp_c_type *type, int64_t value)
{
    if (type->number == RP_BOOL) return value ? "true" : "false";
    return rp_format(walk->algebra.arena, "%" PRId64, value);
}

static argument read_argument(rp_walk *walk, const rp_head_parameter *parameter, rp_span span)
{
    argument it = {global_text(walk, span), rp_read_type_or_value(walk, span)};
    const rp_c_type *type = type_of(walk, parameter);
    int64_t value;
    if (type && !type->is_enumeration && rp_is_constant(it.value.number, &value))
        it.text = number_text(walk, type, value);
    else if (!it.text && !type && it.value.is_type && !it.value.type->is_enumeration)
        it.text = it.value.type->spelling;
    return it;
}

static arguments read_arguments(rp_walk *walk, const rp_head *head, rp_span list)
{
    arguments all = {0};
    rp_spans spans = rp_split_list(walk->translation, list);
    for (size_t i = 0; i < spans.count && head->template_parameters.count; i++) {
        size_t index = RP_MIN(i, head->template_parameters.count - 1);
        argument it = read_argument(walk, &head->template_parameters.items[index], spans.items[i]);
        *RP_PUSH(walk->algebra.arena, all) = it;
    }
    return all;
}

static char *lower_case(rp_arena *arena, const char *text)
{
    char *lower = rp_format(arena, "%s", text ? text : "");
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

static argument guess_enumerator(rp_walk *walk, const rp_head_parameter *parameter,
                                 const rp_c_type *type)
{
    rp_span span = parameter->declarator;
    span.end -= rp_template_parameter_name(walk, parameter) != NULL;
    span.begin += rp_is(RP_TOKEN(span.begin), "const");
    const char *owner = global_text(walk, span);
    if (!owner || !type->spelling) return (argument){.text = "0"};
    return (argument){rp_format(walk->algebra.arena, "%s::%s", owner, type->spelling),
                      type->members.items[0]->value};
}

/* Whether the kernel has PARAMETER:: or PARAMETER< in it, as no number could. */
static bool is_used_as_class(const rp_walk *walk, const rp_instance *instance, const char *name)
{
    const rp_declaration *kernel = instance->head.declaration;
    for (size_t at = kernel->begin; at < kernel->end; at++)
        if (rp_is(RP_TOKEN(at), name) && rp_is_any(RP_TOKEN(at + 1), ":: <")) return true;
    return false;
}

/* The type for which a class that the kernel gives this parameter is specialised, where the class's
 * own template is empty and float is not among them; else NULL. */
static const char *only_specialised_type(rp_walk *walk, const rp_instance *instance,
                                         const char *name)
{
    const rp_declaration *kernel = instance->head.declaration;
    for (size_t at = kernel->begin; at < kernel->end; at++) {
        if (!rp_is(RP_TOKEN(at), name) || !rp_is(RP_TOKEN(at - 1), "<")) continue;
        const rp_declarations *all = rp_names_find(walk->globals, RP_TOKEN(at - 2)->word->text);
        const char *found = NULL;
        bool takes_float = false;
        for (size_t i = 0; all && i < all->count; i++) {
            rp_span own = rp_specialised_for(walk, all->items[i]);
            const char *text = rp_span_is_empty(own) ? NULL : global_text(walk, own);
            takes_float |= text ? rp_same_text(text, "float") : all->items[i]->members.count > 0;
            if (!found && text && !strchr(text, ',')) found = text;
        }
        if (found && !takes_float) return found;
    }
    return NULL;
}

/* Whether the kernel calls a value of this type. */
static bool is_called(const rp_walk *walk, const rp_instance *instance, const char *name)
{
    const rp_declaration *kernel = instance->head.declaration;
    const rp_word *value = NULL;
    for (size_t at = instance->head.open; at < kernel->end; at++) {
        const rp_token *token = RP_TOKEN(at), *next = RP_TOKEN(at + 1);
        if (token->word == value && rp_is(next, "(")) return true;
        if (!rp_is(token, name)) continue;
        if (rp_is_any(next, "( {") && next->partner == at + 2 && rp_is(RP_TOKEN(at + 3), "("))
            return true;
        if (!value && next->kind == RP_TOKEN_NAME && !rp_is(RP_TOKEN(at + 2), "("))
            value = next->word;
    }
    return false;
}

static argument first_functor(rp_walk *walk)
{
    RP_EACH (each, walk->translation->declarations) {
        const rp_declaration *member = *each, *owner = member->parent;
        if (!owner || owner->parent || !owner->names.count || member->host_only ||
            !member->implicit || rp_template_parameters(walk->translation, owner).count > 1)
            continue;
        size_t at =
            rp_find_in_span(walk->translation, (rp_span){member->begin, member->end}, "operator");
        if (at == member->end || !rp_is(RP_TOKEN(at + 1), "(")) continue;
        const char *name =
            rp_qualified_name(walk->algebra.arena, owner, owner->names.items[0]->text);
        return (argument){owner->is_template ? rp_format(walk->algebra.arena, "%s<float>", name)
                                             : name,
                          rp_look_up(walk, owner->names.items[0], (rp_span){0})};
    }
    return (argument){0};
}

static argument guess_type(rp_walk *walk, const rp_instance *instance, const char *name)
{
    const char *lower = lower_case(walk->algebra.arena, name);
    const char *text = only_specialised_type(walk, instance, name);
    bool is_for_pytorch = rp_word_find(&walk->translation->words, "c10", strlen("c10"));
    if (is_used_as_class(walk, instance, name)) return (argument){0};
    if (is_called(walk, instance, name)) return first_functor(walk);
    if (!text)
        text = rp_is_listed(lower, "*idx* *index* int* *offset* id_t idtype") ? "int"
               : !rp_is_listed(lower, "*fp8*")                                ? "float"
               : is_for_pytorch                                               ? "c10::Float8_e4m3fn"
                                                                              : "__nv_fp8_e4m3";
    const char *colon = strrchr(text, ':');
    const rp_c_type *type = rp_built_in_type(walk, colon ? colon + 1 : text);
    return (argument){text, {type, .is_type = type != NULL}};
}

static argument guess_argument(rp_walk *walk, const rp_instance *instance,
                               const rp_head_parameter *parameter)
{
    const char *name = lower_case(walk->algebra.arena, rp_template_parameter_name(walk, parameter));
    const rp_c_type *type = type_of(walk, parameter);
    const char *own = rp_template_parameter_name(walk, parameter);
    if (!type) return guess_type(walk, instance, own ? own : "");
    if (type->is_enumeration) return guess_enumerator(walk, parameter, type);
    size_t row = 0;
    while (row + 1 < RP_COUNT(NUMBERS) && !rp_is_listed(name, NUMBERS[row].names))
        row++;
    int64_t value = type->number == RP_BOOL ? 0 : NUMBERS[row].value;
    if (value == USUAL_THREADS && instance->block[0]) value = instance->block[0];
    return (argument){number_text(walk, type, value),
                      {.number = rp_constant(&walk->algebra, value)}};
}

/* The simple statements of a host's function, as far as a launch, set what that launch names. */
static void follow_up_to(rp_walk *walk, const rp_declaration *function, size_t launch)
{
    rp_head head;
    rp_caller caller;
    if (!rp_read_head(walk->translation, function, &head) ||
        !rp_enter(walk, function, (rp_span){0}, &caller))
        return;
    RP_EACH (parameter, head.parameters)
        rp_bind(walk, &walk->scope, RP_TOKEN(parameter->declarator.end - 1)->word->text,
                (rp_value){0});
    size_t start = head.body;
    for (size_t at = head.body; at < launch; at++) {
        const rp_token *token = RP_TOKEN(at);
        /* dim3 block{16, 16} is one statement. */
        bool is_list = rp_is(token, "{") && token->partner < launch &&
                       rp_is(RP_TOKEN(token->partner + 1), ";");
        if (is_list || (rp_is(token, "(") && token->partner < launch)) at = token->partner;
        if (rp_is(token, ";") && !rp_is_any(RP_TOKEN(start), "if else for while do case return"))
            rp_follow(walk, (rp_span){start, at});
        if (!is_list && rp_is_any(token, "; { }")) start = at + 1;
    }
}

/* The span of the block in a launch whose kernel's name ends before `after`; or an empty one. */
static rp_span find_block(const rp_walk *walk, size_t name, size_t after, size_t end)
{
    rp_span list = {after + 1, after + 1};
    size_t place = 1;
    if (rp_is(RP_TOKEN(after), "<<<")) {
        while (list.end < end &&
               !(rp_is(RP_TOKEN(list.end), ">") && rp_is(RP_TOKEN(list.end + 1), ">") &&
                 rp_is(RP_TOKEN(list.end + 2), ">")))
            list.end = rp_skip_token(walk->translation, list.end);
    } else {
        size_t open = RP_TOKEN(name)->partner;
        /* The name may be within brackets of its own. */
        if (open < name && rp_is(RP_TOKEN(open - 1), "HIP_KERNEL_NAME")) open--;
        if (open < name && rp_is(RP_TOKEN(open - 1), "(")) open--;
        if (open < name && rp_is_any(RP_TOKEN(open - 1),
                                     "hipLaunchKernelGGL *aunchKernel *aunchCooperativeKernel"))
            list = (rp_span){open + 1, RP_TOKEN(open)->partner};
        place = 2;
    }
    rp_spans items = rp_split_list(walk->translation, list);
    return place < items.count ? items.items[place] : (rp_span){0};
}

static void read_block(rp_walk *walk, rp_span span, int64_t *out_block)
{
    rp_value block = rp_construct(walk, rp_built_in_type(walk, "dim3"), span);
    int64_t lengths[3], threads = 1;
    if (rp_span_is_empty(span) || block.members.count != 3) return;
    for (size_t i = 0; i < 3; i++) {
        if (!rp_is_constant(block.members.items[i]->value.number, &lengths[i]) || lengths[i] < 1 ||
            lengths[i] > MOST_THREADS)
            return;
        threads *= lengths[i];
    }
    if (threads <= MOST_THREADS) memcpy(out_block, lengths, sizeof lengths);
}

/* A place where the source launches the kernel, or instantiates it. */
typedef struct {
    arguments arguments;
    int64_t block[3];
    size_t knowledge; /* how much of those it says */
} mention;

static mention read_mention(const rp_instance *instance, const rp_declaration *user, size_t at)
{
    const rp_translation *translation = instance->translation;
    rp_walk *walk = rp_walk_new(translation->arena, translation, instance->globals);
    mention it = {0};
    follow_up_to(walk, user, at);
    size_t after = RP_MAX(at + 1, rp_skip_angles(translation, at + 1, user->end));
    it.arguments = read_arguments(walk, &instance->head, (rp_span){at + 2, after - 1});
    read_block(walk, find_block(walk, at, after, user->end), it.block);
    it.knowledge = it.block[0] > 0;
    RP_EACH (each, it.arguments)
        it.knowledge += each->text != NULL;
    return it;
}

static mention find_best_mention(const rp_instance *instance)
{
    const rp_translation *translation = instance->translation;
    const rp_word *name = instance->head.declaration->names.items[0];
    mention best = {0};
    size_t count = 0;
    RP_EACH (each, translation->declarations) {
        const rp_declaration *user = *each;
        if (user->kind != RP_REPEATS &&
            (user->kind != RP_DECLARES_FUNCTION || rp_is_kernel(translation, user)))
            continue;
        for (size_t at = user->begin; at < user->end && count < MOST_MENTIONS; at++) {
            if (rp_token_at(translation, at)->word != name) continue;
            mention it = read_mention(instance, user, at);
            if (it.knowledge > best.knowledge) best = it;
            count++;
        }
    }
    return best;
}

static int64_t find_most_threads(rp_walk *walk, const rp_instance *instance)
{
    int64_t most = 0;
    rp_heads heads = rp_find_kernel_heads(walk->translation);
    RP_EACH (head, heads)
        if (RP_TOKEN(head->name)->word == RP_TOKEN(instance->head.name)->word &&
            !head->is_specialisation)
            rp_is_constant(rp_evaluate(walk, head->bounds).number, &most);
    return RP_MIN(RP_MAX(most, 0), MOST_THREADS);
}

static bool is_pack(const rp_walk *walk, const rp_head_parameter *parameter)
{
    return rp_find_in_span(walk->translation, parameter->declarator, "...") <
           parameter->declarator.end;
}

static void choose_arguments(rp_walk *walk, rp_instance *instance, arguments known, bool are_given)
{
    rp_arena *arena = walk->algebra.arena;
    rp_head_parameters parameters = instance->head.template_parameters;
    rp_strings texts = {0};
    for (size_t i = 0; i < RP_MAX(parameters.count, known.count); i++) {
        const rp_head_parameter *parameter = &parameters.items[RP_MIN(i, parameters.count - 1)];
        argument it = i < known.count ? known.items[i] : (argument){0};
        if (it.text && !are_given && !instance->guessed)
            instance->guessed = "as the source has them";
        if (!it.text && i >= known.count && !rp_span_is_empty(parameter->value)) {
            it.value = rp_read_type_or_value(walk, parameter->value);
        } else if (!it.text && (i < known.count || !is_pack(walk, parameter))) {
            it = guess_argument(walk, instance, parameter);
            instance->guessed = "from their names";
            if (!it.text && !instance->unknown)
                instance->unknown = rp_template_parameter_name(walk, parameter);
        }
        if (it.text) *RP_PUSH(arena, texts) = it.text;
        const char *name = rp_template_parameter_name(walk, parameter);
        *RP_PUSH(arena, instance->template) = rp_bind(walk, &walk->scope, name, it.value);
        int64_t value = 0;
        if (rp_is_listed(lower_case(arena, name), THREAD_COUNTS) &&
            rp_is_constant(it.value.number, &value) && value >= 32 && value <= MOST_THREADS)
            instance->threads = value;
    }
    if (parameters.count)
        instance->name = rp_format(arena, "%s<%s>", instance->name, rp_join(arena, texts, ", "));
}

rp_instance rp_choose_instance(const rp_translation *translation, const rp_head *head,
                               rp_span given)
{
    rp_arena *arena = translation->arena;
    const rp_declaration *kernel = head->declaration;
    rp_instance instance = {translation, rp_index_globals(translation), *head,
                            .name = rp_qualified_name(arena, kernel, kernel->names.items[0]->text)};
    rp_walk *walk = rp_walk_new(arena, translation, instance.globals);
    mention found = find_best_mention(&instance);
    bool are_given = !rp_span_is_empty(given);
    if (are_given) {
        rp_spans spans = rp_split_list(translation, given);
        arguments own = read_arguments(walk, head, given);
        for (size_t i = 0; i < own.count; i++) {
            argument *it = &own.items[i];
            /* The source's block is for its own numbers. */
            if (!it->value.is_type && (i >= found.arguments.count ||
                                       !rp_same_text(it->text, found.arguments.items[i].text)))
                memset(found.block, 0, sizeof found.block);
            it->text =
                rp_spell(arena, RP_TOKEN(spans.items[i].begin), RP_TOKEN(spans.items[i].end));
        }
        found.arguments = own;
    }
    memcpy(instance.block, found.block, sizeof found.block);
    choose_arguments(walk, &instance, found.arguments, are_given);
    instance.most_threads = find_most_threads(walk, &instance);
    return instance;
}
