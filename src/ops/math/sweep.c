#include "ops/math/sweep.h"

#include "base/parallel.h"
#include "base/rounding.h"
#include "base/text.h"
#include "ops/state.h"

#include <string.h>

enum {
    MOST_ROWS = 1 << 16,
    LONGEST_PIECE = 1 << 16,
    THREADS_A_PIECE = 64,
    PIECES_A_DIGEST = 4096, /* in one launch: enough to fill a GPU */
    PIECES_A_CHECK = 256,   /* bounds the memory for results, at 128 MiB */
};

typedef struct {
    rp_sweep sweep;
    /* Slices known to have these results: the golden's that passed, and those of earlier runs. */
    rp_sweep_row *rows;
    bool *known;
} sweep_plan;

rp_error *rp_sweep_plan(const rp_math_case *what, uint64_t random, uint64_t seed,
                        rp_sweep *out_sweep)
{
    RP_SCRATCH(scratch);
    const char *type = rp_type_name(what->type);
    size_t input_bits = 8 * rp_type_size(what->type) * what->arity;
    if (random == RP_NONE && input_bits > 32)
        return rp_fail(RP_INVALID, "%s in %s has 2^%zu inputs, too many to try them all",
                       what->name, type, input_bits);
    if (random != RP_NONE && random > 1ULL << 48)
        return rp_fail(RP_INVALID, "a sweep has at most 2^48 random cases");
    uint64_t key = rp_recipe_seed(seed, rp_format(scratch, "%s %s", what->name, type));
    *out_sweep = (rp_sweep){
        .what = *what,
        .inputs = {key, what->arity, random == RP_NONE},
        .cases = random == RP_NONE ? 1ULL << input_bits
                                   : (1ULL << RP_SWEEP_SPECIAL_BITS * what->arity) + random,
    };
    return NULL;
}

static rp_error *check(rp_op_call *call)
{
    sweep_plan *plan = call->plan = RP_NEW(call->arena, sweep_plan, 1);
    rp_sweep *sweep = &plan->sweep;
    size_t type;
    rp_math_case what;
    RP_TRY(rp_op_choice(call, "type", RP_MATH_TYPES, &type));
    RP_TRY(rp_math_case_find(rp_op_text(call, "function", NULL), RP_MATH_TYPE(type), &what));
    int64_t random = rp_op_integer(call, "random", 0);
    if (random < 0) return rp_fail(RP_INVALID, "'random' is negative");
    RP_TRY(rp_sweep_plan(&what, rp_op_find_attribute(call, "random") ? (uint64_t)random : RP_NONE,
                         (uint64_t)rp_op_integer(call, "seed", 0), sweep));

    const rp_operand *table = call->out.items;
    sweep->rows = table->count / RP_SWEEP_COLUMNS;
    if (table->view.type != RP_U64 || table->view.shape.count != 2 ||
        table->view.shape.items[1] != RP_SWEEP_COLUMNS || !sweep->rows || sweep->rows > MOST_ROWS)
        return rp_fail(RP_INVALID, "%s must be u64[N, %d], for 1 to %d slices", table->name,
                       RP_SWEEP_COLUMNS, MOST_ROWS);
    uint64_t slice = rp_divide_up(sweep->cases, sweep->rows);
    sweep->piece = RP_MIN(slice, LONGEST_PIECE);
    sweep->pieces_a_slice = rp_divide_up(slice, sweep->piece);
    call->algorithm = rp_format(call->arena, "%s %s", what.name, rp_type_name(what.type));
    return NULL;
}

static rp_error *take_rule(const rp_output *output, rp_sweep *sweep)
{
    if (output->rule.kind > RP_RULE_ULP || output->expect || output->expect_buffer != RP_NONE)
        return rp_fail(RP_INVALID, "output %s is a sweep's, and takes only `ulp` or `exact`",
                       output->name);
    if (output->rule.kind != RP_RULE_DEFAULT)
        sweep->what.ulp = output->rule.kind == RP_RULE_ULP ? output->rule.ulp : 0;
    return NULL;
}

static bool is_table(const rp_output *output, const rp_program *program, uint64_t buffer)
{
    return output->view.range.buffer == buffer && output->view.type == RP_U64 &&
           output->view.range.size == rp_buffer_size(&program->buffers.items[buffer]);
}

extern const rp_op rp_op_math_sweep;

static bool sweeps_into(const rp_step *step, uint64_t buffer)
{
    return step->op && rp_same_text(step->op->name, rp_op_math_sweep.name) &&
           step->op->outputs.count == 1 && step->op->outputs.items[0] == buffer;
}

