/* Finds the form that an instruction has, and writes the call of its function. */
#include "target/source/ptx/ptx.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* An instruction held against one form. Its texts are the form's, not the source's. */
typedef struct {
    rp_ptx_context *context;
    rp_arena *arena;
    const char *opcode;
    rp_strings types, modifiers, passed; /* `passed` are the modifiers that the function gets */
    rp_strings arguments;
    RP_LIST(const rp_ptx_value *) results;
    bool has_several_results, uses_carry;
    const char *fault; /* of operands that have the right shapes */
} match;

/* The one of `choices` that is spelt as `word`, or NULL. */
static const char *choose(rp_arena *arena, const char *choices, const char *word)
{
    rp_strings names = rp_split(arena, choices, ",");
    size_t index = rp_strings_find(names, word);
    return index < names.count ? names.items[index] : NULL;
}

static bool has(const match *self, const char *modifier)
{
    return rp_strings_find(self->modifiers, modifier) < self->modifiers.count;
}

static bool match_types(match *self, const char *slots, rp_strings types)
{
    rp_strings wanted = rp_split(self->arena, slots, " ");
    if (wanted.count != types.count) return false;
    for (size_t i = 0; i < types.count; i++) {
        const char *type = choose(self->arena, wanted.items[i], types.items[i]);
        if (!type) return false;
        *RP_PUSH(self->arena, self->types) = type;
    }
    return true;
}

static bool match_modifiers(match *self, const char *groups, rp_strings modifiers)
{
    rp_strings wanted = rp_split(self->arena, groups, " ");
    RP_EACH (group, wanted) {
        int mark = strchr("?~!", **group) ? **group : 0;
        const char *found = NULL;
        for (size_t i = 0; i < modifiers.count && !found; i++)
            found = choose(self->arena, *group + (mark != 0), modifiers.items[i]);
        if (!found && mark != '?' && mark != '~') return false;
        if (!found) continue;
        rp_strings_intern(self->arena, &self->modifiers, found);
        if (mark != '~' && mark != '!')
            *RP_PUSH(self->arena, self->passed) = rp_format(self->arena, RP_PTX "dot_%s", found);
    }
    return self->modifiers.count == modifiers.count;
}

static const char *type_of(const match *self, char kind)
{
    const char *first = self->types.count ? self->types.items[0] : "b0";
    switch (kind) {
    case 'T': return first;
    case 'U': return self->types.count > 1 ? self->types.items[1] : first;
    case 'W': return rp_format(self->arena, "%c%u", *first, 2 * rp_ptx_type_bits(first));
    case 'p': return "pred";
    case 'b': return "b8";
    case 'h': return "b16";
    case 'r': return "b32";
    case 'f': return "f32";
    default: return "b64";
    }
}

static size_t vector_length(const match *self)
{
    return has(self, "v8")                      ? 8
           : has(self, "v4") || has(self, "x4") ? 4
           : has(self, "v2") || has(self, "x2") ? 2
                                                : 1;
}

static bool fits(const rp_ptx_value *value, const char *type, bool may_be_wider)
{
    unsigned bits = rp_ptx_type_bits(type);
    return value->bits == bits || (may_be_wider && value->bits > bits);
}

/* The code for its bits; NULL if it cannot be of this type. */
static const char *read_value(match *self, const rp_ptx_value *value, const char *type,
                              bool may_be_wider)
{
    bool is_real = rp_is_listed(type, "f32 f64");
    if (value->kind == RP_PTX_SINK) return NULL;
    if (value->kind == RP_PTX_INTEGER) return is_real ? NULL : value->code;
    if (value->kind == RP_PTX_REAL) {
        float single = (float)value->real;
        uint32_t single_bits;
        uint64_t bits;
        memcpy(&single_bits, &single, sizeof single);
        memcpy(&bits, &value->real, sizeof bits);
        if (rp_same_text(type, "f32")) bits = single_bits;
        return is_real ? rp_format(self->arena, "%" PRIu64 "ull", bits) : NULL;
    }
    if (value->kind == RP_PTX_REGISTER && !self->context->registers.items[value->number].is_set)
        self->fault = "of a register that its statement has not set";
    return fits(value, type, may_be_wider) ? value->code : NULL;
}

static bool add_result(match *self, const rp_ptx_value *value, const char *type, bool may_be_wider)
{
    *RP_PUSH(self->arena, self->results) = value;
    if (value->kind == RP_PTX_SINK) return true;
    if (value->kind != RP_PTX_REGISTER || *value->code == '!') return false;
    if (!self->context->registers.items[value->number].is_writable) self->fault = "to an input";
    return fits(value, type, may_be_wider);
}

static bool match_address(match *self, char kind, const rp_ptx_operand *operand)
{
    bool is_shared = kind == 's';
    RP_EACH (modifier, self->modifiers)
        is_shared |= kind == 'a' && rp_starts_with(*modifier, "shared");
    const char *base = read_value(self, &operand->items[0], is_shared ? "b32" : "b64", true);
    if (operand->shape != RP_PTX_ADDRESS || !base) return false;
    const char *space = is_shared                            ? "shared"
                        : kind == 'g' || has(self, "global") ? "global"
                                                             : "any";
    /* The host looks for the word "volatile", to keep a wave's lanes together. */
    *RP_PUSH(self->arena, self->arguments) =
        rp_format(self->arena, "%s" RP_PTX "in_%s_memory(" RP_PTX "%s(%s + %s))",
                  has(self, "volatile") ? "(volatile char *)" : "", space,
                  operand->items[0].bits == 32 ? "b32" : "b64", base,
                  operand->count > 1 ? operand->items[1].code : "0");
    return true;
}

