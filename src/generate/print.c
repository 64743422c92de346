#include "generate/print.h"

#include "base/text.h"
#include "tensor/element.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

typedef struct {
    rp_arena *arena;
    const rp_gen_kernel *kernel;
    FILE *out;
    const char **names; /* of the variables */
    unsigned named, depth;
    bool after_barrier;
    rp_strings declarations; /* of the parameters */
    rp_gen_source source;
} printer;

static const char *type_name(rp_type type)
{
    static const char *const names[RP_TYPE_COUNT] = {
        [RP_BOOL] = "bool",    [RP_I8] = "signed char",         [RP_U8] = "unsigned char",
        [RP_I16] = "short",    [RP_U16] = "unsigned short",     [RP_I32] = "int",
        [RP_U32] = "unsigned", [RP_I64] = "long long",          [RP_F32] = "float",
        [RP_F64] = "double",   [RP_U64] = "unsigned long long",
    };
    return names[type];
}

/* It has the type that a variable would be promoted to, since that picks among overloads. */
static const char *literal(rp_arena *arena, rp_type type, uint64_t value)
{
    if (type == RP_BOOL) return value ? "true" : "false";
    if (rp_type_is_float(type)) {
        const char *digits = rp_element_text(arena, type, &value);
        return rp_format(arena, *digits == '-' ? "(%s%s%s)" : "%s%s%s", digits,
                         strpbrk(digits, ".e") ? "" : ".0", type == RP_F32 ? "f" : "");
    }
    unsigned width = rp_gen_width(type);
    const char *length = width == 64 ? "ll" : "";
    if (width >= 32 && !rp_type_is_signed_integer(type))
        return rp_format(arena, value < 100 ? "%" PRIu64 "u%s" : "%#" PRIx64 "u%s", value, length);
    if (width >= 32 && value == UINT64_MAX << (width - 1))
        return rp_format(arena, "(%" PRId64 "%s - 1)", (int64_t)value + 1, length);
    return rp_format(arena, (int64_t)value < 0 ? "(%" PRId64 "%s)" : "%" PRId64 "%s",
                     (int64_t)value, length);
}

static const char *operand_text(const printer *self, rp_gen_operand operand)
{
    if (!operand.variable) return literal(self->arena, operand.type, operand.constant);
    const char *name = self->names[operand.variable];
    if (rp_gen_definition(self->kernel, operand.variable)->type == operand.type) return name;
    return rp_format(self->arena, "(%s)%s", type_name(operand.type), name);
}

static const char *integer_limit(rp_arena *arena, rp_gen_use use, bool upper)
{
    bool is_signed = rp_type_is_signed_integer(use.type);
    if (!upper && !is_signed) return "-1";
    return rp_format(arena, "%s0x1p%u%s", upper ? "" : "-", rp_gen_width(use.type) - is_signed,
                     use.source == RP_F32 ? "f" : "");
}

static const char *as_unsigned(rp_arena *arena, rp_type type, const char *operand)
{
    rp_type wide = rp_type_size(type) == 8 ? RP_U64 : RP_U32;
    return type == wide ? operand : rp_format(arena, "(%s)%s", type_name(wide), operand);
}

/* What "$mark" stands for in the text of an operation. */
static const char *expand_mark(rp_arena *arena, rp_gen_use use, const char *const *operands,
                               char mark)
{
    static const char *const roundings[] = {"rn", "rz", "ru", "rd"};
    bool is_signed = rp_type_is_signed_integer(use.type);
    unsigned width = rp_gen_width(use.type);
    switch (mark) {
    case 'a':
    case 'b':
    case 'c': return operands[mark - 'a'];
    case 'A': /* the operand in a type that wraps round */
    case 'B':
    case 'C': return as_unsigned(arena, use.type, operands[mark - 'A']);
    case 'T': return type_name(use.type);
    case 'm': return rp_format(arena, "%u", width - 1);
    case '<': /* the floats between these two fit the integer */
    case '>': return integer_limit(arena, use, mark == '>');
    /* The rest are parts of the names of intrinsics. */
    case 'u': return is_signed ? "" : "u";
    case 's': return is_signed ? "s" : "u";
    case 'l': return width == 64 ? "ll" : "";
    case 'n': return width == 16 ? "2" : "4";
    case 'v': return rp_format(arena, width == 16 ? "%s16x2" : "%s32", is_signed ? "s" : "u");
    case 'f': return use.type == RP_F32 ? "f" : "";
    case 'd': return use.type == RP_F32 ? "f" : "d";
    default: return roundings[use.rounding];
    }
}

