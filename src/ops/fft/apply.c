/* Between a step's dense operands and the memory that an FFT library is given. The host does the
 * moving, so that no compiler under test has a part in it. */
#include "base/parallel.h"
#include "base/rounding.h"
#include "ops/device.h"
#include "ops/fft/fft.h"
#include "ops/oracle.h"
#include "tensor/bits.h"

enum { WINDOW = 1 << 20, MARGIN = 4096, POISON = 0xff, ELEMENTS_A_TASK = 1 << 16 };

RP_INLINE double load(rp_type type, const void *reals, uint64_t index)
{
    if (type == RP_F16) return rp_float_decode(RP_F16, ((const uint16_t *)reals)[index]);
    return type == RP_F32 ? ((const float *)reals)[index] : ((const double *)reals)[index];
}

RP_INLINE void store(rp_type type, void *reals, uint64_t index, double value)
{
    if (type == RP_F16)
        ((uint16_t *)reals)[index] = (uint16_t)rp_float_encode(RP_F16, value);
    else if (type == RP_F32)
        ((float *)reals)[index] = (float)value;
    else
        ((double *)reals)[index] = value;
}

static double hermitian(const rp_fft *fft, const void *dense, uint64_t index, unsigned part,
                        double value)
{
    uint64_t unit = fft->in.view.shape.items[fft->rank], mirror = index % unit;
    if (mirror && 2 * mirror != fft->lengths[fft->rank]) return value;
    /* The element at the opposite frequency is stored too, and must be the conjugate. */
    for (size_t axis = fft->rank - 1; axis; unit *= fft->lengths[axis--])
        mirror +=
            (fft->lengths[axis] - index / unit % fft->lengths[axis]) % fft->lengths[axis] * unit;
    mirror += index - index % unit;
    double other = load(fft->type, dense, mirror * 2 + part) * (part ? -1 : 1);
    if (other == value) return value;
    return rp_float_decode(fft->type, rp_float_encode(fft->type, value / 2 + other / 2));
}

RP_INLINE double input(const rp_fft *fft, const void *dense, uint64_t index, unsigned part)
{
    double value = load(fft->type, dense, index * fft->in.parts + part);
    return fft->real && fft->inverse ? hermitian(fft, dense, index, part, value) : value;
}

double rp_fft_input(const rp_fft *fft, const void *dense, uint64_t index, unsigned part)
{
    return input(fft, dense, index, part);
}

/* An array of reals between two margins. A layout may span many gigabytes and use little of them,
 * so the host touches only the windows that hold an element or a margin. */
typedef struct {
    rp_type type;
    uint64_t size, windows;
    bool *used;
    char *host;
    uint64_t address; /* of a GPU's copy */
} image;

/* The elements of one side, in an image and in a dense array. */
typedef struct {
    const rp_fft *fft;
    const rp_fft_side *side;
    image *image;
    void *dense;
    long double factor;
    rp_fft_visitor *visit;
} mover;

/* Where each part of a row's first element lies among the image's reals, and the step to the next.
 */
static rp_fft_planes row_at(const mover *self, uint64_t position)
{
    rp_fft_planes planes = rp_fft_planes_of(self->side);
    planes.start[0] += planes.step * position;
    planes.start[1] += planes.step * position;
    planes.step *= self->side->view.strides.items[self->fft->rank];
    return planes;
}

