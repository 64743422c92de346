/* Cuts preprocessed C++ into declarations. It knows no types, since the headers that declare those
 * of the host code are never read; it goes by the shape of what it sees, and skips bodies whole. */
#include "target/source/translation.h"

#include "base/text.h"

#define DEVICE_WORDS "__device__ __global__ __constant__ __shared__ __managed__ constexpr consteval"
/* A bracket after one of these holds no parameters. */
#define ATTRIBUTE_WORDS                                                                            \
    "__attribute__ __attribute __launch_bounds__ __align__ __builtin_align__ __cluster_dims__ "    \
    "__maxnreg__ __declspec alignas decltype typeof __typeof__ noexcept throw explicit requires "  \
    "asm __asm __asm__"
#define TRAILING_WORDS "const volatile noexcept override final try throw __attribute__"
#define HOST_STANDARD_NAMES                                                                        \
    "*string string_view vector map set unordered_* list deque *queue stack *stream chrono cout "  \
    "cerr cin endl function thread mutex *_ptr random_device mt19937* *_distribution *_engine "    \
    "filesystem getenv rand time *_error exception"
#define HOST_LIBRARY_NAMES                                                                         \
    "rp_host_handle cudaError* cudaDataType* cudaDeviceProp CUDA_R_* CUDA_C_* hipError* "          \
    "hipDataType hipDeviceProp_t HIP_R_* HIP_C_* cublas* CUBLAS_* cufft* "                         \
    "CUFFT_* cusparse* CUSPARSE_* cudnn* CUDNN_* hipblas* HIPBLAS_* hipfft* HIPFFT_* hipsparse* "  \
    "rocblas* rocfft* rocsparse* nccl* MPI_* boost FILE"

typedef struct {
    rp_translation *translation;
    rp_declaration *parent;
    const rp_namespace *space;
    unsigned depth;
} scope;

#define AT(index) rp_token_at(in->translation, index)

static bool is_name(const scope *in, size_t at)
{
    return AT(at)->kind == RP_TOKEN_NAME;
}

static rp_error *pair_brackets(rp_translation *translation)
{
    rp_token *tokens = translation->tokens.items;
    uint32_t open = UINT32_MAX;
    for (uint32_t i = 0; i < translation->tokens.count; i++) {
        tokens[i].partner = open;
        if (rp_opens(&tokens[i])) open = i;
        const char *text = tokens[i].word->text, *closer = strchr(")]}", text[0]);
        if (!closer || text[1]) continue;
        if (open == UINT32_MAX)
            return rp_fail(RP_COMPILE, "%s:%u: error: this '%s' closes nothing", tokens[i].file,
                           tokens[i].line, text);
        if (tokens[open].word->text[0] != (*text == ')' ? '(' : *text == ']' ? '[' : '{'))
            return rp_fail(RP_COMPILE, "%s:%u: error: '%s' cannot close the '%s' of line %u",
                           tokens[i].file, tokens[i].line, text, tokens[open].word->text,
                           tokens[open].line);
        uint32_t outer = tokens[open].partner;
        tokens[open].partner = i;
        open = outer;
    }
    if (open == UINT32_MAX) return NULL;
    return rp_fail(RP_COMPILE, "%s:%u: error: this '%s' is never closed", tokens[open].file,
                   tokens[open].line, tokens[open].word->text);
}

size_t rp_skip_angles(const rp_translation *translation, size_t at, size_t end)
{
    enum { MAX_ARGUMENT_TOKENS = 1000 };
    if (!rp_is(rp_token_at(translation, at), "<")) return at;
    size_t depth = 1;
    for (size_t i = at + 1, seen = 0; i < end && seen++ < MAX_ARGUMENT_TOKENS;
         i = rp_skip_token(translation, i)) {
        const rp_token *token = rp_token_at(translation, i),
                       *next = rp_token_at(translation, i + 1);
        const rp_token *before = rp_token_at(translation, i - 1);
        if (rp_is(token, ";")) break;
        /* In "N < 4", N is no template. */
        depth += rp_is(token, "<") && before->kind == RP_TOKEN_NAME && !before->word->is_value;
        if (rp_is(token, ">") &&
            !(rp_is(next, "=") && !next->spaced && depth == 1 && token->spaced) && --depth == 0)
            return i + 1;
    }
    return at;
}

