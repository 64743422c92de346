/* A buffer's fingerprint is the sum of its pages', so only pages that may have changed are hashed
 * again. A change is a step's for certain if no other launch has run since the page was last seen.
 */
#include "exec/change_log.h"

#include <stdlib.h>

enum {
    /* What all memory is swept at, on average, for each launch: in the first run, and later. */
    FIRST_SWEPT_PAGES = (64 << 20) / RP_PAGE_SIZE,
    LATER_SWEPT_PAGES = (8 << 20) / RP_PAGE_SIZE,
    /* The first run looks this far past each pointer, and further while it finds changes. */
    FIRST_REACH = (32 << 20) / RP_PAGE_SIZE,
    REACH_GROWTH = 4,
    PARTS_OF_REACH = 8,
};

/* Times are counts of launches, plus 1. */
typedef struct {
    uint64_t hash;
    uint32_t seen, changed;
} page;

typedef struct {
    page *pages;
    uint64_t sum, listed; /* now, and as of its last change in the list */
    bool touched;
} buffer_state;

/* Pages from a pointer on, and how many to look at next if they end in a change. */
typedef struct {
    rp_pages pages;
    uint64_t reach;
} guess;

struct rp_change_log {
    rp_arena *arena;
    const rp_program *program;
    const rp_run *run;
    rp_watch *watch;
    rp_page_hasher *hasher;
    uint64_t first, end, last_launch; /* steps */
    bool anywhere;                    /* launches can write what they do not name */
    bool guesses, exact;
    uint64_t launches, live_pages, sweep_credit;
    rp_page_list now, next, wanted; /* expected of this step and of the next; and to be hashed */
    RP_LIST(guess) frontier;
    rp_indices by_address; /* all buffers */
    rp_indices live;       /* and those freed since the last sweep */

    /* These follow the looks as they are visited. */
    buffer_state *buffers;
    uint64_t visited_step;
    rp_indices touched;
    RP_LIST(rp_change) changes;
};

static int compare_indices(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return RP_COMPARE(left, right);
}

static void list_changes(rp_change_log *log)
{
    if (log->touched.count > 1)
        qsort(log->touched.items, log->touched.count, sizeof(uint64_t), compare_indices);
    RP_EACH (index, log->touched) {
        buffer_state *buffer = &log->buffers[*index];
        if (buffer->sum != buffer->listed)
            *RP_PUSH(log->arena, log->changes) =
                (rp_change){.step = log->visited_step, .buffer = *index, .hash = buffer->sum};
        buffer->listed = buffer->sum;
        buffer->touched = false;
    }
    log->touched.count = 0;
}

static void find_cause(rp_change_log *log, const rp_look *look, uint64_t index, uint64_t seen)
{
    bool launched = log->program->steps.items[look->step].launch;
    bool certain = seen - 1 + launched >= look->launches;
    log->exact &= certain;
    if (!certain && !look->guessed)
        rp_watch_doubt(log->watch, seen - 1, look->launches, look->pages.buffer, index);
    else if (launched && look->launches)
        rp_watch_learn(log->watch, look->launches - 1, look->pages.buffer, index);
}

static void visit(void *context, const rp_look *look, const uint64_t *hashes)
{
    rp_change_log *log = context;
    buffer_state *buffer = &log->buffers[look->pages.buffer];
    if (look->step != log->visited_step) list_changes(log);
    log->visited_step = look->step;
    uint32_t now = (uint32_t)look->launches + 1;
    for (uint64_t index = look->pages.first; index < look->pages.end; index++) {
        page *it = &buffer->pages[index];
        uint64_t difference = *hashes++ - it->hash, seen = it->seen;
        it->hash += difference;
        it->seen = now;
        buffer->sum += difference;
        if (!seen) buffer->listed += difference;
        if (!seen || !difference) continue;
        it->changed = now;
        if (!buffer->touched) *RP_PUSH(log->arena, log->touched) = look->pages.buffer;
        buffer->touched = true;
        if (log->anywhere) find_cause(log, look, index, seen);
    }
}

