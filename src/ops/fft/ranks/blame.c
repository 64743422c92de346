#include "ops/fft/ranks/blame.h"

#include <math.h>

/* Two reports of a rank are less than half as far apart. */
static const double SECONDS_THAT_TELL_APART = 0.5;

const char *rp_rank_text(rp_arena *arena, rp_rank_states ranks, size_t rank)
{
    const char *host = ranks.items[rank].host;
    return rp_format(arena, "rank %zu%s%s", rank, host ? " on " : "", host ? host : "");
}

typedef bool rank_test(const rp_rank_state *rank, double time);

/* "rank 2 on n17 and rank 3 on n17", or NULL if none passes the test. */
static const char *names_of(rp_arena *arena, rp_rank_states ranks, rank_test *test, double time)
{
    enum { MOST_NAMED = 4 };
    rp_strings names = {0};
    size_t count = 0;
    for (size_t i = 0; i < ranks.count; i++)
        if (test(&ranks.items[i], time) && count++ < MOST_NAMED)
            *RP_PUSH(arena, names) = rp_rank_text(arena, ranks, i);
    if (count < 2) return count ? names.items[0] : NULL;
    const char *last = count > MOST_NAMED ? rp_format(arena, "%zu more", count - MOST_NAMED)
                                          : names.items[--names.count];
    return rp_format(arena, "%s and %s", rp_join(arena, names, ", "), last);
}

/* The first to end, of those that were ended or of the others; or NULL. */
static const rp_rank_state *first_to_end(rp_rank_states ranks, bool was_ended)
{
    const rp_rank_state *first = NULL;
    RP_EACH (rank, ranks)
        if (rank->has_ended && rank->end.was_ended == was_ended &&
            (!first || rank->end.time < first->end.time))
            first = rank;
    return first;
}

rp_error *rp_blame_crash(rp_rank_states ranks)
{
    RP_SCRATCH(scratch);
    const rp_rank_state *first = first_to_end(ranks, false);
    if (!first) return NULL;
    return rp_fail(RP_FAULT, "%s %s", rp_rank_text(scratch, ranks, (size_t)(first - ranks.items)),
                   rp_ending_text(scratch, first->end.status));
}

rp_error *rp_blame_failure(rp_rank_states ranks)
{
    RP_SCRATCH(scratch);
    for (size_t i = 0; i < ranks.count; i++) {
        const rp_report *answer = &ranks.items[i].answer;
        if (ranks.items[i].has_answered && answer->kind == RP_REPORT_FAILED)
            return rp_fail(answer->code, "%s: %s", rp_rank_text(scratch, ranks, i), answer->text);
    }
    return NULL;
}

static bool is_silent(const rp_rank_state *rank, double since)
{
    return rank->host && rank->heard < since;
}

rp_error *rp_blame_silence(rp_rank_states ranks, double since)
{
    RP_SCRATCH(scratch);
    const char *names = names_of(scratch, ranks, is_silent, since);
    return names ? rp_fail(RP_STUCK, "%s stopped answering", names) : NULL;
}

static bool never_started(const rp_rank_state *rank, double time)
{
    (void)time;
    return !rank->host;
}

static bool vanished(const rp_rank_state *rank, double before)
{
    return !rank->has_ended && rank->alive <= before;
}

/* A launcher ends the others soon after, and may leave them no time to say so. */
rp_error *rp_blame_loss(rp_rank_states ranks)
{
    RP_SCRATCH(scratch);
    const char *names = names_of(scratch, ranks, never_started, 0);
    if (names) return rp_fail(RP_FAILED, "%s never started", names);
    double earliest = INFINITY;
    RP_EACH (rank, ranks)
        earliest = fmin(earliest, rank->alive);
    names = names_of(scratch, ranks, vanished, earliest + SECONDS_THAT_TELL_APART);
    if (names) return rp_fail(RP_FAULT, "%s vanished, as when killed", names);
    const rp_rank_state *first = first_to_end(ranks, true);
    if (!first) return NULL;
    return rp_fail(RP_FAULT, "%s was the first to be told to stop",
                   rp_rank_text(scratch, ranks, (size_t)(first - ranks.items)));
}

static bool is_awaited(const rp_rank_state *rank, double time)
{
    (void)time;
    return !rank->has_answered;
}

static bool is_outside_mpi(const rp_rank_state *rank, double time)
{
    return is_awaited(rank, time) && rank->activity != RP_RANK_IN_MPI;
}

rp_error *rp_blame_hang(rp_rank_states ranks, double seconds)
{
    RP_SCRATCH(scratch);
    const char *names = names_of(scratch, ranks, never_started, 0);
    if (names || !ranks.count)
        return rp_fail(RP_STUCK, "%s started in %g s",
                       names ? rp_format(scratch, "%s had not", names) : "no rank had", seconds);
    names = names_of(scratch, ranks, is_outside_mpi, 0);
    if (names) return rp_fail(RP_STUCK, "%s had not finished after %g s", names, seconds);
    names = names_of(scratch, ranks, is_awaited, 0);
    return rp_fail(RP_STUCK, "%s had not come back from MPI after %g s",
                   names ? names : "some rank", seconds);
}
