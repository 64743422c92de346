/* A statement of PTX becomes the call of a lambda, whose arguments are the statement's operands. */
#include "target/source/assembly.h"

#include "target/source/amd_assembly.h"
#include "target/source/ptx/ptx.h"

#include <ctype.h>

#define AT(index) rp_token_at(translation, index)

typedef struct {
    size_t open, close; /* its parentheses */
    const char *text;
    rp_ptx_registers bindings;
    RP_LIST(size_t) expressions; /* the parenthesis that opens each binding's */
    bool has_known_shape;
} statement;

/* Only these escapes have a use in PTX. Any other leaves a backslash, which no instruction has. */
static void write_literal(FILE *out, const char *literal)
{
    for (const char *at = literal + 1; *at && at[1]; at++) {
        bool is_blank = *at == '\\' && strchr("ntr", at[1]);
        fputc(!is_blank ? *at : *++at == 'n' ? '\n' : ' ', out);
    }
}

/* Joins the literals from *at on, as far as the limit allows, and moves *at past those. */
static const char *read_text(rp_arena *arena, const rp_translation *translation, size_t *at)
{
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    for (size_t size = 0; *AT(*at)->word->text == '"'; ++*at) {
        size += strnlen(AT(*at)->word->text, RP_PTX_MAX_TEXT + 1);
        if (size > RP_PTX_MAX_TEXT) break;
        write_literal(out, AT(*at)->word->text);
    }
    return rp_text_end(arena, &builder);
}

static bool read_constraint(const char *at, bool is_output, rp_ptx_register *out)
{
    static const char letters[] = "nhrfld";
    static const unsigned bits[] = {0, 16, 32, 32, 64, 64};
    *out = (rp_ptx_register){.is_writable = is_output, .is_set = *at != '='};
    if (is_output && *at != '=' && *at != '+') return false;
    at += is_output;
    at += is_output && *at == '&';
    const char *letter = *at ? strchr(letters + is_output, *at) : NULL;
    if (letter) out->bits = bits[letter - letters];
    return letter && !at[1];
}

static bool read_operands(rp_arena *arena, const rp_translation *translation, statement *self,
                          size_t at)
{
    enum { TEXT, OUTPUTS, INPUTS, CLOBBERS };
    for (size_t section = TEXT; at < self->close; at++) {
        const char *word = AT(at)->word->text;
        if (rp_is_any(AT(at), ": ::")) {
            section += strlen(word);
        } else if (section == TEXT || section > CLOBBERS) {
            return false;
        } else if (section != CLOBBERS && !rp_is(AT(at), ",")) {
            const char *constraint = read_text(arena, translation, &at);
            if (!rp_is(AT(at), "(") || self->bindings.count == RP_PTX_MAX_BINDINGS ||
                !read_constraint(constraint, section == OUTPUTS, RP_PUSH(arena, self->bindings)))
                return false;
            *RP_PUSH(arena, self->expressions) = at;
            at = AT(at)->partner;
        }
    }
    return true;
}

/* `open` is 0 if the keyword starts no statement. */
static statement read_statement(rp_arena *arena, const rp_translation *translation, size_t at)
{
    statement self = {.open = at + 1};
    while (rp_is_any(AT(self.open), "volatile __volatile* inline goto"))
        self.open++;
    if (!rp_is(AT(self.open), "(")) return (statement){0};
    self.close = AT(self.open)->partner;
    at = self.open + 1;
    self.text = read_text(arena, translation, &at);
    self.has_known_shape = read_operands(arena, translation, &self, at);
    return self;
}

/* PTX has a dot within nearly every instruction, and AMD's assembly in none. */
static bool looks_like_ptx(const char *text)
{
    for (const char *dot = text; *dot && (dot = strchr(dot + 1, '.'));)
        if (isalnum((unsigned char)dot[-1]) && isalpha((unsigned char)dot[1])) return true;
    return rp_starts_with(text, "trap;");
}

static rp_error *translate(rp_arena *arena, const rp_translation *translation,
                           const statement *self, rp_ptx_code *out_code)
{
    if (!self->has_known_shape)
        return rp_fail(RP_DECLINED, "a constraint that is not PTX's, or too long a statement");
    return rp_ptx_translate(arena, self->text, self->bindings,
                            translation->dialect == RP_DIALECT_HOST, out_code);
}

