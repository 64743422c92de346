/* Between a step's dense operands and the memory that an FFT library is given. The host does the
 * moving, so that no compiler under test has a part in it. */
#include "base/parallel.h"
#include "base/rounding.h"
#include "ops/device.h"
#include "ops/fft/bricks.h"
#include "ops/fft/devices.h"
#include "ops/fft/elements.h"
#include "ops/fft/plan.h"
#include "ops/oracle.h"

enum { WINDOW = 1 << 20, MARGIN = 4096, ELEMENTS_A_TASK = 1 << 16 };

/* An array of reals between two margins. A layout may span many gigabytes and use little of them,
 * so the host touches only the windows that hold an element or a margin. */
typedef struct {
    rp_type type;
    uint64_t size, windows;
    bool *used;
    char *host;
    rp_op_call *device; /* that has a copy; or NULL */
    uint64_t address;   /* of the one that the library is given */
} image;

/* The elements of one brick, in an image and in a dense array. */
typedef struct {
    const rp_fft *fft;
    const rp_fft_brick *brick;
    const image *image;
    const rp_fft_side *whole; /* that the dense array holds: the brick's side, or the brick alone */
    void *dense;
    long double factor;
    rp_fft_visitor *visit;
} mover;

/* Where each part of a row's first element lies among the image's reals, and the step to the next.
 */
static rp_fft_planes row_at(const mover *self, uint64_t position)
{
    rp_fft_planes planes = rp_fft_planes_of(&self->brick->side);
    planes.start[0] += planes.step * position;
    planes.start[1] += planes.step * position;
    planes.step *= self->brick->side.view.strides.items[self->fft->rank];
    return planes;
}

static void mark(void *context, uint64_t index, uint64_t position, uint64_t count)
{
    (void)index;
    const mover *self = context;
    rp_fft_planes row = row_at(self, position);
    uint64_t size = rp_type_size(self->image->type), step = row.step * size;
    for (unsigned part = 0; part < self->brick->side.parts; part++) {
        uint64_t at = MARGIN + row.start[part] * size, last = at + (count - 1) * step;
        for (; at < last; at += RP_MAX(step, WINDOW))
            self->image->used[at / WINDOW] = true;
        self->image->used[last / WINDOW] = true;
    }
}

static void scatter(void *context, uint64_t index, uint64_t position, uint64_t count)
{
    const mover *self = context;
    rp_fft_planes row = row_at(self, position);
    double factor = (double)self->factor;
    index = rp_fft_index_in_whole(self->whole, self->brick, index);
    for (unsigned part = 0; part < self->brick->side.parts; part++)
        for (uint64_t i = 0, at = row.start[part]; i < count; i++, at += row.step)
            rp_fft_store(self->image->type, self->image->host + MARGIN, at,
                         factor * rp_fft_input(self->fft, self->dense, index + i, part));
}

static void gather(void *context, uint64_t index, uint64_t position, uint64_t count)
{
    const mover *self = context;
    rp_fft_planes row = row_at(self, position);
    index = rp_fft_index_in_whole(self->whole, self->brick, index);
    for (unsigned part = 0; part < self->brick->side.parts; part++)
        for (uint64_t i = 0, at = row.start[part]; i < count; i++, at += row.step)
            rp_fft_store(self->fft->type, self->dense, (index + i) * self->brick->side.parts + part,
                         (double)(self->factor *
                                  rp_fft_load(self->image->type, self->image->host + MARGIN, at)));
}

static rp_error *move_some(void *context, size_t task)
{
    mover *self = context;
    rp_fft_walk(&self->brick->side.view, task * ELEMENTS_A_TASK,
                RP_MIN((task + 1) * ELEMENTS_A_TASK, self->brick->side.count), self->visit, self);
    return NULL;
}

static rp_error *move(mover self)
{
    return rp_parallel_for(rp_divide_up(self.brick->side.count, ELEMENTS_A_TASK), move_some, &self);
}

static uint64_t window_size(const image *self, uint64_t window)
{
    return RP_MIN(self->size - window * WINDOW, WINDOW);
}

/* Programs allocate the batch times the distance, so the gap after the last transform is the
 * library's to use, like those before it. */
static uint64_t reals_of(const rp_fft_side *side)
{
    if (!side->count) return 0;
    uint64_t distance = side->view.strides.items[0];
    uint64_t last_reach = rp_fft_reach(side) - (side->view.shape.items[0] - 1) * distance;
    uint64_t gap = distance > last_reach ? distance - last_reach : 0;
    return rp_fft_planes_of(side).end + RP_MIN(gap, MARGIN) * side->parts;
}

