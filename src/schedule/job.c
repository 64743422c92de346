#include "schedule/job.h"

#include "archive/chunk_store.h"
#include "archive/reader.h"
#include "base/file.h"
#include "base/parallel.h"
#include "ops/token.h"

#include <pthread.h>
#include <stdlib.h>

static const double SECONDS_A_CASE = 3e-3, SECONDS_A_STEP = 2e-5, SECONDS_A_BYTE = 1e-9;

static void weigh(const rp_program *program, rp_job *job)
{
    double peak = rp_program_peak_size(program), moved = 0;
    RP_EACH (step, program->steps) {
        if (step->kind == RP_STEP_UPLOAD) moved += (double)step->to->size;
        if (step->op)
            RP_EACH (attribute, step->op->attributes)
                job->spans_devices |= rp_token_spans_devices(attribute->text);
    }
    RP_EACH (output, program->outputs)
        moved += (double)output->view.range.size;
    job->memory = (uint64_t)RP_MIN(peak, 0x1p52);
    job->cost = SECONDS_A_CASE + SECONDS_A_STEP * (double)program->steps.count +
                SECONDS_A_BYTE * (peak + moved);
}

static double newest_seconds(const rp_recording *recording)
{
    double seconds = 0;
    RP_EACH (golden, recording->goldens) {
        if (golden->timings.count) seconds = 0;
        RP_EACH (timing, golden->timings)
            seconds += timing->seconds;
    }
    return seconds > 0 && seconds < 1e9 ? seconds : 0;
}

typedef struct {
    rp_arena *arena;
    pthread_mutex_t lock;
    rp_jobs jobs;
    bool changing;
} measurement;

/* The recording's frame holds the digests of all the data. */
static rp_digest_text id_of(const rp_index *frames)
{
    return rp_digest_hex(&frames->frames.items[frames->frames.count - 1].sha256);
}

static rp_error *measure_one(void *context, size_t index)
{
    measurement *self = context;
    rp_job *job = &self->jobs.items[index];
    RP_SCRATCH(scratch);
    rp_archive *archive = NULL;
    rp_error_free(rp_archive_open(scratch, job->path, &archive));
    job->cost = SECONDS_A_CASE;
    if (!archive) return NULL;
    weigh(&archive->recording.program, job);
    if (!self->changing) job->cost += newest_seconds(&archive->recording);

    rp_digest_text id = id_of(&rp_chunk_store_of(archive->store)->index);
    pthread_mutex_lock(&self->lock);
    job->name = rp_format(self->arena, "%s", archive->recording.program.name);
    if (!self->changing) job->id = rp_format(self->arena, "%s", id.text);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* It has no other to be weighed against. */
static void identify_alone(rp_arena *arena, rp_job *job)
{
    RP_SCRATCH(scratch);
    int fd;
    uint64_t size;
    rp_index frames = {0};
    rp_error *error = rp_file_open(scratch, job->path, &fd, &size);
    if (!error) error = rp_index_read(scratch, fd, size, &frames);
    job->cost = SECONDS_A_CASE;
    if (!error) job->id = rp_format(arena, "%s", id_of(&frames).text);
    rp_error_free(error);
}

void rp_jobs_measure(rp_arena *arena, rp_jobs jobs, bool changing)
{
    if (jobs.count == 1 && !changing) {
        identify_alone(arena, jobs.items);
        return;
    }
    measurement self = {arena, PTHREAD_MUTEX_INITIALIZER, jobs, changing};
    rp_error_free(rp_parallel_for(jobs.count, measure_one, &self));
}

const char *rp_jobs_id(rp_arena *arena, rp_jobs jobs)
{
    rp_hasher *hasher = rp_hasher_begin();
    RP_EACH (job, jobs)
        rp_hasher_add_text(hasher, job->id ? job->id : job->name);
    rp_digest digest = rp_hasher_end(hasher);
    return rp_format(arena, "%s", rp_digest_hex(&digest).text);
}

typedef struct {
    const rp_job *jobs;
    double least; /* costs below it count as equal */
} ranking;

static int dearest_first(const void *a, const void *b, void *context)
{
    const ranking *self = context;
    size_t left = *(const size_t *)a, right = *(const size_t *)b;
    double left_cost = RP_MAX(self->jobs[left].cost, self->least);
    double right_cost = RP_MAX(self->jobs[right].cost, self->least);
    if (left_cost != right_cost) return left_cost > right_cost ? -1 : 1;
    return RP_COMPARE(left, right);
}

static size_t *rank_by_cost(rp_arena *arena, rp_jobs jobs, double least)
{
    size_t *order = RP_NEW(arena, size_t, jobs.count);
    for (size_t i = 0; i < jobs.count; i++)
        order[i] = i;
    qsort_r(order, jobs.count, sizeof *order, dearest_first, &(ranking){jobs.items, least});
    return order;
}

size_t *rp_jobs_order(rp_arena *arena, rp_jobs jobs, size_t threads)
{
    enum { PARTS_OF_A_THREAD = 16 };
    double total = 0;
    RP_EACH (job, jobs)
        total += job->cost;
    return rank_by_cost(arena, jobs,
                        threads > 1 ? total / (double)threads / PARTS_OF_A_THREAD : total);
}

size_t *rp_jobs_assign(rp_arena *arena, rp_jobs jobs, size_t parts)
{
    RP_SCRATCH(scratch);
    parts = RP_MIN(parts, jobs.count);
    size_t *owners = RP_NEW(arena, size_t, jobs.count), *order = rank_by_cost(scratch, jobs, 0);
    double *loads = RP_NEW(scratch, double, parts);
    for (size_t i = 0; i < jobs.count; i++) {
        size_t lightest = 0;
        for (size_t part = 1; part < parts; part++)
            if (loads[part] < loads[lightest]) lightest = part;
        loads[lightest] += RP_MAX(jobs.items[order[i]].cost, SECONDS_A_CASE);
        owners[order[i]] = lightest;
    }
    return owners;
}

rp_jobs rp_jobs_of_part(rp_arena *arena, rp_jobs jobs, size_t part, size_t parts)
{
    const size_t *owners = rp_jobs_assign(arena, jobs, parts);
    rp_jobs own = {0};
    for (size_t i = 0; i < jobs.count; i++)
        if (owners[i] == part) *RP_PUSH(arena, own) = jobs.items[i];
    return own;
}
