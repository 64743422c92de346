#include "exec/sampler.h"

#include "program/call_samples.h"
#include "program/calls.h"

#include <string.h>

struct rp_sampler {
    const rp_build *build;
    const rp_run *run;
    rp_call_events events;
    const uint64_t *starts;
    uint64_t size;
    uint8_t *samples;
};

rp_error *rp_sampler_new(rp_arena *arena, const rp_build *build, const rp_run *run,
                         rp_sampler **out_sampler)
{
    const rp_program *program = build->program;
    rp_target *target = build->target;
    rp_sampler *self = *out_sampler = RP_NEW(arena, rp_sampler, 1);
    *self = (rp_sampler){build, run, rp_call_events_new(arena, program),
                         .starts = rp_sample_starts(arena, program)};
    self->size = self->starts[program->calls.count];
    if (!target->calls->gather || !self->size) {
        self->samples = RP_NEW(arena, uint8_t, self->size);
        return NULL;
    }
    RP_TRY(target->calls->allocate_shared(target, arena, self->size, (void **)&self->samples));
    memset(self->samples, 0, self->size);
    return NULL;
}

/* 0 unless the whole element lies in a buffer that exists. */
static uint64_t address_of(const rp_run *run, const rp_call_tensor *output, uint64_t offset)
{
    const rp_range *range = output->ranges.items;
    for (; offset >= range->size; range++)
        offset -= range->size;
    if (!rp_run_has(run, range->buffer) || range->size - offset < rp_type_size(output->type))
        return 0;
    return rp_run_contents(run, (rp_view){.range = *range}).address + offset;
}

static rp_error *sample(const rp_sampler *self, const rp_call_tensor *output, uint8_t *out)
{
    rp_target *target = self->build->target;
    rp_gather job = {.count = rp_samples_of(output), .size = (unsigned)rp_type_size(output->type)};
    for (unsigned i = 0; i < job.count; i++)
        if (!(job.addresses[i] = address_of(self->run, output, rp_sample_offset(output, i))))
            return NULL;
    if (target->calls->gather) return job.count ? target->calls->gather(target, &job, out) : NULL;
    for (unsigned i = 0; i < job.count; i++)
        rp_gather_one(&job, i, out);
    return NULL;
}

rp_error *rp_sampler_step(rp_sampler *sampler, uint64_t step)
{
    RP_EACH_CALL (call, sampler->events, end, step) {
        const rp_call_tensor *output =
            rp_sampled_output(&sampler->build->program->calls.items[call]);
        if (output) RP_TRY(sample(sampler, output, sampler->samples + sampler->starts[call]));
    }
    return NULL;
}

rp_error *rp_sampler_finish(rp_arena *arena, const rp_sampler *sampler, rp_bytes *out_samples)
{
    RP_TRY(rp_queue_drain(rp_run_queue(sampler->run)));
    *out_samples = (rp_bytes){rp_copy(arena, sampler->samples, sampler->size), sampler->size};
    return NULL;
}
