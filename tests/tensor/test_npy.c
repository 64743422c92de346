#include "support/check.h"
#include "tensor/npy.h"
#include "tensor/oracle.h"

#define HEADER(descr, shape) "{'descr': " descr ", 'fortran_order': False, 'shape': " shape "}"

static rp_error *read_array(rp_arena *arena, rp_bytes file, rp_type wanted, rp_array *out_array)
{
    RP_TRY(rp_npy_open(arena, file, wanted, out_array));
    return rp_array_normalise(arena, out_array);
}

static const char *const numpy_codes[RP_TYPE_COUNT] = {NULL, "b1", "i1", "u1", "i2", "u2",
                                                       "i4", "u4", "i8", "u8", "V1", "f1",
                                                       "f2", "V2", "f4", "f8", "c8", "c16"};

typedef struct {
    const char *text;
    size_t rank;
    uint64_t lengths[5];
} layout;

static const layout layouts[] = {
    {"()", 0, {0}},
    {"(0,)", 1, {0}},
    {"(7,)", 1, {7}},
    {"(3, 0, 2)", 3, {3, 0, 2}},
    {"(1, 5)", 2, {1, 5}},
    {"(33, 65)", 2, {33, 65}},
    {"(2, 3, 4)", 3, {2, 3, 4}},
    {"(2, 3, 1, 4, 5)", 5, {2, 3, 1, 4, 5}},
};

/* On the heap and of the exact size, so that AddressSanitizer sees a read past the end. */
static uint8_t *exact_buffer(rp_arena *arena, size_t size)
{
    uint8_t *bytes = rp_allocate(size, 1);
    rp_arena_defer(arena, free, bytes);
    return bytes;
}

/* The elements are zero. */
static rp_bytes make_file(rp_arena *arena, int version, const char *header, size_t data_size)
{
    size_t length = strlen(header), width = version == 1 ? 2 : 4;
    size_t size = 8 + width + length + data_size;
    uint8_t *file = exact_buffer(arena, size);
    memcpy(file, (uint8_t[]){0x93, 'N', 'U', 'M', 'P', 'Y', (uint8_t)version, 0}, 8);
    memcpy(file + 8, &length, width);
    mempcpy(file + 8 + width, header, length);
    return (rp_bytes){file, size};
}

static size_t fortran_position(const layout *shape, size_t row_major)
{
    size_t position = 0;
    for (size_t axis = shape->rank; axis-- > 0; row_major /= shape->lengths[axis])
        position = position * shape->lengths[axis] + row_major % shape->lengths[axis];
    return position;
}

static void assert_reads(rp_type type, const layout *shape, int version, bool fortran, bool big)
{
    RP_SCRATCH(arena);
    size_t size = rp_type_size(type), part = rp_type_size(rp_type_component(type)), total = size;
    for (size_t axis = 0; axis < shape->rank; axis++)
        total *= shape->lengths[axis];
    const char *header =
        rp_format(arena, "{'descr': '%c%s', 'fortran_order': %s, 'shape': %s, }\n", big ? '>' : '<',
                  numpy_codes[type], fortran ? "True" : "False", shape->text);
    rp_bytes file = make_file(arena, version, header, total);
    uint8_t *stored = (uint8_t *)file.data + file.size - total;
    uint8_t *expected = RP_NEW(arena, uint8_t, total + 1);
    random_source source = {{2}};
    for (size_t i = 0; i < total; i++) {
        size_t element = fortran ? fortran_position(shape, i / size) : i / size;
        expected[i] = (uint8_t)random_below(&source, 256);
        stored[element * size + (big ? (i % size) ^ (part - 1) : i % size)] = expected[i];
    }

    rp_array array;
    assert_ok(read_array(arena, file, type, &array));
    assert_int_equal(array.type, type);
    assert_int_equal(array.shape.count, shape->rank);
    assert_memory_equal(array.shape.items, shape->lengths, shape->rank * sizeof(uint64_t));
    assert_int_equal(array.data.size, total);
    assert_memory_equal(array.data.data, expected, total);
}

static void every_type_order_and_version_reads(void **state)
{
    (void)state;
    for (rp_type type = RP_BOOL; type < RP_TYPE_COUNT; type++)
        for (size_t i = 0; i < RP_COUNT(layouts); i++)
            for (int variant = 0; variant < 12; variant++)
                assert_reads(type, &layouts[i], 1 + variant / 4, variant & 1, variant & 2);
}

static void other_writers_headers_read(void **state)
{
    static const char *const headers[] = {
        "{\"shape\":(2,3),\"fortran_order\":False,\"descr\":\"<f4\"}",
        "{u'descr': u'<f4', u'fortran_order': False, u'shape': (2L, 3L), }   \r\n",
        HEADER("'=f4'", "( 2 , 3 , )"),
        HEADER("'f4'", "(2, 3)"),
    };
    for (size_t i = 0; i < RP_COUNT(headers); i++) {
        rp_array array;
        assert_ok(read_array(*state, make_file(*state, 1, headers[i], 24), RP_BYTES, &array));
        assert_string_equal(rp_tensor_text(*state, array.type, array.shape), "f32[2, 3]");
    }
}

static void only_raw_bits_take_the_wanted_type(void **state)
{
    static const struct {
        const char *header;
        rp_type wanted, found;
    } all[] = {
        {HEADER("'<u2'", "(1,)"), RP_BF16, RP_BF16},
        {HEADER("'|u1'", "(2,)"), RP_F8E5M2, RP_F8E5M2},
        {HEADER("'<u2'", "(1,)"), RP_F16, RP_U16},
        {HEADER("'<f2'", "(1,)"), RP_BF16, RP_F16},
        {HEADER("'|u1'", "(2,)"), RP_BF16, RP_U8},
        {HEADER("'|i1'", "(2,)"), RP_F8E4M3, RP_I8},
    };
    for (size_t i = 0; i < RP_COUNT(all); i++) {
        rp_array array;
        assert_ok(
            read_array(*state, make_file(*state, 1, all[i].header, 2), all[i].wanted, &array));
        assert_int_equal(array.type, all[i].found);
    }
}

