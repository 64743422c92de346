/* Matrix Market files, and generated matrices. */
#include "base/digest.h"
#include "base/text.h"
#include "ops/sparse/matrix.h"
#include "support/check.h"

#include <string.h>

#define BANNER "%%MatrixMarket matrix "
#define GENERAL BANNER "coordinate real general\n"

static rp_error *read_text(rp_arena *arena, const char *text, rp_sparse *out_matrix)
{
    return rp_matrix_market_read(arena, (rp_bytes){(const uint8_t *)text, strlen(text)},
                                 out_matrix);
}

/* "2x3 1,2=5 2,1=0+1i" */
static const char *described(rp_arena *arena, const char *text)
{
    rp_sparse matrix;
    assert_ok(read_text(arena, text, &matrix));
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    fprintf(out, "%dx%d", (int)matrix.rows, (int)matrix.columns);
    RP_EACH (entry, matrix) {
        fprintf(out, " %d,%d=%g", (int)entry->row + 1, (int)entry->column + 1, entry->parts[0] + 0);
        if (entry->parts[1] != 0) fprintf(out, "%+gi", entry->parts[1]);
    }
    return rp_text_end(arena, &builder);
}

static void every_field_and_symmetry(void **state)
{
    static const char *const files[][2] = {
        {"coordinate real general\n2 3 3\n2 1 -1.5\n1 3 2e1\n2 1 .25", "2x3 1,3=20 2,1=-1.25"},
        {"coordinate real general\n0 0 0\n", "0x0"},
        {"coordinate integer symmetric\n2 2 2\n1 1 4\n2 1 -7\n", "2x2 1,1=4 1,2=-7 2,1=-7"},
        {"coordinate real symmetric\n2 2 1\n1 2 3\n", "2x2 1,2=3 2,1=3"},
        {"coordinate pattern general\n2 2 2\n1 2\n2 2\n", "2x2 1,2=1 2,2=1"},
        {"coordinate pattern symmetric\n2 2 1\n2 1\n", "2x2 1,2=1 2,1=1"},
        {"coordinate real skew-symmetric\n2 2 1\n2 1 3\n", "2x2 1,2=-3 2,1=3"},
        {"coordinate complex general\n1 1 1\n1 1 2 -3\n", "1x1 1,1=2-3i"},
        {"coordinate complex symmetric\n2 2 1\n2 1 1 2\n", "2x2 1,2=1+2i 2,1=1+2i"},
        {"coordinate complex skew-symmetric\n2 2 1\n2 1 1 2\n", "2x2 1,2=-1-2i 2,1=1+2i"},
        {"coordinate complex hermitian\n2 2 2\n2 1 1 2\n2 2 5 0\n", "2x2 1,2=1-2i 2,1=1+2i 2,2=5"},
        {"array real general\n2 3\n1\n2\n3\n0\n5\n6\n", "2x3 1,1=1 1,2=3 1,3=5 2,1=2 2,3=6"},
        {"array integer symmetric\n2 2\n1\n2\n3\n", "2x2 1,1=1 1,2=2 2,1=2 2,2=3"},
        {"array real skew-symmetric\n3 3\n1\n2\n3\n", "3x3 1,2=-1 1,3=-2 2,1=1 2,3=-3 3,1=2 3,2=3"},
        {"array complex hermitian\n2 2\n1 0\n2 3\n4 0\n", "2x2 1,1=1 1,2=2-3i 2,1=2+3i 2,2=4"},
    };
    for (size_t i = 0; i < RP_COUNT(files); i++)
        assert_string_equal(described(*state, rp_format(*state, "%s%s", BANNER, files[i][0])),
                            files[i][1]);
}

static void files_as_people_save_them(void **state)
{
    static const char *const files[] = {
        "\xef\xbb\xbf%%MatrixMarket matrix coordinate real general\r\n2 2 1\r\n2 1 150\r\n",
        "%%MATRIXMARKET Matrix COORDINATE Double General\r2 2 1\r2 1 1.5D+02",
        "\n %MatrixMarket\tmatrix  coordinate real general \n% caf\xc3\xa9\n\n%\n 2\t2 1\n\n% 1 1 "
        "1\n"
        "+2 01 +1.5E2 % note\n\n% end",
    };
    for (size_t i = 0; i < RP_COUNT(files); i++)
        assert_string_equal(described(*state, files[i]), "2x2 2,1=150");
}

