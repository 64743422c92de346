#include "judge/reproducibility.h"

/* Beyond this, first runs are kept as digests, which tell that bits varied but not how far. */
#define MOST_KEPT_BYTES ((uint64_t)1 << 30)

typedef struct {
    rp_digest inputs, inputs_now;
    rp_blob *outputs; /* of the first run */
    bool kept;
    uint64_t runs;
    rp_reproducibility found;
} step_log;

struct rp_repeat_log {
    rp_arena *arena;
    const rp_build *build;
    rp_store *store;
    uint64_t kept_bytes;
    step_log *steps;
};

rp_repeat_log *rp_repeat_log_new(rp_arena *arena, const rp_build *build)
{
    rp_repeat_log *log = RP_NEW(arena, rp_repeat_log, 1);
    *log = (rp_repeat_log){arena, build, rp_memory_store_new(arena),
                           .steps = RP_NEW(arena, step_log, build->program->steps.count)};
    return log;
}

rp_error *rp_repeat_log_before_step(rp_repeat_log *log, const rp_run *run, uint64_t step)
{
    const rp_op_call *call = rp_ops_call(log->build->ops, step);
    if (!call) return NULL;
    RP_SCRATCH(scratch);
    RP_LIST(rp_digest) chunks = {0};
    RP_EACH (input, call->in) {
        rp_contents contents = rp_run_contents(run, input->view);
        rp_blob blob;
        RP_TRY(rp_contents_digest(scratch, &contents, NULL, &blob));
        RP_EXTEND(scratch, chunks, blob.chunks);
    }
    log->steps[step].inputs_now = rp_sha256(chunks.items, chunks.count * sizeof *chunks.items);
    return NULL;
}

static rp_error *take_first(rp_repeat_log *log, const rp_run *run, const rp_op_call *call,
                            step_log *it)
{
    uint64_t size = 0;
    RP_EACH (output, call->out)
        size += output->view.range.size;
    it->inputs = it->inputs_now;
    it->outputs = RP_NEW(log->arena, rp_blob, call->out.count);
    it->kept = size <= MOST_KEPT_BYTES - log->kept_bytes;
    if (it->kept) log->kept_bytes += size;
    for (size_t i = 0; i < call->out.count; i++) {
        rp_contents contents = rp_run_contents(run, call->out.items[i].view);
        if (!it->kept) {
            RP_TRY(rp_contents_digest(log->arena, &contents, NULL, &it->outputs[i]));
            continue;
        }
        uint8_t *copy = RP_NEW(log->arena, uint8_t, contents.size);
        RP_TRY(rp_contents_read(&contents, copy));
        it->outputs[i] = rp_memory_store_add(log->store, (rp_bytes){copy, contents.size});
    }
    return NULL;
}

static rp_error *measure(const rp_repeat_log *log, const rp_blob *first, const rp_contents *now,
                         const rp_blob *blob, step_log *it)
{
    /* With no tolerance, an element's badness is its difference. */
    rp_criterion criterion = {
        .type = now->type, .rule.kind = RP_RULE_NEAR, .count = now->size / rp_type_size(now->type)};
    rp_tally tally;
    RP_TRY(rp_contents_compare(&criterion, NULL, log->store, first, now, blob, &tally));
    it->found.elements = RP_MAX(it->found.elements, tally.bad);
    it->found.max_ulp = RP_MAX(it->found.max_ulp, tally.max_ulp);
    it->found.max_difference = RP_MAX(it->found.max_difference, tally.worst_badness);
    return NULL;
}

rp_error *rp_repeat_log_after_step(rp_repeat_log *log, const rp_run *run, uint64_t step)
{
    const rp_op_call *call = rp_ops_call(log->build->ops, step);
    step_log *it = &log->steps[step];
    if (!call) return NULL;
    if (!it->runs++) return take_first(log, run, call, it);
    /* What follows a step that varies is not to blame. */
    if (!rp_digest_equal(&it->inputs, &it->inputs_now)) return NULL;
    RP_SCRATCH(scratch);
    bool differs = false;
    for (size_t i = 0; i < call->out.count; i++) {
        rp_contents now = rp_run_contents(run, call->out.items[i].view);
        rp_blob blob;
        RP_TRY(rp_contents_digest(scratch, &now, &it->outputs[i], &blob));
        if (rp_blob_equal(&blob, &it->outputs[i])) continue;
        differs = true;
        if (it->kept) RP_TRY(measure(log, &it->outputs[i], &now, &blob, it));
    }
    it->found.compared++;
    it->found.differing += differs;
    return NULL;
}

void rp_repeat_log_report(const rp_repeat_log *log, rp_result *result)
{
    for (size_t step = 0; step < log->build->program->steps.count; step++) {
        const step_log *it = &log->steps[step];
        if (it->runs < 2) continue;
        const rp_op_call *call = rp_ops_call(log->build->ops, step);
        rp_reproducibility *entry = RP_PUSH(result->arena, result->reproducibility);
        *entry = it->found;
        entry->step = step;
        entry->op = call->op->name;
        entry->algorithm = call->algorithm;
        entry->known = entry->compared;
        entry->reproducible = !entry->differing;
        entry->measured = entry->differing && it->kept;
    }
}