/* As rp_skip_angles, where a '<' among the arguments may be a comparison after all. */
static size_t skip_template_head(const scope *in, size_t at, size_t end)
{
    size_t after = rp_skip_angles(in->translation, at, end);
    if (after != at) return after;
    for (size_t i = at; i < end && !rp_is_any(AT(i), "; {"); i = rp_skip_token(in->translation, i))
        if (rp_is(AT(i), ">") && rp_is_any(AT(i + 1), DEVICE_WORDS " __host__ __forceinline__ "
                                                                   "static inline struct void"))
            return i + 1;
    return at;
}

static size_t skip_attributes(const scope *in, size_t at)
{
    for (;;) {
        if (rp_is(AT(at), "[") && rp_is(AT(at + 1), "["))
            at = rp_skip_token(in->translation, at);
        else if (rp_is(AT(at + 1), "(") && rp_is_any(AT(at), ATTRIBUTE_WORDS))
            at = rp_skip_token(in->translation, at + 1);
        else
            return at;
    }
}

typedef struct {
    scope *in;
    rp_declaration *found;
    size_t at, end;
    rp_word *name, *qualifier; /* the last seen of this declarator */
    size_t name_at;
    bool is_typedef, is_function, named;
} reader;

static rp_error *read_scope(scope *in, size_t at, size_t end);

static void add_name(reader *self, rp_word *name)
{
    if (name) *RP_PUSH(self->in->translation->arena, self->found->names) = name;
}

/* Reads NAME<…>::NAME<…>, and so on. */
static void read_name(reader *self)
{
    const scope *in = self->in;
    self->qualifier = NULL;
    for (;;) {
        self->name = AT(self->at)->word;
        self->name_at = self->at;
        self->at = rp_skip_angles(in->translation, self->at + 1, self->end);
        if (!rp_is(AT(self->at), "::")) return;
        self->qualifier = self->name;
        self->at += 1 + rp_is_any(AT(self->at + 1), "~ template");
        if (!is_name(in, self->at) || rp_is(AT(self->at), "operator")) return;
    }
}

static void end_declarator(reader *self)
{
    if (!self->named) add_name(self, self->name);
    if (!self->named && !self->found->qualifier) self->found->qualifier = self->qualifier;
    self->named = true;
}

static rp_error *read_class(reader *self)
{
    const scope *in = self->in;
    bool is_enum = rp_is(AT(self->at), "enum");
    bool is_scoped = is_enum && rp_is_any(AT(self->at + 1), "class struct");
    self->at = skip_attributes(in, self->at + 1 + is_scoped);
    self->name = NULL;
    if (is_name(in, self->at)) read_name(self);
    size_t open = self->at + rp_is(AT(self->at), "final");
    if (rp_is(AT(open), ":"))
        while (open < self->end && !rp_is_any(AT(open), "{ ;"))
            open = rp_skip_token(in->translation, open);
    if (!rp_is_any(AT(open), "{ ;")) return NULL;
    rp_declaration *found = self->found;
    found->kind = RP_DECLARES_TYPE;
    found->qualifier = self->qualifier;
    add_name(self, self->name);
    self->name = self->qualifier = NULL;
    self->at = open;
    if (rp_is(AT(open), ";")) return NULL;
    self->at = rp_skip_token(in->translation, open);
    found->head_end = open;
    if (!rp_is(AT(skip_attributes(in, self->at)), ";")) found->declarators = self->at;
    if (!is_enum)
        return read_scope(&(scope){in->translation, found, NULL, in->depth + 1}, open + 1,
                          self->at - 1);
    for (size_t i = open; !is_scoped && i < self->at - 1;
         i = i == open ? i + 1 : rp_skip_token(in->translation, i))
        if (rp_is_any(AT(i), "{ ,") && is_name(in, i + 1)) {
            add_name(self, AT(i + 1)->word);
            AT(i + 1)->word->is_value = true;
        }
    return NULL;
}

/* From the end of the parameters to the end of the declaration. */
static void read_function_tail(reader *self)
{
    const scope *in = self->in;
    bool in_initialisers = false;
    while (self->at < self->end && !rp_is(AT(self->at), ";")) {
        size_t at = self->at;
        self->at = rp_skip_token(in->translation, at);
        in_initialisers |= rp_is(AT(at), ":");
        self->found->on_device |= rp_is_any(AT(at), DEVICE_WORDS " default delete");
        if (!rp_is(AT(at), "{")) continue;
        if (in_initialisers && (is_name(in, at - 1) || rp_is(AT(at - 1), ">"))) continue;
        self->found->has_body = true;
        if (!rp_is(AT(self->at), "catch")) return;
    }
    self->at += self->at < self->end;
}

