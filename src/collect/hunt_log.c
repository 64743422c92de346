#include "collect/hunt_log.h"

#include <inttypes.h>

typedef struct {
    rp_hunt_totals so_far;
    const rp_result *last; /* NULL until it has ended */
    const char *failure;
} rank_state;

struct rp_hunt_log {
    rp_arena *arena;
    rp_strings earlier;
    RP_LIST(rank_state) ranks;
    rp_results finds;
};

rp_hunt_log *rp_hunt_log_new(rp_arena *arena, rp_strings earlier)
{
    rp_hunt_log *self = RP_NEW(arena, rp_hunt_log, 1);
    *self = (rp_hunt_log){arena, .earlier = earlier};
    return self;
}

/* Every rank replays the earlier finds, and one that starts late takes another's new find for one.
 */
static rp_result *take_find(rp_hunt_log *self, const rp_result *find)
{
    bool is_new = find->find && find->find->state <= RP_FIND_NEW;
    if (!is_new && rp_strings_find(self->earlier, find->archive) == self->earlier.count)
        return NULL;
    RP_EACH (known, self->finds) {
        if (!rp_same_text((*known)->archive, find->archive) ||
            !rp_same_text((*known)->name, find->name))
            continue;
        bool is_worse = find->verdict > (*known)->verdict;
        /* Of two ranks with one new kind, the one that stored it gives its source. */
        if (is_worse || (find->find && find->find->source))
            *known = rp_result_copy(self->arena, find);
        return is_worse ? *known : NULL;
    }
    return *RP_PUSH(self->arena, self->finds) = rp_result_copy(self->arena, find);
}

rp_result *rp_hunt_log_take(rp_hunt_log *log, size_t rank, const rp_rank_event *event)
{
    while (log->ranks.count < RP_MIN(event->ranks, RP_MOST_RANKS))
        *RP_PUSH(log->arena, log->ranks) = (rank_state){.last = NULL};
    if (rank >= log->ranks.count) return NULL;
    rank_state *state = &log->ranks.items[rank];
    if (event->failure) state->failure = rp_format(log->arena, "%s", event->failure);
    const rp_result *result = event->results.count ? event->results.items[0] : NULL;
    if (!result) return NULL;
    if (!result->hunt) return take_find(log, result);
    state->so_far = (rp_hunt_totals){result->hunt->seed, .seconds = result->hunt->seconds};
    rp_hunt_totals_add(&state->so_far, result->hunt);
    if (!result->unfinished) state->last = rp_result_copy(log->arena, result);
    return NULL;
}

rp_hunt_totals rp_hunt_log_totals(const rp_hunt_log *log)
{
    rp_hunt_totals totals = {0};
    RP_EACH (rank, log->ranks) {
        rp_hunt_totals_add(&totals, &rank->so_far);
        totals.seed = RP_MAX(totals.seed, rank->so_far.seed);
        totals.seconds = RP_MAX(totals.seconds, rank->so_far.seconds);
    }
    return totals;
}

static uint64_t kernels_of_kind(const rp_hunt_log *self, const char *name)
{
    uint64_t kernels = 0;
    RP_EACH (rank, self->ranks)
        if (rank->last)
            RP_EACH (kind, rank->last->hunt->kinds)
                if (rp_same_text(kind->name, name)) kernels += kind->kernels;
    return kernels;
}

static const char *describe(rp_arena *arena, const rp_hunt_totals *totals)
{
    uint64_t tested = totals->right + totals->failed;
    const char *text =
        rp_format(arena, "%" PRIu64 " of %" PRIu64 " kernels of seed %" PRIu64 " were right",
                  totals->right, tested, totals->seed);
    if (totals->left_out)
        text = rp_format(arena, "%s, with %" PRIu64 " left out", text, totals->left_out);
    if (totals->lost)
        text = rp_format(arena, "%s, with %" PRIu64 " lost in batches that failed", text,
                         totals->lost);
    return rp_format(arena,
                     "%s\n%.0f kernels a second, with %.0f%% of the processor time in the compiler",
                     text, (double)tested / totals->seconds,
                     100 * totals->compiler_seconds / totals->processor_seconds);
}

/* NULL if no rank has ended. */
static rp_result *summarise(rp_arena *arena, const rp_hunt_log *self)
{
    rp_result *result = rp_result_new(arena);
    rp_hunt_totals *totals = RP_NEW(arena, rp_hunt_totals, 1);
    *totals = rp_hunt_log_totals(self);
    RP_EACH (rank, self->ranks) {
        if (!rank->last) continue;
        result->target = rank->last->target;
        result->device = rank->last->device;
        result->host = rank->last->host;
        RP_EACH (warning, rank->last->warnings)
            rp_strings_intern(arena, &result->warnings, *warning);
        RP_EACH (intrinsic, rank->last->hunt->lacking)
            rp_strings_intern(arena, &totals->lacking, *intrinsic);
    }
    if (!result->target) return NULL;
    result->name = "hunt";
    result->hunt = totals;
    rp_result_raise(result, totals->right ? RP_VERDICT_CLOSE : RP_VERDICT_UNCHECKED,
                    describe(arena, totals));
    if (totals->lacking.count)
        rp_result_warn(result, "kernels were left out for intrinsics that this stack lacks: %s",
                       rp_join(arena, totals->lacking, ", "));
    return result;
}

rp_results rp_hunt_log_results(rp_arena *arena, const rp_hunt_log *log, const char *why)
{
    rp_results results = {0};
    RP_EACH (it, log->finds) {
        rp_find *find = (*it)->find;
        if (find && find->state != RP_FIND_MENDED)
            find->kernels = kernels_of_kind(log, (*it)->name);
        *RP_PUSH(arena, results) = *it;
    }
    rp_result *summary = summarise(arena, log);
    if (summary) *RP_PUSH(arena, results) = summary;
    if (!log->ranks.count)
        *RP_PUSH(arena, results) =
            rp_result_missing(arena, "hunt", rp_format(arena, "no rank reported: %s", why));
    RP_EACH (rank, log->ranks) {
        const char *reason = rank->failure ? rank->failure : why;
        if (log->ranks.count > 1)
            reason = rp_format(arena, "rank %td: %s", rank - log->ranks.items, reason);
        if (rank->failure || !rank->last)
            *RP_PUSH(arena, results) = rp_result_missing(arena, "hunt", reason);
    }
    return results;
}
