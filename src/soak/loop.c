#include "soak/loop.h"

#include "exec/watch.h"

/* Pages, and room for a copy of them. */
typedef struct {
    rp_page_list pages;
    rp_allocation room;
} page_copy;

struct rp_loop {
    rp_arena *arena;
    const rp_build *build;
    const rp_write_survey *survey;
    rp_run *run;
    rp_checks *checks;
    page_copy at_start;
    rp_digest *digests; /* for the run in progress to fill in; or NULL */
    page_copy *steady;  /* of each step; no pages unless it varies */
    /* A step that is held steady hides the errors in what it reads, so every run traces up to it.
     */
    uint64_t last_held;
};

static rp_error *make_room(rp_loop *self, rp_page_list pages, page_copy *out_copy)
{
    rp_target *target = self->build->target;
    uint64_t size = 0;
    RP_EACH (it, pages)
        size += (it->end - it->first) * RP_PAGE_SIZE;
    out_copy->pages = pages;
    return target->calls->allocate(target, self->arena, "a copy of what it changes", size,
                                   &out_copy->room);
}

/* RP_READ takes the copy, and RP_WRITE puts it back. */
static rp_error *move_copy(const rp_loop *self, const page_copy *copy, rp_access access)
{
    rp_target *target = self->build->target;
    uint64_t kept = copy->room.address;
    RP_EACH (pages, copy->pages) {
        rp_contents live = rp_run_contents(
            self->run, (rp_view){.range = rp_range_of_pages(self->build->program, *pages)});
        RP_TRY(access == RP_READ ? target->calls->copy(target, kept, live.address, live.size)
                                 : target->calls->copy(target, live.address, kept, live.size));
        kept += (pages->end - pages->first) * RP_PAGE_SIZE;
    }
    return NULL;
}

/* Every buffer exists all along. Libraries allocate far more than they write, and `in_part` leaves
 * the rest as it was last filled. */
static rp_error *take_step(const rp_loop *self, uint64_t step, bool in_part)
{
    const rp_step *it = &self->build->program->steps.items[step];
    if (it->kind > RP_STEP_FREE) return rp_run_step(self->run, step, NULL);
    rp_progress_set(self->build->progress, RP_PHASE_STEP, step);
    if (it->kind == RP_STEP_FREE) return NULL;
    return in_part && self->survey->touched
               ? rp_run_refill_at_least(self->run, self->survey->touched[it->to->buffer])
               : rp_run_refill(self->run, it->to->buffer);
}

static rp_error *set_up(const rp_loop *self, bool again)
{
    const rp_program *program = self->build->program;
    for (uint64_t buffer = 0; buffer < program->buffers.count; buffer++) {
        rp_progress_set(self->build->progress, RP_PHASE_SET_UP, RP_NONE);
        if (!rp_run_has(self->run, buffer)) RP_TRY(rp_run_allocate_again(self->run, buffer));
    }
    /* A buffer that came later may lie where one of these does. */
    for (uint64_t buffer = 0; buffer < program->buffers.count; buffer++)
        if (!program->buffers.items[buffer].allocated &&
            (again || rp_program_has_fixed_addresses(program)))
            RP_TRY(rp_run_refill(self->run, buffer));
    for (uint64_t step = 0; step < self->survey->first_step; step++)
        RP_TRY(take_step(self, step, false));
    return NULL;
}

rp_error *rp_loop_new(rp_arena *arena, const rp_build *build, rp_resident *resident,
                      const rp_write_survey *survey, rp_loop **out_loop)
{
    rp_loop *self = *out_loop = RP_NEW(arena, rp_loop, 1);
    *self = (rp_loop){arena, build, survey,
                      .steady = RP_NEW(arena, page_copy, build->program->steps.count)};
    RP_TRY(rp_run_begin(arena, build, resident, false, &self->run));
    RP_TRY(set_up(self, false));
    RP_TRY(make_room(self, survey->changed, &self->at_start));
    RP_TRY(move_copy(self, &self->at_start, RP_READ));
    return rp_checks_new(arena, build, self->run, survey, &self->checks);
}

