#include "target/source/preprocess/macro.h"

#include "base/text.h"
#include "target/source/lineage.h"

#include <stdarg.h>

enum { MAX_WORK = 2 * RP_MAX_TOKENS, BYTES_A_TOKEN = 16 };

void rp_expander_fail(rp_expander *expander, const rp_token *place, const char *format, ...)
{
    if (expander->error) return;
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    expander->error = rp_fail(RP_COMPILE, "%s:%u: error: %s", place->file, place->line, text);
}

bool rp_expander_spend(rp_expander *expander, const rp_token *place, size_t work)
{
    expander->work += work;
    if (expander->work > MAX_WORK)
        rp_expander_fail(expander, place, "includes and macros come to more than %d tokens",
                         MAX_WORK);
    return !expander->error;
}

char *rp_spell(rp_arena *arena, const rp_token *first, const rp_token *end)
{
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    for (const rp_token *at = first; at < end; at++)
        fprintf(out, "%s%s", at > first && at->spaced ? " " : "", at->word->text);
    return rp_text_end(arena, &builder);
}

/* Gives the token after the list, or NULL if it is malformed. */
static const rp_token *read_parameters(rp_word_table *words, rp_macro *macro, const rp_token *at,
                                       const rp_token *end)
{
    if (at < end && rp_is(at, ")")) return at + 1;
    while (at + 1 < end && macro->parameters.count < RP_MAX_NESTING) {
        bool named = at->kind == RP_TOKEN_NAME;
        *RP_PUSH(words->arena, macro->parameters) =
            named ? at->word : rp_word_of(words, "__VA_ARGS__", strlen("__VA_ARGS__"));
        at += named;
        macro->variadic = rp_is(at, "...");
        at += macro->variadic;
        if (at == end || (!named && !macro->variadic)) break;
        if (rp_is(at, ")")) return at + 1;
        if (macro->variadic || !rp_is(at++, ",")) break;
    }
    return NULL;
}

void rp_define_macro(rp_expander *expander, const rp_token *name, const rp_token *end)
{
    rp_macro *macro = RP_NEW(expander->words->arena, rp_macro, 1);
    *macro = (rp_macro){.body = name + 1, .end = end};
    macro->takes_arguments = name + 1 < end && rp_is(name + 1, "(") && !name[1].spaced;
    name->word->macro = macro;
    name->word->settled = true;
    if (!macro->takes_arguments) return;
    macro->body = read_parameters(expander->words, macro, name + 2, end);
    if (!macro->body)
        rp_expander_fail(expander, name, "the parameters of %s are malformed", name->word->text);
}

typedef struct {
    const rp_token *at, *end;
    rp_macro *macro; /* that gave these tokens, or NULL */
} frame;

typedef struct {
    rp_expander *expander;
    rp_arena *arena;
    RP_LIST(frame) frames;
    bool reads_text;
    bool apart, spaced;      /* for the next token */
    const char *doubt, *gap; /* likewise */
} stream;

static bool take_unmarked(stream *in, rp_token *out_token)
{
    for (; in->frames.count; in->frames.count--) {
        frame *top = &in->frames.items[in->frames.count - 1];
        if (top->at < top->end) {
            *out_token = *top->at++;
            return true;
        }
        if (top->macro) top->macro->active = false;
        in->apart |= top->macro != NULL;
    }
    return in->reads_text && in->expander->read(in->expander, out_token);
}

static bool take(stream *in, rp_token *out_token)
{
    if (in->expander->error || !take_unmarked(in, out_token)) return false;
    const rp_macro *macro = out_token->word->macro;
    out_token->painted |= macro && macro->active;
    out_token->apart |= in->apart;
    out_token->spaced |= in->spaced;
    if (in->doubt) out_token->doubt = in->doubt;
    if (in->gap) out_token->gap = in->gap;
    in->apart = in->spaced = false;
    in->doubt = in->gap = NULL;
    return rp_expander_spend(in->expander, out_token,
                             1 + strlen(out_token->word->text) / BYTES_A_TOKEN);
}

typedef struct {
    rp_tokens raw, expanded;
    bool is_expanded;
} argument;

typedef struct {
    stream *in;
    const rp_token *name;
    const rp_macro *macro;
    argument *arguments;
    rp_tokens result;
    rp_lineage *lineage; /* of its name, its brackets and its commas */
} invocation;