static bool match_operand(match *self, const char *wanted, const rp_ptx_operand *operand)
{
    bool is_result = *wanted == '=', may_be_wider = strchr(wanted, '+');
    wanted += is_result;
    bool is_list = *wanted == '*' || isdigit((unsigned char)*wanted);
    size_t count = !is_list ? 1 : *wanted == '*' ? vector_length(self) : (size_t)(*wanted - '0');
    wanted += is_list;
    if (strchr("asg", *wanted)) return match_address(self, *wanted, operand);
    const char *type = type_of(self, *wanted);
    self->has_several_results |= is_result && (is_list || strchr(wanted, '|'));
    if (operand->shape == RP_PTX_EITHER)
        return strchr(wanted, '|') && add_result(self, &operand->items[0], type, false) &&
               add_result(self, &operand->items[1], "pred", false);
    if (operand->shape == RP_PTX_ADDRESS || operand->count != count) return false;

    rp_strings codes = {0};
    for (size_t i = 0; i < count; i++) {
        if (is_result && !add_result(self, &operand->items[i], type, may_be_wider)) return false;
        if (!is_result && !(*RP_PUSH(self->arena, codes) =
                                read_value(self, &operand->items[i], type, may_be_wider)))
            return false;
    }
    if (is_result) return true;
    const char *code = rp_join(self->arena, codes, ", ");
    *RP_PUSH(self->arena, self->arguments) =
        is_list ? rp_format(self->arena, RP_PTX "list_of(%s)", code)
                : rp_format(self->arena, RP_PTX "as<" RP_PTX "%s>(%s)", type, code);
    return true;
}

static bool match_operands(match *self, const char *operands, const rp_ptx_instruction *instruction)
{
    rp_strings wanted = rp_split(self->arena, operands, " ");
    size_t next = 0;
    RP_EACH (it, wanted) {
        if (rp_is_listed(*it, "c =c")) {
            self->uses_carry = true;
            if (**it == 'c' && !self->context->has_carry)
                self->fault = "of a carry that its statement has not set";
            *RP_PUSH(self->arena, self->arguments) = "rp_carry";
        } else if (rp_same_text(*it, "policy")) {
            if (has(self, "L2::cache_hint") && next++ == instruction->count) return false;
        } else if (next < instruction->count
                       ? !match_operand(self, *it, &instruction->operands[next++])
                       : !strchr(*it, '?')) {
            return false;
        }
    }
    return next == instruction->count;
}

static const char *write_call(match *self, const rp_ptx_form *form)
{
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    fprintf(out, "{ %s" RP_PTX "%s<" RP_PTX "with<%s>",
            self->results.count ? "const auto rp_result = " : "",
            form->function ? form->function : self->opcode,
            rp_join(self->arena, self->passed, ", "));
    RP_EACH (type, self->types)
        fprintf(out, ", " RP_PTX "%s", *type);
    fprintf(out, ">(%s); ", rp_join(self->arena, self->arguments, ", "));
    for (size_t i = 0; i < self->results.count; i++) {
        const rp_ptx_value *result = self->results.items[i];
        if (result->kind == RP_PTX_SINK) continue;
        self->context->registers.items[result->number].is_set = true;
        fprintf(out, "rp_%zu.set(rp_result%s); ", result->number,
                self->has_several_results ? rp_format(self->arena, ".items[%zu]", i) : "");
    }
    fputc('}', out);
    self->context->has_carry |= self->uses_carry;
    return rp_text_end(self->context->arena, &builder);
}

rp_error *rp_ptx_translate_instruction(rp_ptx_context *context,
                                       const rp_ptx_instruction *instruction, const char **out_code)
{
    RP_SCRATCH(scratch);
    const char *name = instruction->name, *fault = NULL;
    const char *opcode = rp_copy(scratch, name, strcspn(name, "."));
    rp_strings parts = rp_split(scratch, name + strlen(opcode), "."), types = {0}, modifiers = {0};
    RP_EACH (part, parts) {
        rp_strings *list = rp_ptx_type_bits(*part) ? &types : &modifiers;
        *RP_PUSH(scratch, *list) = *part;
    }
    for (const rp_ptx_form_group *group = rp_ptx_forms; group->count; group++) {
        if (group->host_only && !context->on_host) continue;
        for (const rp_ptx_form *form = group->forms; form < group->forms + group->count; form++) {
            if (!strstr(form->opcodes, opcode)) continue;
            match self = {context, scratch, .opcode = choose(scratch, form->opcodes, opcode)};
            if (!self.opcode || !match_types(&self, form->types, types) ||
                !match_modifiers(&self, form->modifiers, modifiers))
                continue;
            fault = "with these operands";
            if (!match_operands(&self, form->operands, instruction)) continue;
            if (self.fault) return rp_fail(RP_DECLINED, "%s %s", name, self.fault);
            rp_strings_intern(context->arena, &context->features, group->feature);
            *out_code = write_call(&self, form);
            return NULL;
        }
    }
    return fault ? rp_fail(RP_DECLINED, "%s %s", name, fault) : rp_fail(RP_DECLINED, "%s", name);
}
