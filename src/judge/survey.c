#include "judge/survey.h"

#include "base/rounding.h"

#include <stdatomic.h>

/* Bin 0 is 0 ULP, bin k is 2^(k-1) up to 2^k - 1, and the last is NaN against a number. */
enum { NAN_BIN = 65, BIN_COUNT, MAP_ROWS = 32, MAP_COLUMNS = 64 };

/* Of the elements that differ: those within the rule, then those that break it. */
typedef _Atomic uint64_t counts[2];

/* The map shows the elements as rows of `width`, of which the last may be short. */
struct rp_surveyor {
    uint64_t count, width, cell_height, cell_width;
    bool folded; /* the tensor has one dimension, which is cut into rows */
    counts bins[BIN_COUNT], cells[MAP_ROWS * MAP_COLUMNS];
};

rp_surveyor *rp_surveyor_new(rp_arena *arena, uint64_t count, rp_shape shape)
{
    rp_surveyor *self = RP_NEW(arena, rp_surveyor, 1);
    self->width = self->count = count;
    RP_EACH (extent, shape)
        if (*extent > 1) self->width = *extent;
    self->folded = self->width == self->count;
    if (self->folded) self->width = MAP_COLUMNS * rp_divide_up(self->count, RP_COUNT(self->cells));
    self->cell_width = rp_divide_up(self->width, MAP_COLUMNS);
    self->cell_height = rp_divide_up(rp_divide_up(self->count, self->width), MAP_ROWS);
    return self;
}

static void add_counts(counts total, const uint64_t part[2])
{
    for (size_t bad = 0; bad < 2; bad++)
        if (part[bad]) total[bad] += part[bad];
}

/* Sums first, so that threads seldom meet at the shared counts. */
void rp_surveyor_observe(void *context, uint64_t first_index, const rp_mark *marks, size_t count)
{
    rp_surveyor *self = context;
    uint64_t bins[BIN_COUNT][2] = {{0}};
    for (size_t at = 0; at < count;) {
        uint64_t row = (first_index + at) / self->width, column = (first_index + at) % self->width;
        uint64_t cell[2] = {0};
        uint64_t left = RP_MIN(self->cell_width - column % self->cell_width, self->width - column);
        for (size_t end = RP_MIN(count, at + left); at < end; at++) {
            rp_mark mark = marks[at];
            if (!mark.ulp) continue;
            bins[mark.nan ? NAN_BIN : 64 - __builtin_clzll(mark.ulp)][mark.bad]++;
            cell[mark.bad]++;
        }
        add_counts(self->cells[row / self->cell_height * MAP_COLUMNS + column / self->cell_width],
                   cell);
    }
    for (size_t bin = 0; bin < BIN_COUNT; bin++)
        add_counts(self->bins[bin], bins[bin]);
}

static uint64_t elements_in(const rp_surveyor *self, uint64_t row, uint64_t column)
{
    uint64_t top = row * self->cell_height, left = column * self->cell_width;
    uint64_t right = RP_MIN(left + self->cell_width, self->width);
    uint64_t start = RP_MIN(top * self->width + left, self->count);
    if (left >= right) return 0;
    if (self->folded) return RP_MIN(right - left, self->count - start);
    return (right - left) * RP_MIN(self->cell_height, self->count / self->width - top);
}

static rp_strings draw_map(rp_arena *arena, const rp_surveyor *self)
{
    rp_strings rows = {0};
    for (uint64_t row = 0; row * self->cell_height * self->width < self->count; row++) {
        char *text = RP_NEW(arena, char, MAP_COLUMNS + 1);
        uint64_t elements;
        for (size_t i = 0; i < MAP_COLUMNS && (elements = elements_in(self, row, i)); i++) {
            const _Atomic uint64_t *cell = self->cells[row * MAP_COLUMNS + i];
            text[i] = ".123456789"[rp_divide_up(9 * cell[true], elements)];
            if (!cell[true] && cell[false]) text[i] = '-';
        }
        *RP_PUSH(arena, rows) = text;
    }
    return rows;
}

static rp_indices histogram(rp_arena *arena, const rp_surveyor *self, bool bad, uint64_t equal)
{
    size_t end = NAN_BIN;
    while (end > 1 && !self->bins[end - 1][bad])
        end--;
    rp_indices list = {0};
    for (size_t bin = 0; bin < end; bin++)
        *RP_PUSH(arena, list) = bin ? self->bins[bin][bad] : equal;
    return list;
}

rp_survey *rp_surveyor_finish(rp_arena *arena, const rp_surveyor *self, rp_type type,
                              rp_shape shape)
{
    uint64_t equal = self->count;
    for (size_t bin = 0; bin < BIN_COUNT; bin++)
        equal -= self->bins[bin][false] + self->bins[bin][true];
    rp_survey *found = RP_NEW(arena, rp_survey, 1);
    *found = (rp_survey){.type = rp_type_name(type),
                         .shape = shape,
                         .elements = self->count,
                         .width = self->width,
                         .good_by_ulp = histogram(arena, self, false, equal),
                         .bad_by_ulp = histogram(arena, self, true, 0),
                         .map = draw_map(arena, self)};
    *RP_PUSH(arena, found->cell) = self->cell_height;
    *RP_PUSH(arena, found->cell) = self->cell_width;
    return found;
}

rp_error *rp_survey_errors(rp_arena *arena, rp_store *store, rp_output_check *check,
                           const rp_contents *actual, const rp_blob *actual_blob)
{
    RP_SCRATCH(scratch);
    const rp_view *view = &check->output.view;
    rp_criterion criterion = check->criterion;
    criterion.observe = rp_surveyor_observe;
    criterion.observer = rp_surveyor_new(scratch, criterion.count, view->shape);
    rp_tally tally;
    RP_TRY(rp_contents_compare(&criterion, check->bound, store, &check->criterion_values->blob,
                               actual, actual_blob, &tally));
    check->survey = rp_surveyor_finish(arena, criterion.observer, view->type, view->shape);
    return NULL;
}