static void read_function(reader *self)
{
    const scope *in = self->in;
    rp_declaration *found = self->found;
    size_t open = self->at, close = AT(open)->partner;
    const rp_word *class_name =
        in->parent && in->parent->names.count ? in->parent->names.items[0] : self->qualifier;
    found->kind = RP_DECLARES_FUNCTION;
    found->implicit |=
        self->name && (self->name == class_name ||
                       (class_name && rp_is_listed(self->name->text, "begin end get")));
    for (size_t i = open + 1; i < close;
         i = RP_MAX(rp_skip_token(in->translation, i), rp_skip_angles(in->translation, i, close)))
        found->parameter_count += i == open + 1 || rp_is(AT(i), ",");
    end_declarator(self);
    found->head_end = self->at = close + 1;
    self->is_function = true;
    /* Leaving out a deduction guide or a specialisation would change the meaning of the rest. */
    if (self->name && !in->parent && self->name->for_device && !self->name->for_host)
        found->on_device |= (self->name->is_type && rp_is(AT(self->at), "->")) ||
                            (found->is_template && rp_is(AT(found->begin + 2), ">"));
    /* A macro from a missing header, such as REGISTER(x), may stand with no semicolon. */
    if (self->name_at == found->begin && !found->implicit && is_name(in, self->at) &&
        !rp_is_any(AT(self->at), TRAILING_WORDS))
        return;
    read_function_tail(self);
}

static void read_operator(reader *self)
{
    const scope *in = self->in;
    if (!rp_is(AT(self->at - 1), "::")) self->qualifier = NULL;
    self->name = AT(self->at)->word;
    self->name_at = self->at;
    self->found->implicit = true;
    self->at = rp_skip_token(in->translation, self->at + 1);
    while (self->at < self->end && !rp_is_any(AT(self->at), "( ;"))
        self->at = rp_skip_token(in->translation, self->at);
    if (self->at < self->end && rp_is(AT(self->at), "(")) read_function(self);
}

static void read_parentheses(reader *self)
{
    const scope *in = self->in;
    size_t open = self->at, close = AT(open)->partner;
    const rp_token *first = AT(open + 1);
    bool is_pointer =
        rp_is_any(first, "* & &&") || (rp_is(AT(open + 2), "::") && rp_is(AT(open + 3), "*"));
    bool wraps_name = close == open + 2 && is_name(in, open + 1) && rp_is(AT(close + 1), "(");
    if (!self->named && (is_pointer || wraps_name)) {
        for (size_t i = open + 1; i < close; i = rp_skip_token(in->translation, i))
            if (is_name(in, i)) self->name = AT(i)->word;
        self->qualifier = NULL;
        self->at = close + 1;
        bool returns_pointer = rp_is(AT(close - 1), ")");
        if (!self->is_typedef && rp_is(AT(self->at), "(") && (wraps_name || returns_pointer))
            read_function(self);
        end_declarator(self);
        return;
    }
    /* "const dim3 block(16, N);" is a variable. */
    bool is_value = first->kind == RP_TOKEN_NUMBER || first->kind == RP_TOKEN_LITERAL ||
                    rp_is_any(first, "- ( true false sizeof make_*") ||
                    ((first->word->is_value || first->word->for_device) && !first->word->is_type &&
                     !is_name(in, open + 2));
    if (self->named || self->is_typedef ||
        (is_value && !in->parent && rp_is_any(AT(close + 1), "; ,"))) {
        end_declarator(self);
        self->at = close + 1;
    } else {
        read_function(self);
    }
}

static void skip_initialiser(reader *self)
{
    const scope *in = self->in;
    while (self->at < self->end && !rp_is_any(AT(self->at), ", ;"))
        self->at = is_name(in, self->at) && !AT(self->at)->word->is_value
                       ? rp_skip_angles(in->translation, self->at + 1, self->end)
                       : rp_skip_token(in->translation, self->at);
}

static void read_specifier(reader *self)
{
    const scope *in = self->in;
    const rp_token *token = AT(self->at);
    rp_declaration *found = self->found;
    found->on_device |= rp_is_any(token, DEVICE_WORDS) ||
                        (rp_is_any(token, "texture surface") && rp_is(AT(self->at + 1), "<"));
    found->is_constant |= rp_is(token, "const");
    found->is_static |= rp_is(token, "static");
    found->is_virtual |= rp_is(token, "virtual");
    self->is_typedef |= rp_is(token, "typedef");
    if (self->named || rp_is_any(token, DEVICE_WORDS " const volatile __restrict*"))
        self->at++;
    else
        read_name(self);
}