const rp_sweep *rp_sweep_of(rp_arena *arena, const rp_program *program, const rp_output *output)
{
    if (!is_table(output, program, output->view.range.buffer)) return NULL;
    RP_EACH (step, program->steps) {
        if (!sweeps_into(step, output->view.range.buffer)) continue;
        rp_op_call *call;
        rp_error *error = rp_op_call_new(arena, &rp_op_math_sweep, program, NULL, step->op, &call);
        rp_sweep *sweep = error ? NULL : &((sweep_plan *)call->plan)->sweep;
        rp_error_free(error ? error : take_rule(output, sweep));
        return sweep;
    }
    return NULL;
}

/* The verdict is read from the table, so nothing else may write to it. */
static rp_error *check_sole_writer(const rp_program *program, const rp_operand *table)
{
    size_t writers = 0;
    RP_EACH (step, program->steps) {
        RP_SCRATCH(scratch);
        rp_uses uses = rp_step_access(scratch, program, step);
        RP_EACH (use, uses)
            writers += use->writes && use->view.range.buffer == table->view.range.buffer;
    }
    return writers == 1
               ? NULL
               : rp_fail(RP_INVALID, "%s is a sweep's, so no other step may write it", table->name);
}

static rp_error *read_golden_rows(rp_op_call *call, const rp_values *golden)
{
    sweep_plan *plan = call->plan;
    rp_bytes bytes;
    RP_TRY(rp_blob_read(call->arena, call->store, &golden->blob, &bytes));
    memcpy(plan->rows, bytes.data, bytes.size);
    for (size_t i = 0; i < plan->sweep.rows; i++)
        plan->known[i] = !plan->rows[i].failures && plan->rows[i].max_ulp <= plan->sweep.what.ulp;
    return NULL;
}

static rp_error *prepare(rp_op_call *call)
{
    sweep_plan *plan = call->plan;
    const rp_program *program = call->owner->program;
    const rp_golden *golden = call->owner->golden;
    const rp_operand *table = call->out.items;
    size_t index = 0;
    while (index < program->outputs.count &&
           !is_table(&program->outputs.items[index], program, table->view.range.buffer))
        index++;
    if (index == program->outputs.count)
        return rp_fail(RP_INVALID, "%s is a sweep's, and must be an output", table->name);
    RP_TRY(take_rule(&program->outputs.items[index], &plan->sweep));
    RP_TRY(check_sole_writer(program, table));
    plan->rows = RP_NEW(call->arena, rp_sweep_row, plan->sweep.rows);
    plan->known = RP_NEW(call->arena, bool, plan->sweep.rows);
    if (rp_same_text(call->target->family, "ref")) return NULL;
    if (golden && !golden->outputs.items[index].omitted)
        RP_TRY(read_golden_rows(call, &golden->outputs.items[index]));
    return rp_math_compile(call, &plan->sweep.what);
}

/* Pieces [first, first + count), with their results at `results` or, if that is 0, nowhere. */
static rp_error *launch_pieces(rp_op_call *call, uint64_t first, uint64_t count, uint64_t results,
                               uint64_t sums)
{
    const sweep_plan *plan = call->plan;
    const rp_sweep *sweep = &plan->sweep;
    uint64_t first_case = first * sweep->piece;
    rp_launch launch = {.kernel = "math_sweep", .grid = {count}, .block = {THREADS_A_PIECE}};
    rp_op_still_working(call);
    return RP_OP_LAUNCH(call, launch, RP_ARGUMENT(sweep->what.code), RP_ARGUMENT(sweep->inputs),
                        RP_ARGUMENT(first_case), RP_ARGUMENT(sweep->piece),
                        RP_ARGUMENT(sweep->cases), RP_ARGUMENT(results), RP_ARGUMENT(sums));
}

static rp_error *take_digests(rp_op_call *call, uint64_t *out_digests)
{
    const rp_sweep *sweep = &((const sweep_plan *)call->plan)->sweep;
    uint64_t pieces = rp_divide_up(sweep->cases, sweep->piece), address;
    size_t most = RP_MIN(pieces, PIECES_A_DIGEST) * THREADS_A_PIECE;
    uint64_t *sums = RP_NEW(call->scratch, uint64_t, most);
    RP_TRY(rp_op_workspace(call, "the digests", most * sizeof *sums, &address));
    for (uint64_t first = 0; first < pieces; first += PIECES_A_DIGEST) {
        uint64_t count = RP_MIN(pieces - first, PIECES_A_DIGEST);
        RP_TRY(launch_pieces(call, first, count, 0, address));
        RP_TRY(rp_op_download(call, sums, address, count * THREADS_A_PIECE * sizeof *sums));
        for (size_t i = 0; i < count; i++) {
            uint64_t *digest = &out_digests[(first + i) / sweep->pieces_a_slice];
            for (size_t thread = 0; thread < THREADS_A_PIECE; thread++)
                *digest += sums[i * THREADS_A_PIECE + thread];
        }
    }
    return NULL;
}