static rp_error *digest_outputs(rp_loop *self, uint64_t after)
{
    const rp_program *program = self->build->program;
    for (size_t i = 0; self->digests && i < program->outputs.count; i++) {
        if (program->outputs.items[i].after != after) continue;
        RP_TRY(rp_loop_wait(self));
        rp_progress_set(self->build->progress, RP_PHASE_CHECK, after);
        rp_contents contents = rp_run_contents(self->run, program->outputs.items[i].view);
        RP_TRY(rp_contents_sha256(&contents, &self->digests[i]));
    }
    return NULL;
}

/* `stop`, if not NULL, is the check that it ends with. */
static rp_error *queue_run(rp_loop *self, uint64_t run, rp_loop_mode mode,
                           const rp_failed_check *stop)
{
    uint64_t last = self->build->program->steps.count - 1;
    bool learns = mode == RP_LOOP_LEARNING;
    RP_TRY(move_copy(self, &self->at_start, RP_WRITE));
    for (uint64_t step = self->survey->first_step; step <= (stop ? stop->step : last); step++) {
        RP_TRY(take_step(self, step, mode == RP_LOOP_PLAIN));
        RP_TRY(move_copy(self, &self->steady[step], learns ? RP_READ : RP_WRITE));
        if (mode != RP_LOOP_PLAIN || step < self->last_held)
            RP_TRY(rp_checks_queue(self->checks, run, step, RP_CHECK_WRITES, learns));
        RP_TRY(rp_checks_queue(self->checks, run, step, RP_CHECK_OUTPUTS, learns));
        if (rp_checks_has_outputs(self->checks, step)) RP_TRY(digest_outputs(self, step));
    }
    RP_TRY(digest_outputs(self, RP_NONE));
    if (stop && stop->kind != RP_CHECK_END) return NULL;
    return rp_checks_queue(self->checks, run, last, RP_CHECK_END, learns);
}

rp_error *rp_loop_run(rp_loop *loop, uint64_t run, rp_loop_mode mode)
{
    return rp_queue_explain(rp_run_queue(loop->run), queue_run(loop, run, mode, NULL));
}

rp_error *rp_loop_learn(rp_loop *loop, uint64_t run, rp_digest *out_digests)
{
    loop->digests = out_digests;
    rp_error *error = rp_loop_run(loop, run, RP_LOOP_LEARNING);
    loop->digests = NULL;
    return error ? error : rp_loop_wait(loop);
}

rp_error *rp_loop_wait(rp_loop *loop)
{
    return rp_queue_drain(rp_run_queue(loop->run));
}

bool rp_loop_has_failed(const rp_loop *loop)
{
    return rp_checks_have_failed(loop->checks);
}

rp_error *rp_loop_take_failure(rp_arena *arena, rp_loop *loop, rp_failed_check *out_failure)
{
    RP_TRY(rp_loop_wait(loop));
    RP_TRY(rp_checks_take_failure(arena, loop->checks, out_failure));
    return set_up(loop, true);
}

rp_error *rp_loop_find_bits(rp_arena *arena, rp_loop *loop, const rp_failed_check *failure,
                            rp_wrong_run *wrong)
{
    RP_SCRATCH(scratch);
    RP_TRY(queue_run(loop, failure->run, RP_LOOP_TRACED, failure));
    RP_TRY(rp_loop_wait(loop));
    if (rp_loop_has_failed(loop)) return rp_loop_take_failure(scratch, loop, &(rp_failed_check){0});
    RP_TRY(rp_checks_find_bits(arena, loop->checks, failure, wrong));
    /* Half a run leaves changed what a whole one puts right, such as a lock. */
    return set_up(loop, true);
}

rp_error *rp_loop_check_guards(rp_loop *loop)
{
    RP_TRY(rp_loop_wait(loop));
    rp_progress_set(loop->build->progress, RP_PHASE_CHECK, RP_NONE);
    return rp_run_check_guards(loop->run);
}

rp_error *rp_loop_hold_steady(rp_loop *loop, uint64_t step)
{
    loop->last_held = RP_MAX(loop->last_held, step);
    return make_room(loop, loop->survey->written[step], &loop->steady[step]);
}
