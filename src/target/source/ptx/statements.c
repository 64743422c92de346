/* Reads the text of an asm statement: scopes, declarations, labels and operands. */
#include "target/source/ptx/ptx.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_WORD = 160, MAX_NAMES = 256, MAX_REGISTERS = 1024, MAX_DEPTH = 16, MAX_TERMS = 32 };

/* "r<4>" declares r0 to r3. A register gets its number when it is first used. */
typedef struct {
    const char *name;
    unsigned bits, depth;
    unsigned long range;
    rp_strings used;
    RP_LIST(size_t) numbers;
} declaration;

typedef struct {
    rp_ptx_context context;
    const char *rest;
    const char *word; /* the next token; empty at the end */
    size_t binding_count;
    unsigned depth;
    RP_LIST(declaration) declarations;
    rp_strings labels, placed_labels;
    FILE *out;
} parser;

static const struct {
    const char *name, *code;
} SPECIAL_REGISTERS[] = {
    {"%tid.x", "threadIdx.x"},
    {"%tid.y", "threadIdx.y"},
    {"%tid.z", "threadIdx.z"},
    {"%ntid.x", "blockDim.x"},
    {"%ntid.y", "blockDim.y"},
    {"%ntid.z", "blockDim.z"},
    {"%ctaid.x", "blockIdx.x"},
    {"%ctaid.y", "blockIdx.y"},
    {"%ctaid.z", "blockIdx.z"},
    {"%nctaid.x", "gridDim.x"},
    {"%nctaid.y", "gridDim.y"},
    {"%nctaid.z", "gridDim.z"},
    {"%laneid", "reprise::ptx::lane()"},
    {"%lanemask_eq", "reprise::ptx::lanes(0, 1, 0)"},
    {"%lanemask_lt", "reprise::ptx::lanes(1, 0, 0)"},
    {"%lanemask_le", "reprise::ptx::lanes(1, 1, 0)"},
    {"%lanemask_gt", "reprise::ptx::lanes(0, 0, 1)"},
    {"%lanemask_ge", "reprise::ptx::lanes(0, 1, 1)"},
};

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '%' || c == '.';
}

static const char *after_blanks(const char *at)
{
    for (;;) {
        const char *end = rp_starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
        if (end)
            at = end + 2;
        else if (rp_starts_with(at, "//"))
            at = strchrnul(at, '\n');
        else if (isspace((unsigned char)*at))
            at++;
        else
            return at;
    }
}

static size_t word_length(const char *at)
{
    if (rp_starts_with(at, "<<")) return 2;
    bool is_decimal = isdigit((unsigned char)at[0]) && !isalpha((unsigned char)at[1]);
    size_t length = 0;
    while (length < MAX_WORD) {
        if (rp_starts_with(at + length, "::") || rp_starts_with(at + length, "%=") ||
            (is_decimal && tolower(at[length]) == 'e' && at[length + 1] &&
             strchr("+-", at[length + 1])))
            length += 2;
        else if (is_word_character(at[length]))
            length++;
        else
            break;
    }
    return length ? length : *at != 0;
}

/* Gives the token that was next. */
static const char *take(parser *self)
{
    const char *taken = self->word, *at = after_blanks(self->rest);
    at += rp_starts_with(at, "%%") && !isdigit((unsigned char)at[2]);
    size_t length = word_length(at);
    self->word = rp_copy(self->context.arena, at, length);
    self->rest = at + length;
    return taken;
}

static bool accept(parser *self, const char *word)
{
    bool found = rp_same_text(self->word, word);
    if (found) take(self);
    return found;
}

static rp_error *unexpected(const parser *self)
{
    if (!*self->word) return rp_fail(RP_DECLINED, "PTX that goes on in another statement");
    return rp_fail(RP_DECLINED, "%s", isprint((unsigned char)*self->word) ? self->word : "?");
}

static rp_error *expect(parser *self, const char *word)
{
    return accept(self, word) ? NULL : unexpected(self);
}