static bool read_arguments(invocation *call)
{
    stream *in = call->in;
    size_t wanted = call->macro->parameters.count, index = 0, depth = 0;
    call->arguments = RP_NEW(in->arena, argument, wanted + 1);
    for (rp_token token; index <= wanted && take(in, &token);) {
        if (depth == 0 && rp_is(&token, ")")) {
            call->lineage = rp_lineage_join(in->arena, call->lineage, token.lineage);
            if (wanted == 0 ? call->arguments[0].raw.count == 0
                            : index < wanted && index + 1 + call->macro->variadic >= wanted)
                return true;
            break;
        }
        if (depth == 0 && rp_is(&token, ",") && !(call->macro->variadic && index + 1 == wanted)) {
            call->lineage = rp_lineage_join(in->arena, call->lineage, token.lineage);
            index++;
            continue;
        }
        depth = depth + rp_is(&token, "(") - rp_is(&token, ")");
        *RP_PUSH(in->arena, call->arguments[index].raw) = token;
    }
    rp_expander_fail(in->expander, call->name, "the macro %s takes %zu arguments and a ')'",
                     call->name->word->text, wanted);
    return false;
}

static argument *argument_for(const invocation *call, const rp_token *token)
{
    for (size_t i = 0; i < call->macro->parameters.count; i++)
        if (call->macro->parameters.items[i] == token->word) return &call->arguments[i];
    return NULL;
}

static rp_tokens expanded(const invocation *call, argument *given)
{
    if (!given->is_expanded && given->raw.count)
        given->expanded =
            rp_expand(call->in->expander, given->raw.items, given->raw.items + given->raw.count);
    given->is_expanded = true;
    return given->expanded;
}

static void respell(rp_expander *expander, rp_token *token, rp_token_kind kind, const char *text)
{
    rp_expander_spend(expander, token, strlen(text) / BYTES_A_TOKEN);
    token->word = rp_word_of(expander->words, text, strlen(text));
    token->kind = kind;
    token->replacement = text[0] == '#' ? "@" : NULL;
    token->painted = false;
}

/* Marks such as "+=" are two tokens here, so they join by standing side by side. */
static void paste(invocation *call, rp_token right)
{
    rp_expander *expander = call->in->expander;
    rp_token *left = &call->result.items[call->result.count - 1];
    const char *text = rp_format(call->in->arena, "%s%s", left->word->text, right.word->text);
    rp_tokens joined = {0};
    rp_error_free(
        rp_tokenise(expander->words, "", (rp_bytes){(const uint8_t *)text, strlen(text)}, &joined));
    if (joined.count == 1 && strlen(joined.items->word->text) == strlen(text)) {
        respell(expander, left, joined.items->kind, joined.items->word->text);
        if (right.doubt) left->doubt = right.doubt;
        left->lineage = rp_lineage_join(call->in->arena, left->lineage, right.lineage);
        return;
    }
    right.spaced = right.apart =
        joined.count != 2 || left->kind != RP_TOKEN_MARK || right.kind != RP_TOKEN_MARK;
    *RP_PUSH(call->in->arena, call->result) = right;
}

static void append(invocation *call, rp_tokens piece, const rp_token *place, bool pasted,
                   bool apart)
{
    if (!rp_expander_spend(call->in->expander, call->name, piece.count)) return;
    for (size_t i = 0; i < piece.count; i++) {
        rp_token token = piece.items[i];
        if (i == 0) {
            token.spaced = place->spaced;
            token.apart = apart;
        }
        token.lineage = rp_lineage_join(call->in->arena, token.lineage, place->lineage);
        token.file = call->name->file;
        token.line = call->name->line;
        token.column = call->name->column;
        if (i == 0 && pasted)
            paste(call, token);
        else
            *RP_PUSH(call->in->arena, call->result) = token;
    }
}

