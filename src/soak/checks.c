#include "soak/checks.h"

#include "exec/watch.h"

#include <stdlib.h>

enum { MOST_PAGES = 1 << 24, MOST_BYTES_LISTED = 4 };

/* At most a page. */
typedef struct {
    uint64_t offset;
    uint32_t buffer, size;
    uint32_t last_writer; /* a step; in the check at the end */
} listed_page;

typedef RP_LIST(rp_range) range_list;

typedef struct {
    uint32_t first, count;
} page_span;

struct rp_checks {
    const rp_program *program;
    const rp_run *run;
    rp_target *target;
    RP_LIST(listed_page) pages;
    page_span *spans; /* [step * RP_CHECK_KINDS + kind] */
    rp_allocation table, evidence, kept_bytes;
    unsigned *alarm;
};

static page_span *span_of(const rp_checks *self, uint64_t step, rp_check_kind kind)
{
    return &self->spans[step * RP_CHECK_KINDS + kind];
}

static rp_checked_page place_of(const rp_checks *self, listed_page page)
{
    rp_view view = {.range = {page.buffer, page.offset, .size = page.size}};
    return (rp_checked_page){rp_run_contents(self->run, view).address, page.size, 0};
}

static rp_error *add_ranges(rp_arena *arena, rp_checks *self, page_span *span, range_list ranges)
{
    span->first = (uint32_t)self->pages.count;
    RP_EACH (it, ranges) {
        if (self->pages.count + it->size / RP_PAGE_SIZE > MOST_PAGES)
            return rp_fail(RP_NO_MEMORY, "its steps write over %d pages in all", MOST_PAGES);
        for (uint64_t at = it->offset, end = at + it->size, size; at < end; at += size) {
            /* A page that starts inside a word is read byte by byte. */
            size = RP_MIN(end - at, at % 8 ? 8 - at % 8 : RP_PAGE_SIZE);
            *RP_PUSH(arena, self->pages) =
                (listed_page){at, (uint32_t)it->buffer, (uint32_t)size, 0};
        }
    }
    span->count = (uint32_t)self->pages.count - span->first;
    return NULL;
}

static rp_error *add_check(rp_arena *arena, rp_checks *self, page_span *span, rp_page_list pages)
{
    RP_SCRATCH(scratch);
    range_list ranges = {0};
    RP_EACH (it, pages)
        *RP_PUSH(scratch, ranges) = rp_range_of_pages(self->program, *it);
    return add_ranges(arena, self, span, ranges);
}

static int by_last_writer(const void *a, const void *b)
{
    return RP_COMPARE(((const listed_page *)a)->last_writer, ((const listed_page *)b)->last_writer);
}

/* Its pages are in the order in which they were last written, so its first wrong one says by which
 * step the run had gone wrong. */
static rp_error *add_end_check(rp_arena *arena, rp_checks *self, const rp_write_survey *survey,
                               range_list outputs)
{
    RP_SCRATCH(scratch);
    const rp_program *program = self->program;
    uint32_t last = (uint32_t)program->steps.count - 1;
    uint32_t **writers = RP_NEW(scratch, uint32_t *, program->buffers.count); /* each plus 1 */
    for (size_t i = 0; i < program->buffers.count; i++)
        writers[i] = RP_NEW(scratch, uint32_t, rp_pages_of_buffer(program, i).end);
    rp_page_list all = {0};
    RP_EACH (output, outputs)
        *RP_PUSH(scratch, all) = rp_pages_of(*output);
    RP_EXTEND(scratch, all, survey->changed);
    for (uint32_t step = 0; step <= last; step++) {
        RP_EXTEND(scratch, all, survey->written[step]);
        RP_EACH (pages, survey->written[step])
            for (uint64_t page = pages->first; page < pages->end; page++)
                writers[pages->buffer][page] = step + 1;
    }
    /* Another buffer may have been written where a freed one was. */
    for (uint64_t step = last + 1, allocations = 0; step-- > 0;) {
        const rp_step *it = &program->steps.items[step];
        allocations += it->kind == RP_STEP_ALLOCATE;
        if (it->kind == RP_STEP_FREE && allocations) writers[it->to->buffer] = NULL;
    }
    rp_pages_join(&all);
    page_span *span = span_of(self, last, RP_CHECK_END);
    RP_TRY(add_check(arena, self, span, all));
    if (!self->pages.items) return NULL;
    for (size_t i = 0; i < span->count; i++) {
        listed_page *it = &self->pages.items[span->first + i];
        uint32_t writer = writers[it->buffer] ? writers[it->buffer][it->offset / RP_PAGE_SIZE] : 0;
        it->last_writer = writer ? writer - 1 : last;
    }
    qsort(self->pages.items + span->first, span->count, sizeof(listed_page), by_last_writer);
    return NULL;
}