static rp_error *read_declarators(reader *self)
{
    const scope *in = self->in;
    while (!self->is_function && (self->at = skip_attributes(in, self->at)) < self->end) {
        const rp_token *token = AT(self->at);
        if (rp_is(token, "operator")) {
            read_operator(self);
        } else if (rp_is_any(token, "struct class union enum")) {
            RP_TRY(read_class(self));
        } else if (token->kind == RP_TOKEN_NAME) {
            read_specifier(self);
        } else if (rp_is(token, "(")) {
            read_parentheses(self);
        } else {
            if (rp_is_any(token, "; , = : [ {")) end_declarator(self);
            self->at = rp_skip_token(in->translation, self->at);
            if (rp_is(token, ";")) break;
            if (rp_is(token, "=")) skip_initialiser(self);
            if (rp_is(token, ",")) self->named = false;
        }
    }
    if (self->is_typedef && self->found->kind != RP_DECLARES_TYPE)
        self->found->kind = RP_DECLARES_ALIAS;
    if (self->is_typedef) self->found->declarators = 0;
    return NULL;
}

/* "using", "namespace a = b" and static_assert. */
static void read_statement(reader *self)
{
    const scope *in = self->in;
    size_t first = self->at, last = first;
    while (last + 1 < self->end && !rp_is(AT(last), ";"))
        last = rp_skip_token(in->translation, last);
    self->at = last + 1;
    self->found->kind = rp_is(AT(first), "static_assert")   ? RP_ASSERTS
                        : rp_is(AT(first + 1), "namespace") ? RP_USES_NAMESPACE
                                                            : RP_DECLARES_ALIAS;
    /* Both names are there already. */
    if (rp_is(AT(first), "namespace") && rp_is_any(AT(first + 1), "cub hipcub"))
        self->found->kind = RP_REPEATS;
    bool is_alias = rp_is(AT(skip_attributes(in, first + 2)), "=");
    if (self->found->kind != RP_ASSERTS) add_name(self, AT(is_alias ? first + 1 : last - 1)->word);
}

static bool is_host_name(const rp_translation *translation, size_t at)
{
    const rp_token *token = rp_token_at(translation, at), *next = rp_token_at(translation, at + 1);
    if (token->kind != RP_TOKEN_NAME) return false;
    if (rp_is(rp_token_at(translation, at - 1), "::") &&
        rp_is(rp_token_at(translation, at - 2), "std"))
        return rp_is_any(token, HOST_STANDARD_NAMES);
    if (token->word->for_device || rp_is_any(token, RP_LIBRARY_TYPES)) return false;
    if (token->word->for_host && token->word->is_type) return true;
    if (rp_is(next, "<")) return rp_is_any(token, "vector map unordered_map");
    return rp_is_any(token, HOST_LIBRARY_NAMES) ||
           (rp_is(token, "string") && next->kind == RP_TOKEN_NAME);
}

static bool needs_host(const scope *in, const rp_declaration *found)
{
    if (found->kind == RP_DECLARES_FUNCTION) return !found->on_device;
    bool is_variable = found->kind == RP_DECLARES_VARIABLE;
    if (is_variable && in->parent && !found->is_static) return false;
    if (is_variable && !found->is_constant && !found->on_device) return true;
    if (in->space && rp_same_text(in->space->name->text, "std") && found->names.count &&
        !rp_is_listed(found->names.items[0]->text, "numeric_limits is_* tuple_*"))
        return true;
    /* Elsewhere, a name may be a member or a template's parameter. */
    bool plain = is_variable && !in->parent && !found->is_template && !found->on_device;
    size_t end = found->kind == RP_DECLARES_TYPE ? found->head_end : found->end;
    for (size_t i = found->begin; i < end; i++) {
        const rp_word *word = AT(i)->word;
        bool own = found->names.count && word == found->names.items[0];
        if (is_host_name(in->translation, i) && !(own && !rp_is(AT(i - 1), "::"))) return true;
        own |= rp_is(AT(i - 1 - rp_is(AT(i - 1), "(")), "sizeof");
        if (plain && !own && word->for_host && !word->for_device &&
            !rp_is_any(AT(i - 1), ". -> ::"))
            return true;
    }
    return false;
}

