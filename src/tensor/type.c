#include "tensor/type.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "elements are used as they are stored");

static const struct {
    const char *name;
    size_t size;
} types[RP_TYPE_COUNT] = {
    [RP_BYTES] = {"bytes", 1}, [RP_BOOL] = {"bool", 1},     [RP_I8] = {"i8", 1},
    [RP_U8] = {"u8", 1},       [RP_I16] = {"i16", 2},       [RP_U16] = {"u16", 2},
    [RP_I32] = {"i32", 4},     [RP_U32] = {"u32", 4},       [RP_I64] = {"i64", 8},
    [RP_U64] = {"u64", 8},     [RP_F8E4M3] = {"f8e4m3", 1}, [RP_F8E5M2] = {"f8e5m2", 1},
    [RP_F16] = {"f16", 2},     [RP_BF16] = {"bf16", 2},     [RP_F32] = {"f32", 4},
    [RP_F64] = {"f64", 8},     [RP_C64] = {"c64", 8},       [RP_C128] = {"c128", 16},
};

const char *rp_type_name(rp_type type)
{
    return types[type].name;
}

bool rp_type_from_name(const char *name, rp_type *out_type)
{
    for (rp_type type = 0; type < RP_TYPE_COUNT; type++) {
        if (rp_same_text(name, types[type].name)) {
            *out_type = type;
            return true;
        }
    }
    return false;
}

size_t rp_type_size(rp_type type)
{
    return types[type].size;
}

bool rp_type_is_float(rp_type type)
{
    return type >= RP_F8E4M3 && type <= RP_C128;
}

bool rp_type_is_signed_integer(rp_type type)
{
    return type == RP_I8 || type == RP_I16 || type == RP_I32 || type == RP_I64;
}

rp_type rp_type_component(rp_type type)
{
    return type == RP_C64 ? RP_F32 : type == RP_C128 ? RP_F64 : type;
}

bool rp_tensor_size(rp_type type, rp_shape shape, uint64_t *out_size)
{
    uint64_t size = rp_type_size(type);
    bool overflow = false, empty = false;
    RP_EACH (length, shape) {
        overflow |= __builtin_mul_overflow(size, *length, &size);
        empty |= *length == 0;
    }
    if ((overflow && !empty) || size > INT64_MAX) return false;
    *out_size = size;
    return true;
}

bool rp_shape_equal(rp_shape a, rp_shape b)
{
    return a.count == b.count &&
           (a.count == 0 || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0);
}

uint64_t rp_length_from_end(rp_shape shape, size_t back)
{
    return back < shape.count ? shape.items[shape.count - 1 - back] : 1;
}

const char *rp_tensor_text(rp_arena *arena, rp_type type, rp_shape shape)
{
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    fprintf(out, "%s[", rp_type_name(type));
    for (size_t i = 0; i < shape.count; i++)
        fprintf(out, "%s%" PRIu64, i ? ", " : "", shape.items[i]);
    fputc(']', out);
    return rp_text_end(arena, &builder);
}
