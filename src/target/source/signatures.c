/* A kernel's type says nothing of its launch bounds or its default arguments. So each declaration
 * of such a kernel is followed by that of a companion function, with the same template parameters
 * and result, whose body works them out. The compiler then picks the companion, and its template
 * arguments, as it picks the kernel. kernels/signature.h has the other half. */
#include "target/source/signatures.h"

#include "target/source/heads.h"
#include "target/source/preprocess/macro.h"

#define AT(index) rp_token_at(translation, index)

#define ATTRIBUTES                                                                                 \
    "__attribute__ __attribute __launch_bounds__ __cluster_dims__ __maxnreg__ __block_size__ "     \
    "__declspec"

typedef enum { BOUNDS, DEFAULTS } topic;
static const char *const PREFIXES[] = {"rp_bounds_of_", "rp_defaults_of_"};

static void copy_tokens(FILE *out, const rp_translation *translation, rp_span span)
{
    for (size_t at = span.begin; at < span.end; at++) {
        const rp_token *token = AT(at);
        if (token->dropped || rp_is(token, "__grid_constant__") || token->kind == RP_TOKEN_PRAGMA)
            continue;
        if (at == span.begin || token->spaced || token->apart) fputc(' ', out);
        fputs(rp_token_text(token), out);
    }
}

static void copy_specifiers(FILE *out, const rp_translation *translation, rp_span span)
{
    for (size_t at = span.begin; at < span.end; at++) {
        size_t last = at;
        if (rp_is_any(AT(at), ATTRIBUTES) && rp_is(AT(at + 1), "("))
            last = AT(at + 1)->partner;
        else if (rp_is(AT(at), "[") && rp_is(AT(at + 1), "["))
            last = AT(at)->partner;
        else if (rp_is(AT(at), "extern"))
            last += AT(at + 1)->kind == RP_TOKEN_LITERAL;
        else if (!rp_is(AT(at), "__global__"))
            continue;
        copy_tokens(out, translation, (rp_span){span.begin, at});
        if (rp_is(AT(at), "__global__")) fputs(" __device__", out);
        span.begin = (at = last) + 1;
    }
    copy_tokens(out, translation, span);
}

/* How many things this declaration says on the topic. */
static size_t statements_of(const rp_head *head, topic about)
{
    if (about == BOUNDS) return !rp_span_is_empty(head->bounds);
    size_t count = 0;
    RP_EACH (parameter, head->parameters)
        count += !rp_span_is_empty(parameter->value);
    return count;
}

static void write_body(FILE *out, const rp_translation *translation, const rp_head *head,
                       topic about)
{
    fputs(" {", out);
    if (about == BOUNDS && statements_of(head, about)) {
        fputs(" rp_out.bound(", out);
        copy_tokens(out, translation, head->bounds);
        fputs(");", out);
    }
    for (size_t i = 0; about == DEFAULTS && i < head->parameters.count; i++) {
        if (rp_span_is_empty(head->parameters.items[i].value)) continue;
        fprintf(out, " ::reprise::set_default<%zu>(rp_out, rp_kernel,", i);
        copy_tokens(out, translation, head->parameters.items[i].value);
        fputs(");", out);
    }
    fputs(" }", out);
}

static void append(rp_translation *translation, const rp_declaration *declaration, const char *text)
{
    size_t last = declaration->end - 1;
    while (AT(last)->dropped)
        last--;
    const char *own = rp_token_text(AT(last));
    rp_replace(translation, last, last, rp_format(translation->arena, "%s%s", own, text));
}

static void add_companion(rp_translation *translation, const rp_head *head, topic about,
                          bool with_body)
{
    const rp_declaration *kernel = head->declaration;
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    copy_specifiers(out, translation, (rp_span){kernel->begin, head->name});
    fprintf(out, " %s%s", PREFIXES[about], AT(head->name)->word->text);
    copy_tokens(out, translation, (rp_span){head->name + 1, head->open});
    fputs("(::reprise::traits &rp_out, void (*rp_kernel)(", out);
    RP_EACH (parameter, head->parameters) {
        if (parameter > head->parameters.items) fputc(',', out);
        copy_tokens(out, translation, parameter->declarator);
    }
    fputs("))", out);
    copy_specifiers(out, translation, (rp_span){kernel->head_end, head->body});
    if (with_body)
        write_body(out, translation, head, about);
    else
        fputc(';', out);
    append(translation, kernel, rp_text_end(translation->arena, &builder));
}