static const char *reason_for(rp_arena *arena, const rp_translation *translation, size_t at,
                              rp_error *cause)
{
    const char *reason = rp_format(
        arena, "%s:%u: the kernel uses inline assembly (%s), which %s", AT(at)->file, AT(at)->line,
        cause ? cause->text : "more than a module may have",
        translation->dialect == RP_DIALECT_HOST ? "the host cannot run" : "hiprtc cannot compile");
    rp_error_free(cause);
    return reason;
}

/* The operands' own tokens stay, for the passes that follow. */
static void write_call(rp_translation *translation, size_t at, const statement *self,
                       const char *body)
{
    rp_arena *arena = translation->arena;
    rp_strings parameters = {0};
    size_t after = at + 1;
    for (size_t i = 0; i < self->bindings.count; i++) {
        const rp_ptx_register *binding = &self->bindings.items[i];
        size_t open = self->expressions.items[i];
        *RP_PUSH(arena, parameters) = rp_format(arena, RP_PTX "reg &&rp_%zu", i);
        const char *role = !binding->is_writable ? "input" : binding->is_set ? "changed" : "output";
        rp_replace(translation, after, open - 1,
                   rp_format(arena, "%s" RP_PTX "%s<%u>(", i ? "), " : "", role, binding->bits));
        after = AT(open)->partner + 1;
    }
    rp_replace(translation, after, self->close, self->bindings.count ? "))" : ")");
    rp_replace(translation, at, at,
               rp_format(arena, "[](%s) __attribute__((always_inline)) { %s}(",
                         rp_join(arena, parameters, ", "), body));
}

/* The operands are dropped, or a later pass would put its own text around them. */
static void replace_statement(rp_translation *translation, size_t at, const statement *self,
                              const char *text)
{
    rp_replace(translation, at, at, text);
    while (++at <= self->close)
        translation->tokens.items[at].dropped = true;
}

rp_strings rp_rewrite_assembly(rp_translation *translation, size_t at, size_t *budget)
{
    RP_SCRATCH(scratch);
    bool on_host = translation->dialect == RP_DIALECT_HOST;
    statement self = read_statement(scratch, translation, at);
    rp_ptx_code code = {0};
    if (!self.open || (!on_host && !looks_like_ptx(self.text))) return code.features;
    if (!*self.text && rp_is_any(AT(self.open + 1 + rp_is(AT(self.open + 1), "\"\"")), ": :: )")) {
        replace_statement(translation, at, &self, "__atomic_signal_fence(__ATOMIC_SEQ_CST)");
        return code.features;
    }
    *budget -= RP_MIN(*budget, strlen(self.text));
    rp_error *error = NULL;
    if (*budget && on_host && rp_is_amd_assembly(translation, at)) {
        error = rp_rewrite_amd_assembly(translation, at, self.text);
        if (!error) *RP_PUSH(translation->arena, code.features) = "amd::instructions";
        if (!error) return code.features;
    } else if (*budget) {
        error = translate(translation->arena, translation, &self, &code);
    }
    if (code.body) {
        write_call(translation, at, &self, code.body);
        *RP_PUSH(translation->arena, code.features) = "ptx::integers";
    } else if (on_host) {
        /* The launch is declined only if a thread gets there. */
        const char *reason = rp_quoted(scratch, reason_for(scratch, translation, at, error));
        replace_statement(translation, at, &self,
                          rp_format(translation->arena, "::reprise::decline(\"%%s\", %s)", reason));
    } else {
        rp_error_free(error);
    }
    return code.features;
}

rp_error *rp_refuse_ptx(const rp_translation *translation, size_t at)
{
    RP_SCRATCH(scratch);
    statement self = read_statement(scratch, translation, at);
    if (!self.open || !looks_like_ptx(self.text)) return NULL;
    rp_error *cause = translate(scratch, translation, &self, &(rp_ptx_code){0});
    return rp_fail(RP_DECLINED, "%s", reason_for(scratch, translation, at, cause));
}