static void add_declaration(const scope *in, rp_declaration *found)
{
    rp_arena *arena = in->translation->arena;
    found->host_only = needs_host(in, found);
    if (in->parent) *RP_PUSH(arena, in->parent->members) = found;
    *RP_PUSH(arena, in->translation->declarations) = found;
    if (in->parent || found->kind >= RP_USES_NAMESPACE) return;
    /* "using std::x;" and "struct library::x" declare nothing of the user's. */
    if (rp_is(AT(found->end - 3), "::") && found->kind == RP_DECLARES_ALIAS && found->names.count &&
        found->names.items[0] == AT(found->end - 2)->word)
        return;
    if (found->qualifier) return;
    RP_EACH (name, found->names) {
        (*name)->for_host |= found->host_only;
        (*name)->for_device |= !found->host_only;
        (*name)->is_value |= found->kind == RP_DECLARES_VARIABLE && !found->is_template;
        (*name)->is_alias |= found->kind == RP_DECLARES_ALIAS;
        (*name)->is_type |= (found->kind == RP_DECLARES_TYPE && !(*name)->is_value) ||
                            found->kind == RP_DECLARES_ALIAS;
    }
}

static rp_error *read_declaration(scope *in, size_t *at, size_t end)
{
    rp_declaration *found = RP_NEW(in->translation->arena, rp_declaration, 1);
    *found = (rp_declaration){.begin = *at, .parent = in->parent, .kind = RP_DECLARES_VARIABLE};
    found->space = in->space;
    reader self = {.in = in, .found = found, .at = *at, .end = end};
    self.at += rp_is(AT(self.at), "extern") && rp_is(AT(self.at + 1), "template");
    bool instantiates = rp_is(AT(self.at), "template") && !rp_is(AT(self.at + 1), "<");
    while (self.at < end && rp_is(AT(self.at), "template")) {
        self.at = skip_template_head(in, self.at + 1, end);
        found->is_template = true;
    }
    if (rp_is_any(AT(self.at), "using namespace static_assert"))
        read_statement(&self);
    else
        RP_TRY(read_declarators(&self));
    if (instantiates) found->kind = RP_REPEATS;
    *at = found->end = RP_MIN(self.at, end);
    add_declaration(in, found);
    return NULL;
}

/* The '{' of a namespace or of extern "C" that starts here; else 0. */
static size_t block_start(const scope *in, size_t at)
{
    if (rp_is(AT(at), "extern"))
        return AT(at + 1)->kind == RP_TOKEN_LITERAL && rp_is(AT(at + 2), "{") ? at + 2 : 0;
    at += rp_is(AT(at), "inline");
    if (!rp_is(AT(at), "namespace")) return 0;
    size_t open = at;
    while (is_name(in, open = skip_attributes(in, open)) || rp_is(AT(open), "::"))
        open++;
    return rp_is(AT(open), "{") ? open : 0;
}

/* What is in an inline namespace, or one without a name, counts as in the one around it. */
static const rp_namespace *enter_block(const scope *in, size_t at, size_t open)
{
    const rp_namespace *space = in->space;
    for (size_t i = at + 1; (i = skip_attributes(in, i)) < open; i++) {
        if (!is_name(in, i) || rp_is_any(AT(i), "namespace inline")) continue;
        AT(i)->word->is_namespace = true;
        if (rp_is(AT(at), "inline") || rp_is(AT(i - 1), "inline")) continue;
        rp_namespace *inner = RP_NEW(in->translation->arena, rp_namespace, 1);
        *inner = (rp_namespace){AT(i)->word, space};
        space = inner;
    }
    return space;
}

static rp_error *read_scope(scope *in, size_t at, size_t end)
{
    if (in->depth > RP_MAX_NESTING)
        return rp_fail(RP_COMPILE, "%s:%u: error: scopes nest more than %d deep", AT(at)->file,
                       AT(at)->line, RP_MAX_NESTING);
    while (at < end) {
        size_t open = in->parent ? 0 : block_start(in, at);
        if (open) {
            scope inner = {in->translation, NULL, enter_block(in, at, open), in->depth + 1};
            RP_TRY(read_scope(&inner, open + 1, AT(open)->partner));
            at = rp_skip_token(in->translation, open);
        } else if (AT(at)->kind == RP_TOKEN_PRAGMA || rp_is(AT(at), ";")) {
            at++;
        } else if (rp_is_any(AT(at), "public private protected") && rp_is(AT(at + 1), ":")) {
            at += 2;
        } else {
            RP_TRY(read_declaration(in, &at, end));
        }
    }
    return NULL;
}

bool rp_is_kernel(const rp_translation *translation, const rp_declaration *function)
{
    for (size_t at = function->begin; at < function->head_end; at++)
        if (rp_is(rp_token_at(translation, at), "__global__")) return true;
    return false;
}

rp_error *rp_find_declarations(rp_translation *translation)
{
    RP_TRY(pair_brackets(translation));
    return read_scope(&(scope){.translation = translation}, 0, translation->tokens.count);
}
