#include "trial/noise_runs.h"

#include "base/text.h"
#include "exec/run.h"
#include "kernels/fingerprint.h"
#include "tensor/bits.h"

typedef struct {
    rp_rerun_kind kind;
    rp_rounding rounding;
    bool fused, nudged, flushed;
} rerun;

/* Both sides of a difference round alike, so a rounding mode alone misses cancellation. Fusing
 * leaves one side rounded, and nudged inputs make both round anew. What usually suffices is first.
 */
static const rerun RERUNS[] = {
    {RP_RERUN_PERTURBED, RP_UPWARD, .fused = true, .nudged = true},
    {RP_RERUN_PERTURBED, RP_DOWNWARD, .fused = true},
    {RP_RERUN_FUSED, .fused = true},
    {RP_RERUN_PERTURBED, RP_UPWARD, .fused = false},
    {RP_RERUN_PERTURBED, RP_DOWNWARD, .nudged = true},
    {RP_RERUN_PERTURBED, RP_UPWARD, .fused = true},
    {RP_RERUN_PERTURBED, RP_DOWNWARD, .flushed = true},
    {RP_RERUN_PERTURBED, RP_TOWARD_ZERO, .nudged = true},
    {RP_RERUN_PERTURBED, RP_TO_NEAREST, .nudged = true},
    {RP_RERUN_PERTURBED, RP_UPWARD, .nudged = true},
    {RP_RERUN_PERTURBED, RP_DOWNWARD, .fused = true, .nudged = true},
    {RP_RERUN_PERTURBED, RP_TO_NEAREST, .fused = true, .nudged = true},
};
/* Where there are atomics, each of the last of those is followed by a run in another order. */
enum { OTHER_ORDERS = 8 };
enum { LEAST_PATIENCE = 3, PLAIN_RUNS_OF_PATIENCE = 50 };

const char *rp_noise_obstacle(const rp_program *program)
{
    if (program->origin != RP_WRITTEN) return "the program has no source";
    if (rp_pairs_find(program->skips, "ref")) return "the program skips ref";
    if (rp_program_has_operators(program))
        return "the program has operators, which ref does not round as a device does";
    return NULL;
}

/* Round numbers stay, since they may be counts, flags or masks; equal numbers stay equal. */
static void nudge_parts(rp_type type, void *data, size_t size, uint64_t seed)
{
    rp_float_format format = rp_float_format_of(type);
    for (size_t i = 0; i < size / format.size; i++) {
        uint64_t bits = rp_load_bits(data, format.size, i), magnitude = bits & ~format.sign;
        if ((bits & 0xff) == 0 || magnitude < 2 || magnitude > format.largest - 2) continue;
        rp_store_bits(data, format.size, i, bits + rp_fingerprint_term(bits, seed) % 5 - 2);
    }
}

/* A last place of a narrower type would be far more than the arithmetic on it loses. */
static void nudge_inputs(const rp_program *program, const rp_run *run, uint64_t seed)
{
    for (size_t i = 0; i < program->buffers.count; i++) {
        const rp_buffer *buffer = &program->buffers.items[i];
        rp_type part = rp_type_component(buffer->type);
        if (!buffer->init || !rp_run_has(run, i) || (part != RP_F32 && part != RP_F64)) continue;
        rp_contents whole = rp_run_contents(run, rp_buffer_view(program, i));
        nudge_parts(part, (void *)whole.address, whole.size, seed);
    }
}

/* `ref` ignores a module's fast math, which a device does not. */
static bool asks_for_fast_math(const rp_program *program, const rp_step *step)
{
    if (!step->launch) return false;
    rp_strings options = program->modules.items[step->launch->module].options;
    return rp_strings_find(options, "-ffast-math") < options.count;
}

