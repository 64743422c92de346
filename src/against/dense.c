#include "against/dense.h"

#include "ops/oracle.h"
#include "program/calls.h"

#include <string.h>

uint64_t rp_dense_size(const rp_call_tensor *tensor)
{
    uint64_t size;
    return rp_tensor_size(tensor->type, tensor->shape, &size) ? size : UINT64_MAX;
}

static bool is_row_major(const rp_call_tensor *tensor)
{
    uint64_t stride = 1;
    for (size_t axis = tensor->shape.count; axis--; stride *= tensor->shape.items[axis])
        if (tensor->shape.items[axis] > 1 && tensor->strides.items[axis] != stride) return false;
    return true;
}

/* `span` has the bytes of its ranges. */
static rp_error *transfer(const rp_run *run, const rp_saved *saved, const rp_call_tensor *tensor,
                          rp_access access, uint8_t *span)
{
    RP_TRY(rp_queue_drain(rp_run_queue(run)));
    RP_EACH (range, tensor->ranges) {
        rp_contents contents = rp_run_contents(run, (rp_view){.range = *range});
        contents.placement = NULL; /* these are numbers, whatever they look like */
        if (saved) contents.address = rp_saved_address(saved, *range);
        if (saved ? contents.address != 0 : rp_run_has(run, range->buffer))
            RP_TRY(access == RP_READ ? rp_contents_read(&contents, span)
                                     : rp_contents_write(&contents, span));
        else if (access == RP_READ)
            memset(span, 0, range->size);
        span += range->size;
    }
    return NULL;
}

static inline void copy_row(uint8_t *to, size_t to_step, const uint8_t *from, size_t from_step,
                            uint64_t length, size_t size)
{
    for (uint64_t i = 0; i < length; i++)
        memcpy(to + i * to_step, from + i * from_step, size);
}

/* Gives the end of the dense elements. */
static uint8_t *rearrange(const rp_call_tensor *tensor, size_t axis, rp_access access,
                          uint8_t *span, uint8_t *dense)
{
    size_t size = rp_type_size(tensor->type), step = tensor->strides.items[axis] * size;
    uint64_t length = tensor->shape.items[axis];
    if (axis + 1 < tensor->shape.count) {
        for (uint64_t i = 0; i < length; i++)
            dense = rearrange(tensor, axis + 1, access, span + i * step, dense);
        return dense;
    }
    bool reads = access == RP_READ;
    uint8_t *to = reads ? dense : span, *from = reads ? span : dense;
    if (step == size)
        memcpy(to, from, length * size);
    else
        copy_row(to, reads ? size : step, from, reads ? step : size, length, size);
    return dense + length * size;
}

static rp_error *cross(const rp_run *run, const rp_saved *saved, const rp_call_tensor *tensor,
                       rp_access access, uint8_t *elements)
{
    if (is_row_major(tensor)) return transfer(run, saved, tensor, access, elements);
    RP_SCRATCH(scratch);
    uint64_t size;
    uint8_t *span;
    rp_call_tensor_span(tensor, &size);
    RP_TRY(rp_host_memory(scratch, size, 1, &span));
    RP_TRY(transfer(run, saved, tensor, RP_READ, span));
    rearrange(tensor, 0, access, span, elements);
    return access == RP_WRITE ? transfer(run, NULL, tensor, RP_WRITE, span) : NULL;
}

void rp_dense_gather(const rp_call_tensor *tensor, const void *span, void *out_elements)
{
    if (is_row_major(tensor))
        memcpy(out_elements, span, rp_dense_size(tensor));
    else
        rearrange(tensor, 0, RP_READ, (uint8_t *)span, out_elements);
}

rp_error *rp_dense_read(const rp_run *run, const rp_saved *saved, const rp_call_tensor *tensor,
                        void *out_elements)
{
    return cross(run, saved, tensor, RP_READ, out_elements);
}

rp_error *rp_dense_write(const rp_run *run, const rp_call_tensor *tensor, const void *elements)
{
    return cross(run, NULL, tensor, RP_WRITE, (uint8_t *)elements);
}

rp_call_tensor rp_tensor_in_memory_order(rp_arena *arena, const rp_call_tensor *tensor)
{
    rp_call_tensor it = {tensor->name, tensor->type, .ranges = tensor->ranges};
    for (size_t axis = 0; axis < tensor->shape.count; axis++) {
        uint64_t length = tensor->shape.items[axis], stride = tensor->strides.items[axis];
        if (!stride) continue;
        size_t at = it.shape.count;
        (void)RP_PUSH(arena, it.shape);
        (void)RP_PUSH(arena, it.strides);
        for (; at && it.strides.items[at - 1] < stride; at--) {
            it.shape.items[at] = it.shape.items[at - 1];
            it.strides.items[at] = it.strides.items[at - 1];
        }
        it.shape.items[at] = length;
        it.strides.items[at] = stride;
    }
    return it;
}