static void faults_are_named_with_their_line(void **state)
{
    static const char *const files[][2] = {
        {"", "line 1: it does not start with %%MatrixMarket"},
        {"\x1f\x8b\x08", "gzip"},
        {BANNER "coordinate quaternion general\n", "line 1: 'quaternion' is where one of real"},
        {BANNER "coordinate real\n", "line 1: it ends where one of general"},
        {BANNER "array pattern general\n", "an array cannot be a pattern"},
        {BANNER "array real general\n4294967296 4294967296\n", "2^63 entries"},
        {BANNER "array real symmetric\n2 3\n", "line 2: a matrix with a symmetry must be square"},
        {GENERAL "2 2\n1 1 1\n", "line 2: it ends where the number of entries"},
        {GENERAL "2 -2 1\n", "'-2' is where the number of columns"},
        {GENERAL "2 2 99999999999999999999\n", "is where the number of entries"},
        {GENERAL "2 2 999999999999999999\n1 1 1\n", "ends after 1 of its 999999999999999999"},
        {GENERAL "2 2 1\n1 1 1\n2 2 2\n", "line 4: there are more than the 1 entries"},
        {GENERAL "2 2 1\r\n%\r\n0 1 1\r\n", "line 4: a row of 0 is not from 1 to 2"},
        {GENERAL "2 2 1\n1 3 1\n", "a column of 3 is not from 1 to 2"},
        {GENERAL "2 2 1\n1 1\n", "line 3: it ends where a value"},
        {GENERAL "2 2 1\n1 1\u00a05\n", "line 3: it has a no-break space"},
        {GENERAL "2 2 1\n1 1 1,5\n", "'1,5' is where a value"},
        {GENERAL "2 2 1\n1 1 1 \x1b[2\n", "'?[2' is where the end of the line"},
        {GENERAL "2 2 1\n1 1 1e999\n", "a number that a double can hold"},
        {BANNER "coordinate integer general\n1 1 1\n1 1 1.5\n", "'1.5' is where an integer"},
        {BANNER "coordinate real skew-symmetric\n1 1 1\n1 1 1\n", "diagonal"},
        {BANNER "coordinate complex hermitian\n1 1 1\n1 1 1 1\n", "must be real"},
        {BANNER "coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n", "both (1, 2) and its mirror"},
    };
    rp_sparse matrix;
    for (size_t i = 0; i < RP_COUNT(files); i++)
        assert_fails(read_text(*state, files[i][0], &matrix), RP_INVALID, files[i][1]);
    assert_fails(read_text(*state, rp_format(*state, "%s%02000d", GENERAL, 1), &matrix), RP_INVALID,
                 "over 1024");
    assert_fails(
        rp_matrix_market_read(*state, (rp_bytes){(const uint8_t *)"\xff\xfe%\0", 4}, &matrix),
        RP_INVALID, "byte 3 is NUL");
}

static rp_sparse generated(rp_arena *arena, rp_sparse_pattern pattern, uint64_t rows,
                           uint64_t columns, uint64_t count)
{
    rp_sparse matrix = {rows, columns, true, NULL, count};
    assert_ok(rp_sparse_generate(arena, pattern, &matrix));
    RP_EACH (entry, matrix) {
        assert_true(entry->row < rows && entry->column < columns && entry->parts[0] != 0);
        if (entry > matrix.items)
            assert_true(entry[-1].row * columns + entry[-1].column <
                        entry->row * columns + entry->column);
    }
    return matrix;
}

static void generated_entries_have_places_of_their_own(void **state)
{
    for (rp_sparse_pattern pattern = 0; pattern <= RP_SPARSE_BANDED; pattern++)
        for (uint64_t rows = 0; rows < 7; rows++)
            for (uint64_t count = 0; count <= rows * 5; count++)
                generated(*state, pattern, rows, 5, count);
}

static void skewed_rows_are_empty_or_long(void **state)
{
    uint64_t lengths[1000] = {0}, empty = 0, longest = 0;
    rp_sparse matrix = generated(*state, RP_SPARSE_SKEWED, 1000, 100000, 20000);
    RP_EACH (entry, matrix)
        lengths[entry->row]++;
    for (size_t i = 0; i < RP_COUNT(lengths); i++) {
        empty += !lengths[i];
        longest = RP_MAX(longest, lengths[i]);
    }
    assert_true(empty >= 250 && longest > 1000 && !lengths[0] && !lengths[999]);
}

/* Archives depend on these. */
static void generated_matrices_never_change(void **state)
{
    rp_text_builder builder;
    FILE *out = rp_text_begin(&builder);
    for (rp_sparse_pattern pattern = 0; pattern <= RP_SPARSE_BANDED; pattern++) {
        rp_sparse matrix = generated(*state, pattern, 37, 23, 300);
        RP_EACH (entry, matrix)
            fprintf(out, "%d %d %.17g %.17g\n", (int)entry->row, (int)entry->column,
                    entry->parts[0], entry->parts[1]);
    }
    const char *text = rp_text_end(*state, &builder);
    rp_digest digest = rp_sha256(text, strlen(text));
    assert_string_equal(rp_digest_hex(&digest).text,
                        "26fd45175585040a17ad8f096cabaeb6decb097270f2d8619b6c7849d685bacf");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_field_and_symmetry),
        ARENA_TEST(files_as_people_save_them),
        ARENA_TEST(faults_are_named_with_their_line),
        ARENA_TEST(generated_entries_have_places_of_their_own),
        ARENA_TEST(skewed_rows_are_empty_or_long),
        ARENA_TEST(generated_matrices_never_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
