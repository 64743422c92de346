/* Where the elements of a transform's input and output lie. */
#include "ops/fft/fft.h"

rp_fft_side rp_fft_dense_side(rp_arena *arena, const rp_fft *fft, bool is_output, bool planar)
{
    bool is_real = fft->real && is_output == fft->inverse;
    rp_type pair = fft->type == RP_F32 ? RP_C64 : fft->type == RP_F64 ? RP_C128 : RP_U32;
    size_t axes = fft->rank + 1;
    rp_view view = {.type = is_real || planar ? fft->type : pair,
                    .shape = {rp_copy(arena, fft->lengths, sizeof fft->lengths), axes, axes},
                    .strides = {RP_NEW(arena, uint64_t, axes), axes, axes}};
    if (fft->real && !is_real) view.shape.items[fft->rank] = fft->lengths[fft->rank] / 2 + 1;
    uint64_t count = 1;
    for (size_t axis = axes; axis--; count *= view.shape.items[axis])
        view.strides.items[axis] = count;
    view.range.size = count * rp_type_size(view.type);
    return (rp_fft_side){view, count, is_real ? 1 : 2, .planar = planar};
}

rp_view rp_fft_operand(rp_arena *arena, const rp_fft *fft, bool is_output)
{
    rp_view view = rp_fft_dense_side(arena, fft, is_output, false).view;
    if (view.type == RP_U32) {
        view.type = RP_F16;
        *RP_PUSH(arena, view.shape) = 2;
    }
    return (rp_view){view.range, view.type, .shape = view.shape};
}

rp_fft_planes rp_fft_planes_of(const rp_fft_side *side)
{
    uint64_t offset = rp_fft_offset(side), reach = rp_fft_reach(side);
    uint64_t second = offset + reach + side->second_offset, start = offset * side->parts;
    if (side->planar) return (rp_fft_planes){{offset, second}, 1, second + reach};
    return (rp_fft_planes){{start, start + 1}, side->parts, (offset + reach) * side->parts};
}

void rp_fft_walk(const rp_view *view, uint64_t first, uint64_t end, rp_fft_visitor *visit,
                 void *context)
{
    const uint64_t *lengths = view->shape.items;
    uint64_t row = lengths[view->shape.count - 1];
    while (first < end) {
        uint64_t position = 0, rest = first, count = RP_MIN(row - first % row, end - first);
        for (size_t axis = view->shape.count; axis--; rest /= lengths[axis])
            position += rest % lengths[axis] * view->strides.items[axis];
        visit(context, first, position, count);
        first += count;
    }
}

void rp_fft_measure(rp_fft_side *side)
{
    uint64_t last = 0;
    for (size_t axis = 0; axis < side->view.shape.count; axis++)
        last += (side->view.shape.items[axis] - 1) * side->view.strides.items[axis];
    side->view.range.size = side->count ? (last + 1) * rp_type_size(side->view.type) : 0;
}

/* Whether each stride clears all that the smaller ones reach. */
static bool is_nested(const rp_view *view)
{
    const uint64_t *lengths = view->shape.items, *strides = view->strides.items;
    for (size_t axis = 0; axis < view->shape.count; axis++) {
        uint64_t below = 0;
        for (size_t other = 0; other < view->shape.count; other++)
            if (other != axis && strides[other] <= strides[axis])
                below += (lengths[other] - 1) * strides[other];
        if (lengths[axis] > 1 && below >= strides[axis]) return false;
    }
    return true;
}

typedef struct {
    uint8_t *taken;
    uint64_t stride;
    bool overlaps;
} overlap_search;

static void take_places(void *context, uint64_t index, uint64_t position, uint64_t count)
{
    (void)index;
    overlap_search *self = context;
    for (; count--; position += self->stride) {
        self->overlaps |= self->taken[position / 8] >> position % 8 & 1;
        self->taken[position / 8] |= (uint8_t)(1U << position % 8);
    }
}

static rp_error *check_overlap(rp_fft *fft, const rp_fft_side *side, size_t sharers,
                               const char *name)
{
    RP_SCRATCH(scratch);
    if (is_nested(&side->view)) return NULL;
    uint64_t reach = rp_fft_reach(side);
    overlap_search self = {.stride = side->view.strides.items[fft->rank],
                           .overlaps = side->count > reach};
    if (!self.overlaps && reach > (1U << 28) / sharers) {
        fft->unsupported = "interwoven strides over more than 2^28 elements are not supported";
    } else if (!self.overlaps) {
        self.taken = RP_NEW(scratch, uint8_t, reach / 8 + 1);
        rp_fft_walk(&side->view, 0, side->count, take_places, &self);
    }
    return self.overlaps ? rp_fail(RP_INVALID, "elements of %s overlap", name) : NULL;
}

rp_error *rp_fft_check_layout(rp_fft *fft, rp_fft_side *side, size_t sharers, const char *name)
{
    double room = 1, reach = (double)side->second_offset;
    for (size_t axis = 0; axis <= fft->rank; axis++) {
        double length = (double)side->view.shape.items[axis],
               stride = (double)side->view.strides.items[axis];
        reach += (length - 1) * stride;
        room = RP_MAX(room, length * stride);
    }
    rp_fft_measure(side);
    if (reach + room <= RP_FFT_MOST_ELEMENTS) return check_overlap(fft, side, sharers, name);
    fft->unsupported = RP_FFT_TOO_WIDE;
    return NULL;
}
