/* Reading Matrix Market files. */
#include "base/interrupt.h"
#include "base/text.h"
#include "ops/sparse/matrix.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\v\f"
#define DIGITS "0123456789"

enum { REAL, DOUBLE, COMPLEX, INTEGER, UNSIGNED, PATTERN };
enum { GENERAL, SYMMETRIC, SKEW, HERMITIAN };
enum { LONGEST_WORD = 1024 }; /* the format's limit on a line */

typedef struct {
    const char *at;
    uint64_t line;
    char word[LONGEST_WORD + 1];
    size_t is_array, field, symmetry;
    rp_sparse *matrix;
} reader;

/* Moves past blanks, and past a comment. */
static bool at_line_end(reader *self)
{
    self->at += strspn(self->at, BLANKS);
    if (*self->at == '%') self->at += strcspn(self->at, "\r\n");
    return !*self->at || *self->at == '\r' || *self->at == '\n';
}

static void take_line_break(reader *self)
{
    self->at += rp_starts_with(self->at, "\r\n") ? 2 : 1;
    self->line++;
}

/* Moves to the next word, on whatever line; false at the end of the file. */
static bool find_word(reader *self)
{
    while (at_line_end(self) && *self->at)
        take_line_break(self);
    return *self->at;
}

static rp_error *unexpected(reader *self, const char *what)
{
    if (strstr(self->word, "\xc2\xa0"))
        return rp_fail(RP_INVALID, "it has a no-break space; use a plain one");
    for (char *c = self->word; *c; c++)
        if (*c < ' ' || *c > '~') *c = '?';
    return rp_fail(RP_INVALID, "'%.40s' is where %s should be", self->word, what);
}

static rp_error *read_word(reader *self, const char *what)
{
    if (at_line_end(self)) return rp_fail(RP_INVALID, "it ends where %s should be", what);
    size_t length = strcspn(self->at, BLANKS "\r\n%");
    if (length > LONGEST_WORD) return rp_fail(RP_INVALID, "a word is over 1024 characters long");
    memcpy(self->word, self->at, length);
    self->word[length] = 0;
    self->at += length;
    return NULL;
}

static rp_error *end_line(reader *self)
{
    if (at_line_end(self)) return NULL;
    RP_TRY(read_word(self, "the end of the line"));
    return unexpected(self, "the end of the line");
}

static rp_error *read_choice(reader *self, const char *choices, size_t *out_index)
{
    RP_SCRATCH(scratch);
    rp_strings known = rp_split(scratch, choices, " ");
    const char *what =
        rp_format(scratch, known.count > 1 ? "one of %s" : "'%s'", rp_join(scratch, known, ", "));
    RP_TRY(read_word(self, what));
    for (*out_index = 0; *out_index < known.count; ++*out_index)
        if (strcasecmp(self->word, known.items[*out_index]) == 0) return NULL;
    return unexpected(self, what);
}

static rp_error *read_count(reader *self, const char *what, uint64_t *out_count)
{
    RP_TRY(read_word(self, what));
    const char *digits = self->word + (self->word[0] == '+');
    errno = 0;
    *out_count = (uint64_t)strtoll(digits, NULL, 10);
    return errno || !*digits || digits[strspn(digits, DIGITS)] ? unexpected(self, what) : NULL;
}

static rp_error *read_index(reader *self, const char *what, uint64_t count, uint64_t *out_index)
{
    RP_TRY(read_count(self, what, out_index));
    if (--*out_index < count) return NULL;
    return rp_fail(RP_INVALID, "%s of %s is not from 1 to %" PRIu64, what, self->word, count);
}

static rp_error *read_real(reader *self, const char *what, double *out_value)
{
    RP_TRY(read_word(self, what));
    char *end;
    errno = 0;
    *out_value = strtod(self->word, &end);
    if (end > self->word && (*end == 'D' || *end == 'd')) { /* Fortran's exponent */
        *end = 'e';
        *out_value = strtod(self->word, &end);
    }
    if (*end) return unexpected(self, what);
    if (errno && isinf(*out_value)) return unexpected(self, "a number that a double can hold");
    bool whole = self->field == INTEGER || self->field == UNSIGNED;
    return whole && *out_value != trunc(*out_value) ? unexpected(self, "an integer") : NULL;
}

static rp_error *read_banner(reader *self)
{
    static const char mark[] = "MatrixMarket";
    if (rp_starts_with(self->at, "\xef\xbb\xbf")) self->at += 3;
    while (*(self->at += strspn(self->at, BLANKS)) == '\r' || *self->at == '\n')
        take_line_break(self);
    size_t signs = strspn(self->at, "%");
    self->at += signs + strspn(self->at + signs, BLANKS);
    if (!signs || strncasecmp(self->at, mark, strlen(mark)) != 0)
        return rp_fail(RP_INVALID, "it does not start with %%%%%s", mark);
    self->at += strlen(mark);
    RP_TRY(read_choice(self, "matrix", &(size_t){0}));
    RP_TRY(read_choice(self, "coordinate array", &self->is_array));
    RP_TRY(read_choice(self, "real double complex integer unsigned-integer pattern", &self->field));
    RP_TRY(read_choice(self, "general symmetric skew-symmetric hermitian", &self->symmetry));
    if (self->is_array && self->field == PATTERN)
        return rp_fail(RP_INVALID, "an array cannot be a pattern");
    self->matrix->is_complex = self->field == COMPLEX;
    return end_line(self);
}

