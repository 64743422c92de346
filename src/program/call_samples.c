#include "program/call_samples.h"

#include "kernels/gather.h"

const rp_call_tensor *rp_sampled_output(const rp_call *call)
{
    RP_EACH (output, call->outputs)
        if (output->ranges.count) return output;
    return NULL;
}

static uint64_t count_of(const rp_call_tensor *output)
{
    uint64_t size;
    return rp_tensor_size(output->type, output->shape, &size) ? size / rp_type_size(output->type)
                                                              : 0;
}

unsigned rp_samples_of(const rp_call_tensor *output)
{
    return (unsigned)RP_MIN(count_of(output), RP_MOST_GATHERED);
}

uint64_t rp_sample_offset(const rp_call_tensor *output, unsigned sample)
{
    uint64_t last = count_of(output) - 1, gaps = RP_MAX(rp_samples_of(output) - 1, 1), offset = 0;
    uint64_t index = last / gaps * sample + last % gaps * sample / gaps;
    for (size_t axis = output->shape.count; axis--; index /= output->shape.items[axis])
        offset += index % output->shape.items[axis] * output->strides.items[axis];
    return offset * rp_type_size(output->type);
}

uint64_t *rp_sample_starts(rp_arena *arena, const rp_program *program)
{
    uint64_t *starts = RP_NEW(arena, uint64_t, program->calls.count + 1);
    for (size_t i = 0; i < program->calls.count; i++) {
        const rp_call_tensor *output = rp_sampled_output(&program->calls.items[i]);
        starts[i + 1] =
            starts[i] + (output ? rp_samples_of(output) * rp_type_size(output->type) : 0);
    }
    return starts;
}
