#include "collect/collector.h"

#include "base/text.h"
#include "collect/agreement.h"
#include "program/names.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *host, *failure;
    const rp_column *columns; /* NULL until it has found its devices */
    size_t column_count;
    rp_results *cells; /* [column * jobs.count + job] */
} rank_state;

struct rp_collector {
    rp_arena *arena;
    rp_jobs jobs;
    rp_strings targets;
    rp_names *devices; /* by rank and place */
    rp_strings device_keys;
    bool every_device, launched;
    rank_state *ranks;
    size_t rank_count, columns, done, next_case;
    const size_t *owners;
    double total_cost, done_cost;
};

rp_collector *rp_collector_new(rp_arena *arena, rp_jobs jobs, rp_strings targets, bool every_device,
                               bool launched)
{
    rp_collector *self = RP_NEW(arena, rp_collector, 1);
    *self = (rp_collector){.arena = arena,
                           .jobs = jobs,
                           .targets = targets,
                           .devices = rp_names_new(arena),
                           .every_device = every_device,
                           .launched = launched,
                           .ranks = RP_NEW(arena, rank_state, 1),
                           .owners = RP_NEW(arena, size_t, jobs.count)};
    RP_EACH (job, jobs)
        self->total_cost += job->cost;
    return self;
}

static int by_number(const void *number, const void *job)
{
    size_t left = *(const size_t *)number, right = ((const rp_job *)job)->number;
    return RP_COMPARE(left, right);
}

static void take_case(rp_collector *self, size_t rank, const rp_rank_event *event)
{
    size_t number = event->case_number;
    if (!self->jobs.count || !event->results.count ||
        event->column >= self->ranks[rank].column_count)
        return;
    const rp_job *job =
        bsearch(&number, self->jobs.items, self->jobs.count, sizeof *job, by_number);
    if (!job) return;
    size_t index = (size_t)(job - self->jobs.items);
    rp_results *cell = &self->ranks[rank].cells[event->column * self->jobs.count + index];
    if (cell->count || (!self->every_device && self->owners[index] != rank)) return;
    RP_EACH (it, event->results) {
        rp_result *result = *RP_PUSH(self->arena, *cell) = rp_result_copy(self->arena, *it);
        /* A path that is not UTF-8 loses bytes on its way from a rank. */
        if (self->launched && result->archive && job->path) result->archive = job->path;
    }
    self->done++;
    self->done_cost += job->cost;
}

/* The newest for a place holds. Every resumed case repeats its device. */
static void take_device(rp_collector *self, size_t rank, const rp_used_device *device)
{
    RP_SCRATCH(scratch);
    const char *key = rp_format(scratch, "%zu %s", rank, rp_used_device_place(scratch, device));
    const rp_used_device *known = rp_names_find(self->devices, key);
    if (known && rp_used_device_has_stack(known, device->stack) &&
        rp_same_text(known->address, device->address))
        return;
    if (!known) key = *RP_PUSH(self->arena, self->device_keys) = rp_format(self->arena, "%s", key);
    rp_names_set(self->devices, key, rp_json_copy(self->arena, &rp_used_device_json, device));
}

static void take_targets(rp_collector *self, rank_state *state, const rp_rank_event *event)
{
    if (state->columns || !event->columns.count) return;
    event = rp_json_copy(self->arena, &rp_rank_event_json, event);
    state->columns = event->columns.items;
    state->column_count = event->columns.count;
    state->cells = RP_NEW(self->arena, rp_results, state->column_count * self->jobs.count);
    self->columns += state->column_count;
    if (!self->launched) self->targets = event->targets;
}

void rp_collector_take(rp_collector *collector, size_t rank, const rp_rank_event *event)
{
    rp_arena *arena = collector->arena;
    if (!collector->rank_count && event->ranks && event->ranks <= RP_MOST_RANKS) {
        collector->rank_count = event->ranks;
        collector->ranks = RP_NEW(arena, rank_state, event->ranks);
        collector->owners = rp_jobs_assign(arena, collector->jobs, event->ranks);
    }
    if (rank >= collector->rank_count) return;
    rank_state *state = &collector->ranks[rank];
    if (event->kind == RP_RANK_STARTED && event->host)
        state->host = rp_format(arena, "%s", event->host);
    if (event->kind == RP_RANK_FOUND_TARGETS) take_targets(collector, state, event);
    if (event->kind == RP_RANK_USED_DEVICE && event->device)
        take_device(collector, rank, event->device);
    if (event->kind == RP_RANK_FINISHED_CASE) take_case(collector, rank, event);
    if (event->kind == RP_RANK_FAILED && event->failure)
        state->failure = rp_format(arena, "%s", event->failure);
}