/* `out_count` is that of the entries that should follow. */
static rp_error *read_sizes(reader *self, uint64_t *out_count)
{
    rp_sparse *matrix = self->matrix;
    find_word(self);
    RP_TRY(read_count(self, "the number of rows", &matrix->rows));
    RP_TRY(read_count(self, "the number of columns", &matrix->columns));
    if (self->symmetry != GENERAL && matrix->rows != matrix->columns)
        return rp_fail(RP_INVALID, "a matrix with a symmetry must be square");
    if (!self->is_array)
        RP_TRY(read_count(self, "the number of entries", out_count));
    else if (__builtin_mul_overflow(matrix->rows, matrix->columns, out_count) || *out_count >> 63)
        return rp_fail(RP_INVALID, "the array has 2^63 entries or more");
    else if (self->symmetry != GENERAL)
        *out_count = (*out_count - matrix->rows) / 2 + (self->symmetry == SKEW ? 0 : matrix->rows);
    return end_line(self);
}

static rp_error *add_entry(reader *self, rp_sparse_entry entry)
{
    rp_sparse *matrix = self->matrix;
    double real = entry.parts[0], imaginary = entry.parts[1];
    bool is_zero = real == 0 && imaginary == 0, on_diagonal = entry.row == entry.column;
    if (on_diagonal && self->symmetry == SKEW && !is_zero)
        return rp_fail(RP_INVALID, "the diagonal of a skew-symmetric matrix must be 0");
    if (on_diagonal && self->symmetry == HERMITIAN && imaginary != 0)
        return rp_fail(RP_INVALID, "the diagonal of a Hermitian matrix must be real");
    if (self->is_array && is_zero) return NULL;
    matrix->items[matrix->count++] = entry;
    if (on_diagonal || self->symmetry == GENERAL) return NULL;
    matrix->items[matrix->count++] =
        (rp_sparse_entry){entry.column,
                          entry.row,
                          {self->symmetry == SKEW ? -real : real,
                           self->symmetry == SYMMETRIC ? imaginary : -imaginary},
                          .mirrored = true};
    return NULL;
}

static rp_error *read_entries(reader *self, uint64_t count)
{
    const rp_sparse *matrix = self->matrix;
    /* An array is listed down its columns; with a symmetry, from the diagonal or just below it. */
    rp_sparse_entry entry = {.row = self->symmetry == SKEW, .parts = {1}};
    for (uint64_t i = 0; i < count; i++) {
        RP_TRY(rp_interrupt_check());
        if (!find_word(self))
            return rp_fail(RP_INVALID, "the file ends after %" PRIu64 " of its %" PRIu64 " entries",
                           i, count);
        if (!self->is_array) {
            RP_TRY(read_index(self, "a row", matrix->rows, &entry.row));
            RP_TRY(read_index(self, "a column", matrix->columns, &entry.column));
        }
        if (self->field != PATTERN) RP_TRY(read_real(self, "a value", &entry.parts[0]));
        if (self->field == COMPLEX) RP_TRY(read_real(self, "an imaginary part", &entry.parts[1]));
        RP_TRY(end_line(self));
        RP_TRY(add_entry(self, entry));
        if (++entry.row < matrix->rows) continue;
        entry.column++;
        entry.row = self->symmetry == GENERAL ? 0 : entry.column + (self->symmetry == SKEW);
    }
    if (!find_word(self)) return NULL;
    return rp_fail(RP_INVALID, "there are more than the %" PRIu64 " entries announced", count);
}

static rp_error *read_text(rp_arena *arena, reader *self, size_t size)
{
    uint64_t count;
    RP_TRY(read_banner(self));
    RP_TRY(read_sizes(self, &count));
    /* An entry takes two bytes at least, whatever the file announces. */
    uint64_t most = RP_MIN(count, size / 2);
    RP_TRY(rp_sparse_reserve(arena, self->matrix, self->symmetry == GENERAL ? most : 2 * most));
    return read_entries(self, count);
}

static rp_error *sum_repeats(rp_sparse *matrix)
{
    uint64_t kept = 0;
    for (uint64_t i = 0; i < matrix->count; i++) {
        rp_sparse_entry entry = matrix->items[i], *last = &matrix->items[kept - (kept > 0)];
        if (!kept || last->row != entry.row || last->column != entry.column) {
            matrix->items[kept++] = entry;
        } else if (last->mirrored != entry.mirrored) {
            return rp_fail(RP_INVALID,
                           "it has a symmetry, yet lists both (%" PRIu64 ", %" PRIu64
                           ") and its mirror image",
                           entry.row + 1, entry.column + 1);
        } else {
            last->parts[0] += entry.parts[0];
            last->parts[1] += entry.parts[1];
        }
    }
    matrix->count = kept;
    return NULL;
}

rp_error *rp_matrix_market_read(rp_arena *arena, rp_bytes text, rp_sparse *out_matrix)
{
    reader self = {.at = (const char *)text.data, .line = 1, .matrix = out_matrix};
    *out_matrix = (rp_sparse){0};
    if (rp_starts_with(self.at, "\x1f\x8b"))
        return rp_fail(RP_INVALID, "it is compressed with gzip; unpack it first");
    if (strlen(self.at) != text.size)
        return rp_fail(RP_INVALID, "byte %zu is NUL; it must be text in ASCII or UTF-8",
                       strlen(self.at));
    RP_TRY(rp_wrap(read_text(arena, &self, text.size), "line %" PRIu64, self.line));
    rp_sparse_sort(out_matrix);
    RP_TRY(rp_interrupt_check());
    return sum_repeats(out_matrix);
}
