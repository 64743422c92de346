#include "tensor/npy.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "tensor/bits.h"

#include <ctype.h>
#include <inttypes.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_SIZE = sizeof magic - 1, LENGTH_AT = MAGIC_SIZE + 2, ALIGNMENT = 64 };

/* NumPy's kind and size. */
static const char *const codes[RP_TYPE_COUNT] = {
    [RP_BOOL] = "b1", [RP_I8] = "i1",  [RP_U8] = "u1",  [RP_I16] = "i2",   [RP_U16] = "u2",
    [RP_I32] = "i4",  [RP_U32] = "u4", [RP_I64] = "i8", [RP_U64] = "u8",   [RP_F16] = "f2",
    [RP_F32] = "f4",  [RP_F64] = "f8", [RP_C64] = "c8", [RP_C128] = "c16",
};

/* The header is a Python dictionary. */
typedef struct {
    const char *descr;
    bool fortran_order;
    rp_shape shape;
} header;

typedef struct {
    rp_arena *arena;
    const uint8_t *file, *at, *end;
} cursor;

static void skip_spaces(cursor *in)
{
    while (in->at < in->end && isspace(*in->at))
        in->at++;
}

static bool take(cursor *in, const char *token)
{
    skip_spaces(in);
    size_t length = strlen(token);
    if ((size_t)(in->end - in->at) < length || memcmp(in->at, token, length) != 0) return false;
    in->at += length;
    return true;
}

static rp_error *expected(const cursor *in, const char *what)
{
    return rp_fail(RP_INVALID, "damaged .npy header: expected %s at byte %td", what,
                   in->at - in->file);
}

static rp_error *read_string(cursor *in, const char **out_text)
{
    take(in, "u"); /* Python 2 writes u'text' */
    if (!take(in, "'") && !take(in, "\"")) return expected(in, "a string");
    const uint8_t *start = in->at;
    while (in->at < in->end && *in->at != start[-1] && isprint(*in->at))
        in->at++;
    if (in->at == in->end || *in->at != start[-1]) return expected(in, "a closing quote");
    *out_text = rp_copy(in->arena, start, (size_t)(in->at++ - start));
    return NULL;
}

static rp_error *read_length(cursor *in, uint64_t *out_length)
{
    skip_spaces(in);
    const uint8_t *start = in->at;
    uint64_t length = 0;
    for (; in->at < in->end && isdigit(*in->at); in->at++) {
        if (__builtin_mul_overflow(length, 10, &length) ||
            __builtin_add_overflow(length, *in->at - '0', &length))
            return expected(in, "a length that fits in 64 bits");
    }
    if (in->at == start) return expected(in, "a length");
    take(in, "L"); /* Python 2 writes 3L */
    *out_length = length;
    return NULL;
}

static rp_error *read_shape(cursor *in, rp_shape *out_shape)
{
    if (!take(in, "(")) return expected(in, "a shape");
    for (bool more = true; !take(in, ")"); more = take(in, ",")) {
        if (!more) return expected(in, "',' or ')'");
        if (out_shape->count == RP_MAX_RANK)
            return rp_fail(RP_INVALID, "the array has more than %d dimensions", RP_MAX_RANK);
        RP_TRY(read_length(in, RP_PUSH(in->arena, *out_shape)));
    }
    return NULL;
}

static rp_error *read_value(cursor *in, const char *key, header *found)
{
    if (rp_same_text(key, "shape")) return read_shape(in, &found->shape);
    if (rp_same_text(key, "fortran_order")) {
        found->fortran_order = take(in, "True");
        return found->fortran_order || take(in, "False") ? NULL : expected(in, "True or False");
    }
    if (!rp_same_text(key, "descr"))
        return rp_fail(RP_INVALID, "damaged .npy header: unknown key '%s'", key);
    if (take(in, "[") || take(in, "("))
        return rp_fail(RP_INVALID, "the array has a structured dtype; save each field on its own");
    return read_string(in, &found->descr);
}

static rp_error *read_header(cursor *in, header *found)
{
    rp_strings keys = {0};
    if (!take(in, "{")) return expected(in, "'{'");
    for (bool more = true; !take(in, "}"); more = take(in, ",")) {
        if (!more) return expected(in, "',' or '}'");
        const char *key = NULL;
        RP_TRY(read_string(in, &key));
        if (rp_strings_find(keys, key) < keys.count)
            return rp_fail(RP_INVALID, "damaged .npy header: '%s' comes twice", key);
        *RP_PUSH(in->arena, keys) = key;
        if (!take(in, ":")) return expected(in, "':'");
        RP_TRY(read_value(in, key, found));
    }
    if (keys.count < 3) return expected(in, "all of 'descr', 'fortran_order' and 'shape'");
    skip_spaces(in);
    return in->at == in->end ? NULL : expected(in, "only padding");
}