static const rp_word *owner_of(const rp_declaration *it)
{
    if (it->qualifier) return it->qualifier;
    if (it->parent && it->parent->names.count) return it->parent->names.items[0];
    return it->space ? it->space->name : NULL;
}

static bool look_alike(const rp_translation *translation, const rp_head *a, const rp_head *b)
{
    if (owner_of(a->declaration) != owner_of(b->declaration) ||
        a->is_specialisation != b->is_specialisation || a->open - a->name != b->open - b->name ||
        a->template_parameters.count != b->template_parameters.count ||
        a->parameters.count != b->parameters.count)
        return false;
    for (size_t i = 0; a->name + i < a->open; i++)
        if (AT(a->name + i)->word != AT(b->name + i)->word) return false;
    return true;
}

/* For each declaration, the definition of its function; the declaration itself if there is none.
 * Overloads that look alike are taken to be defined in the order in which they were declared. */
static size_t definition_of(const rp_translation *translation, rp_heads heads, size_t index)
{
    const rp_head *head = &heads.items[index];
    size_t rank = 0, found = index;
    if (head->declaration->has_body) return index;
    for (size_t i = 0; i < index; i++)
        rank +=
            !heads.items[i].declaration->has_body && look_alike(translation, head, &heads.items[i]);
    for (size_t i = 0; i < heads.count; i++) {
        if (!heads.items[i].declaration->has_body ||
            !look_alike(translation, head, &heads.items[i]))
            continue;
        found = i;
        if (rank-- == 0) break;
    }
    return found;
}

/* False if no declaration of this name says anything on the topic. */
static bool add_companions(rp_translation *translation, rp_heads heads, topic about)
{
    size_t statements = 0;
    RP_EACH (head, heads)
        statements += statements_of(head, about);
    if (!statements) return false;

    /* Of a function's declarations, the last that says the most is the one that counts. */
    size_t *definitions = RP_NEW(translation->arena, size_t, heads.count);
    const rp_head **sources = RP_NEW(translation->arena, const rp_head *, heads.count);
    for (size_t i = 0; i < heads.count; i++) {
        definitions[i] = definition_of(translation, heads, i);
        const rp_head **source = &sources[definitions[i]];
        if (!*source || statements_of(&heads.items[i], about) >= statements_of(*source, about))
            *source = &heads.items[i];
    }
    for (size_t i = 0; i < heads.count; i++) {
        const rp_head *head = &heads.items[i], *source = sources[definitions[i]];
        /* A specialisation that says nothing has what its template says. */
        if (!head->is_specialisation || statements_of(source, about))
            add_companion(translation, head, about, head == source);
    }
    return true;
}

/* "using space::kernel;" must bring the companion along. */
static void follow_using(rp_translation *translation, const rp_word *name, topic about)
{
    RP_EACH (each, translation->declarations) {
        const rp_declaration *it = *each;
        if (AT(it->begin)->dropped || it->kind != RP_DECLARES_ALIAS ||
            !rp_is(AT(it->begin), "using") || AT(it->end - 2)->word != name ||
            !rp_is(AT(it->end - 3), "::"))
            continue;
        const char *start = rp_spell(translation->arena, AT(it->begin), AT(it->end - 2));
        append(translation, it,
               rp_format(translation->arena, " %s%s%s;", start, PREFIXES[about], name->text));
    }
}

/* A kernel's name in the program, with its macros expanded. */
typedef struct {
    rp_tokens tokens;
    const rp_token *own; /* the one without the namespaces and the template arguments; or NULL */
} kernel_name;

static kernel_name read_name(rp_translation *translation, const char *text)
{
    rp_expander expander = {.words = &translation->words};
    kernel_name name = {0};
    expander.error = rp_tokenise(&translation->words, "the program's names",
                                 (rp_bytes){(const uint8_t *)text, strlen(text)}, &name.tokens);
    if (name.tokens.count)
        name.tokens =
            rp_expand(&expander, name.tokens.items, name.tokens.items + name.tokens.count);
    rp_error_free(expander.error); /* the preprocessor has met it already */
    RP_EACH (token, name.tokens)
        token->spaced |= token->apart;
    for (size_t i = 0; i < name.tokens.count && !rp_is(&name.tokens.items[i], "<"); i++)
        if (name.tokens.items[i].kind == RP_TOKEN_NAME) name.own = &name.tokens.items[i];
    return name;
}

/* What is done once for all the instances of a template. */
typedef struct {
    bool has[2]; /* a companion on each topic */
    bool cooperative;
} findings;