static const char *expand(rp_arena *arena, rp_gen_use use, const char *const *operands)
{
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    for (const char *at = use.operation->text; *at; at++) {
        if (*at == '$')
            fputs(expand_mark(arena, use, operands, *++at), out);
        else
            fputc(*at, out);
    }
    return rp_text_end(arena, &builder);
}

bool rp_gen_calls(const rp_gen_kernel *kernel, const char *function)
{
    RP_SCRATCH(scratch);
    const char *call = rp_format(scratch, "%s(", function);
    RP_EACH (it, kernel->statements)
        if (it->use.operation &&
            strstr(expand(scratch, it->use, (const char *[]){"", "", ""}), call))
            return true;
    return false;
}

RP_PRINTF(3) static void line(printer *self, unsigned statements, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(self->out, "%*s", 4 * (int)self->depth, "");
    vfprintf(self->out, format, arguments);
    fputc('\n', self->out);
    va_end(arguments);
    self->source.statements += statements;
    self->after_barrier = false;
}

static void barrier(printer *self)
{
    if (!self->after_barrier) line(self, 1, "__syncthreads();");
    self->after_barrier = true;
}

static const char *add_parameter(printer *self, const char *format, rp_type type, const char *name)
{
    *RP_PUSH(self->arena, self->declarations) =
        rp_format(self->arena, format, type_name(type), name);
    return *RP_PUSH(self->arena, self->source.parameters) = name;
}

static const char *add_buffer(printer *self, const char *format, rp_type type, const char *prefix)
{
    size_t count = 0;
    RP_EACH (name, self->source.parameters)
        count += rp_starts_with(*name, prefix);
    return add_parameter(self, format, type, rp_format(self->arena, "%s%zu", prefix, count));
}

static const char *masked(const printer *self, rp_gen_operand index, unsigned length)
{
    if (!index.variable || length == 1)
        return rp_format(self->arena, "%" PRIu64, index.constant % length);
    return rp_format(self->arena, "%s & %u", operand_text(self, index), length - 1);
}

static bool is_lone_struct(const rp_gen_statement *array)
{
    return array->member_count && array->length == 1;
}

static const char *element(const printer *self, const rp_gen_statement *it, unsigned index)
{
    const rp_gen_statement *array = rp_gen_definition(self->kernel, it->target);
    const char *name = self->names[it->target];
    unsigned length = rp_gen_length(self->kernel, array);
    if (it->kind == RP_GEN_UPDATE) length = RP_MIN(length, it->length);
    if (!is_lone_struct(array))
        name = rp_format(self->arena, "%s[%s]", name, masked(self, it->operands[index], length));
    if (!array->member_count || it->kind == RP_GEN_MOVE) return name;
    return rp_format(self->arena, "%s.m%u", name, it->member);
}

static void print_local(printer *self, const rp_gen_statement *it, const char **operands)
{
    rp_arena *arena = self->arena;
    const char *type = it->member_count ? "struct {" : type_name(it->type);
    for (unsigned i = 0; i < it->member_count; i++) {
        rp_gen_member member = it->members[i];
        type = rp_format(arena, "%s %s m%u%s;%s", type, type_name(member.type), i,
                         member.bits ? rp_format(arena, " : %u", member.bits) : "",
                         i + 1 == it->member_count ? " }" : "");
    }
    line(self, 1, "%s %s%s = {%s};", type, self->names[it->variable],
         is_lone_struct(it) ? "" : rp_format(arena, "[%u]", it->length),
         rp_join(arena, (rp_strings){operands, it->operand_count, 0}, ", "));
}