static rp_error *find_header(rp_bytes file, cursor *in)
{
    if (rp_bytes_start_with(file, "PK\3\4") || rp_bytes_start_with(file, "PK\5\6"))
        return rp_fail(RP_INVALID, "a zip file (.npz or .pt), not .npy; save it with numpy.save");
    if (rp_bytes_start_with(file, "\x80"))
        return rp_fail(RP_INVALID, "a pickle, not .npy; save it with numpy.save");
    if (!rp_bytes_start_with(file, magic))
        return rp_fail(RP_INVALID, "not a .npy file: %s",
                       file.size ? "it does not begin with \\x93NUMPY" : "it is empty");

    if (file.size >= LENGTH_AT + 4) {
        unsigned major = file.data[MAGIC_SIZE], minor = file.data[MAGIC_SIZE + 1];
        if (major < 1 || major > 3 || minor)
            return rp_fail(RP_INVALID, "unknown .npy version %u.%u", major, minor);
        size_t width = major == 1 ? 2 : 4, start = LENGTH_AT + width;
        uint64_t length = rp_load_bits(file.data + LENGTH_AT, width, 0);
        if (length <= file.size - start) {
            in->at = file.data + start;
            in->end = in->at + length;
            return NULL;
        }
    }
    return rp_fail(RP_INVALID, "truncated: the file ends at byte %zu, in its header", file.size);
}

static rp_error *find_type(const char *descr, rp_type wanted, rp_type *out_type)
{
    const char *code = descr + (*descr && strchr("<>|=", *descr));
    /* ml_dtypes saves its types as void, or as a one-byte float. */
    bool raw8 = rp_same_text(code, "V1") || rp_same_text(code, "f1");
    bool raw16 = rp_same_text(code, "V2");
    if (((wanted == RP_F8E4M3 || wanted == RP_F8E5M2) && (raw8 || rp_same_text(code, "u1"))) ||
        (wanted == RP_BF16 && (raw16 || rp_same_text(code, "u2")))) {
        *out_type = wanted;
        return NULL;
    }
    for (rp_type type = 0; type < RP_TYPE_COUNT; type++) {
        if (rp_same_text(code, codes[type])) {
            *out_type = type;
            return NULL;
        }
    }
    if (raw8 || raw16)
        return rp_fail(RP_INVALID, "dtype '%s' is raw bits, which need the type %s to be given",
                       descr, raw8 ? "f8e4m3 or f8e5m2" : "bf16");
    const char *contents = *code == 'O'                   ? "pickled Python objects"
                           : *code == 'U' || *code == 'S' ? "strings"
                                                          : NULL;
    if (contents) return rp_fail(RP_INVALID, "dtype '%s' holds %s, not numbers", descr, contents);
    return rp_fail(RP_INVALID, "dtype '%s' is not supported; convert it with astype", descr);
}

/* Of the dimensions longer than 1. */
typedef struct {
    size_t rank, lengths[RP_MAX_RANK];
} extents;

static extents squeeze(rp_shape shape)
{
    extents kept = {0};
    RP_EACH (length, shape)
        if (*length > 1) kept.lengths[kept.rank++] = *length;
    return kept;
}

/* One plane of the first and last dimensions, in tiles that stay in the cache. */
RP_INLINE void transpose(uint8_t *to, const uint8_t *from, size_t rows, size_t columns,
                         size_t planes, size_t size)
{
    enum { TILE = 32 };
    for (size_t top = 0; top < rows; top += TILE)
        for (size_t left = 0; left < columns && !rp_interrupted(); left += TILE)
            for (size_t row = top; row < RP_MIN(top + TILE, rows); row++)
                for (size_t column = left; column < RP_MIN(left + TILE, columns); column++)
                    memcpy(to + (row * planes * columns + column) * size,
                           from + (column * planes * rows + row) * size, size);
}

