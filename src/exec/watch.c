#include "exec/watch.h"

#include "base/rounding.h"

#include <stdlib.h>

/* Hashing a few pages more costs less than telling the device of another span. */
enum { BRIDGED_PAGES = 8 };

typedef struct {
    uint64_t first_launch, end_launch;
    rp_pages pages;
} doubt;
typedef RP_LIST(doubt) doubts;

struct rp_watch {
    rp_arena *arena;
    const rp_program *program;
    size_t runs;
    rp_page_list *written;        /* by each launch */
    doubts raised, pending, open; /* in this run; in the last, by first launch; and of those, now */
    size_t next_pending;
};

rp_watch *rp_watch_new(rp_arena *arena, const rp_program *program)
{
    rp_watch *self = RP_NEW(arena, rp_watch, 1);
    *self = (rp_watch){.arena = arena, .program = program};
    if (rp_program_has_fixed_addresses(program))
        self->written = RP_NEW(arena, rp_page_list, program->steps.count);
    return self;
}

static int compare_doubts(const void *a, const void *b)
{
    return RP_COMPARE(((const doubt *)a)->first_launch, ((const doubt *)b)->first_launch);
}

bool rp_watch_begin_run(rp_watch *watch)
{
    doubts spare = watch->pending;
    watch->pending = watch->raised;
    watch->raised = spare;
    watch->raised.count = watch->open.count = watch->next_pending = 0;
    if (watch->pending.count)
        qsort(watch->pending.items, watch->pending.count, sizeof(doubt), compare_doubts);
    return watch->runs++ == 0;
}

rp_pages rp_pages_of(rp_range range)
{
    uint64_t first = range.offset / RP_PAGE_SIZE;
    return (rp_pages){range.buffer, first,
                      range.size ? rp_divide_up(range.offset + range.size, RP_PAGE_SIZE) : first};
}

rp_range rp_range_of_pages(const rp_program *program, rp_pages pages)
{
    uint64_t size = rp_buffer_size(&program->buffers.items[pages.buffer]);
    uint64_t offset = RP_MIN(size, pages.first * RP_PAGE_SIZE);
    return (rp_range){pages.buffer, offset,
                      .size = RP_MIN(size, pages.end * RP_PAGE_SIZE) - offset};
}

rp_pages rp_pages_of_buffer(const rp_program *program, uint64_t buffer)
{
    return rp_pages_of(rp_buffer_view(program, buffer).range);
}

static int compare_pages(const void *a, const void *b)
{
    const rp_pages *left = a, *right = b;
    int by_buffer = RP_COMPARE(left->buffer, right->buffer);
    return by_buffer ? by_buffer : RP_COMPARE(left->first, right->first);
}

static bool extend(rp_pages *pages, rp_pages more, uint64_t bridged)
{
    if (pages->buffer != more.buffer || more.first < pages->first ||
        more.first > pages->end + bridged)
        return false;
    pages->end = RP_MAX(pages->end, more.end);
    return true;
}

void rp_pages_join(rp_page_list *pages)
{
    if (pages->count < 2) return;
    qsort(pages->items, pages->count, sizeof *pages->items, compare_pages);
    size_t kept = 1;
    for (size_t i = 1; i < pages->count; i++)
        if (!extend(&pages->items[kept - 1], pages->items[i], 0))
            pages->items[kept++] = pages->items[i];
    pages->count = kept;
}

static void add_doubted(rp_watch *self, uint64_t launch, rp_arena *arena, rp_page_list *pages)
{
    while (self->next_pending < self->pending.count &&
           self->pending.items[self->next_pending].first_launch <= launch)
        *RP_PUSH(self->arena, self->open) = self->pending.items[self->next_pending++];
    size_t kept = 0;
    RP_EACH (it, self->open) {
        if (it->end_launch <= launch) continue;
        *RP_PUSH(arena, *pages) = it->pages;
        self->open.items[kept++] = *it;
    }
    self->open.count = kept;
}

/* A value that an argument points at may have been written unchanged in the runs so far. */
static void add_pointed_at(const rp_watch *self, const rp_launch *launch, rp_arena *arena,
                           rp_page_list *pages)
{
    RP_EACH (argument, launch->arguments)
        RP_EACH (pointer, argument->relocations)
            if (pointer->offset < rp_buffer_size(&self->program->buffers.items[pointer->buffer]))
                *RP_PUSH(arena, *pages) =
                    rp_pages_of((rp_range){pointer->buffer, pointer->offset, .size = 1});
}

void rp_watch_expected(rp_watch *watch, const rp_step *step, uint64_t launch, rp_arena *arena,
                       rp_page_list *pages)
{
    if (step->kind <= RP_STEP_FREE) {
        *RP_PUSH(arena, *pages) = rp_pages_of_buffer(watch->program, step->to->buffer);
    } else if (step->to) {
        *RP_PUSH(arena, *pages) = rp_pages_of(*step->to);
    } else if (step->launch && watch->written) {
        rp_pages_join(&watch->written[launch]);
        RP_EXTEND(arena, *pages, watch->written[launch]);
        add_doubted(watch, launch, arena, pages);
        add_pointed_at(watch, step->launch, arena, pages);
    } else if (step->kind != RP_STEP_READ) {
        RP_SCRATCH(scratch);
        rp_uses uses = rp_step_access(scratch, watch->program, step);
        RP_EACH (use, uses)
            if (use->writes) *RP_PUSH(arena, *pages) = rp_pages_of(use->view.range);
    }
}

void rp_watch_learn(rp_watch *watch, uint64_t launch, uint64_t buffer, uint64_t page)
{
    rp_page_list *written = &watch->written[launch];
    rp_pages it = {buffer, page, page + 1};
    if (!written->count || !extend(&written->items[written->count - 1], it, BRIDGED_PAGES))
        *RP_PUSH(watch->arena, *written) = it;
}

void rp_watch_doubt(rp_watch *watch, uint64_t first, uint64_t end, uint64_t buffer, uint64_t page)
{
    doubt *last = watch->raised.count ? &watch->raised.items[watch->raised.count - 1] : NULL;
    rp_pages it = {buffer, page, page + 1};
    if (last && last->end_launch == end && extend(&last->pages, it, BRIDGED_PAGES))
        last->first_launch = RP_MIN(last->first_launch, first);
    else
        *RP_PUSH(watch->arena, watch->raised) = (doubt){first, end, it};
}
