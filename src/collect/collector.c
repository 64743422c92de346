#include "collect/collector.h"

#include "base/text.h"
#include "collect/agreement.h"
#include "result/result.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *host, *failure;
    const json_t *columns; /* NULL until it has found its devices */
    json_t **cells;        /* [column * jobs.count + job] */
    json_t *devices;       /* by host and target */
} rank_state;

struct rp_collector {
    rp_arena *arena;
    rp_jobs jobs;
    json_t *targets;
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
                           .targets = rp_json_own(arena, rp_json_texts(targets)),
                           .every_device = every_device,
                           .launched = launched,
                           .ranks = RP_NEW(arena, rank_state, 1),
                           .owners = RP_NEW(arena, size_t, jobs.count)};
    RP_EACH (job, jobs)
        self->total_cost += job->cost;
    return self;
}

static json_t *keep(rp_collector *self, json_t *value)
{
    return rp_json_own(self->arena, json_incref(value));
}

static int by_number(const void *number, const void *job)
{
    size_t left = *(const size_t *)number, right = ((const rp_job *)job)->number;
    return (left > right) - (left < right);
}

static void take_case(rp_collector *self, size_t rank, const json_t *event)
{
    json_t *results = json_object_get(event, "results");
    size_t number = rp_json_get_count(event, "case"), column = rp_json_get_count(event, "column");
    if (!self->jobs.count || !json_array_size(results) ||
        column >= json_array_size(self->ranks[rank].columns))
        return;
    const rp_job *job =
        bsearch(&number, self->jobs.items, self->jobs.count, sizeof *job, by_number);
    if (!job) return;
    size_t index = (size_t)(job - self->jobs.items);
    json_t **cell = &self->ranks[rank].cells[column * self->jobs.count + index];
    if (*cell || (!self->every_device && self->owners[index] != rank)) return;
    *cell = keep(self, results);
    self->done++;
    self->done_cost += job->cost;
}

static void take_device(rp_collector *self, rank_state *rank, json_t *device)
{
    RP_SCRATCH(scratch);
    if (!rank->devices) rank->devices = rp_json_own(self->arena, json_object());
    json_object_set(rank->devices, rp_result_place(scratch, device), device);
}

void rp_collector_take(rp_collector *collector, size_t rank, json_t *event)
{
    size_t count = rp_json_get_count(event, "ranks");
    if (!collector->rank_count && count && count <= RP_MOST_RANKS) {
        collector->rank_count = count;
        collector->ranks = RP_NEW(collector->arena, rank_state, count);
        collector->owners = rp_jobs_deal(collector->arena, collector->jobs, count);
    }
    if (rank >= collector->rank_count) return;
    rank_state *state = &collector->ranks[rank];
    json_t *columns = json_object_get(event, "columns"), *device = json_object_get(event, "device");
    if (count) state->host = rp_json_get_text(keep(collector, event), "host");
    if (json_object_get(event, "failure"))
        state->failure = rp_json_get_text(keep(collector, event), "failure");
    if (json_array_size(columns) && !state->columns) {
        state->columns = keep(collector, columns);
        state->cells =
            RP_NEW(collector->arena, json_t *, json_array_size(columns) * collector->jobs.count);
        collector->columns += json_array_size(columns);
        if (!collector->launched)
            collector->targets = keep(collector, json_object_get(event, "targets"));
    }
    if (device) take_device(collector, state, device);
    take_case(collector, rank, event);
}

rp_headway rp_collector_headway(const rp_collector *collector)
{
    size_t times = collector->every_device ? RP_MAX(collector->columns, 1) : 1;
    return (rp_headway){collector->done, collector->jobs.count * times,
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

static void add_missing(const rp_collector *self, size_t rank, const json_t *targets,
                        const rp_job *job, const char *why, json_t *results)
{
    RP_SCRATCH(scratch);
    const char *host = self->ranks[rank].host;
    /* A command that runs no code has one result, with no target. */
    for (size_t i = 0; i < RP_MAX(json_array_size(targets), 1); i++) {
        json_t *result = rp_result_missing(job->name, why_missing(scratch, self, rank, why));
        rp_json_set_text(result, "archive", job->path);
        rp_json_set_text(result, "target", json_string_value(json_array_get(targets, i)));
        rp_json_set_text(result, "host", host ? host : "");
        rp_json_set_count(result, "case", job->number);
        if (self->launched && self->rank_count) rp_json_set_count(result, "rank", rank);
        json_array_append_new(results, result);
    }
}

/* Appends what there is of one job, and with `why` what is missing. Gives whether it is all there.
 */
static bool gather(const rp_collector *self, size_t job, const char *why, json_t *results)
{
    bool complete = true;
    size_t first = self->every_device ? 0 : self->owners[job];
    size_t end = self->every_device ? RP_MAX(self->rank_count, 1) : first + 1;
    for (size_t rank = first; rank < end; rank++) {
        const rank_state *state = &self->ranks[rank];
        for (size_t column = 0; column < RP_MAX(json_array_size(state->columns), 1); column++) {
            json_t *cell = state->columns ? state->cells[column * self->jobs.count + job] : NULL;
            complete &= cell != NULL;
            if (cell)
                json_array_extend(results, cell);
            else if (why)
                add_missing(self, rank,
                            state->columns ? json_array_get(state->columns, column) : self->targets,
                            &self->jobs.items[job], why, results);
        }
    }
    return complete;
}

json_t *rp_collector_next_case(rp_collector *collector, bool at_end)
{
    if (collector->next_case == collector->jobs.count) return NULL;
    json_t *results = json_array();
    if (!gather(collector, collector->next_case, NULL, results) && !at_end) {
        json_decref(results);
        return NULL;
    }
    collector->next_case++;
    if (collector->every_device) rp_mark_disagreement(results);
    return results;
}

static int by_text(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

/* Devices start in any order. */
static void append_devices(json_t *devices, json_t *list)
{
    RP_SCRATCH(scratch);
    rp_strings keys = {0};
    for (void *at = json_object_iter(devices); at; at = json_object_iter_next(devices, at))
        *RP_PUSH(scratch, keys) = json_object_iter_key(at);
    if (keys.count) qsort(keys.items, keys.count, sizeof *keys.items, by_text);
    RP_EACH (key, keys)
        json_array_append(list, json_object_get(devices, *key));
}

bool rp_collector_fill(const rp_collector *collector, const char *why, json_t *document)
{
    json_t *results = json_array(), *devices = json_array();
    bool complete = true;
    for (size_t job = 0; job < collector->jobs.count; job++)
        complete &= gather(collector, job, why, results);
    for (size_t rank = 0; rank < collector->rank_count; rank++)
        append_devices(collector->ranks[rank].devices, devices);
    json_object_set(json_object_get(document, "run"), "targets", collector->targets);
    json_object_set_new(document, "devices", devices);
    json_object_set_new(document, "results", results);
    return complete;
}