static void written_headers_read_back(void **state)
{
    for (rp_type type = RP_BOOL; type < RP_TYPE_COUNT; type++) {
        for (size_t i = 0; i < RP_COUNT(layouts); i++) {
            rp_shape shape = {(uint64_t *)layouts[i].lengths, layouts[i].rank, 0};
            uint64_t size;
            assert_true(rp_tensor_size(type, shape, &size));
            rp_bytes header = rp_npy_header(*state, type, shape);
            assert_int_equal(header.size % 64, 0);
            assert_int_equal(header.data[header.size - 1], '\n');
            assert_contains((const char *)header.data + 10, layouts[i].text);

            uint8_t *file = exact_buffer(*state, header.size + size);
            memcpy(file, header.data, header.size);
            rp_array array;
            assert_ok(read_array(*state, (rp_bytes){file, header.size + size}, type, &array));
            assert_int_equal(array.type, type);
            assert_true(rp_shape_equal(array.shape, shape));
            assert_ptr_equal(array.data.data, file + header.size);
        }
    }
}

static void assert_refused(rp_arena *arena, rp_bytes file, const char *cause)
{
    rp_array array;
    assert_fails(read_array(arena, file, RP_BYTES, &array), RP_INVALID, cause);
}

static void bad_headers_name_their_cause(void **state)
{
    static const char *const all[][2] = {
        {HEADER("'<f4'", "(2,)"), "truncated: f32[2] has 8 bytes, and 4 follow"},
        {HEADER("'<f4'", "(0,)"), "data after the array"},
        {HEADER("'<f4'", "(-1,)"), "expected a length at byte 61"},
        {HEADER("'<f4'", "(1 1)"), "expected ',' or ')'"},
        {HEADER("'<f4'", "1"), "expected a shape"},
        {HEADER("'<f4'", "(18446744073709551617,)"), "fits in 64 bits"},
        {HEADER("'<f4'", "(4611686018427387905,)"), "too large"},
        {HEADER("'<f4'", "(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)"),
         "more than 32 dimensions"},
        {HEADER("'|O'", "(1,)"), "pickled Python objects"},
        {HEADER("'<U1'", "(1,)"), "strings"},
        {HEADER("'<f16'", "(1,)"), "dtype '<f16' is not supported"},
        {HEADER("''", "(1,)"), "not supported"},
        {HEADER("'<V2'", "(2,)"), "need the type bf16"},
        {HEADER("[('a', '<f4')]", "(1,)"), "structured"},
        {HEADER("'<f4'", "(1,), 'shape': (1,)"), "'shape' comes twice"},
        {HEADER("'<f4'", "(1,), 'unit': 1"), "unknown key 'unit'"},
        {HEADER("'<f4'", "(1,)") " x", "only padding"},
        {"{'descr': '<f4', 'shape': (1,)}", "all of"},
        {"{'fortran_order': 0}", "True or False"},
        {"{'descr", "closing quote"},
        {"", "expected '{'"},
    };
    for (size_t i = 0; i < RP_COUNT(all); i++)
        assert_refused(*state, make_file(*state, 1, all[i][0], 4), all[i][1]);
    assert_refused(*state, make_file(*state, 4, HEADER("'<f4'", "()"), 4), "version 4.0");
}

static void other_files_are_named(void **state)
{
    static const char *const all[][2] = {
        {"", "it is empty"}, {"PK\3\4", ".npz"}, {"\x80\4", "pickle"}, {"1,2\n", "not a .npy"}};
    for (size_t i = 0; i < RP_COUNT(all); i++)
        assert_refused(*state, (rp_bytes){(const uint8_t *)all[i][0], strlen(all[i][0])},
                       all[i][1]);
}

static rp_bytes small_file(rp_arena *arena, int version)
{
    return make_file(arena, version, "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3)}\n",
                     12);
}

static void every_truncation_is_refused(void **state)
{
    for (int version = 1; version <= 3; version++) {
        rp_bytes file = small_file(*state, version);
        for (size_t size = 1; size < file.size; size++) {
            rp_bytes cut = {memcpy(exact_buffer(*state, size), file.data, size), size};
            assert_refused(*state, cut, size < 6 ? "not a .npy file" : "truncated");
        }
    }
}

static void any_changed_byte_is_refused_or_consistent(void **state)
{
    rp_bytes file = small_file(*state, 2);
    for (size_t at = 0; at < file.size; at++) {
        uint8_t *byte = (uint8_t *)file.data + at;
        for (int change = 0; change < 256; change++, ++*byte) {
            RP_SCRATCH(arena);
            rp_array array;
            rp_error *error = read_array(arena, file, RP_BYTES, &array);
            if (error) {
                assert_fails(error, RP_INVALID, "");
                continue;
            }
            uint64_t size;
            assert_true(rp_tensor_size(array.type, array.shape, &size));
            assert_int_equal(size, array.data.size);
            assert_int_equal(size, 12);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_order_and_version_reads),
        ARENA_TEST(other_writers_headers_read),
        ARENA_TEST(only_raw_bits_take_the_wanted_type),
        ARENA_TEST(written_headers_read_back),
        ARENA_TEST(bad_headers_name_their_cause),
        ARENA_TEST(other_files_are_named),
        ARENA_TEST(every_truncation_is_refused),
        ARENA_TEST(any_changed_byte_is_refused_or_consistent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