static rp_error *list_pages(rp_arena *arena, rp_checks *self, const rp_write_survey *survey)
{
    RP_SCRATCH(scratch);
    const rp_program *program = self->program;
    size_t count = program->steps.count;
    range_list *outputs = RP_NEW(scratch, range_list, count + 1);
    RP_EACH (output, program->outputs)
        *RP_PUSH(scratch, outputs[RP_MIN(output->after, count)]) = output->view.range;
    for (uint64_t step = survey->first_step; step < count; step++) {
        RP_TRY(add_check(arena, self, span_of(self, step, RP_CHECK_WRITES), survey->written[step]));
        RP_TRY(add_ranges(arena, self, span_of(self, step, RP_CHECK_OUTPUTS), outputs[step]));
    }
    return add_end_check(arena, self, survey, outputs[count]);
}

static rp_error *upload_table(const rp_checks *self)
{
    RP_SCRATCH(scratch);
    enum { AT_ONCE = RP_CHUNK_SIZE / sizeof(rp_checked_page) };
    rp_checked_page *some = RP_NEW(scratch, rp_checked_page, RP_MIN(self->pages.count, AT_ONCE));
    for (size_t first = 0; first < self->pages.count; first += AT_ONCE) {
        size_t count = RP_MIN(self->pages.count - first, AT_ONCE);
        for (size_t i = 0; i < count; i++)
            some[i] = place_of(self, self->pages.items[first + i]);
        RP_TRY(rp_target_transfer(self->target, RP_WRITE,
                                  self->table.address + first * sizeof *some, some,
                                  count * sizeof *some));
    }
    return NULL;
}

static rp_error *clear_evidence(rp_checks *self)
{
    *self->alarm = 0;
    return rp_target_transfer(self->target, RP_WRITE, self->evidence.address, &(rp_evidence){0},
                              sizeof(rp_evidence));
}

rp_error *rp_checks_new(rp_arena *arena, const rp_build *build, const rp_run *run,
                        const rp_write_survey *survey, rp_checks **out_checks)
{
    rp_target *target = build->target;
    const rp_target_calls *calls = target->calls;
    rp_checks *self = *out_checks = RP_NEW(arena, rp_checks, 1);
    *self =
        (rp_checks){build->program, run, target,
                    .spans = RP_NEW(arena, page_span, build->program->steps.count * RP_CHECK_KINDS),
                    .alarm = RP_NEW(arena, unsigned, 1)};
    RP_TRY(list_pages(arena, self, survey));
    RP_TRY(calls->allocate(target, arena, "fingerprints",
                           self->pages.count * sizeof(rp_checked_page), &self->table));
    RP_TRY(calls->allocate(target, arena, "evidence", sizeof(rp_evidence), &self->evidence));
    RP_TRY(calls->allocate(target, arena, "wrong pages", (uint64_t)RP_KEPT_PAGES * RP_PAGE_SIZE,
                           &self->kept_bytes));
    if (calls->allocate_shared)
        RP_TRY(calls->allocate_shared(target, arena, sizeof *self->alarm, (void **)&self->alarm));
    RP_TRY(upload_table(self));
    return clear_evidence(self);
}

static uint64_t checks_a_run(const rp_checks *self)
{
    return self->program->steps.count * RP_CHECK_KINDS;
}

