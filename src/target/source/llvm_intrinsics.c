#include "target/source/llvm_intrinsics.h"

#include "base/text.h"

#define AT(index) rp_token_at(translation, index)
#define TYPES "i8 i16 i32 f16 f32 v2i16 v2i32 v2f16 v2f32 v4i16 v4i32 v4f16 v4f32"

static const struct {
    const char *start, *ends, *function;
    size_t parameters;
} INTRINSICS[] = {
    {"raw.buffer.load.", TYPES, "buffer_load", 4},
    {"raw.buffer.store.", TYPES, "buffer_store", 5},
    {"raw.buffer.load.", "lds", "buffer_load_lds", 7},
    {"raw.buffer.atomic.fadd.", "f32", "buffer_add_float", 5},
    {"raw.buffer.atomic.fadd.", "v2f16", "buffer_add_halves", 5},
    {"raw.buffer.atomic.fadd.", "v2bf16", "buffer_add_bfloats", 5},
};

static const char *find_function(rp_arena *arena, const char *literal, size_t parameters)
{
    for (size_t i = 0; i < RP_COUNT(INTRINSICS); i++) {
        rp_strings ends = rp_split(arena, INTRINSICS[i].ends, " ");
        RP_EACH (end, ends)
            if (parameters == INTRINSICS[i].parameters &&
                rp_same_text(literal,
                             rp_format(arena, "\"llvm.amdgcn.%s%s\"", INTRINSICS[i].start, *end)))
                return INTRINSICS[i].function;
    }
    return NULL;
}

/* The commas of a template's arguments end no parameter. */
static size_t next_in_parameters(const rp_translation *translation, size_t at, size_t close)
{
    return RP_MAX(rp_skip_token(translation, at), rp_skip_angles(translation, at, close));
}

/* The name of the parameter that ends at `end`, which gets one if it has none. */
static const char *name_parameter(rp_translation *translation, size_t end)
{
    const rp_token *last = AT(end - 1);
    size_t before = end - 2 - rp_is(AT(end - 2), "const");
    if (last->kind == RP_TOKEN_NAME && !rp_is_any(AT(before), "( , ::") &&
        !rp_is_any(last, "char short int long unsigned float const"))
        return last->word->text;
    const char *name = rp_format(translation->arena, "rp_%zu", end);
    rp_replace(translation, end, end,
               rp_format(translation->arena, " %s%s", name, AT(end)->word->text));
    return name;
}

static const char *name_parameters(rp_translation *translation, size_t close)
{
    rp_strings names = {0};
    for (size_t at = AT(close)->partner + 1; at <= close;
         at = next_in_parameters(translation, at, close))
        if (at == close || rp_is(AT(at), ","))
            *RP_PUSH(translation->arena, names) = name_parameter(translation, at);
    return rp_join(translation->arena, names, ", ");
}

const char *rp_find_intrinsic(const rp_translation *translation, const rp_declaration *function)
{
    size_t at = function->head_end, close = at - 1, parameters = 1;
    if (!function->kept || function->kind != RP_DECLARES_FUNCTION || !function->names.count ||
        translation->dialect == RP_DIALECT_NVRTC || !rp_is_any(AT(at), RP_ASSEMBLY_WORDS) ||
        !rp_is(AT(close), ")") || !rp_is(AT(at + 3), ")") || !rp_is(AT(at + 4), ";"))
        return NULL;
    for (size_t i = AT(close)->partner + 1; i < close;
         i = next_in_parameters(translation, i, close)) {
        if (rp_is(AT(i), "=")) return NULL;
        parameters += rp_is(AT(i), ",");
    }
    RP_SCRATCH(scratch);
    return find_function(scratch, AT(at + 2)->word->text, parameters);
}

bool rp_rewrite_intrinsic(rp_translation *translation, const rp_declaration *function)
{
    const char *own = rp_find_intrinsic(translation, function);
    if (!own) return false;
    size_t at = function->head_end;
    const char *label = AT(at + 2)->word->text;
    if (translation->dialect == RP_DIALECT_HIPRTC) {
        rp_replace(translation, at, at + 3, rp_format(translation->arena, "__asm(%s)", label));
        return true;
    }
    const char *names = name_parameters(translation, at - 1);
    /* The host follows the lanes' paths if it finds the name of a shuffle with no mask. */
    rp_replace(translation, at, at + 4,
               rp_format(translation->arena,
                         "{ %sreturn ::reprise::amd::%s<decltype(%s(%s))>(%s); }",
                         rp_ends_with(own, "lds") ? "/* __shfl */ " : "", own,
                         function->names.items[0]->text, names, names));
    return true;
}