static rp_error *add_due(const rp_program *program, const rp_run *run, uint64_t step,
                         rp_rerun_kind kind, rp_noise **of_output)
{
    for (size_t i = 0; i < program->outputs.count; i++) {
        const rp_output *output = &program->outputs.items[i];
        if (!of_output[i] || output->after != step) continue;
        rp_contents contents = rp_run_contents(run, output->view);
        RP_TRY(rp_noise_add(of_output[i], kind, &contents, false));
        if (output->expect_buffer == RP_NONE) continue;
        rp_view expected = output->view;
        expected.range = rp_buffer_view(program, output->expect_buffer).range;
        contents = rp_run_contents(run, expected);
        RP_TRY(rp_noise_add(of_output[i], kind, &contents, true));
    }
    return NULL;
}

static rp_error *run_once(const rp_build *build, rerun how, uint64_t seed, rp_noise **of_output)
{
    RP_SCRATCH(scratch);
    const rp_program *program = build->program;
    rp_switches *switches = &build->target->switches;
    *switches = (rp_switches){.flush_to_zero = how.flushed ? RP_ON : RP_AS_USUAL,
                              .rounding = how.rounding,
                              .error_seed = how.kind == RP_RERUN_PERTURBED ? seed : 0,
                              .shuffle_seed = how.kind == RP_RERUN_REORDERED ? seed : 0};
    rp_run *run;
    RP_TRY(rp_run_begin(scratch, build, NULL, false, &run));
    if (how.nudged) nudge_inputs(program, run, seed);
    for (size_t step = 0; step < program->steps.count; step++) {
        double seconds;
        switches->fast_math =
            asks_for_fast_math(program, &program->steps.items[step]) ? RP_ON : RP_AS_USUAL;
        RP_TRY(rp_run_step(run, step, &seconds));
        rp_progress_set(build->progress, RP_PHASE_CHECK, step);
        RP_TRY(add_due(program, run, step, how.kind, of_output));
    }
    return add_due(program, run, RP_NONE, how.kind, of_output);
}

/* Other rounding may lead a sound kernel astray, and another order may leave it waiting. */
static bool rerun_ends(const rp_build *build, rerun how, uint64_t seed, rp_noise **of_output)
{
    rp_error *error = run_once(build, how, seed, of_output);
    bool ended = !error;
    rp_error_free(error);
    return ended;
}

static bool settle_all(const rp_program *program, rp_noise **of_output)
{
    bool covered = true;
    for (size_t i = 0; i < program->outputs.count; i++)
        if (of_output[i]) covered &= rp_noise_settle(of_output[i]);
    return covered;
}

rp_error *rp_noise_measure(const rp_build *build, rp_noise_plan plan, rp_noise **of_output,
                           bool *out_covered)
{
    build->progress->probe = RP_PROBE_NOISE;
    build->target->used_atomics = false;
    double started = rp_now();
    RP_TRY(run_once(build, (rerun){.kind = RP_RERUN_PLAIN}, 0, of_output));
    if (plan.impatient)
        build->progress->patience = LEAST_PATIENCE + PLAIN_RUNS_OF_PATIENCE * (rp_now() - started);
    bool has_orders = build->target->used_atomics;
    size_t stopped = 0;
    *out_covered = false;
    for (size_t i = 0; i < RP_COUNT(RERUNS) && !*out_covered; i++) {
        rerun how = RERUNS[i];
        if (plan.nearest_only && how.rounding) {
            how.rounding = RP_TO_NEAREST;
            how.nudged = true;
        }
        stopped += !rerun_ends(how.fused && plan.fused ? plan.fused : build, how, i + 1, of_output);
        if (has_orders && i >= RP_COUNT(RERUNS) - OTHER_ORDERS)
            rerun_ends(build, (rerun){.kind = RP_RERUN_REORDERED}, i + 1, of_output);
        *out_covered = settle_all(build->program, of_output);
    }
    if (*out_covered || 2 * stopped < RP_COUNT(RERUNS)) return NULL;
    return rp_fail(RP_DECLINED, "the program does not run to its end with other rounding");
}