static void substitute(invocation *call)
{
    const rp_macro *macro = call->macro;
    argument *rest = macro->variadic ? &call->arguments[macro->parameters.count - 1] : NULL;
    const rp_token *option_end = NULL;
    bool after_paste = false, has_left = false, apart = false;
    for (const rp_token *at = macro->body; at < macro->end && !call->in->expander->error; at++) {
        if (at == option_end) continue;
        bool more = at + 1 < macro->end;
        if (more && rp_is(at, "##")) {
            after_paste = true;
            continue;
        }
        if (rest && more && rp_is(at, "__VA_OPT__")) {
            option_end = rp_closing_parenthesis(at + 1, macro->end);
            at = expanded(call, rest).count || option_end == macro->end ? at + 1 : option_end;
            after_paste &= at != option_end;
            has_left &= after_paste;
            continue;
        }
        rp_token single = *at;
        rp_tokens piece = {&single, 1, 1};
        const rp_token *place = at;
        argument *given = argument_for(call, at);
        if (given) {
            piece =
                after_paste || (more && rp_is(at + 1, "##")) ? given->raw : expanded(call, given);
        } else if (more && rp_is(at, "#") && (given = argument_for(call, at + 1))) {
            const rp_token *first = given->raw.items;
            const char *text =
                first ? rp_spell(call->in->arena, first, first + given->raw.count) : "";
            respell(call->in->expander, &single, RP_TOKEN_LITERAL,
                    rp_quoted(call->in->arena, text));
            single.lineage = rp_lineage_add(call->in->arena, NULL, given->raw);
            at++;
        }
        /* ", ## __VA_ARGS__" takes the comma away where there are no arguments. */
        if (after_paste && has_left && given && given == rest &&
            rp_is(&call->result.items[call->result.count - 1], ",")) {
            call->result.count -= piece.count == 0;
            has_left = false;
        }
        append(call, piece, place, after_paste && has_left, apart || given);
        has_left = piece.count || (after_paste && has_left);
        apart = given != NULL;
        after_paste = false;
    }
}

static void expand_built_in(rp_expander *expander, rp_token *token)
{
    rp_arena *arena = expander->words->arena;
    if (rp_is(token, "__LINE__"))
        respell(expander, token, RP_TOKEN_NUMBER, rp_format(arena, "%u", token->line));
    else if (rp_is(token, "__COUNTER__"))
        respell(expander, token, RP_TOKEN_NUMBER, rp_format(arena, "%u", expander->counter++));
    else if (rp_is(token, "__FILE__"))
        respell(expander, token, RP_TOKEN_LITERAL, rp_quoted(arena, token->file));
}

/* Puts the expansion of `name` before the rest of the stream. False if it has none. */
static bool invoke(stream *in, const rp_token *name)
{
    rp_macro *macro = name->word->macro;
    if (!macro || name->painted) return false;
    invocation call = {.in = in, .name = name, .macro = macro};
    if (name->lineage) {
        call.lineage = RP_NEW(in->arena, rp_lineage, 1);
        *call.lineage = (rp_lineage){.macro = name->word, .parts = {name->lineage}};
    }
    if (macro->takes_arguments) {
        rp_token *next = RP_NEW(in->arena, rp_token, 1);
        if (!take(in, next)) return false;
        if (!rp_is(next, "(")) {
            *RP_PUSH(in->arena, in->frames) = (frame){next, next + 1, NULL};
            return false;
        }
        call.lineage = rp_lineage_join(in->arena, call.lineage, next->lineage);
        if (!read_arguments(&call)) return false;
    }
    substitute(&call);
    RP_EACH (token, call.result)
        token->lineage = rp_lineage_join(in->arena, token->lineage, call.lineage);
    rp_token *first = call.result.items;
    if (first) first->spaced = false;
    *RP_PUSH(in->arena, in->frames) =
        (frame){first, first ? first + call.result.count : NULL, macro};
    macro->active = in->apart = true;
    in->spaced = name->spaced;
    in->doubt = name->doubt;
    in->gap = name->gap;
    return true;
}

static rp_tokens expand_stream(stream *in)
{
    rp_expander *expander = in->expander;
    rp_tokens out = {0};
    enum { NOTHING, A_NAME, A_GROUP } protecting = NOTHING;
    for (rp_token token; take(in, &token);) {
        if (!token.doubt) token.doubt = token.word->doubt;
        if (protecting) {
            if (protecting == A_NAME ? !rp_is(&token, "(") : rp_is(&token, ")"))
                protecting = NOTHING;
        } else if (token.kind == RP_TOKEN_NAME) {
            if (invoke(in, &token)) continue;
            expand_built_in(expander, &token);
            if (expander->in_condition && rp_is(&token, "defined")) protecting = A_NAME;
            if (expander->in_condition && rp_is_any(&token, "__has_*")) protecting = A_GROUP;
        }
        *RP_PUSH(in->arena, out) = token;
    }
    return out;
}

rp_tokens rp_expand_text(rp_expander *expander)
{
    return expand_stream(&(stream){expander, expander->words->arena, .reads_text = true});
}

rp_tokens rp_expand(rp_expander *expander, const rp_token *first, const rp_token *end)
{
    stream in = {.expander = expander, .arena = expander->words->arena};
    *RP_PUSH(in.arena, in.frames) = (frame){first, end, NULL};
    if (++expander->depth > RP_MAX_NESTING)
        rp_expander_fail(expander, first, "macros nest more than %d deep", RP_MAX_NESTING);
    rp_tokens out = expand_stream(&in);
    expander->depth--;
    return out;
}
