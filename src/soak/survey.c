#include "soak/survey.h"

#include "exec/change_log.h"

#include <string.h>

/* What a captured launch writes is guessed in one run, and tested in the next. */
enum { LEAST_RUNS = 2, MOST_RUNS = 5 };

typedef struct {
    rp_arena *arena;
    const rp_build *build;
    rp_watch *watch;
    rp_write_survey survey;
} surveyor;

static void keep_hashes(void *context, const rp_look *look, const uint64_t *hashes)
{
    uint64_t **of_buffer = context;
    memcpy(of_buffer[look->pages.buffer] + look->pages.first, hashes,
           (look->pages.end - look->pages.first) * sizeof *hashes);
}

/* Of each page; NULL for a buffer that does not exist now. */
static rp_error *hash_all(rp_arena *arena, const rp_build *build, const rp_run *run,
                          uint64_t ***out_hashes)
{
    const rp_program *program = build->program;
    uint64_t **hashes = *out_hashes = RP_NEW(arena, uint64_t *, program->buffers.count);
    rp_page_hasher *hasher;
    RP_TRY(rp_page_hasher_new(arena, build, run, keep_hashes, hashes, &hasher));
    for (uint64_t buffer = 0; buffer < program->buffers.count; buffer++) {
        if (!rp_run_has(run, buffer)) continue;
        rp_pages pages = rp_pages_of_buffer(program, buffer);
        hashes[buffer] = RP_NEW(arena, uint64_t, pages.end + 1);
        RP_TRY(rp_page_hasher_add(hasher, (rp_look){.pages = pages}));
    }
    return rp_page_hasher_finish(hasher);
}

/* Another buffer may have taken the addresses of one that was freed. */
static void note_changes(surveyor *self, uint64_t **before, uint64_t **after)
{
    const rp_program *program = self->build->program;
    for (uint64_t buffer = 0; buffer < program->buffers.count; buffer++)
        for (uint64_t page = 0; before[buffer] && page < rp_pages_of_buffer(program, buffer).end;
             page++)
            if (!after[buffer] || after[buffer][page] != before[buffer][page])
                *RP_PUSH(self->arena, self->survey.changed) = (rp_pages){buffer, page, page + 1};
    rp_pages_join(&self->survey.changed);
}

static rp_error *take_steps(surveyor *self, rp_arena *arena, rp_run *run, bool *out_exact)
{
    const rp_build *build = self->build;
    size_t count = build->program->steps.count;
    uint64_t **before = NULL, **after = NULL, end = count;
    /* An application frees much as it ends. */
    while (end && build->program->steps.items[end - 1].kind == RP_STEP_FREE)
        end--;
    rp_change_log *log;
    RP_TRY(rp_change_log_begin(arena, build, run, self->watch, 0, count, &log));
    for (uint64_t step = 0; step < count; step++) {
        if (step == self->survey.first_step) RP_TRY(hash_all(arena, build, run, &before));
        RP_TRY(rp_run_step(run, step, NULL));
        RP_TRY(rp_change_log_step(log, step));
        if (step + 1 == end) RP_TRY(hash_all(arena, build, run, &after));
    }
    if (before && after) note_changes(self, before, after);
    *out_exact = rp_change_log_is_exact(log);
    return NULL;
}

static void list_written(surveyor *self)
{
    const rp_program *program = self->build->program;
    rp_watch_begin_run(self->watch);
    for (uint64_t step = self->survey.first_step, launches = 0; step < program->steps.count;
         step++) {
        const rp_step *it = &program->steps.items[step];
        if (it->kind <= RP_STEP_FREE) continue;
        rp_watch_expected(self->watch, it, launches, self->arena, &self->survey.written[step]);
        rp_pages_join(&self->survey.written[step]);
        launches += it->launch != NULL;
    }
}

static void find_touched(surveyor *self)
{
    const rp_program *program = self->build->program;
    rp_range *touched = RP_NEW(self->arena, rp_range, program->buffers.count);
    for (uint64_t buffer = 0; buffer < program->buffers.count; buffer++)
        touched[buffer].buffer = buffer;
    bool has_freed = false;
    for (uint64_t step = self->survey.first_step; step < program->steps.count; step++) {
        rp_step_kind kind = program->steps.items[step].kind;
        if (has_freed && kind == RP_STEP_ALLOCATE) return;
        has_freed |= kind == RP_STEP_FREE;
        RP_EACH (pages, self->survey.written[step]) {
            rp_range added = rp_range_of_pages(program, *pages), *it = &touched[pages->buffer];
            uint64_t end = RP_MAX(it->offset + it->size, added.offset + added.size);
            it->offset = it->size ? RP_MIN(it->offset, added.offset) : added.offset;
            it->size = end - it->offset;
        }
    }
    self->survey.touched = touched;
}

rp_error *rp_survey_writes(rp_arena *arena, const rp_build *build, rp_resident *resident,
                           rp_write_survey *out_survey)
{
    const rp_program *program = build->program;
    surveyor self = {arena, build, rp_watch_new(arena, program),
                     .survey.written = RP_NEW(arena, rp_page_list, program->steps.count)};
    for (uint64_t step = program->steps.count; step-- > 0;)
        if (program->steps.items[step].kind >= RP_STEP_LAUNCH) self.survey.first_step = step;
    bool exact = false;
    for (unsigned runs = 0; runs < LEAST_RUNS || (!exact && runs < MOST_RUNS); runs++) {
        RP_SCRATCH(scratch);
        rp_run *run;
        RP_TRY(rp_run_begin(scratch, build, resident, false, &run));
        RP_TRY(rp_queue_explain(rp_run_queue(run), take_steps(&self, scratch, run, &exact)));
    }
    list_written(&self);
    if (exact) find_touched(&self);
    *out_survey = self.survey;
    return NULL;
}
