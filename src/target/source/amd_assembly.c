/* A statement becomes the call of a lambda, which has a variable for each operand's register. */
#include "target/source/amd_assembly.h"

#include "base/text.h"

#include <stdlib.h>

#define AT(index) rp_token_at(translation, index)
#define AMD "::reprise::amd::"
#define HINTS "s_nop s_waitcnt s_setprio"

enum { MAX_OPERANDS = 30 };

/* Those of kernels/host/language/amd_instructions.h. */
static const struct {
    const char *names;
    size_t sources;
    bool has_dpp, adds_to_result;
} INSTRUCTIONS[] = {
    {"v_mov_b32", 1, true, false},
    {"v_add_f32 v_sub_f32 v_mul_f32 v_min_f32 v_max_f32", 2, true, false},
    {"v_dot2c_f32_f16", 2, true, true},
    {"v_pk_add_f16 v_pk_mul_f16 v_pk_min_f16 v_pk_max_f16 v_pk_add_i16 v_cvt_pk_bf16_f32", 2, false,
     false},
    {"v_pk_fma_f16 v_dot2_f32_f16", 3, false, false},
};

/* The controls of a "data-parallel primitive". A number from 1 to 15 follows those with a colon. */
static const struct {
    const char *name;
    unsigned code;
} CONTROLS[] = {
    {"row_shl:", 0x100},     {"row_shr:", 0x110},     {"row_ror:", 0x120},
    {"wave_shl:1", 0x130},   {"wave_rol:1", 0x134},   {"wave_shr:1", 0x138},
    {"wave_ror:1", 0x13c},   {"row_mirror", 0x140},   {"row_half_mirror", 0x141},
    {"row_bcast:15", 0x142}, {"row_bcast:31", 0x143},
};

typedef struct {
    size_t open; /* the parenthesis of its expression */
    size_t home; /* the operand whose register it is in */
    bool is_output, is_input;
    bool is_set; /* its register, so far */
} operand;

typedef struct {
    rp_arena *arena;
    RP_LIST(operand) operands;
    rp_strings code;
} statement;

typedef struct {
    unsigned control, rows, banks;
    bool has_control, zero;
} dpp;

static size_t opening(const rp_translation *translation, size_t at)
{
    do
        at++;
    while (rp_is_any(AT(at), "volatile __volatile* inline"));
    return at;
}

bool rp_is_amd_assembly(const rp_translation *translation, size_t at)
{
    size_t open = opening(translation, at);
    if (!rp_is(AT(open), "(")) return false;
    for (at = open + 1; at < AT(open)->partner; at = rp_skip_token(translation, at))
        if (rp_is(AT(at + 1), "(") &&
            rp_is_any(AT(at), "\"v\" \"s\" *=v\" *+v\" *&v\" *=s\" *+s\""))
            return true;
    return false;
}

/* A number below `limit`, which must be all that follows `prefix`. */
static bool read_number(const char *word, const char *prefix, size_t limit, unsigned *out)
{
    if (!rp_starts_with(word, prefix)) return false;
    char *end;
    unsigned long number = strtoul(word + strlen(prefix), &end, 0);
    *out = (unsigned)number;
    return end > word + strlen(prefix) && !*end && number < limit;
}

static bool read_operand(statement *self, const char *literal, size_t open)
{
    const char *constraint = rp_copy(self->arena, literal + 1, strcspn(literal + 1, "\""));
    operand found = {.open = open, .home = self->operands.count, .is_input = *constraint != '='};
    found.is_output = rp_is_listed(constraint, "=v =&v +v +&v");
    unsigned tied;
    if (read_number(constraint, "", self->operands.count, &tied))
        found.home = tied;
    else if (!found.is_output && !rp_is_listed(constraint, "v s"))
        return false;
    *RP_PUSH(self->arena, self->operands) = found;
    self->operands.items[found.home].is_set = found.is_input;
    return self->operands.count <= MAX_OPERANDS;
}

