#include "ops/fft/bricks.h"

#include "base/rounding.h"
#include "base/text.h"

#include <inttypes.h>

typedef struct {
    uint64_t lower[RP_FFT_MOST_AXES], upper[RP_FFT_MOST_AXES];
} box;

static box box_of(const rp_fft_brick *brick)
{
    box it = {0};
    for (size_t axis = 0; axis < brick->side.view.shape.count; axis++) {
        it.lower[axis] = brick->lower[axis];
        it.upper[axis] = brick->lower[axis] + brick->side.view.shape.items[axis];
    }
    return it;
}

static box whole_box(const rp_fft *fft, bool is_output)
{
    return box_of(&(rp_fft_brick){.side = *rp_fft_side_of(fft, is_output)});
}

rp_fft_brick rp_fft_brick_of(rp_arena *arena, const rp_fft *fft, bool is_output,
                             const uint64_t *lower, const uint64_t *upper, bool padded)
{
    rp_fft_brick brick = {.side = rp_fft_dense_side(arena, fft, is_output, false)};
    rp_view *view = &brick.side.view;
    uint64_t stride = brick.side.count = 1;
    for (size_t axis = fft->rank + 1; axis--;) {
        uint64_t extent = view->shape.items[axis] = upper[axis] - lower[axis];
        brick.lower[axis] = lower[axis];
        brick.side.count *= extent;
        view->strides.items[axis] = stride;
        bool is_real_row =
            axis == fft->rank && brick.side.parts == 1 && extent == fft->lengths[axis];
        stride *= padded && is_real_row ? rp_fft_padded_row(extent) : extent;
    }
    rp_fft_measure(&brick.side);
    return brick;
}

rp_fft_brick rp_fft_whole_brick(rp_arena *arena, const rp_fft *fft, bool is_output, bool padded)
{
    box it = whole_box(fft, is_output);
    return rp_fft_brick_of(arena, fft, is_output, it.lower, it.upper, padded);
}

static uint64_t shared_elements(const rp_fft *fft, box it, const rp_fft_brick *brick)
{
    uint64_t count = 1;
    for (size_t axis = 0; count && axis <= fft->rank; axis++) {
        uint64_t lower = brick->lower[axis], upper = lower + brick->side.view.shape.items[axis];
        lower = RP_MAX(lower, it.lower[axis]);
        upper = RP_MIN(upper, it.upper[axis]);
        count *= upper > lower ? upper - lower : 0;
    }
    return count;
}

/* For bricks that do not overlap. */
static bool is_covered(const rp_fft *fft, rp_fft_bricks bricks, box it)
{
    uint64_t left = 1;
    for (size_t axis = 0; axis <= fft->rank; axis++)
        left *= it.upper[axis] - it.lower[axis];
    RP_EACH (brick, bricks)
        left -= shared_elements(fft, it, brick);
    return !left;
}

static box first_uncovered(const rp_fft *fft, rp_fft_bricks bricks, box it)
{
    for (size_t axis = 0; axis <= fft->rank; axis++)
        while (it.upper[axis] - it.lower[axis] > 1) {
            box half = it;
            half.upper[axis] = (it.lower[axis] + it.upper[axis]) / 2;
            if (is_covered(fft, bricks, half))
                it.lower[axis] = half.upper[axis];
            else
                it = half;
        }
    return it;
}

static size_t nearest_brick(const rp_fft *fft, rp_fft_bricks bricks, const uint64_t *point)
{
    size_t nearest = 0;
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < bricks.count; i++) {
        box it = box_of(&bricks.items[i]);
        uint64_t distance = 0;
        for (size_t axis = 0; axis <= fft->rank; axis++)
            distance +=
                RP_MAX(point[axis], it.lower[axis]) - RP_MIN(point[axis], it.upper[axis] - 1);
        if (distance < least) least = distance, nearest = i;
    }
    return nearest;
}

static const char *point_text(rp_arena *arena, const rp_fft *fft, const uint64_t *point)
{
    rp_strings numbers = {0};
    for (size_t axis = 0; axis <= fft->rank; axis++)
        *RP_PUSH(arena, numbers) = rp_format(arena, "%" PRIu64, point[axis]);
    return rp_join(arena, numbers, ", ");
}

rp_error *rp_fft_check_cover(const rp_fft *fft, bool is_output)
{
    RP_SCRATCH(scratch);
    rp_fft_bricks bricks = fft->bricks[is_output];
    const char *name = rp_fft_side_name(is_output);
    for (size_t i = 1; i < bricks.count; i++) {
        box it = box_of(&bricks.items[i]);
        for (size_t other = 0; other < i; other++) {
            if (!shared_elements(fft, it, &bricks.items[other])) continue;
            for (size_t axis = 0; axis <= fft->rank; axis++)
                it.lower[axis] = RP_MAX(it.lower[axis], bricks.items[other].lower[axis]);
            return rp_fail(RP_INVALID, "brick %zu of its %s overlaps brick %zu, from [%s]", i, name,
                           other, point_text(scratch, fft, it.lower));
        }
    }
    box whole = whole_box(fft, is_output);
    if (is_covered(fft, bricks, whole)) return NULL;
    box gap = first_uncovered(fft, bricks, whole);
    return rp_fail(RP_INVALID, "the bricks of its %s leave a gap from [%s], beside brick %zu", name,
                   point_text(scratch, fft, gap.lower), nearest_brick(fft, bricks, gap.lower));
}

