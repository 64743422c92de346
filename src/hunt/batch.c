#include "hunt/batch.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "generate/evaluate.h"
#include "hunt/programs.h"
#include "tensor/bits.h"

static rp_symptom symptom_of(const rp_result *result)
{
    bool in_compiler =
        result->cause == RP_CAUSE_COMPILE_ERROR || result->cause == RP_CAUSE_BUILD_FAILED;
    if (rp_interrupted() || !rp_verdict_fails(result->verdict) ||
        result->verdict == RP_VERDICT_INVALID)
        return RP_NOT_RUN;
    if (!in_compiler) return RP_DEVICE_FAULT;
    return result->verdict == RP_VERDICT_HANG ? RP_COMPILER_HANGS : RP_COMPILER_FAILS;
}

static rp_observation failure(rp_arena *arena, rp_error *error)
{
    rp_observation seen = {RP_NOT_RUN, .reason = rp_format(arena, "%s", error->text)};
    rp_error_free(error);
    return seen;
}

/* The right answers hold only for IEEE 754's arithmetic, whatever flags the user has set. */
static rp_trial_plan plan_for(const rp_tester *tester, double most_seconds)
{
    return (rp_trial_plan){
        .mode = RP_TRIAL_EXPERIMENT,
        .repeats = 1,
        .switches = {RP_OFF, RP_OFF, RP_OFF, .optimisation = tester->level},
        .most_seconds = most_seconds,
        .experiment.is_generated = true,
    };
}

static rp_observation run(rp_arena *arena, rp_tester *tester, rp_case *it, rp_store *store,
                          double most_seconds, rp_bytes *out_written)
{
    rp_error *error = rp_case_pack(it, store);
    if (error) return failure(arena, error);
    rp_engine *engine = tester->engine;
    double started = rp_now();
    rp_outcome outcome = rp_engine_run_one(engine, it, rp_engine_devices(engine).items,
                                           plan_for(tester, most_seconds));
    tester->compiler_seconds += outcome.compiler_seconds;
    if (!outcome.trial_archive)
        return (rp_observation){symptom_of(outcome.result),
                                .reason = rp_format(arena, "%s", outcome.result->reason)};
    tester->slowest = RP_MAX(tester->slowest, rp_now() - started);
    rp_case_add_archive(it, outcome.trial_archive);
    error = rp_blob_read(it->arena, rp_case_store(it),
                         &outcome.trial_archive->recording.goldens.items->outputs.items->blob,
                         out_written);
    return error ? failure(arena, error) : (rp_observation){.symptom = RP_RIGHT};
}

static rp_observation compare(const rp_gen_kernel *kernel, const uint8_t *written)
{
    RP_SCRATCH(scratch);
    const uint64_t **values = rp_gen_evaluate(scratch, kernel);
    RP_EACH (it, kernel->statements) {
        const uint64_t *expected = values[it - kernel->statements.items];
        size_t size = rp_type_size(it->type);
        for (unsigned thread = 0; it->kind == RP_GEN_OUTPUT && thread < kernel->threads; thread++) {
            uint64_t bits = rp_load_bits(written, size, thread);
            if ((it->type == RP_BOOL ? bits : rp_gen_value(it->type, bits)) != expected[thread])
                return (rp_observation){RP_WRONG, .thread = thread};
        }
        if (it->kind == RP_GEN_OUTPUT || it->kind == RP_GEN_GLOBAL)
            written += rp_batch_room(kernel, it);
    }
    return (rp_observation){.symptom = RP_RIGHT};
}

static rp_observation *test(rp_arena *arena, rp_tester *tester, rp_gen_kernels kernels,
                            double most_seconds)
{
    RP_SCRATCH(scratch);
    rp_store *store = rp_memory_store_new(scratch);
    uint64_t *starts = RP_NEW(scratch, uint64_t, kernels.count);
    rp_case it = {scratch, .name = "batch",
                  .recording.program = rp_batch_program(scratch, kernels, store, starts)};
    rp_bytes written = {0};
    rp_observation whole = run(arena, tester, &it, store, most_seconds, &written);
    rp_observation *seen = RP_NEW(arena, rp_observation, kernels.count);
    for (size_t i = 0; i < kernels.count; i++)
        seen[i] = whole.symptom ? whole : compare(&kernels.items[i], written.data + starts[i]);
    return seen;
}

rp_observation *rp_batch_test(rp_arena *arena, rp_tester *tester, rp_gen_kernels kernels)
{
    return test(arena, tester, kernels, tester->timeout);
}

static double short_timeout(const rp_tester *tester)
{
    enum { TIMES_THE_SLOWEST = 10, LEAST_SECONDS = 5 };
    double seconds = RP_MAX(TIMES_THE_SLOWEST * tester->slowest, LEAST_SECONDS);
    return tester->slowest > 0 ? RP_MIN(seconds, tester->timeout) : tester->timeout;
}

rp_observation rp_batch_test_one(rp_arena *arena, rp_tester *tester, const rp_gen_kernel *kernel)
{
    return *rp_batch_test(arena, tester, (rp_gen_kernels){(rp_gen_kernel *)kernel, 1, 1});
}

static rp_gen_kernels slice(rp_gen_kernels kernels, size_t first, size_t end)
{
    return (rp_gen_kernels){kernels.items + first, RP_MIN(end, kernels.count) - first, 0};
}

static const rp_gen_kernel *find_in_batch(rp_arena *arena, rp_tester *tester,
                                          rp_gen_kernels kernels, rp_symptom symptom,
                                          rp_observation *out_seen)
{
    if (rp_interrupted()) return NULL;
    const rp_observation *seen = test(arena, tester, kernels, short_timeout(tester));
    if (seen->symptom > RP_WRONG && kernels.count > 1) {
        size_t half = kernels.count / 2;
        const rp_gen_kernel *found =
            find_in_batch(arena, tester, slice(kernels, 0, half), symptom, out_seen);
        return found ? found
                     : find_in_batch(arena, tester, slice(kernels, half, SIZE_MAX), symptom,
                                     out_seen);
    }
    for (size_t i = 0; i < kernels.count; i++)
        if (seen[i].symptom == symptom) {
            *out_seen = seen[i];
            return &kernels.items[i];
        }
    return NULL;
}

/* Batches start small, since the kernels after the first that fails are compiled in vain. */
const rp_gen_kernel *rp_batch_find_first(rp_arena *arena, rp_tester *tester, rp_gen_kernels kernels,
                                         rp_symptom symptom, rp_observation *out_seen)
{
    enum { FIRST_COUNT = 16 };
    const rp_gen_kernel *found = NULL;
    for (size_t first = 0, end; !found && first < kernels.count; first = end) {
        end = first + RP_MIN(first + FIRST_COUNT, RP_BATCH_KERNELS);
        found = find_in_batch(arena, tester, slice(kernels, first, end), symptom, out_seen);
    }
    return found;
}

rp_error *rp_batch_check_tools(rp_tester *tester)
{
    RP_SCRATCH(scratch);
    rp_gen_statement statements[] = {
        {RP_GEN_INPUT, 1, .type = RP_U32, .values = (const uint64_t[]){0x12345678}},
        {RP_GEN_OUTPUT, .type = RP_U32, .operands = {{1, RP_U32, 0}}, .operand_count = 1},
    };
    rp_gen_kernel kernel = {{statements, RP_COUNT(statements), 0}, 1, 2};
    rp_observation seen = rp_batch_test_one(scratch, tester, &kernel);
    if (seen.symptom <= RP_WRONG) return NULL;
    return rp_fail(RP_FAILED, "even a kernel that only copies a number fails: %s", seen.reason);
}
