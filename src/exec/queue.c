#include "exec/queue.h"

/* Fewer than a driver holds, so that no launch waits unseen. */
enum { MOST_QUEUED = 512, MOST_IN_GROUP = 64 };
/* A mark costs about as much as a launch, so those that the golden found short share one. */
static const double MOST_SECONDS_IN_GROUP = 0.002;

typedef struct {
    uint64_t first_step, launches;
    double seconds;
} group;

struct rp_queue {
    rp_target *target;
    rp_progress *progress;
    const rp_timing *timings; /* of each step, or NULL */
    group groups[RP_MARKS];   /* group i ends at mark i % RP_MARKS, and the last has none yet */
    size_t oldest, open, launches;
    bool faulted;
};

static group *group_at(rp_queue *self, size_t index)
{
    return &self->groups[index % RP_MARKS];
}

rp_queue *rp_queue_new(rp_arena *arena, const rp_build *build)
{
    rp_queue *self = RP_NEW(arena, rp_queue, 1);
    self->target = build->target;
    self->progress = build->progress;
    if (build->golden && build->golden->timings.count == build->program->steps.count)
        self->timings = build->golden->timings.items;
    return self;
}

static rp_error *wait_for_oldest(rp_queue *self)
{
    rp_target *target = self->target;
    rp_progress *progress = self->progress;
    group *it = group_at(self, self->oldest);
    rp_phase phase = progress->phase;
    uint64_t step = progress->step;
    if (it->launches) rp_progress_set(progress, RP_PHASE_STEP, it->first_step);
    progress->awaits_one = it->launches == 1;
    rp_error *error = self->oldest == self->open
                          ? target->calls->wait(target)
                          : target->calls->wait_for_mark(target, self->oldest % RP_MARKS);
    self->faulted = error;
    if (error) return error;

    progress->awaits_one = false;
    rp_progress_set(progress, phase, step);
    self->launches -= it->launches;
    *it = (group){0};
    self->oldest += self->oldest < self->open;
    progress->first_queued =
        self->launches ? group_at(self, self->oldest)->first_step : progress->end_queued;
    return NULL;
}

rp_error *rp_queue_add(rp_queue *queue, uint64_t step)
{
    group *it = group_at(queue, queue->open);
    if (!queue->launches++) queue->progress->first_queued = step;
    queue->progress->end_queued = step + 1;
    if (!it->launches++) it->first_step = step;
    it->seconds += queue->timings ? queue->timings[step].seconds : MOST_SECONDS_IN_GROUP;
    if (it->launches < MOST_IN_GROUP && it->seconds < MOST_SECONDS_IN_GROUP) return NULL;

    RP_TRY(queue->target->calls->mark(queue->target, queue->open % RP_MARKS));
    queue->open++;
    while (queue->open - queue->oldest == RP_MARKS || queue->launches > MOST_QUEUED)
        RP_TRY(wait_for_oldest(queue));
    return NULL;
}

rp_error *rp_queue_drain(rp_queue *queue)
{
    if (!queue->target->calls->wait) return NULL;
    while (queue->oldest < queue->open)
        RP_TRY(wait_for_oldest(queue));
    return wait_for_oldest(queue);
}

rp_error *rp_queue_explain(rp_queue *queue, rp_error *error)
{
    if (!error || queue->faulted || !queue->launches) return error;
    return rp_error_first(rp_queue_drain(queue), error);
}
