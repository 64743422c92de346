#include "schedule/schedule.h"

#include "base/interrupt.h"
#include "base/text.h"

#include <pthread.h>

/* Each case on the host uses all cores for its large parts, so more threads would gain little. */
enum { THREADS_A_GPU = 2, MOST_HOST_THREADS = 16 };
enum { TICK_NANOSECONDS = 100000000 };
/* What a GPU's worker holds on the host, at most, to move a case's data. */
#define STAGING_BYTES ((uint64_t)256 << 20)

typedef struct {
    size_t threads;
    _Atomic size_t running;
    uint64_t device_memory; /* in use */
} device_set_state;

typedef struct {
    const rp_schedule *plan;
    rp_engine_options options;
    bool every_device, shares_devices;
    size_t most_at_once;
    uint64_t memory;
    const size_t *order;
    rp_strings models; /* of the first device set's devices; NULL for one that does not start */

    pthread_mutex_t lock; /* over the rest, and the plan's calls but `run` */
    pthread_cond_t changed, thread_ended;
    size_t *next; /* of each column, in `order` */
    device_set_state *device_sets;
    size_t threads;
    _Atomic size_t running;
    uint64_t memory_used;
    bool alone; /* the running job wants no company */
} scheduler;

typedef struct {
    scheduler *shared;
    size_t number, device_set;
    pthread_t thread;
    rp_engine *engine;
    rp_target_workers workers;
    size_t jobs_run;
} job_thread;

typedef struct {
    uint64_t host, device, device_budget;
    bool alone;
} demand;

static demand demand_of(const job_thread *self, const rp_job *job)
{
    /* Ranks poll while they wait, so those of two cases would slow each other many times. */
    demand need = {.device_budget = UINT64_MAX,
                   .alone = job->spans_devices && !self->shared->plan->most_at_once};
    RP_EACH (worker, self->workers) {
        bool is_gpu = worker->identity->devices;
        uint64_t capacity = worker->identity->memory;
        need.host += is_gpu ? RP_MIN(job->memory, STAGING_BYTES) : job->memory;
        if (is_gpu) need.device = job->memory;
        if (is_gpu && capacity) need.device_budget = RP_MIN(need.device_budget, capacity / 2);
    }
    return need;
}

/* A job beyond a budget runs when it has that memory to itself. */
static bool fits(const job_thread *self, demand need)
{
    const scheduler *shared = self->shared;
    const device_set_state *device_set = &shared->device_sets[self->device_set];
    if (!shared->running) return true;
    return !need.alone && !shared->alone && shared->running < shared->most_at_once &&
           shared->memory_used + need.host <= shared->memory &&
           (!device_set->running || device_set->device_memory + need.device <= need.device_budget);
}

/* Called with the lock, which it lets go meanwhile. No outcomes if it was interrupted. */
static rp_outcomes run_within(job_thread *self, rp_arena *arena, const rp_job *job, demand need)
{
    scheduler *shared = self->shared;
    device_set_state *device_set = &shared->device_sets[self->device_set];
    while (!fits(self, need))
        pthread_cond_wait(&shared->changed, &shared->lock);
    if (rp_interrupted()) return (rp_outcomes){0};
    shared->running++;
    device_set->running++;
    shared->memory_used += need.host;
    device_set->device_memory += need.device;
    shared->alone = need.alone;
    pthread_mutex_unlock(&shared->lock);

    rp_outcomes outcomes = shared->plan->run(shared->plan->context, arena, self->engine, job);

    pthread_mutex_lock(&shared->lock);
    shared->running--;
    device_set->running--;
    shared->memory_used -= need.host;
    device_set->device_memory -= need.device;
    shared->alone = false;
    pthread_cond_broadcast(&shared->changed);
    return outcomes;
}

static bool lacked_memory(rp_outcomes outcomes)
{
    RP_EACH (outcome, outcomes)
        if (outcome->result->verdict == RP_VERDICT_SKIPPED &&
            outcome->result->cause == RP_CAUSE_NO_MEMORY)
            return true;
    return false;
}

static bool run_next(job_thread *self)
{
    scheduler *shared = self->shared;
    const rp_schedule *plan = shared->plan;
    size_t column = shared->every_device ? self->device_set : 0, *next = &shared->next[column];
    while (*next < plan->jobs.count && plan->done[column * plan->jobs.count + shared->order[*next]])
        ++*next;
    if (*next == plan->jobs.count || rp_interrupted()) return false;

    RP_SCRATCH(arena);
    const rp_job *job = &plan->jobs.items[shared->order[(*next)++]];
    rp_outcomes outcomes = run_within(self, arena, job, demand_of(self, job));
    /* A verdict must not depend on what else was running. */
    if (shared->shares_devices && lacked_memory(outcomes))
        outcomes = run_within(self, arena, job, (demand){.alone = true});
    if (outcomes.count) plan->finished(plan->context, column, job, outcomes);
    self->jobs_run++;
    return true;
}

static bool is_broken(const job_thread *self)
{
    RP_EACH (worker, self->workers)
        if (worker->identity->failure || rp_supervisor_gave_up(worker->supervisor)) return true;
    return false;
}

