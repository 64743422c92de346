#include "hunt/hunt.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/rank.h"
#include "hunt/examine.h"
#include "hunt/folder.h"
#include "hunt/search.h"
#include "schedule/device_assignment.h"

#include <pthread.h>
#include <unistd.h>

/* After its time is up, a hunt goes on examining what it has for this share of that, at least. */
static const double SHARE_TO_FINISH = 0.25, LEAST_SECONDS_TO_FINISH = 60;
enum { MOST_LOST_IN_A_ROW = 3, NAP_MICROSECONDS = 20000, NAPS_A_TICK = 10 };
/* A worker's context takes about half of this on its GPU. */
#define DEVICE_BYTES_A_WORKER ((uint64_t)1 << 30)

typedef struct {
    const rp_hunt_plan *plan;
    rp_engine_options options;
    rp_device_assignment *assignment;
    rp_ledger *ledger;
    rp_strings earlier;
    const char *model, *host;
    double started;
    _Atomic uint64_t batches_begun;
    _Atomic size_t running, searching;
    _Atomic bool must_stop;

    pthread_mutex_t lock; /* over `tell` and the rest */
    rp_error *error;
    rp_arena *arena;
    rp_strings warnings;
} hunt;

typedef struct {
    hunt *shared;
    size_t number;
    pthread_t thread;
} hunt_thread;

static void tell(hunt *self, rp_result *result)
{
    pthread_mutex_lock(&self->lock);
    if (result) self->plan->tell(self->plan->context, result);
    pthread_mutex_unlock(&self->lock);
}

static void stop_for(hunt *self, rp_error *error)
{
    if (!error) return;
    pthread_mutex_lock(&self->lock);
    self->error = rp_error_first(self->error, error);
    self->must_stop = true;
    pthread_mutex_unlock(&self->lock);
}

static void warn(hunt *self, const char *what, const char *why)
{
    enum { MOST_WARNINGS = 8 };
    pthread_mutex_lock(&self->lock);
    if (self->warnings.count < MOST_WARNINGS && !rp_interrupted())
        rp_strings_intern(self->arena, &self->warnings,
                          rp_format(self->arena, "%s: %s", what, why));
    pthread_mutex_unlock(&self->lock);
}

static bool is_past(const hunt *self, double extra_seconds)
{
    double seconds = self->plan->seconds;
    return self->must_stop || rp_interrupted() ||
           (seconds > 0 && rp_now() - self->started > seconds + extra_seconds);
}

/* Ranks take the batches in turn, so that together they test the same kernels as one would. Each
 * tests one batch at least. */
static bool take_batch(hunt *self, uint64_t *out_first, uint64_t *out_end)
{
    const rp_hunt_plan *plan = self->plan;
    uint64_t own = self->batches_begun++;
    *out_first = (own * plan->rank.count + plan->rank.index) * RP_BATCH_KERNELS;
    *out_end = RP_MIN(*out_first + RP_BATCH_KERNELS, plan->count ? plan->count : UINT64_MAX);
    return *out_first < *out_end && !(own && is_past(self, 0));
}

static rp_error *deal_with(hunt *self, const rp_examiner *examiner, rp_suspect *suspect)
{
    rp_result *result = NULL;
    double extra = RP_MAX(SHARE_TO_FINISH * self->plan->seconds, LEAST_SECONDS_TO_FINISH);
    rp_error *error =
        (is_past(self, extra) ? rp_leave_unexamined(suspect->arena, examiner, suspect, &result)
                              : rp_examine(suspect->arena, examiner, suspect, &result));
    if (!error) tell(self, result);
    rp_arena_free(suspect->arena);
    return error;
}

/* Suspects come first: each one that is reduced may explain many that follow. */
static void work(hunt *self, rp_tester *tester)
{
    rp_examiner examiner = {tester, self->ledger, self->plan->folder, self->earlier};
    bool is_searching = true;
    for (unsigned lost = 0;; tester->compiler_seconds = 0) {
        RP_SCRATCH(arena);
        bool more_may_come = self->searching;
        rp_suspect *suspect = rp_ledger_take_suspect(self->ledger);
        uint64_t first, end;
        if (suspect) {
            stop_for(self, deal_with(self, &examiner, suspect));
        } else if (is_searching && take_batch(self, &first, &end)) {
            rp_observation seen =
                rp_search_batch(arena, tester, self->ledger, self->plan->seed, first, end);
            if (seen.symptom) tell(self, rp_lost_batch(arena, &examiner, seen, first, end));
            lost = seen.symptom ? lost + 1 : 0;
            if (lost == MOST_LOST_IN_A_ROW)
                stop_for(self,
                         rp_fail(RP_FAILED, "one batch after another is lost: %s", seen.reason));
        } else if (is_searching) {
            is_searching = false;
            self->searching--;
        } else if (more_may_come) {
            usleep(NAP_MICROSECONDS);
        } else {
            return;
        }
        rp_ledger_count(self->ledger,
                        (rp_hunt_totals){.compiler_seconds = tester->compiler_seconds});
    }
}