static bool is_digits(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

static bool is_name(const char *word)
{
    return is_word_character(*word) && !isdigit((unsigned char)*word) && !strchr(word, '.');
}

static bool read_integer(const char *word, uint64_t *out)
{
    bool is_binary = rp_starts_with(word, "0b") || rp_starts_with(word, "0B");
    char *end;
    errno = 0;
    *out = strtoull(word + (is_binary ? 2 : 0), &end, is_binary ? 2 : 0);
    return isdigit((unsigned char)*word) && !errno && (!*end || rp_same_text(end, "U"));
}

/* SIZE_MAX unless the word is %N. */
static size_t binding_of(const parser *self, const char *word)
{
    size_t number = *word == '%' && is_digits(word + 1) ? strtoul(word + 1, NULL, 10) : SIZE_MAX;
    return number < self->binding_count ? number : SIZE_MAX;
}

static rp_error *read_term(parser *self, const char **out_code)
{
    size_t binding = binding_of(self, self->word);
    uint64_t number;
    if (binding != SIZE_MAX && !self->context.registers.items[binding].bits)
        *out_code = rp_format(self->context.arena, "rp_%zu.bits", binding);
    else if (read_integer(self->word, &number))
        *out_code = rp_format(self->context.arena, "%" PRIu64 "ull", number);
    else
        return unexpected(self);
    take(self);
    return NULL;
}

/* Takes the next token if it is one of `choices`, and gives that choice; else NULL. */
static const char *accept_any(parser *self, const char *const *choices)
{
    while (*choices && !accept(self, *choices))
        choices++;
    return *choices;
}

/* These operators bind as they do in C++, and mean the same with and without a sign. */
static rp_error *read_constant(parser *self, rp_ptx_value *out)
{
    static const char *const prefixes[] = {"(", "-", "+", "~", NULL};
    static const char *const operators[] = {"+", "-", "*", "&", "|", "^", "<<", NULL};
    const char *code = "", *term = "";
    for (unsigned count = 0, open = 0; count < MAX_TERMS; count++) {
        const char *mark = accept_any(self, prefixes);
        if (mark) {
            open += *mark == '(';
            code = rp_format(self->context.arena, "%s%s ", code, mark);
            continue;
        }
        RP_TRY(read_term(self, &term));
        for (; open && accept(self, ")"); open--)
            term = rp_format(self->context.arena, "%s)", term);
        mark = accept_any(self, operators);
        code = rp_format(self->context.arena, "%s%s %s ", code, term, mark ? mark : "");
        if (mark) continue;
        *out = (rp_ptx_value){RP_PTX_INTEGER, .code = rp_format(self->context.arena, "(%s)", code)};
        return open ? unexpected(self) : NULL;
    }
    return rp_fail(RP_DECLINED, "a constant of too many terms");
}

static bool read_real(parser *self, rp_ptx_value *out)
{
    const char *word = self->word;
    if (!isdigit((unsigned char)*word)) return false;
    size_t digits = word[0] != '0'            ? 0
                    : tolower(word[1]) == 'f' ? 8
                    : tolower(word[1]) == 'd' ? 16
                                              : 0;
    if (digits) {
        if (strlen(word) != 2 + digits || strspn(word + 2, "0123456789abcdefABCDEF") != digits)
            return false;
        uint64_t bits = strtoull(word + 2, NULL, 16);
        *out = (rp_ptx_value){digits == 8 ? RP_PTX_BITS : RP_PTX_REAL, .bits = 32,
                              .code = rp_format(self->context.arena, "%" PRIu64 "ull", bits)};
        memcpy(&out->real, &bits, sizeof bits);
    } else {
        char *end;
        *out = (rp_ptx_value){RP_PTX_REAL, .real = strtod(word, &end)};
        if (*end || !strpbrk(word, ".eE") || strpbrk(word, "xX")) return false;
    }
    take(self);
    return true;
}

static bool declares(const declaration *it, const char *name)
{
    if (!it->range) return rp_same_text(name, it->name);
    if (!rp_starts_with(name, it->name)) return false;
    const char *index = name + strlen(it->name);
    return is_digits(index) && (*index != '0' || !index[1]) && strtoul(index, NULL, 10) < it->range;
}

/* SIZE_MAX if the next token is no register, or there are too many. */
static size_t find_register(parser *self)
{
    rp_arena *arena = self->context.arena;
    rp_ptx_registers *registers = &self->context.registers;
    size_t binding = binding_of(self, self->word);
    if (binding != SIZE_MAX) return registers->items[binding].bits ? binding : SIZE_MAX;
    for (size_t i = self->declarations.count; i-- > 0;) {
        declaration *it = &self->declarations.items[i];
        if (!declares(it, self->word)) continue;
        if (registers->count == MAX_REGISTERS) break;
        size_t index = rp_strings_intern(arena, &it->used, self->word);
        if (index == it->numbers.count) {
            *RP_PUSH(arena, it->numbers) = registers->count;
            *RP_PUSH(arena, *registers) = (rp_ptx_register){it->bits, .is_writable = true};
        }
        return it->numbers.items[index];
    }
    return SIZE_MAX;
}

static rp_error *read_value(parser *self, rp_ptx_value *out)
{
    rp_arena *arena = self->context.arena;
    bool negated = accept(self, "!");
    size_t number = find_register(self);
    if (number != SIZE_MAX) {
        *out = (rp_ptx_value){RP_PTX_REGISTER,
                              rp_format(arena, negated ? "!rp_%zu.bits" : "rp_%zu.bits", number),
                              self->context.registers.items[number].bits, .number = number};
        if (negated && out->bits != 1) return unexpected(self);
        take(self);
        return NULL;
    }
    if (negated) return unexpected(self);
    *out = (rp_ptx_value){.kind = RP_PTX_SINK};
    if (accept(self, "_") || read_real(self, out)) return NULL;
    for (size_t i = 0; i < RP_COUNT(SPECIAL_REGISTERS); i++) {
        if (!accept(self, SPECIAL_REGISTERS[i].name)) continue;
        *out = (rp_ptx_value){RP_PTX_BITS, rp_format(arena, "::%s", SPECIAL_REGISTERS[i].code),
                              .bits = 32};
        return NULL;
    }
    parser before = *self;
    if (accept(self, "-") && read_real(self, out) && out->kind == RP_PTX_REAL) {
        out->real = -out->real;
        return NULL;
    }
    self->word = before.word, self->rest = before.rest;
    return read_constant(self, out);
}

static rp_error *read_operand(parser *self, rp_ptx_operand *out)
{
    out->shape = accept(self, "{")   ? RP_PTX_LIST
                 : accept(self, "[") ? RP_PTX_ADDRESS
                                     : RP_PTX_SINGLE;
    do {
        if (out->count == RP_PTX_MAX_ITEMS) return rp_fail(RP_DECLINED, "too long a list");
        RP_TRY(read_value(self, &out->items[out->count++]));
    } while (out->shape == RP_PTX_LIST && accept(self, ","));
    if (out->shape == RP_PTX_LIST) return expect(self, "}");
    if (out->shape == RP_PTX_ADDRESS) {
        if (rp_same_text(self->word, "+")) RP_TRY(read_constant(self, &out->items[out->count++]));
        return expect(self, "]");
    }
    if (!accept(self, "|")) return NULL;
    out->shape = RP_PTX_EITHER;
    return read_value(self, &out->items[out->count++]);
}

static rp_error *read_operands(parser *self, rp_ptx_instruction *instruction)
{
    if (accept(self, ";")) return NULL;
    do {
        if (instruction->count == RP_PTX_MAX_ITEMS)
            return rp_fail(RP_DECLINED, "too many operands");
        RP_TRY(read_operand(self, &instruction->operands[instruction->count++]));
    } while (accept(self, ","));
    return expect(self, ";");
}

static rp_error *read_declaration(parser *self, const char *type)
{
    unsigned bits = *type == '.' ? rp_ptx_type_bits(type + 1) : 0;
    if (!bits) return rp_fail(RP_DECLINED, "this type of .reg");
    do {
        if (!is_name(self->word)) return unexpected(self);
        if (self->declarations.count == MAX_NAMES)
            return rp_fail(RP_DECLINED, "too many registers");
        declaration *it = RP_PUSH(self->context.arena, self->declarations);
        *it = (declaration){take(self), bits, .depth = self->depth};
        if (!accept(self, "<")) continue;
        if (!is_digits(self->word)) return unexpected(self);
        it->range = strtoul(take(self), NULL, 10);
        RP_TRY(expect(self, ">"));
    } while (accept(self, ","));
    return expect(self, ";");
}

static rp_error *number_label(parser *self, const char *name, size_t *out_number)
{
    if (self->labels.count == MAX_NAMES) return rp_fail(RP_DECLINED, "too many labels");
    *out_number = rp_strings_intern(self->context.arena, &self->labels, name);
    return NULL;
}

static rp_error *place_label(parser *self, const char *name)
{
    size_t number = 0, earlier = self->placed_labels.count;
    RP_TRY(number_label(self, name, &number));
    if (rp_strings_intern(self->context.arena, &self->placed_labels, name) < earlier)
        return rp_fail(RP_DECLINED, "a second label %s", name);
    fprintf(self->out, "rp_label_%zu:; ", number);
    return NULL;
}

static rp_error *read_branch(parser *self)
{
    size_t number = 0;
    if (!is_name(self->word)) return unexpected(self);
    RP_TRY(number_label(self, take(self), &number));
    fprintf(self->out, "goto rp_label_%zu; ", number);
    return expect(self, ";");
}

static rp_error *read_guard(parser *self)
{
    rp_ptx_value guard = {0};
    RP_TRY(read_value(self, &guard));
    if (guard.kind != RP_PTX_REGISTER || guard.bits != 1 ||
        !self->context.registers.items[guard.number].is_set)
        return rp_fail(RP_DECLINED, "a guard that is not a predicate set in the same statement");
    fprintf(self->out, "if (%s) ", guard.code);
    return NULL;
}

static rp_error *read_instruction(parser *self)
{
    bool guarded = accept(self, "@");
    if (guarded) RP_TRY(read_guard(self));
    if (accept(self, "bra") || accept(self, "bra.uni")) return read_branch(self);
    if (!is_word_character(*self->word)) return unexpected(self);
    rp_ptx_instruction instruction = {.name = take(self)};
    if (!guarded && is_name(instruction.name) && accept(self, ":"))
        return place_label(self, instruction.name);
    /* Modifiers may stand apart, where the text was put together from pieces. */
    while (*self->word == '.' && strlen(instruction.name) < MAX_WORD)
        instruction.name = rp_format(self->context.arena, "%s%s", instruction.name, take(self));
    rp_error *error = read_operands(self, &instruction);
    if (error) return rp_wrap(error, "%s", instruction.name);
    const char *code = "";
    RP_TRY(rp_ptx_translate_instruction(&self->context, &instruction, &code));
    fprintf(self->out, "%s ", code);
    return NULL;
}

static rp_error *read_statement(parser *self)
{
    if (accept(self, ";")) return NULL;
    if (accept(self, "{"))
        return ++self->depth > MAX_DEPTH ? rp_fail(RP_DECLINED, "braces nested too deeply") : NULL;
    if (self->depth && accept(self, "}")) {
        while (self->declarations.count &&
               self->declarations.items[self->declarations.count - 1].depth == self->depth)
            self->declarations.count--;
        self->depth--;
        return NULL;
    }
    if (accept(self, ".reg")) return read_declaration(self, take(self));
    if (rp_starts_with(self->word, ".reg."))
        return read_declaration(self, take(self) + strlen(".reg"));
    return read_instruction(self);
}

static rp_error *read_statements(parser *self)
{
    take(self);
    while (*self->word || self->depth)
        RP_TRY(read_statement(self));
    if (self->placed_labels.count < self->labels.count)
        return rp_fail(RP_DECLINED, "a branch to another statement");
    return NULL;
}

rp_error *rp_ptx_translate(rp_arena *arena, const char *text, rp_ptx_registers bindings,
                           bool on_host, rp_ptx_code *out_code)
{
    RP_SCRATCH(scratch);
    rp_text_builder builder;
    parser self = {{scratch, .on_host = on_host},
                   text,
                   .binding_count = bindings.count,
                   .out = rp_text_begin(&builder)};
    RP_EACH (binding, bindings)
        *RP_PUSH(scratch, self.context.registers) = *binding;
    rp_error *error = read_statements(&self);
    const char *statements = rp_text_end(scratch, &builder);
    if (error) return error;

    /* First, so that no branch passes a declaration. */
    FILE *out = rp_text_begin(&builder);
    if (self.context.has_carry) fputs("bool rp_carry = false; ", out);
    for (size_t i = bindings.count; i < self.context.registers.count; i++)
        fprintf(out, RP_PTX "reg rp_%zu; ", i);
    fputs(statements, out);
    *out_code = (rp_ptx_code){.body = rp_text_end(arena, &builder)};
    rp_strings_extend(arena, &out_code->features, self.context.features);
    return NULL;
}