rp_batch_progress rp_collector_progress(const rp_collector *collector)
{
    size_t times = collector->every_device ? RP_MAX(collector->columns, 1) : 1;
    return (rp_batch_progress){collector->done, collector->jobs.count * times,
                               collector->total_cost > 0
                                   ? collector->done_cost / collector->total_cost / (double)times
                                   : 0};
}

static const char *why_missing(rp_arena *arena, const rp_collector *self, size_t rank,
                               const char *why)
{
    const rank_state *state = &self->ranks[rank];
    if (!self->launched) return rp_format(arena, "not finished: %s", why);
    if (!self->rank_count) return rp_format(arena, "no rank reported: %s", why);
    if (!state->host) return rp_format(arena, "rank %zu never reported: %s", rank, why);
    return rp_format(arena, "not finished by rank %zu on %s: %s", rank, state->host,
                     state->failure ? state->failure : why);
}

static void add_missing(rp_arena *arena, const rp_collector *self, size_t rank, rp_strings targets,
                        const rp_job *job, const char *why, rp_results *results)
{
    /* A command that runs no code has one result, with no target. */
    for (size_t i = 0; i < RP_MAX(targets.count, 1); i++) {
        rp_result *result =
            rp_result_missing(arena, job->name, why_missing(arena, self, rank, why));
        result->archive = job->path;
        if (targets.count) result->target = targets.items[i];
        if (self->ranks[rank].host) result->host = self->ranks[rank].host;
        result->case_number = job->number;
        if (self->launched && self->rank_count) result->rank = rank;
        *RP_PUSH(arena, *results) = result;
    }
}

/* Appends what there is of one job, and with `why` what is missing. True if it is all there. */
static bool gather(rp_arena *arena, const rp_collector *self, size_t job, const char *why,
                   rp_results *results)
{
    bool complete = true;
    size_t first = self->every_device ? 0 : self->owners[job];
    size_t end = self->every_device ? RP_MAX(self->rank_count, 1) : first + 1;
    for (size_t rank = first; rank < end; rank++) {
        const rank_state *state = &self->ranks[rank];
        for (size_t column = 0; column < RP_MAX(state->column_count, 1); column++) {
            rp_results cell =
                state->columns ? state->cells[column * self->jobs.count + job] : (rp_results){0};
            complete &= cell.count > 0;
            RP_EXTEND(arena, *results, cell);
            if (!cell.count && why)
                add_missing(arena, self, rank,
                            state->columns ? state->columns[column].targets : self->targets,
                            &self->jobs.items[job], why, results);
        }
    }
    return complete;
}

bool rp_collector_next_case(rp_arena *arena, rp_collector *collector, bool at_end,
                            rp_results *out_results)
{
    if (collector->next_case == collector->jobs.count) return false;
    *out_results = (rp_results){0};
    if (!gather(arena, collector, collector->next_case, NULL, out_results) && !at_end) return false;
    collector->next_case++;
    if (collector->every_device) rp_mark_disagreement(collector->arena, *out_results);
    return true;
}

static int by_text(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

bool rp_collector_fill(rp_arena *arena, const rp_collector *collector, const char *why,
                       rp_result_file *file)
{
    bool complete = true;
    file->results = (rp_results){0};
    for (size_t job = 0; job < collector->jobs.count; job++)
        complete &= gather(arena, collector, job, why, &file->results);
    /* Devices start in any order. */
    rp_strings keys = collector->device_keys;
    if (keys.count) qsort(keys.items, keys.count, sizeof *keys.items, by_text);
    file->lists_devices = true;
    file->devices = (rp_used_devices){0};
    RP_EACH (key, keys)
        *RP_PUSH(arena, file->devices) = rp_names_find(collector->devices, *key);
    file->run->targets = collector->targets;
    return complete;
}