static void work_on_own_device(hunt *self, size_t number)
{
    RP_SCRATCH(arena);
    rp_engine_options options = self->options;
    options.targets =
        self->assignment->device_sets.items[number % self->assignment->device_sets.count];
    rp_engine *engine = rp_engine_new(arena, options);
    const rp_identity *identity = rp_engine_identify(engine, rp_engine_devices(engine).items);
    if (identity->failure) warn(self, "a worker did not start", identity->failure->reason);
    if (rp_same_text(identity->model, self->model))
        work(self, &(rp_tester){engine, .timeout = options.worker.timeout});
    else
        self->searching--;
}

static void *run_thread(void *argument)
{
    const hunt_thread *self = argument;
    work_on_own_device(self->shared, self->number);
    self->shared->running--;
    return NULL;
}

static void tell_totals(hunt *self, bool are_final)
{
    RP_SCRATCH(scratch);
    rp_hunt_totals totals = rp_ledger_totals(self->ledger, scratch);
    rp_result *result = rp_result_new(scratch);
    totals.seed = self->plan->seed;
    totals.seconds = rp_now() - self->started;
    totals.processor_seconds = rp_processor_seconds();
    if (!are_final) totals.kinds.count = 0;
    if (are_final) result->warnings = self->warnings;
    result->hunt = &totals;
    result->unfinished = !are_final;
    result->target = self->assignment->named.items[0];
    result->device = self->model;
    result->host = self->host;
    tell(self, result);
}

static size_t count_threads(const hunt *self, const rp_identity *identity)
{
    const rp_hunt_plan *plan = self->plan;
    if (plan->jobs) return plan->jobs;
    size_t count = rp_rank_cores(plan->rank);
    uint64_t fitting =
        identity->memory / DEVICE_BYTES_A_WORKER * self->assignment->device_sets.count;
    return identity->devices && identity->memory ? RP_MAX(RP_MIN(count, fitting), 1) : count;
}

static void run_threads(hunt *self, size_t count)
{
    RP_SCRATCH(scratch);
    hunt_thread *threads = RP_NEW(scratch, hunt_thread, count);
    size_t started = 0;
    for (; started < count; started++) {
        threads[started] = (hunt_thread){self, .number = started};
        self->running++;
        self->searching++;
        if (!pthread_create(&threads[started].thread, NULL, run_thread, &threads[started]))
            continue;
        self->running--;
        self->searching--;
        if (!started) stop_for(self, rp_fail(RP_FAILED, "no thread starts"));
        break;
    }
    for (unsigned naps = 0; self->running; naps++) {
        if (naps % NAPS_A_TICK == 0) tell_totals(self, false);
        usleep(NAP_MICROSECONDS);
    }
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i].thread, NULL);
}

static void replay_earlier_finds(hunt *self, rp_engine *engine)
{
    RP_EACH (path, self->earlier) {
        RP_SCRATCH(scratch);
        rp_result *result = rp_interrupted() ? NULL : rp_find_replay(scratch, engine, *path);
        if (result && result->find && result->find->state == RP_FIND_REMAINS)
            rp_ledger_add_kind(self->ledger, result->name, 0);
        tell(self, result);
    }
}

rp_error *rp_hunt(const rp_hunt_plan *plan)
{
    RP_SCRATCH(arena);
    rp_engine_options options = plan->engine;
    options.worker.target.no_cache = true;
    hunt self = {plan,
                 options,
                 .ledger = rp_ledger_new(arena),
                 .host = rp_host_name(arena),
                 .started = rp_now(),
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .arena = rp_arena_child(arena)};
    RP_TRY(rp_finds_list(arena, plan->folder, &self.earlier));
    self.assignment = rp_device_assignment_new(arena, options,
                                               (rp_device_assignment_options){.rank = plan->rank});
    rp_engine *engine = self.assignment->first;
    const rp_identity *identity = rp_engine_identify(engine, rp_engine_devices(engine).items);
    if (identity->failure) return rp_fail(RP_FAILED, "%s", identity->failure->reason);
    self.model = rp_format(arena, "%s", identity->model);
    RP_TRY(rp_batch_check_tools(&(rp_tester){engine, .timeout = options.worker.timeout}));
    replay_earlier_finds(&self, engine);
    size_t count = count_threads(&self, identity);
    /* A GPU in exclusive mode admits one worker. */
    rp_device_assignment_end_workers(self.assignment);
    run_threads(&self, count);
    tell_totals(&self, true);
    return self.error;
}