rp_error *rp_checks_queue(rp_checks *checks, uint64_t run, uint64_t step, rp_check_kind kind,
                          bool learns)
{
    page_span span = *span_of(checks, step, kind);
    if (!span.count) return NULL;
    /* NOLINTBEGIN(performance-no-int-to-ptr): a device's addresses */
    rp_page_check check = {
        .pages = (rp_checked_page *)checks->table.address + span.first,
        .evidence = (rp_evidence *)checks->evidence.address,
        .kept_bytes = (unsigned char *)checks->kept_bytes.address,
        .alarm = checks->alarm,
        .stamp = 1 + run * checks_a_run(checks) + step * RP_CHECK_KINDS + kind,
        .count = span.count,
        .learns = learns,
    };
    /* NOLINTEND(performance-no-int-to-ptr) */
    rp_target *target = checks->target;
    if (target->calls->check_pages) return target->calls->check_pages(target, &check);
    rp_page_check_run(&check);
    return NULL;
}

bool rp_checks_has_outputs(const rp_checks *checks, uint64_t step)
{
    return span_of(checks, step, RP_CHECK_OUTPUTS)->count;
}

bool rp_checks_have_failed(const rp_checks *checks)
{
    return *(volatile unsigned *)checks->alarm;
}

rp_error *rp_checks_take_failure(rp_arena *arena, rp_checks *checks, rp_failed_check *out_failure)
{
    rp_evidence evidence;
    uint8_t *bytes = RP_NEW(arena, uint8_t, checks->kept_bytes.size);
    RP_TRY(rp_target_transfer(checks->target, RP_READ, checks->evidence.address, &evidence,
                              sizeof evidence));
    RP_TRY(rp_target_transfer(checks->target, RP_READ, checks->kept_bytes.address, bytes,
                              checks->kept_bytes.size));
    uint64_t place = (evidence.stamp - 1) % checks_a_run(checks), step = place / RP_CHECK_KINDS;
    page_span span = checks->spans[place];
    /* It comes from the device under test. */
    bool is_sound = evidence.stamp && evidence.from_end - 1 < span.count;
    for (unsigned i = 0; i < RP_MIN(evidence.count, RP_KEPT_PAGES); i++)
        is_sound &= evidence.kept[i] < span.count;
    if (!is_sound)
        return rp_fail(RP_FAULT, "a run was wrong, and so is the device's record of that");
    *out_failure = (rp_failed_check){(evidence.stamp - 1) / checks_a_run(checks),
                                     step,
                                     place % RP_CHECK_KINDS,
                                     step,
                                     evidence,
                                     bytes};
    if (out_failure->kind == RP_CHECK_END)
        out_failure->latest_step =
            checks->pages.items[span.first + span.count - evidence.from_end].last_writer;
    return clear_evidence(checks);
}

rp_error *rp_checks_find_bits(rp_arena *arena, const rp_checks *checks,
                              const rp_failed_check *failure, rp_wrong_run *wrong)
{
    RP_SCRATCH(scratch);
    uint8_t *right = RP_NEW(scratch, uint8_t, RP_PAGE_SIZE);
    const listed_page *pages =
        checks->pages.items + span_of(checks, failure->step, failure->kind)->first;
    for (size_t slot = 0; slot < RP_MIN(failure->evidence.count, RP_KEPT_PAGES); slot++) {
        listed_page page = pages[failure->evidence.kept[slot]];
        rp_checked_page place = place_of(checks, page);
        const uint8_t *kept = failure->kept_bytes + slot * RP_PAGE_SIZE;
        RP_TRY(rp_target_transfer(checks->target, RP_READ, place.address, right, place.size));
        for (size_t at = 0; at < place.size; at++) {
            wrong->bits += (uint64_t)__builtin_popcount(kept[at] ^ right[at]);
            if (kept[at] != right[at] && wrong->bytes.count < MOST_BYTES_LISTED)
                *RP_PUSH(arena, wrong->bytes) =
                    (rp_wrong_byte){checks->program->buffers.items[page.buffer].name,
                                    page.offset + at, right[at], kept[at]};
        }
    }
    return NULL;
}
