#include "against/golden_check.h"

#include "exec/watch.h"

struct rp_golden_check {
    const rp_build *build;
    const rp_run *run;
    rp_page_hasher *hasher;
    bool *is_steady; /* of each change */
    uint64_t *sums;
    size_t compared, started;
};

/* A few runs can hide the variation in what is made from values that vary. */
static bool *find_varying_steps(rp_arena *arena, const rp_golden *golden, const rp_actions *actions)
{
    bool *of_step = RP_NEW(arena, bool, actions->program->steps.count);
    bool *of_action = RP_NEW(arena, bool, actions->list.count);
    RP_EACH (change, golden->changes)
        of_step[change->step] |= change->varies;
    for (size_t i = 0; i < actions->list.count; i++) {
        const rp_action *it = &actions->list.items[i];
        RP_EACH (source, it->sources)
            of_action[i] |= of_action[*source];
        for (uint64_t step = it->first; step <= it->last; step++)
            of_step[step] = of_action[i] |= of_step[step];
    }
    return of_step;
}

rp_error *rp_golden_check_new(rp_arena *arena, const rp_build *build, const rp_run *run,
                              const rp_actions *actions, rp_golden_check **out_check)
{
    RP_SCRATCH(scratch);
    const rp_golden *golden = build->golden;
    rp_golden_check *self = *out_check = RP_NEW(arena, rp_golden_check, 1);
    *self = (rp_golden_check){build, run, .is_steady = RP_NEW(arena, bool, golden->changes.count),
                              .sums = RP_NEW(arena, uint64_t, golden->changes.count)};
    const bool *step_varies = find_varying_steps(scratch, golden, actions);
    bool *buffer_varies = RP_NEW(scratch, bool, build->program->buffers.count);
    for (size_t i = 0; i < golden->changes.count; i++) {
        const rp_change *change = &golden->changes.items[i];
        buffer_varies[change->buffer] |= step_varies[change->step];
        self->is_steady[i] = !buffer_varies[change->buffer];
    }
    return rp_page_hasher_new(arena, build, run, rp_look_add_up, self->sums, &self->hasher);
}

rp_error *rp_golden_check_step(rp_golden_check *check, uint64_t step)
{
    const rp_golden *golden = check->build->golden;
    for (; check->started < golden->changes.count &&
           golden->changes.items[check->started].step == step;
         check->started++) {
        uint64_t buffer = golden->changes.items[check->started].buffer;
        check->is_steady[check->started] &= rp_run_has(check->run, buffer);
        if (check->is_steady[check->started])
            RP_TRY(rp_page_hasher_add(check->hasher,
                                      (rp_look){rp_pages_of_buffer(check->build->program, buffer),
                                                .step = check->started}));
    }
    return rp_page_hasher_start(check->hasher);
}

rp_error *rp_golden_check_finish(rp_golden_check *check, uint64_t *out_step)
{
    RP_TRY(rp_page_hasher_finish(check->hasher));
    const rp_change *changes = check->build->golden->changes.items;
    size_t *at = &check->compared;
    while (*at < check->started &&
           (!check->is_steady[*at] || check->sums[*at] == changes[*at].hash))
        ++*at;
    *out_step = *at < check->started ? changes[*at].step : RP_NONE;
    return NULL;
}
