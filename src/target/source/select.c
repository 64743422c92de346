/* Keeps what the unit's kernels and variables name, what that names in turn, and nothing else.
 * It goes by spelling, so it keeps every overload of a function that one is called of. A function
 * for the host alone is never kept, so no host code can run. */
#include "target/source/translation.h"

#include "base/text.h"

#define BUILT_IN_TYPES                                                                             \
    "bool char short int long unsigned signed float double auto size_t int8_t int16_t int32_t "    \
    "int64_t uint8_t uint16_t uint32_t uint64_t rp_int64_t rp_uint64_t uint"

typedef struct {
    rp_translation *translation;
    RP_LIST(rp_declaration *) pending;
    const char *doubt;
} selector;

#define AT(index) rp_token_at(self->translation, index)

static void consider(selector *self, rp_declaration *declaration)
{
    if (!declaration->kept) *RP_PUSH(self->translation->arena, self->pending) = declaration;
}

static void use(selector *self, rp_word *word, bool by_itself, bool inspected)
{
    if (word->mentioned && word->reached >= by_itself && word->inspected >= inspected) return;
    word->mentioned = true;
    word->reached |= by_itself;
    word->inspected |= inspected;
    RP_EACH (dependant, word->dependants)
        consider(self, *dependant);
}

static bool is_member(const rp_declaration *declaration)
{
    return declaration->parent || (declaration->qualifier && !declaration->qualifier->is_namespace);
}

static bool is_named(const rp_declaration *declaration)
{
    RP_EACH (name, declaration->names)
        if (is_member(declaration) ? (*name)->mentioned : (*name)->reached) return true;
    return false;
}

/* An operator is of no use until the user's types among its parameters are. */
static bool has_operands(const selector *self, const rp_declaration *function)
{
    for (size_t i = AT(function->head_end - 1)->partner; i < function->head_end; i++) {
        const rp_word *word = AT(i)->word;
        if (word->is_type && !word->is_alias && !word->is_value && !word->reached) return false;
    }
    return true;
}

static bool is_checkable(const selector *self, const rp_declaration *assertion)
{
    for (size_t i = assertion->begin + 1; i < assertion->end; i++) {
        const rp_token *token = AT(i);
        if (token->doubt || token->gap) return false;
        if (token->kind == RP_TOKEN_NAME && !(token->word->for_device && token->word->reached) &&
            !rp_is_any(token, BUILT_IN_TYPES " sizeof alignof true false"))
            return false;
    }
    return true;
}

static bool is_needed(const selector *self, const rp_declaration *declaration)
{
    if (declaration->parent && !declaration->parent->kept) return false;
    if (declaration->space && !declaration->space->name->reached) return false;
    const rp_word *owner = declaration->qualifier;
    if (owner && owner->is_type && !owner->reached) return false;
    const rp_word *name = declaration->names.count ? declaration->names.items[0] : NULL;
    if (declaration->host_only) {
        /* An array's size is there to be asked for. */
        return declaration->kind == RP_DECLARES_VARIABLE && name && name->inspected &&
               !name->for_device && rp_is_any(AT(declaration->begin), BUILT_IN_TYPES " static");
    }
    switch (declaration->kind) {
    case RP_REPEATS: return false;
    case RP_ASSERTS: return declaration->parent || is_checkable(self, declaration);
    case RP_USES_NAMESPACE:
        return name && (name->is_namespace || name->for_device ||
                        rp_uses_library(self->translation, name->text));
    case RP_DECLARES_FUNCTION:
        if (declaration->implicit) return is_member(declaration) || has_operands(self, declaration);
        /* A friend is found by its arguments, and a virtual function through its object. */
        return declaration->is_virtual || is_named(declaration);
    case RP_DECLARES_TYPE:
        return is_named(declaration) ||
               (declaration->parent && (!name || declaration->declarators));
    default: return declaration->parent || is_named(declaration);
    }
}