static bool may_synchronise_grid(const rp_translation *translation, const rp_word *name)
{
    const rp_word *grid = rp_word_find(&translation->words, "this_grid", strlen("this_grid"));
    if (!grid || !grid->mentioned) return false;
    const rp_names *names = rp_reach(translation, name).names;
    return rp_names_find(names, "this_grid") &&
           (rp_names_find(names, "sync") || rp_names_find(names, "barrier_arrive") ||
            rp_names_find(names, "is_valid"));
}

static findings examine(rp_translation *translation, rp_heads all, const rp_word *name)
{
    rp_heads heads = {0};
    RP_EACH (head, all)
        if (!AT(head->name)->dropped && AT(head->name)->word == name)
            *RP_PUSH(translation->arena, heads) = *head;
    /* A GPU's own compiler sees to the bounds. Those of an archive may need a missing header. */
    bool needs_bounds = translation->dialect == RP_DIALECT_HOST &&
                        (translation->unit->vetted || !translation->missing_headers.count);
    findings found = {.cooperative = may_synchronise_grid(translation, name)};
    for (topic about = needs_bounds ? BOUNDS : DEFAULTS; about <= DEFAULTS; about++) {
        found.has[about] = add_companions(translation, heads, about);
        if (found.has[about]) follow_using(translation, name, about);
    }
    return found;
}

static const char *companion_calls(rp_arena *arena, kernel_name name, size_t index, findings found)
{
    const char *calls = "";
    for (topic about = BOUNDS; about <= DEFAULTS; about++)
        if (found.has[about])
            calls =
                rp_format(arena, "%s %s %s%s(rp_out, reprise_kernel_%zu());", calls,
                          rp_spell(arena, name.tokens.items, name.own), PREFIXES[about],
                          rp_spell(arena, name.own, name.tokens.items + name.tokens.count), index);
    return calls;
}

static bool is_for_hip(const rp_translation *translation)
{
    return translation->is_hip &&
           !rp_is_listed(translation->unit->module->files.items[0].name, "*.cu *.cuh");
}

static void define_signature(FILE *out, const rp_translation *translation, size_t index,
                             findings found, const char *calls)
{
    rp_arena *arena = translation->arena;
    const char *variable = rp_format(arena, "reprise_signature_%zu", index);
    const char *type = rp_format(arena, "reprise::signature<reprise_kernel_%zu, %d>", index,
                                 found.cooperative * RP_MAY_SYNCHRONISE_GRID |
                                     found.has[DEFAULTS] * RP_HAS_DEFAULTS |
                                     is_for_hip(translation) * RP_WRITTEN_FOR_HIP);
    fprintf(out,
            "#line 1 \"the program's kernel name\"\ntypedef decltype(&%s) reprise_kernel_%zu; ",
            translation->unit->kernels.items[index], index);
    if (translation->dialect == RP_DIALECT_HOST)
        fprintf(out, "static %s %s = {}; ", type, variable);
    else
        fprintf(out, "extern \"C\" { __device__ %s %s = {}; } ", type, variable);
    /* The host completes it as the library is loaded, and a GPU in a kernel of one thread. */
    const char *body =
        rp_format(arena, "{ reprise::traits &rp_out = %s.traits; %s", variable, calls);
    if (*calls && translation->dialect == RP_DIALECT_HOST)
        fprintf(out, "static int reprise_completed_%zu = [] %s return 0; }();", index, body);
    else if (*calls)
        fprintf(out, "extern \"C\" __global__ void %s_complete() %s }", variable, body);
    fputc('\n', out);
}

const char *rp_define_signatures(rp_translation *translation)
{
    rp_arena *arena = translation->arena;
    rp_heads heads = rp_find_kernel_heads(translation);
    rp_names *examined = rp_names_new(arena);
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    for (size_t i = 0; i < translation->unit->kernels.count; i++) {
        kernel_name name = read_name(translation, translation->unit->kernels.items[i]);
        findings *found = name.own ? rp_names_find(examined, name.own->word->text) : NULL;
        if (!found) {
            found = RP_NEW(arena, findings, 1);
            if (name.own) *found = examine(translation, heads, name.own->word);
            if (name.own) rp_names_set(examined, name.own->word->text, found);
        }
        define_signature(out, translation, i, *found,
                         name.own ? companion_calls(arena, name, i, *found) : "");
    }
    return rp_text_end(arena, &builder);
}