typedef struct {
    const rp_sweep *sweep;
    rp_target *target;
    uint64_t first, results; /* the first piece, and where its results are; 0 on `ref` */
    rp_sweep_row of_piece[PIECES_A_CHECK];
} batch;

static rp_error *check_piece(void *context, size_t index)
{
    batch *self = context;
    const rp_sweep *sweep = self->sweep;
    uint64_t first = (self->first + index) * sweep->piece;
    size_t count = RP_MIN(sweep->piece, sweep->cases - first);
    size_t width = rp_type_size(sweep->what.type), size = count * width;
    uint64_t address = self->results + index * sweep->piece * width;
    rp_target *target = self->target;
    void *mapped = NULL;
    if (self->results) RP_TRY(target->calls->map(target, address, size, RP_READ, &mapped));
    self->of_piece[index] = rp_sweep_check(sweep, first, count, mapped);
    return mapped ? target->calls->unmap(target, address, size, RP_READ, mapped) : NULL;
}

/* Fills in the rows that are not known, from the device's results or with no module the oracle's.
 */
static rp_error *check_unknown(rp_op_call *call)
{
    sweep_plan *plan = call->plan;
    const rp_sweep *sweep = &plan->sweep;
    uint64_t pieces = rp_divide_up(sweep->cases, sweep->piece), per_slice = sweep->pieces_a_slice;
    batch *work = RP_NEW(call->scratch, batch, 1);
    *work = (batch){.sweep = sweep, .target = call->target};
    for (uint64_t count; work->first < pieces; work->first += RP_MAX(count, 1)) {
        uint64_t most = RP_MIN(pieces - work->first, PIECES_A_CHECK);
        for (count = 0; count < most && !plan->known[(work->first + count) / per_slice];)
            count++;
        if (!count) continue;
        if (call->module && !work->results)
            RP_TRY(rp_op_workspace(call, "the results",
                                   most * sweep->piece * rp_type_size(sweep->what.type),
                                   &work->results));
        if (call->module) RP_TRY(launch_pieces(call, work->first, count, work->results, 0));
        rp_op_still_working(call);
        RP_TRY(rp_parallel_for(count, check_piece, work));
        for (uint64_t i = 0, piece = work->first; i < count; i++, piece++)
            if (piece % per_slice)
                rp_sweep_merge(&plan->rows[piece / per_slice], &work->of_piece[i]);
            else
                plan->rows[piece / per_slice] = work->of_piece[i];
    }
    memset(plan->known, true, sweep->rows * sizeof *plan->known);
    return rp_op_upload(call, call->out.items->address, plan->rows,
                        call->out.items->view.range.size);
}

static rp_error *run(rp_op_call *call)
{
    sweep_plan *plan = call->plan;
    size_t rows = plan->sweep.rows, changed = 0;
    uint64_t *digests = RP_NEW(call->scratch, uint64_t, rows);
    RP_TRY(take_digests(call, digests));
    /* The second pass depends on what changed, so it is no part of the step's time. */
    double seconds = call->seconds;
    for (size_t i = 0; i < rows; i++) {
        plan->known[i] &= plan->rows[i].digest == digests[i];
        if (!plan->known[i]) plan->rows[i] = (rp_sweep_row){0};
        changed += !plan->known[i];
    }
    rp_trace(call->target, "the oracle checks %zu of %zu slices", changed, rows);
    RP_TRY(check_unknown(call));
    call->seconds = seconds;
    for (size_t i = 0; i < rows; i++)
        if (plan->rows[i].digest != digests[i])
            return rp_fail(RP_VIOLATION, "slice %zu of %zu gave other results the second time", i,
                           rows);
    return NULL;
}

const rp_op rp_op_math_sweep = {
    .name = "MathSweep",
    .least_outputs = 1,
    .most_outputs = 1,
    .attributes = (const rp_op_attribute[]){{"function", RP_ATTRIBUTE_TEXT, true},
                                            {"type", RP_ATTRIBUTE_TEXT, true},
                                            {"random", RP_ATTRIBUTE_INTEGER, false},
                                            {"seed", RP_ATTRIBUTE_INTEGER, false},
                                            {0}},
    .check = check,
    .prepare = prepare,
    .prepare_oracle = prepare,
    .run = run,
    .oracle = check_unknown,
};