/* Notes where a parameter or a local variable hides whatever else has its name. */
static bool declares_local(const selector *self, const rp_declaration *function, size_t at)
{
    if (function->kind != RP_DECLARES_FUNCTION || !rp_is_any(AT(at + 1), "= , ) ; [")) return false;
    size_t type = at - 1, open = AT(at)->partner;
    while (type > function->begin && rp_is_any(AT(type), "* & const __restrict*"))
        type--;
    if (!rp_is_any(AT(type), BUILT_IN_TYPES) || rp_is(AT(type - 1), "extern")) return false;
    if (open == UINT32_MAX || open < function->begin) return false;
    size_t close = AT(open)->partner;
    rp_word *word = AT(at)->word;
    size_t until = close + 1 == function->head_end ? function->end : close;
    if (at >= word->hidden_from && until <= word->hidden_until) return true;
    word->hidden_from = at;
    word->hidden_until = until;
    return true;
}

/* A constant that only a pragma names is still needed. */
static void use_names_in(selector *self, const char *pragma)
{
    RP_SCRATCH(scratch);
    rp_strings names = rp_split(scratch, pragma, " !%&()*+,-./:<=>?[]^|~");
    RP_EACH (name, names) {
        rp_word *word = rp_word_find(&self->translation->words, *name, strlen(*name));
        if (word) use(self, word, true, false);
    }
}

static void keep_token(selector *self, const rp_declaration *declaration, size_t at)
{
    rp_token *token = &self->translation->tokens.items[at];
    token->dropped = false;
    if (!self->doubt) self->doubt = token->doubt;
    if (!self->doubt && at > declaration->begin) self->doubt = token->gap;
    if (token->kind == RP_TOKEN_PRAGMA) use_names_in(self, token->replacement);
    /* "using ns::operator""_x;" is needed once that operator is. */
    if (token->kind == RP_TOKEN_LITERAL && rp_is(AT(at - 1), "operator"))
        use(self, token->word, true, false);
    if (token->kind != RP_TOKEN_NAME) return;
    const rp_word *word = token->word;
    bool local = declares_local(self, declaration, at) ||
                 (at >= word->hidden_from && at < word->hidden_until && !rp_is(AT(at - 1), "::"));
    bool member = rp_is_any(AT(at - 1), ". ->") && !rp_is_any(AT(at + 1), "< ::") && !word->is_type;
    bool inspected = rp_is_any(AT(at - 1 - rp_is(AT(at - 1), "(")), "sizeof decltype");
    use(self, token->word, !local && !member, inspected && !local);
}

static void keep(selector *self, rp_declaration *declaration)
{
    declaration->kept = true;
    for (const rp_namespace *space = declaration->space; space; space = space->outer)
        use(self, space->name, true, false);
    /* "struct Timer {…} timer;" may be needed for its type alone. */
    bool for_host = declaration->declarators && !declaration->parent && !declaration->on_device &&
                    !declaration->is_constant;
    size_t next = 0;
    for (size_t at = declaration->begin; at < declaration->end; at++) {
        if (next < declaration->members.count && at == declaration->members.items[next]->begin) {
            rp_declaration *member = declaration->members.items[next++];
            if (!self->doubt) self->doubt = AT(at)->gap;
            consider(self, member);
            at = RP_MAX(at, member->end - 1);
        } else if (!for_host || !((at >= declaration->declarators && at + 1 < declaration->end) ||
                                  (at < declaration->head_end && rp_is(AT(at), "static")))) {
            keep_token(self, declaration, at);
        }
    }
}

static void settle(selector *self)
{
    while (self->pending.count) {
        rp_declaration *declaration = self->pending.items[--self->pending.count];
        if (!declaration->kept && is_needed(self, declaration)) keep(self, declaration);
    }
}

static void depend_on(selector *self, rp_word *word, rp_declaration *declaration)
{
    *RP_PUSH(self->translation->arena, word->dependants) = declaration;
}

/* A definition may leave out the __device__ that its earlier declaration has. */
static void match_prototype(rp_declaration *definition)
{
    enum { MAX_OVERLOADS = 64 };
    rp_declaration *prototype = NULL;
    rp_word *name = definition->names.items[0];
    for (size_t i = 0; i < name->dependants.count && i < MAX_OVERLOADS; i++) {
        rp_declaration *other = name->dependants.items[name->dependants.count - 1 - i];
        const rp_word *owner = other->parent && other->parent->names.count
                                   ? other->parent->names.items[0]
                                   : other->qualifier;
        if (other->kind != RP_DECLARES_FUNCTION || owner != definition->qualifier ||
            other->parameter_count != definition->parameter_count)
            continue;
        if (other->has_body || other->host_only) return;
        prototype = other;
    }
    if (prototype) definition->host_only = false;
    if (prototype) definition->is_virtual = prototype->is_virtual;
}