static void copy_to_row_major(uint8_t *to, rp_bytes from, const extents *shape, size_t size)
{
    size_t rows = shape->lengths[0], columns = shape->lengths[shape->rank - 1];
    size_t planes = from.size / size / rows / columns;
    for (size_t plane = 0; plane < planes && !rp_interrupted(); plane++) {
        size_t reversed = 0, rest = plane;
        for (size_t axis = shape->rank - 2; axis > 0; axis--) {
            reversed = reversed * shape->lengths[axis] + rest % shape->lengths[axis];
            rest /= shape->lengths[axis];
        }
        uint8_t *target = to + plane * columns * size;
        const uint8_t *source = from.data + reversed * rows * size;
        switch (size) { /* a constant size makes each copy one instruction */
        case 2: transpose(target, source, rows, columns, planes, 2); break;
        case 4: transpose(target, source, rows, columns, planes, 4); break;
        case 8: transpose(target, source, rows, columns, planes, 8); break;
        default: transpose(target, source, rows, columns, planes, size); break;
        }
    }
}

static void swap_bytes(uint8_t *to, const uint8_t *from, size_t total, size_t size)
{
    enum { BETWEEN_LOOKS = 1 << 20 };
    for (size_t i = 0; i < total / size && (i % BETWEEN_LOOKS || !rp_interrupted()); i++)
        rp_store_bits(to, size, i,
                      __builtin_bswap64(rp_load_bits(from, size, i)) >> (64 - 8 * size));
}

rp_error *rp_array_normalise(rp_arena *arena, rp_array *array)
{
    size_t part_size = rp_type_size(rp_type_component(array->type)), total = array->data.size;
    extents shape = squeeze(array->shape);
    bool reorder = array->column_major && shape.rank > 1;
    bool swap = array->big_endian && part_size > 1;
    array->column_major = array->big_endian = false;
    if (total == 0 || !(reorder || swap)) return NULL;

    uint8_t *copy = rp_map_memory(total);
    if (!copy)
        return rp_fail_errno(RP_FAILED, "converting %zu bytes to C order, little-endian", total);
    rp_arena_own_mapping(arena, copy, total);
    if (reorder) copy_to_row_major(copy, array->data, &shape, rp_type_size(array->type));
    if (swap) swap_bytes(copy, reorder ? copy : array->data.data, total, part_size);
    array->data = (rp_bytes){copy, total};
    return rp_interrupt_check();
}

rp_error *rp_npy_open(rp_arena *arena, rp_bytes file, rp_type wanted, rp_array *out_array)
{
    cursor in = {arena, file.data, file.data, file.data};
    header found = {.descr = ""};
    RP_TRY(find_header(file, &in));
    RP_TRY(read_header(&in, &found));

    rp_array array = {.shape = found.shape,
                      .data = {in.end, file.size - (size_t)(in.end - file.data)},
                      .column_major = found.fortran_order,
                      .big_endian = rp_starts_with(found.descr, ">")};
    RP_TRY(find_type(found.descr, wanted, &array.type));
    uint64_t size;
    const char *tensor = rp_tensor_text(arena, array.type, array.shape);
    if (!rp_tensor_size(array.type, array.shape, &size))
        return rp_fail(RP_INVALID, "%s is too large", tensor);
    if (size != array.data.size)
        return rp_fail(RP_INVALID, "%s: %s has %" PRIu64 " bytes, and %zu follow the header",
                       size > array.data.size ? "truncated" : "data after the array", tensor, size,
                       array.data.size);
    *out_array = array;
    return NULL;
}

rp_bytes rp_npy_header(rp_arena *arena, rp_type type, rp_shape shape)
{
    size_t size = rp_type_size(type);
    const char *code = codes[type] ? codes[type] : size == 1 ? "u1" : "u2";
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    fprintf(out, "%s\1%c%c%c", magic, 0, 0, 0); /* version 1.0, and room for the length */
    fprintf(out, "{'descr': '%c%s', 'fortran_order': False, 'shape': (", size == 1 ? '|' : '<',
            code);
    for (size_t i = 0; i < shape.count; i++)
        fprintf(out, "%s%" PRIu64, i ? ", " : "", shape.items[i]);
    fprintf(out, "%s), }", shape.count == 1 ? "," : "");
    fprintf(out, "%*s", (int)(ALIGNMENT - ftell(out) % ALIGNMENT), "\n");

    uint8_t *bytes = (uint8_t *)rp_text_end(arena, &builder);
    rp_store_bits(bytes + LENGTH_AT, 2, 0, builder.size - LENGTH_AT - 2);
    return (rp_bytes){bytes, builder.size};
}