static bool read_operands(statement *self, const rp_translation *translation, size_t open)
{
    size_t at = open + 1;
    while (*AT(at)->word->text == '"')
        at++;
    for (; at < AT(open)->partner; at++) {
        if (rp_is_any(AT(at), ": :: , \"memory\"")) continue;
        if (*AT(at)->word->text != '"' || !rp_is(AT(at + 1), "(") ||
            !read_operand(self, AT(at)->word->text, at + 1))
            return false;
        at = AT(at + 1)->partner;
    }
    return true;
}

/* NULL unless the word is %N. */
static operand *register_of(const statement *self, const char *word)
{
    unsigned index;
    if (!read_number(word, "%", self->operands.count, &index)) return NULL;
    return &self->operands.items[self->operands.items[index].home];
}

static const char *variable_of(const statement *self, const operand *home)
{
    return rp_format(self->arena, "rp_v%zu", home->home);
}

/* The commas of quad_perm:[a,b,c,d] have split it into four words. */
static bool read_quad(const char *const *words, size_t count, dpp *out)
{
    if (count < 4 || !rp_starts_with(words[0], "quad_perm:[")) return false;
    out->control = 0;
    for (unsigned i = 0; i < 4; i++) {
        const char *lane = words[i] + (i ? 0 : strlen("quad_perm:["));
        if (*lane < '0' || *lane > '3' || !rp_same_text(lane + 1, i < 3 ? "" : "]")) return false;
        out->control |= (unsigned)(*lane - '0') << 2 * i;
    }
    return out->has_control = true;
}

static bool read_modifier(const char *word, dpp *out)
{
    /* AMD's assembler sets the bit for either spelling. */
    if (rp_is_listed(word, "bound_ctrl:0 bound_ctrl:1")) return out->zero = true;
    if (read_number(word, "row_mask:", 16, &out->rows)) return true;
    if (read_number(word, "bank_mask:", 16, &out->banks)) return true;
    for (size_t i = 0; i < RP_COUNT(CONTROLS); i++) {
        unsigned count = 0;
        if (rp_ends_with(CONTROLS[i].name, ":")
                ? !read_number(word, CONTROLS[i].name, 16, &count) || !count
                : !rp_same_text(word, CONTROLS[i].name))
            continue;
        out->control = CONTROLS[i].code + count;
        return out->has_control = true;
    }
    return false;
}

static bool read_dpp(rp_strings words, size_t at, dpp *out)
{
    *out = (dpp){.rows = 15, .banks = 15};
    for (; at < words.count; at++) {
        if (read_quad(words.items + at, words.count - at, out))
            at += 3;
        else if (!read_modifier(words.items[at], out))
            return false;
    }
    return out->has_control;
}

static bool read_sources(const statement *self, const char *const *words, size_t count,
                         rp_strings *out)
{
    for (size_t i = 0; i < count; i++) {
        const operand *source = register_of(self, words[i]);
        if (source ? !source->is_set : !rp_same_text(words[i], "0")) return false;
        *RP_PUSH(self->arena, *out) = source ? variable_of(self, source) : "0u";
    }
    return true;
}

/* The host follows the lanes' paths if it finds the name of a shuffle with no mask. */
static const char *moved_call(const statement *self, const char *name, const operand *result,
                              rp_strings sources, dpp move)
{
    const char *first = sources.items[0];
    sources.items[0] = "rp_moved";
    return rp_format(self->arena,
                     "/* __shfl */ ::reprise::dpp<unsigned>(%s%s, %s, %u, %u, %u, %d, "
                     "__builtin_LINE(), [&](unsigned rp_moved) { return " AMD "%s(%s); })",
                     result->is_set ? "&" : "",
                     result->is_set ? variable_of(self, result) : "nullptr", first, move.control,
                     move.rows, move.banks, move.zero, name, rp_join(self->arena, sources, ", "));
}