static void add_dependencies(selector *self, rp_declaration *declaration)
{
    bool is_function = declaration->kind == RP_DECLARES_FUNCTION;
    if (is_function && declaration->host_only && declaration->has_body && !declaration->parent &&
        declaration->qualifier && declaration->names.count)
        match_prototype(declaration);
    RP_EACH (name, declaration->names)
        depend_on(self, *name, declaration);
    if (declaration->space) depend_on(self, declaration->space->name, declaration);
    if (declaration->qualifier) depend_on(self, declaration->qualifier, declaration);
    if (is_function && declaration->implicit && !declaration->parent)
        for (size_t i = AT(declaration->head_end - 1)->partner; i < declaration->head_end; i++)
            if (AT(i)->word->is_type) depend_on(self, AT(i)->word, declaration);
    for (size_t i = declaration->begin; !declaration->parent && i < declaration->end; i++)
        self->translation->tokens.items[i].dropped = true;
    if (!declaration->parent) consider(self, declaration);
}

/* A class keeps its layout when the host's virtual functions go. */
static void keep_virtual_slots(selector *self)
{
    RP_EACH (each, self->translation->declarations) {
        const rp_declaration *member = *each;
        if (member->kept || !member->is_virtual || !member->parent || !member->parent->kept)
            continue;
        rp_token *first = &self->translation->tokens.items[member->begin];
        first->dropped = false;
        first->replacement = rp_format(self->translation->arena,
                                       " __device__ virtual void rp_host_%zu() {}", member->begin);
    }
}

/* A specialisation can only follow its template. An overload can be anywhere, so for that a header
 * is suspected only if its suffix says that it has device code. */
static void doubt_lost_includes(selector *self)
{
    const rp_translation *translation = self->translation;
    const rp_lost_include *of_device = NULL;
    RP_EACH (lost, translation->lost_includes)
        if (!of_device && rp_is_listed(lost->name, "*.cuh *.cu *.hip *.hip.h")) of_device = lost;
    RP_EACH (each, translation->declarations) {
        const rp_declaration *it = *each;
        if (self->doubt || !it->kept || it->parent || !it->names.count) continue;
        const rp_word *name = it->names.items[0];
        const rp_lost_include *lost = NULL;
        if (it->is_template && name->lost_before < translation->lost_includes.count)
            lost = &translation->lost_includes.items[name->lost_before];
        else if (it->kind == RP_DECLARES_FUNCTION && !rp_is_kernel(translation, it))
            lost = of_device;
        if (!lost) continue;
        self->doubt = rp_format(translation->arena,
                                "%s:%u: error: the kernels use %s, which the missing header %s may "
                                "specialise or overload; give that header's folder with -I, or an "
                                "empty file in its place",
                                lost->line->file, lost->line->line, name->text, lost->name);
    }
}

rp_error *rp_select_device_code(rp_translation *translation)
{
    selector self = {.translation = translation};
    RP_EACH (declaration, translation->declarations)
        add_dependencies(&self, *declaration);
    RP_EACH (root, translation->roots) {
        if (root->kind == RP_TOKEN_NAME) use(&self, root->word, true, false);
        if (root->doubt) self.doubt = root->doubt;
    }
    /* These two kinds depend on all the rest; a directive may bring in an alias, and no more. */
    settle(&self);
    RP_EACH (declaration, translation->declarations)
        if ((*declaration)->kind == RP_USES_NAMESPACE || (*declaration)->kind == RP_ASSERTS)
            consider(&self, *declaration);
    settle(&self);
    keep_virtual_slots(&self);
    doubt_lost_includes(&self);
    return self.doubt ? rp_fail(RP_COMPILE, "%s", self.doubt) : NULL;
}