static void mark(void *context, uint64_t index, uint64_t position, uint64_t count)
{
    (void)index;
    const mover *self = context;
    rp_fft_planes row = row_at(self, position);
    uint64_t size = rp_type_size(self->image->type), step = row.step * size;
    for (unsigned part = 0; part < self->side->parts; part++) {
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
    for (unsigned part = 0; part < self->side->parts; part++)
        for (uint64_t i = 0, at = row.start[part]; i < count; i++, at += row.step)
            store(self->image->type, self->image->host + MARGIN, at,
                  factor * input(self->fft, self->dense, index + i, part));
}

static void gather(void *context, uint64_t index, uint64_t position, uint64_t count)
{
    const mover *self = context;
    rp_fft_planes row = row_at(self, position);
    for (unsigned part = 0; part < self->side->parts; part++)
        for (uint64_t i = 0, at = row.start[part]; i < count; i++, at += row.step)
            store(self->fft->type, self->dense, (index + i) * self->side->parts + part,
                  (double)(self->factor * load(self->image->type, self->image->host + MARGIN, at)));
}

static rp_error *move_some(void *context, size_t task)
{
    mover *self = context;
    rp_fft_walk(&self->side->view, task * ELEMENTS_A_TASK,
                RP_MIN((task + 1) * ELEMENTS_A_TASK, self->side->count), self->visit, self);
    return NULL;
}

static rp_error *move(mover self)
{
    return rp_parallel_for(rp_divide_up(self.side->count, ELEMENTS_A_TASK), move_some, &self);
}

static uint64_t window_size(const image *self, uint64_t window)
{
    return RP_MIN(self->size - window * WINDOW, WINDOW);
}

/* Programs allocate the batch times the distance, so the gap after the last transform is the
 * library's to use, like those before it. */
static uint64_t reals_of(const rp_fft_side *side)
{
    uint64_t distance = side->view.strides.items[0];
    uint64_t last_reach = rp_fft_reach(side) - (side->view.shape.items[0] - 1) * distance;
    uint64_t gap = distance > last_reach ? distance - last_reach : 0;
    return rp_fft_planes_of(side).end + RP_MIN(gap, MARGIN) * side->parts;
}

/* For two sides, which may be the same one. */
static rp_error *image_new(rp_op_call *call, const rp_fft *fft, const rp_fft_side *first,
                           const rp_fft_side *second, image *self)
{
    bool on_host = call->target->is_host;
    /* FFTW has no halves. */
    *self = (image){.type = on_host && fft->type == RP_F16 ? RP_F32 : fft->type};
    uint64_t reals = RP_MAX(reals_of(first), reals_of(second));
    self->size = reals * rp_type_size(self->type) + 2UL * MARGIN;
    self->windows = rp_divide_up(self->size, WINDOW);
    if (!on_host) RP_TRY(rp_op_workspace(call, "the transform's data", self->size, &self->address));
    RP_TRY(rp_host_memory(call->scratch, self->size, 1, &self->host));
    self->used = RP_NEW(call->scratch, bool, self->windows);
    self->used[0] = self->used[(self->size - MARGIN) / WINDOW] = true;
    self->used[self->windows - 1] = true;
    rp_fft_walk(&first->view, 0, first->count, mark, &(mover){fft, first, .image = self});
    if (second != first)
        rp_fft_walk(&second->view, 0, second->count, mark, &(mover){fft, second, .image = self});
    for (uint64_t i = 0; i < self->windows; i++)
        if (self->used[i]) memset(self->host + i * WINDOW, POISON, window_size(self, i));
    return NULL;
}

static rp_error *transfer(rp_op_call *call, const image *self, rp_access access)
{
    for (uint64_t i = 0; i < self->windows; i++) {
        uint64_t start = i * WINDOW, size = 0;
        for (; i < self->windows && self->used[i]; i++)
            size += window_size(self, i);
        if (!size) continue;
        RP_TRY(access == RP_WRITE
                   ? rp_op_upload(call, self->address + start, self->host + start, size)
                   : rp_op_download(call, self->host + start, self->address + start, size));
    }
    return NULL;
}

static rp_error *check_margins(const image *self)
{
    const uint8_t *before = (const uint8_t *)self->host, *after = before + self->size - MARGIN;
    for (size_t i = 0; i < MARGIN; i++)
        if (before[i] != POISON || after[i] != POISON)
            return rp_fail(RP_VIOLATION, "the library wrote to byte %zu %s its output",
                           before[i] != POISON ? MARGIN - i : i + 1,
                           before[i] != POISON ? "before the start of" : "past the end of");
    return NULL;
}

static rp_error *transform(rp_op_call *call, const rp_fft *fft, rp_fft_gpu_plan *plan,
                           const image *in, const image *out)
{
    if (!plan) {
        rp_fftw_plan *host_plan;
        RP_TRY(rp_fftw_plan_new(call->scratch, in->type == RP_F64 ? RP_FFTW_DOUBLE : RP_FFTW_FLOAT,
                                fft, in->host + MARGIN, out->host + MARGIN, &host_plan));
        return rp_op_time(call, rp_fftw_execute, host_plan);
    }
    RP_TRY(transfer(call, in, RP_WRITE));
    if (out != in) RP_TRY(transfer(call, out, RP_WRITE));
    RP_TRY(rp_fft_gpu_execute(plan, in->address + MARGIN, out->address + MARGIN));
    return transfer(call, out, RP_READ);
}

static rp_error *apply(rp_op_call *call, const rp_fft *fft, rp_fft_gpu_plan *plan,
                       const rp_operand *x, double before, const rp_operand *y, long double after)
{
    image images[2], *in = images, *out = images + !fft->in_place;
    RP_TRY(image_new(call, fft, &fft->in, fft->in_place ? &fft->out : &fft->in, in));
    if (out != in) RP_TRY(image_new(call, fft, &fft->out, &fft->out, out));
    void *source = x->data, *result = y->data;
    if (plan) {
        RP_TRY(rp_host_memory(call->scratch, RP_MAX(x->view.range.size, y->view.range.size), 1,
                              &source));
        RP_TRY(rp_op_download(call, result = source, x->address, x->view.range.size));
    }
    RP_TRY(move((mover){fft, &fft->in, in, source, before, scatter}));
    RP_TRY(transform(call, fft, plan, in, out));
    RP_TRY(check_margins(out));
    RP_TRY(move((mover){fft, &fft->out, out, result, after, gather}));
    return plan ? rp_op_upload(call, y->address, result, y->view.range.size) : NULL;
}

rp_error *rp_fft_apply(rp_op_call *call, const rp_fft *fft, rp_fft_gpu_plan *plan,
                       const rp_operand *x, double before, const rp_operand *y, long double after)
{
    /* The round trip reuses the memory. */
    RP_SCRATCH(scratch);
    rp_arena *outer = call->scratch;
    call->scratch = scratch;
    rp_error *error = apply(call, fft, plan, x, before, y, after);
    call->scratch = outer;
    return error;
}