static rp_error *look_at_wanted(rp_change_log *log, uint64_t step, bool guessed)
{
    rp_pages_join(&log->wanted);
    RP_EACH (pages, log->wanted)
        if (rp_run_has(log->run, pages->buffer))
            RP_TRY(rp_page_hasher_add(log->hasher,
                                      (rp_look){*pages, step, log->launches, .guessed = guessed}));
    log->wanted.count = 0;
    return rp_page_hasher_start(log->hasher);
}

static void want_all(rp_change_log *log)
{
    size_t kept = 0;
    RP_EACH (buffer, log->live) {
        if (!rp_run_has(log->run, *buffer)) continue;
        *RP_PUSH(log->arena, log->wanted) = rp_pages_of_buffer(log->program, *buffer);
        log->live.items[kept++] = *buffer;
    }
    log->live.count = kept;
}

static void note_life(rp_change_log *log, uint64_t buffer, bool begins)
{
    uint64_t count = rp_pages_of_buffer(log->program, buffer).end;
    log->live_pages += begins ? count : -count;
    if (!begins) return;
    log->buffers[buffer].pages = RP_NEW(log->arena, page, count);
    *RP_PUSH(log->arena, log->live) = buffer;
}

static const rp_step *step_that_runs(const rp_change_log *log, uint64_t step)
{
    const rp_step *it = step < log->end ? &log->program->steps.items[step] : NULL;
    return it && (step >= log->first || it->kind <= RP_STEP_FREE) ? it : NULL;
}

static void expect_next(rp_change_log *log, uint64_t step)
{
    const rp_step *it = step_that_runs(log, step);
    log->next.count = 0;
    if (it) rp_watch_expected(log->watch, it, log->launches, log->arena, &log->next);
}

static int compare_addresses(const void *a, const void *b, void *program)
{
    const rp_buffer *buffers = ((const rp_program *)program)->buffers.items;
    return compare_indices(&buffers[*(const uint64_t *)a].address,
                           &buffers[*(const uint64_t *)b].address);
}

rp_error *rp_change_log_begin(rp_arena *arena, const rp_build *build, const rp_run *run,
                              rp_watch *watch, uint64_t first, uint64_t end,
                              rp_change_log **out_log)
{
    const rp_program *program = build->program;
    rp_change_log *log = *out_log = RP_NEW(arena, rp_change_log, 1);
    *log = (rp_change_log){arena,
                           program,
                           run,
                           watch,
                           .first = first,
                           .end = end,
                           .anywhere = rp_program_has_fixed_addresses(program),
                           .guesses = rp_watch_begin_run(watch),
                           .exact = true,
                           .buffers = RP_NEW(arena, buffer_state, program->buffers.count)};
    RP_TRY(rp_page_hasher_new(arena, build, run, visit, log, &log->hasher));
    for (uint64_t step = first; step < end; step++)
        if (program->steps.items[step].launch) log->last_launch = step;
    for (uint64_t i = 0; i < program->buffers.count; i++) {
        *RP_PUSH(arena, log->by_address) = i;
        if (rp_run_has(run, i)) note_life(log, i, true);
    }
    if (log->by_address.count)
        qsort_r(log->by_address.items, log->by_address.count, sizeof(uint64_t), compare_addresses,
                (void *)program);
    expect_next(log, 0);
    want_all(log);
    return look_at_wanted(log, 0, false);
}

