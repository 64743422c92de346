#include "judge/reproducibility.h"

#include <float.h>

/* Beyond this, first runs are kept as digests, which tell that bits varied but not how far. */
#define MOST_KEPT_BYTES ((uint64_t)1 << 30)

typedef struct {
    rp_digest inputs, inputs_now;
    rp_blob *outputs; /* of the first run */
    bool kept;
    uint64_t runs;
    uint64_t compared, differing; /* later runs with the first one's inputs */
    uint64_t elements, max_ulp;   /* the most in any of those */
    double max_difference;
} step_spread;

struct rp_repeat_log {
    rp_arena *arena;
    const rp_build *build;
    rp_store *store;
    uint64_t kept_bytes;
    step_spread *steps;
};

rp_repeat_log *rp_repeat_log_new(rp_arena *arena, const rp_build *build)
{
    rp_repeat_log *spread = RP_NEW(arena, rp_repeat_log, 1);
    *spread = (rp_repeat_log){arena, build, rp_memory_store_new(arena),
                              .steps = RP_NEW(arena, step_spread, build->program->steps.count)};
    return spread;
}

static rp_contents contents_of(const rp_run *run, const rp_operand *operand)
{
    return rp_run_contents(run, operand->view);
}

rp_error *rp_repeat_log_before_step(rp_repeat_log *spread, const rp_run *run, uint64_t step)
{
    const rp_op_call *call = rp_ops_call(spread->build->ops, step);
    if (!call) return NULL;
    RP_SCRATCH(scratch);
    RP_LIST(rp_digest) chunks = {0};
    RP_EACH (input, call->in) {
        rp_contents contents = contents_of(run, input);
        rp_blob blob;
        RP_TRY(rp_contents_digest(scratch, &contents, &blob));
        RP_EACH (chunk, blob.chunks)
            *RP_PUSH(scratch, chunks) = *chunk;
    }
    spread->steps[step].inputs_now = rp_sha256(chunks.items, chunks.count * sizeof *chunks.items);
    return NULL;
}

static rp_error *take_first(rp_repeat_log *spread, const rp_run *run, const rp_op_call *call,
                            step_spread *it)
{
    uint64_t size = 0;
    RP_EACH (output, call->out)
        size += output->view.range.size;
    it->inputs = it->inputs_now;
    it->outputs = RP_NEW(spread->arena, rp_blob, call->out.count);
    it->kept = size <= MOST_KEPT_BYTES - spread->kept_bytes;
    if (it->kept) spread->kept_bytes += size;
    for (size_t i = 0; i < call->out.count; i++) {
        rp_contents contents = contents_of(run, &call->out.items[i]);
        if (!it->kept) {
            RP_TRY(rp_contents_digest(spread->arena, &contents, &it->outputs[i]));
            continue;
        }
        uint8_t *copy = RP_NEW(spread->arena, uint8_t, contents.size);
        RP_TRY(rp_contents_read(&contents, copy));
        it->outputs[i] = rp_memory_store_add(spread->store, (rp_bytes){copy, contents.size});
    }
    return NULL;
}

static rp_error *measure(const rp_repeat_log *spread, const rp_blob *first, const rp_contents *now,
                         const rp_blob *blob, step_spread *it)
{
    /* With no tolerance, an element's badness is its difference. */
    rp_criterion criterion = {
        .type = now->type, .rule.kind = RP_RULE_NEAR, .count = now->size / rp_type_size(now->type)};
    rp_tally tally;
    RP_TRY(rp_contents_compare(&criterion, NULL, spread->store, first, now, blob, &tally));
    it->elements = RP_MAX(it->elements, tally.bad);
    it->max_ulp = RP_MAX(it->max_ulp, tally.max_ulp);
    it->max_difference = RP_MAX(it->max_difference, tally.worst_badness);
    return NULL;
}

rp_error *rp_repeat_log_after_step(rp_repeat_log *spread, const rp_run *run, uint64_t step)
{
    const rp_op_call *call = rp_ops_call(spread->build->ops, step);
    step_spread *it = &spread->steps[step];
    if (!call) return NULL;
    if (!it->runs++) return take_first(spread, run, call, it);
    /* What follows a step that varies is not to blame. */
    if (!rp_digest_equal(&it->inputs, &it->inputs_now)) return NULL;
    RP_SCRATCH(scratch);
    bool differs = false;
    for (size_t i = 0; i < call->out.count; i++) {
        rp_contents now = contents_of(run, &call->out.items[i]);
        rp_blob blob;
        RP_TRY(rp_contents_digest(scratch, &now, &blob));
        if (rp_blob_equal(&blob, &it->outputs[i])) continue;
        differs = true;
        if (it->kept) RP_TRY(measure(spread, &it->outputs[i], &now, &blob, it));
    }
    it->compared++;
    it->differing += differs;
    return NULL;
}

static json_t *step_json(const rp_op_call *call, uint64_t step, const step_spread *it)
{
    json_t *entry =
        json_pack("{so ss so so so so}", "step", rp_json_count(step), "operator", call->op->name,
                  "algorithm", rp_json_text(call->algorithm), "reproducible",
                  it->compared ? json_boolean(!it->differing) : json_null(), "compared",
                  rp_json_count(it->compared), "differing", rp_json_count(it->differing));
    if (!it->differing || !it->kept) return entry;
    rp_json_set_count(entry, "elements", it->elements);
    rp_json_set_count(entry, "max_ulp", it->max_ulp);
    json_object_set_new(entry, "max_difference", json_real(RP_MIN(it->max_difference, DBL_MAX)));
    return entry;
}

void rp_repeat_log_report(const rp_repeat_log *spread, json_t *result)
{
    for (size_t step = 0; step < spread->build->program->steps.count; step++)
        if (spread->steps[step].runs > 1)
            rp_json_append(
                result, "reproducibility",
                step_json(rp_ops_call(spread->build->ops, step), step, &spread->steps[step]));
}