uint64_t rp_fft_index_in_whole(const rp_fft_side *whole, const rp_fft_brick *brick, uint64_t index)
{
    if (brick->side.count == whole->count) return index;
    const uint64_t *extents = brick->side.view.shape.items;
    uint64_t place = 0, unit = 1;
    for (size_t axis = whole->view.shape.count; axis--; index /= extents[axis]) {
        place += (brick->lower[axis] + index % extents[axis]) * unit;
        unit *= whole->view.shape.items[axis];
    }
    return place;
}

unsigned rp_fft_cut_axes(const rp_fft *fft, bool is_output)
{
    const uint64_t *lengths = rp_fft_side_of(fft, is_output)->view.shape.items;
    unsigned axes = 0;
    RP_EACH (brick, fft->bricks[is_output])
        for (size_t axis = 0; axis <= fft->rank; axis++)
            axes |= (unsigned)(brick->side.view.shape.items[axis] < lengths[axis]) << axis;
    return axes;
}

size_t rp_fft_slab_position(rp_fft_bricks slabs, const rp_fft_brick *slab)
{
    size_t before = 0;
    RP_EACH (other, slabs)
        for (size_t axis = 0; axis < RP_FFT_MOST_AXES; axis++)
            before += other->lower[axis] < slab->lower[axis];
    return before;
}

uint64_t rp_fft_slab_start(rp_fft_slab_style style, uint64_t length, uint64_t count, uint64_t slab)
{
    if (style == RP_FFT_ALL_BUT_LAST) return RP_MIN(slab * rp_divide_up(length, count), length);
    return slab * (length / count) + RP_MIN(slab, length % count);
}

void rp_fft_choose_fields(rp_arena *arena, rp_fft *fft, rp_fft_slab_style style)
{
    if (!fft->gpus) return;
    bool by_batch = style == RP_FFT_NEARLY_EQUAL && fft->lengths[0] > 1;
    size_t axes[2];
    uint64_t count = fft->gpus;
    for (size_t is_output = 0; is_output < 2; is_output++) {
        bool is_spectrum = is_output != fft->inverse;
        axes[is_output] = by_batch ? 0 : fft->rank > 1 && is_spectrum ? 2 : 1;
        count = RP_MIN(count, whole_box(fft, is_output).upper[axes[is_output]]);
    }
    for (size_t is_output = 0; is_output < 2; is_output++) {
        box it = whole_box(fft, is_output);
        size_t axis = axes[is_output];
        uint64_t length = it.upper[axis];
        fft->has_field[is_output] = true;
        fft->bricks[is_output] = (rp_fft_bricks){0};
        for (uint64_t slab = 0; it.lower[axis] < length; it.lower[axis] = it.upper[axis]) {
            it.upper[axis] = rp_fft_slab_start(style, length, count, slab + 1);
            rp_fft_brick *brick = RP_PUSH(arena, fft->bricks[is_output]);
            *brick = rp_fft_brick_of(arena, fft, is_output, it.lower, it.upper, fft->in_place);
            brick->device = brick->number = slab++;
        }
    }
    fft->gpus = 0;
}

static bool is_in_rows(const rp_fft *fft, bool is_output, const rp_fft_brick *brick, bool padded)
{
    RP_SCRATCH(scratch);
    box it = box_of(brick);
    rp_view usual = rp_fft_brick_of(scratch, fft, is_output, it.lower, it.upper, padded).side.view;
    for (size_t axis = 0; axis <= fft->rank; axis++)
        if (usual.shape.items[axis] > 1 &&
            usual.strides.items[axis] != brick->side.view.strides.items[axis])
            return false;
    return !brick->side.planar && !rp_fft_offset(&brick->side);
}

bool rp_fft_asks_for_layout(const rp_fft *fft)
{
    for (size_t is_output = 0; is_output < 2; is_output++)
        RP_EACH (brick, fft->bricks[is_output])
            if (!is_in_rows(fft, is_output, brick, false) &&
                !is_in_rows(fft, is_output, brick, true))
                return true;
    return false;
}

uint64_t rp_fft_rank_count(const rp_fft *fft)
{
    uint64_t last = 0;
    for (size_t is_output = 0; is_output < 2; is_output++)
        RP_EACH (brick, fft->bricks[is_output])
            last = RP_MAX(last, brick->rank);
    return last + 1;
}

rp_fft_bricks rp_fft_bricks_on(rp_arena *arena, rp_fft_bricks all, uint64_t rank)
{
    rp_fft_bricks own = {0};
    RP_EACH (brick, all)
        if (brick->rank == rank) *RP_PUSH(arena, own) = *brick;
    return own;
}