/* With virtual memory, a tensor can run on into the buffer that starts where its own ends. */
static uint64_t buffer_after(const rp_change_log *log, uint64_t index)
{
    const rp_buffer *buffers = log->program->buffers.items;
    const uint64_t *order = log->by_address.items;
    uint64_t address = buffers[index].address + rp_buffer_size(&buffers[index]);
    size_t low = 0;
    for (size_t high = log->by_address.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (buffers[order[middle]].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < log->by_address.count && buffers[order[low]].address == address; low++)
        if (order[low] != index && rp_run_has(log->run, order[low])) return order[low];
    return RP_NONE;
}

/* Wants `reach` pages, within the buffer or also `across` its end. Gives the last that it took. */
static rp_pages want_from(rp_change_log *log, uint64_t buffer, uint64_t first, uint64_t reach,
                          bool across)
{
    rp_pages last = {0};
    while (reach && buffer != RP_NONE) {
        uint64_t end = RP_MIN(rp_pages_of_buffer(log->program, buffer).end, first + reach);
        if (first < end) last = *RP_PUSH(log->arena, log->wanted) = (rp_pages){buffer, first, end};
        if (first < end) reach -= end - first;
        buffer = across && end ? buffer_after(log, buffer) : RP_NONE;
        first = 0;
    }
    return last;
}

static bool ends_in_change(const rp_change_log *log, rp_pages pages)
{
    uint64_t tail = (pages.end - pages.first + PARTS_OF_REACH - 1) / PARTS_OF_REACH;
    for (uint64_t index = pages.end - tail; index < pages.end; index++)
        if (log->buffers[pages.buffer].pages[index].changed == log->launches + 1) return true;
    return false;
}

/* What is found here is taken to be the launch's. The next run tests that. */
static rp_error *follow_pointers(rp_change_log *log, uint64_t step)
{
    RP_EACH (argument, log->program->steps.items[step].launch->arguments)
        RP_EACH (pointer, argument->relocations)
            *RP_PUSH(log->arena, log->frontier) = (guess){
                want_from(log, pointer->buffer, pointer->offset / RP_PAGE_SIZE, FIRST_REACH, false),
                FIRST_REACH};
    while (log->frontier.count) {
        RP_TRY(look_at_wanted(log, step, true));
        RP_TRY(rp_page_hasher_finish(log->hasher));
        size_t kept = 0;
        RP_EACH (it, log->frontier)
            if (ends_in_change(log, it->pages))
                log->frontier.items[kept++] =
                    (guess){want_from(log, it->pages.buffer, it->pages.end, it->reach, true),
                            it->reach * REACH_GROWTH};
        log->frontier.count = kept;
    }
    return NULL;
}

static rp_error *after_launch(rp_change_log *log, uint64_t step)
{
    uint64_t allowance = log->guesses ? FIRST_SWEPT_PAGES : LATER_SWEPT_PAGES;
    if (log->guesses && log->live_pages > allowance) {
        RP_TRY(follow_pointers(log, step));
        log->now.count = 0;
    }
    log->sweep_credit += allowance;
    if (log->sweep_credit < log->live_pages && step != log->last_launch) return NULL;
    log->sweep_credit = 0;
    want_all(log);
    return NULL;
}

rp_error *rp_change_log_step(rp_change_log *log, uint64_t step)
{
    const rp_step *it = step_that_runs(log, step);
    rp_page_list spare = log->now;
    log->now = log->next;
    log->next = spare;
    if (it && it->kind <= RP_STEP_FREE)
        note_life(log, it->to->buffer, it->kind == RP_STEP_ALLOCATE);
    log->launches += it && it->launch;
    if (it && it->launch && log->anywhere) RP_TRY(after_launch(log, step));
    expect_next(log, step + 1);
    RP_EXTEND(log->arena, log->wanted, log->now);
    /* What the next step will write is seen first too, so that it takes no blame for another's. */
    bool guesses_next =
        log->guesses && step + 1 < log->end && log->program->steps.items[step + 1].launch;
    if (log->anywhere && log->launches && !guesses_next)
        RP_EXTEND(log->arena, log->wanted, log->next);
    RP_TRY(look_at_wanted(log, step, false));
    if (step + 1 < log->end) return NULL;
    RP_TRY(rp_page_hasher_finish(log->hasher));
    list_changes(log);
    return NULL;
}

bool rp_change_log_is_exact(const rp_change_log *log)
{
    return log->exact;
}

static int compare_places(const rp_change *a, const rp_change *b)
{
    int by_step = RP_COMPARE(a->step, b->step);
    return by_step ? by_step : RP_COMPARE(a->buffer, b->buffer);
}

void rp_change_log_merge(rp_arena *arena, const rp_change_log *log, bool first, rp_golden *golden)
{
    rp_golden merged = {0};
    size_t old = 0, new = 0;
    while (old < golden->changes.count || new < log->changes.count) {
        int order = old == golden->changes.count ? 1
                    : new == log->changes.count
                        ? -1
                        : compare_places(&golden->changes.items[old], &log->changes.items[new]);
        rp_change change = order <= 0 ? golden->changes.items[old] : log->changes.items[new];
        change.varies |= !first && (order != 0 || change.hash != log->changes.items[new].hash);
        *RP_PUSH(arena, merged.changes) = change;
        old += order <= 0;
        new += order >= 0;
    }
    golden->changes = merged.changes;
}