/* For one brick, or for two in place. */
static rp_error *image_new(rp_arena *arena, const rp_fft_plan *plan, const rp_fft_brick *first,
                           const rp_fft_brick *second, image *self)
{
    uint64_t reals = RP_MAX(reals_of(&first->side), second ? reals_of(&second->side) : 0);
    *self =
        (image){plan->type,
                .size = RP_MAX(reals, plan->least_reals) * rp_type_size(plan->type) + 2UL * MARGIN};
    self->windows = rp_divide_up(self->size, WINDOW);
    if (plan->devices) {
        self->device = rp_copy(arena, plan->devices[first->device], sizeof *self->device);
        self->device->scratch = arena;
        RP_TRY(rp_fft_enter(self->device));
        RP_TRY(rp_op_workspace(self->device, "the transform's data", self->size, &self->address));
    }
    RP_TRY(rp_host_memory(arena, self->size, 1, &self->host));
    if (!plan->devices) self->address = (uint64_t)self->host;
    self->used = RP_NEW(arena, bool, self->windows);
    self->used[0] = self->used[(self->size - MARGIN) / WINDOW] = true;
    self->used[self->windows - 1] = true;
    const rp_fft_brick *bricks[] = {first, second};
    for (size_t i = 0; i < RP_COUNT(bricks) && bricks[i]; i++)
        rp_fft_walk(&bricks[i]->side.view, 0, bricks[i]->side.count, mark,
                    &(mover){plan->fft, bricks[i], .image = self});
    for (uint64_t i = 0; i < self->windows; i++)
        if (self->used[i]) memset(self->host + i * WINDOW, RP_FFT_POISON, window_size(self, i));
    return NULL;
}

static rp_error *transfer(const image *self, rp_access access)
{
    for (uint64_t i = 0; self->device && i < self->windows; i++) {
        uint64_t start = i * WINDOW, size = 0;
        for (; i < self->windows && self->used[i]; i++)
            size += window_size(self, i);
        if (!size) continue;
        RP_TRY(access == RP_WRITE
                   ? rp_op_upload(self->device, self->address + start, self->host + start, size)
                   : rp_op_download(self->device, self->host + start, self->address + start, size));
    }
    return NULL;
}

static rp_error *check_margins(const image *self)
{
    const uint8_t *before = (const uint8_t *)self->host, *after = before + self->size - MARGIN;
    for (size_t i = 0; i < MARGIN; i++)
        if (before[i] != RP_FFT_POISON || after[i] != RP_FFT_POISON)
            return rp_fail(RP_VIOLATION, "the library wrote to byte %zu %s its output",
                           before[i] != RP_FFT_POISON ? MARGIN - i : i + 1,
                           before[i] != RP_FFT_POISON ? "before the start of" : "past the end of");
    return NULL;
}

/* Gives each brick of a side its image, and the address of its reals. */
static rp_error *lay_out(rp_arena *arena, const rp_fft_plan *plan, bool is_output, mover filler,
                         image *images, uint64_t *out_addresses)
{
    for (size_t i = 0; i < plan->bricks[is_output].count; i++) {
        filler.brick = &plan->bricks[is_output].items[i];
        filler.image = &images[i];
        RP_TRY(image_new(arena, plan, filler.brick,
                         plan->in_place ? &plan->bricks[1].items[i] : NULL, &images[i]));
        if (!is_output) RP_TRY(move(filler));
        RP_TRY(transfer(&images[i], RP_WRITE));
        out_addresses[i] = images[i].address + MARGIN;
    }
    return NULL;
}

static rp_error *collect(const rp_fft_plan *plan, const image *images, mover taker, bool packed)
{
    const rp_fft *fft = plan->fft;
    for (size_t i = 0; i < plan->bricks[1].count; i++) {
        const rp_fft_brick *brick = taker.brick = &plan->bricks[1].items[i];
        taker.image = &images[i];
        RP_TRY(transfer(&images[i], RP_READ));
        rp_error *error = check_margins(&images[i]);
        bool is_part = brick->side.count && brick->side.count < fft->out.count;
        RP_TRY(is_part ? rp_wrap(error, "brick %zu", brick->number) : error);
        if (packed) taker.whole = &brick->side;
        RP_TRY(move(taker));
        if (packed) taker.dense = (char *)taker.dense + rp_fft_dense_size(fft, &brick->side);
    }
    return NULL;
}

static rp_error *apply(rp_op_call *call, rp_fft_plan *plan, mover filler, mover taker, bool packed)
{
    image *images[2];
    uint64_t *addresses[2];
    for (size_t is_output = 0; is_output < 2; is_output++) {
        if (is_output && plan->in_place) {
            images[1] = images[0];
            addresses[1] = addresses[0];
            break;
        }
        images[is_output] = RP_NEW(call->scratch, image, plan->bricks[is_output].count);
        addresses[is_output] = RP_NEW(call->scratch, uint64_t, plan->bricks[is_output].count);
        RP_TRY(lay_out(call->scratch, plan, is_output, filler, images[is_output],
                       addresses[is_output]));
    }
    RP_TRY(plan->execute(plan, call, addresses[0], addresses[1]));
    return collect(plan, images[1], taker, packed);
}

rp_error *rp_fft_apply(rp_op_call *call, rp_fft_plan *plan, const void *x, double before, void *y,
                       long double after, bool packed)
{
    /* The round trip reuses the memory. */
    RP_SCRATCH(scratch);
    rp_arena *outer = call->scratch;
    const rp_fft *fft = plan->fft;
    call->scratch = scratch;
    rp_error *error = apply(call, plan, (mover){fft, .whole = &fft->in, (void *)x, before, scatter},
                            (mover){fft, .whole = &fft->out, y, after, gather}, packed);
    call->scratch = outer;
    return call->target->is_host ? error : rp_error_first(error, rp_fft_enter(call));
}