static void print_atomic(printer *self, const rp_gen_statement *it, const char **operands)
{
    rp_arena *arena = self->arena;
    barrier(self);
    if (it->kind == RP_GEN_EXCHANGE) {
        const char *cell = rp_format(arena, "&%s[threadIdx.x]", self->names[it->target]);
        line(self, 1, "%s %s = %s;", type_name(it->type), self->names[it->variable],
             expand(arena, it->use, (const char *[]){cell, operands[0], operands[1]}));
    } else {
        const char *cell = rp_format(arena, "&%s", element(self, it, 0));
        const char *call = expand(arena, it->use, (const char *[]){cell, operands[1], ""});
        if (!it->operands[2].variable && it->operands[2].constant)
            line(self, 1, "%s;", call);
        else
            line(self, 2, "if (%s) %s;", operands[2], call);
    }
    barrier(self);
}

static void print_control(printer *self, const rp_gen_statement *it, const char *condition)
{
    const char *name = self->names[it->variable];
    self->depth -= it->kind == RP_GEN_ELSE || it->kind == RP_GEN_END;
    switch (it->kind) {
    case RP_GEN_IF: line(self, 1, "if (%s) {", condition); break;
    case RP_GEN_ELSE: line(self, 0, "} else {"); break;
    case RP_GEN_LOOP:
        line(self, 1, "for (unsigned %s = 0; %s < (%s); %s++) {", name, name,
             masked(self, it->operands[0], it->length), name);
        break;
    case RP_GEN_BREAK: line(self, 2, "if (%s) break;", condition); break;
    case RP_GEN_CONTINUE: line(self, 2, "if (%s) continue;", condition); break;
    default: line(self, 0, "}");
    }
    self->depth += it->kind <= RP_GEN_LOOP;
}

static void print_statement(printer *self, const rp_gen_statement *it)
{
    const char *operands[RP_GEN_OPERANDS] = {"", "", "", ""}, *type = type_name(it->type);
    for (unsigned i = 0; i < it->operand_count; i++)
        operands[i] = operand_text(self, it->operands[i]);
    if (it->variable) self->names[it->variable] = rp_format(self->arena, "v%u", self->named++);
    const char *name = self->names[it->variable];
    switch (it->kind) {
    case RP_GEN_INPUT:
        line(self, 1, "%s %s = %s[threadIdx.x];", type, name,
             add_buffer(self, "const %s *%s", it->type, "in"));
        break;
    case RP_GEN_PARAMETER: add_parameter(self, "%s %s", it->type, name); break;
    case RP_GEN_COMPUTE:
        line(self, 1, "%s %s = %s;", type, name, expand(self->arena, it->use, operands));
        break;
    case RP_GEN_ASSIGN: line(self, 1, "%s = %s;", self->names[it->target], operands[0]); break;
    case RP_GEN_LOCAL: print_local(self, it, operands); break;
    case RP_GEN_SHARED:
    case RP_GEN_GLOBAL:
        if (it->kind == RP_GEN_SHARED)
            line(self, 1, "__shared__ %s %s[%u];", type, name, self->kernel->threads);
        else
            add_parameter(self, "%s *%s", it->type, name);
        line(self, 1, "%s[threadIdx.x] = %s;", name, operands[0]);
        barrier(self);
        break;
    case RP_GEN_READ: line(self, 1, "%s %s = %s;", type, name, element(self, it, 0)); break;
    case RP_GEN_WRITE: line(self, 1, "%s = %s;", element(self, it, 0), operands[1]); break;
    case RP_GEN_MOVE: line(self, 1, "%s = %s;", element(self, it, 0), element(self, it, 1)); break;
    case RP_GEN_UPDATE:
    case RP_GEN_EXCHANGE: print_atomic(self, it, operands); break;
    case RP_GEN_OUTPUT:
        line(self, 1, "%s[threadIdx.x] = %s;", add_buffer(self, "%s *%s", it->type, "out"),
             operands[0]);
        break;
    default: print_control(self, it, operands[0]);
    }
}

rp_gen_source rp_gen_print(rp_arena *arena, const rp_gen_kernel *kernel)
{
    rp_text_builder builder;
    printer self = {arena, kernel, rp_text_begin(&builder),
                    RP_NEW(arena, const char *, kernel->variables), .depth = 1};
    RP_EACH (statement, kernel->statements)
        print_statement(&self, statement);
    const char *body = rp_text_end(arena, &builder);
    self.source.text =
        rp_format(arena, "(%s)\n{\n%s}\n", rp_join(arena, self.declarations, ", "), body);
    return self.source;
}