static bool translate_instruction(statement *self, rp_strings words)
{
    const char *name = words.items[0];
    if (rp_is_listed(name, "*_dpp *_e32 *_e64"))
        name = rp_copy(self->arena, name, strlen(name) - strlen("_dpp"));
    size_t kind = 0;
    while (kind < RP_COUNT(INSTRUCTIONS) && !rp_is_listed(name, INSTRUCTIONS[kind].names))
        kind++;
    if (kind == RP_COUNT(INSTRUCTIONS)) return false;
    size_t end = 2 + INSTRUCTIONS[kind].sources;
    operand *result = words.count < end ? NULL : register_of(self, words.items[1]);
    rp_strings sources = {0};
    dpp move;
    if (!result || !result->is_output || !read_sources(self, words.items + 2, end - 2, &sources) ||
        !read_sources(self, words.items + 1, INSTRUCTIONS[kind].adds_to_result, &sources) ||
        (words.count > end && !(INSTRUCTIONS[kind].has_dpp && read_dpp(words, end, &move))))
        return false;
    const char *call = words.count > end ? moved_call(self, name, result, sources, move)
                                         : rp_format(self->arena, AMD "%s(%s)", name,
                                                     rp_join(self->arena, sources, ", "));
    *RP_PUSH(self->arena, self->code) =
        rp_format(self->arena, "%s = %s;", variable_of(self, result), call);
    result->is_set = true;
    return true;
}

static void read_inputs(statement *self)
{
    for (size_t i = 0; i < self->operands.count; i++) {
        const operand *it = &self->operands.items[i];
        if (it->home == i)
            *RP_PUSH(self->arena, self->code) = rp_format(self->arena, "unsigned rp_v%zu;", i);
        if (it->is_input)
            *RP_PUSH(self->arena, self->code) =
                rp_format(self->arena, "rp_v%zu = " AMD "input(rp_%zu);", it->home, i);
    }
}

static bool write_outputs(statement *self)
{
    RP_EACH (it, self->operands) {
        if (!it->is_output) continue;
        if (!it->is_set) return false;
        *RP_PUSH(self->arena, self->code) =
            rp_format(self->arena, AMD "output(rp_%zu, rp_v%zu);", it->home, it->home);
    }
    return true;
}

/* The operands' own tokens stay, for the passes that follow. */
static void write_call(rp_translation *translation, size_t at, const statement *self)
{
    size_t close = AT(opening(translation, at))->partner, after = at + 1;
    rp_strings parameters = {0};
    for (size_t i = 0; i < self->operands.count; i++) {
        const operand *it = &self->operands.items[i];
        *RP_PUSH(self->arena, parameters) =
            rp_format(self->arena, "auto %srp_%zu", it->is_output ? "&" : "", i);
        rp_replace(translation, after, it->open - 1, i ? ", " : "");
        after = AT(it->open)->partner + 1;
    }
    rp_replace(translation, after, close, ")");
    rp_replace(translation, at, at,
               rp_format(translation->arena, "[](%s) __attribute__((always_inline)) { %s }(",
                         rp_join(self->arena, parameters, ", "),
                         rp_join(self->arena, self->code, " ")));
}

rp_error *rp_rewrite_amd_assembly(rp_translation *translation, size_t at, const char *text)
{
    RP_SCRATCH(scratch);
    statement self = {.arena = scratch};
    bool has_operands = read_operands(&self, translation, opening(translation, at));
    read_inputs(&self);
    rp_strings lines = rp_split(scratch, text, "\n");
    RP_EACH (line, lines) {
        /* A semicolon starts a comment. */
        rp_strings words = rp_split(scratch, rp_copy(scratch, *line, strcspn(*line, ";")), " ,");
        if (words.count && !rp_is_listed(words.items[0], HINTS) &&
            !translate_instruction(&self, words))
            return rp_fail(RP_DECLINED, "%.80s", rp_join(scratch, words, " "));
    }
    if (!has_operands || !write_outputs(&self))
        return rp_fail(RP_DECLINED, "an operand that is no vector register, or is never set");
    write_call(translation, at, &self);
    return NULL;
}