/* A device that does not start fails one case, so that it is heard of, and leaves the rest to the
 * others. A second worker that does not start fails none: the GPU may be in exclusive mode. */
static bool should_retire(const job_thread *self)
{
    const scheduler *shared = self->shared;
    return is_broken(self) && (shared->device_sets[self->device_set].threads > 1 ||
                               (!shared->every_device && shared->threads > 1 && self->jobs_run));
}

/* A verdict must not depend on which GPU a case happened to get, either. */
static bool is_of_another_model(const job_thread *self)
{
    for (size_t i = 0; !self->shared->every_device && i < self->workers.count; i++) {
        const char *model = self->workers.items[i].identity->model;
        const char *first = self->shared->models.items[i];
        if (model && first && !rp_same_text(model, first)) return true;
    }
    return false;
}

/* A worker is killed when the thread that started it ends, so each thread ends its own first. */
static void *run_thread(void *argument)
{
    RP_SCRATCH(arena);
    job_thread *self = argument;
    scheduler *shared = self->shared;
    const rp_schedule *plan = shared->plan;
    rp_engine_options options = shared->options;
    options.targets = plan->assignment->device_sets.items[self->device_set];
    self->engine = self->number ? rp_engine_new(arena, options) : plan->assignment->first;
    if (options.targets.count) self->workers = rp_engine_named(self->engine);
    RP_EACH (worker, self->workers) {
        bool is_gpu = rp_engine_identify(self->engine, worker)->devices;
        rp_supervisor_share(worker->supervisor, is_gpu
                                                    ? &shared->device_sets[self->device_set].running
                                                    : &shared->running);
    }

    pthread_mutex_lock(&shared->lock);
    if (!is_of_another_model(self)) {
        RP_EACH (worker, self->workers)
            plan->started(plan->context, worker);
        while (!should_retire(self) && run_next(self))
            ;
    }
    shared->device_sets[self->device_set].threads--;
    shared->threads--;
    pthread_cond_signal(&shared->thread_ended);
    pthread_mutex_unlock(&shared->lock);
    if (!self->number) rp_device_assignment_end_workers(plan->assignment);
    return NULL;
}

static size_t count_threads(const rp_schedule *plan)
{
    const rp_device_assignment *assignment = plan->assignment;
    size_t device_sets = assignment->device_sets.count, wanted = plan->most_at_once;
    if (!wanted && plan->one_per_device_set) wanted = device_sets;
    if (!wanted && assignment->has_gpu)
        wanted = device_sets * (assignment->shared ? 1 : THREADS_A_GPU);
    if (!wanted) wanted = RP_MIN(rp_rank_cores(assignment->options.rank), MOST_HOST_THREADS);
    if (assignment->options.timed) wanted = RP_MIN(wanted, device_sets);
    if (!assignment->options.every_device) return RP_MIN(wanted, plan->jobs.count);
    return RP_MAX(RP_MIN(wanted, device_sets * plan->jobs.count), device_sets);
}

static void wait_for_threads(scheduler *self)
{
    while (self->threads) {
        struct timespec until;
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_sec += (until.tv_nsec + TICK_NANOSECONDS) / 1000000000;
        until.tv_nsec = (until.tv_nsec + TICK_NANOSECONDS) % 1000000000;
        if (pthread_cond_clockwait(&self->thread_ended, &self->lock, CLOCK_MONOTONIC, &until))
            self->plan->tick(self->plan->context);
    }
}

void rp_schedule_run(const rp_schedule *schedule)
{
    RP_SCRATCH(arena);
    rp_device_assignment *assignment = schedule->assignment;
    size_t count = count_threads(schedule), device_sets = assignment->device_sets.count;
    scheduler self = {
        .plan = schedule,
        .options = assignment->first->options,
        .every_device = assignment->options.every_device,
        .shares_devices = count > device_sets,
        .most_at_once = schedule->most_at_once ? schedule->most_at_once : count,
        .memory =
            schedule->memory ? schedule->memory : rp_rank_memory(assignment->options.rank) / 2,
        .order = rp_jobs_order(arena, schedule->jobs,
                               assignment->options.every_device ? count / device_sets : count),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .thread_ended = PTHREAD_COND_INITIALIZER,
        .next = RP_NEW(arena, size_t, device_sets),
        .device_sets = RP_NEW(arena, device_set_state, device_sets),
    };
    rp_target_workers first = rp_engine_named(assignment->first);
    RP_EACH (worker, first) {
        const char *model = worker->identity ? worker->identity->model : NULL;
        *RP_PUSH(arena, self.models) = rp_copy_text(arena, model);
    }

    job_thread *threads = RP_NEW(arena, job_thread, count);
    size_t started = 0;
    pthread_mutex_lock(&self.lock);
    /* What a thread that cannot start would have run is left to others, or shows as unfinished. */
    for (; started < count; started++) {
        threads[started] =
            (job_thread){.shared = &self, .number = started, .device_set = started % device_sets};
        if (pthread_create(&threads[started].thread, NULL, run_thread, &threads[started])) break;
        self.device_sets[started % device_sets].threads++;
        self.threads++;
    }
    wait_for_threads(&self);
    pthread_mutex_unlock(&self.lock);
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i].thread, NULL);
    rp_device_assignment_end_workers(assignment);
}
