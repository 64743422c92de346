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
