#include "ops/fft/split.h"

#include "ops/fft/bricks.h"
#include "ops/fft/elements.h"
#include "ops/fft/fftw.h"
#include "ops/oracle.h"

/* A transform is linear, so its inverse turns the output's error into the input's that would give
 * it.
 */
static rp_error *transform_back(rp_arena *arena, const rp_fft *fft, const void *expected,
                                const void *actual, double **out_errors)
{
    rp_fft back = *fft;
    back.inverse = !fft->inverse;
    back.in = rp_fft_dense_side(arena, &back, false, false);
    back.out = rp_fft_dense_side(arena, &back, true, false);
    double *errors;
    rp_fftw_plan plan;
    RP_TRY(rp_host_memory(arena, back.in.count * back.in.parts, sizeof *errors, &errors));
    RP_TRY(rp_host_memory(arena, back.out.count * back.out.parts, sizeof *errors, out_errors));
    RP_TRY(rp_fftw_plan_new(arena, RP_FFTW_DOUBLE, &back, errors, *out_errors, &plan));
    for (uint64_t i = 0; i < back.in.count * back.in.parts; i++)
        errors[i] = rp_fft_load(fft->type, actual, i) - rp_fft_load(fft->type, expected, i);
    return rp_fftw_execute(&plan);
}

typedef struct {
    const rp_fft_side *whole;
    const rp_fft_brick *brick;
    const double *errors;
    double squares;
} error_sum;

static void add_row(void *context, uint64_t index, uint64_t position, uint64_t count)
{
    (void)position;
    error_sum *self = context;
    const double *row =
        self->errors + self->whole->parts * rp_fft_index_in_whole(self->whole, self->brick, index);
    for (uint64_t i = 0; i < count * self->whole->parts; i++)
        self->squares += row[i] * row[i];
}

/* Rounding spreads evenly, so one brick's mean square must be far above that of the rest. */
static uint64_t find_source(const void *context, const void *expected, const void *actual)
{
    enum { LEAST_RATIO = 100 };
    RP_SCRATCH(scratch);
    const rp_fft *fft = context;
    double *errors;
    rp_error *error = transform_back(scratch, fft, expected, actual, &errors);
    if (error) {
        rp_error_free(error);
        return RP_NONE;
    }
    error_sum worst = {.brick = fft->bricks[0].items};
    double total = 0;
    RP_EACH (brick, fft->bricks[0]) {
        error_sum sum = {&fft->in, brick, errors, 0};
        rp_fft_walk(&brick->side.view, 0, brick->side.count, add_row, &sum);
        total += sum.squares;
        if (sum.squares > worst.squares) worst = sum;
    }
    double inside = (double)worst.brick->side.count, outside = (double)fft->in.count - inside;
    bool stands_out = worst.squares / inside > LEAST_RATIO * (total - worst.squares) / outside;
    return stands_out ? worst.brick->number : RP_NONE;
}

void rp_fft_describe_split(rp_op_call *call, const rp_fft *fft, rp_strings hosts)
{
    rp_op_split *split = &call->split;
    split->shape = fft->out.view.shape;
    for (size_t is_output = 0; is_output < 2; is_output++)
        RP_EACH (brick, fft->bricks[is_output])
            *RP_PUSH(call->arena, *(is_output ? &split->bricks : &split->input_bricks)) =
                (rp_op_brick){brick->lower, brick->side.view.shape.items, brick->rank,
                              call->target->is_host ? RP_NONE : brick->device,
                              hosts.count ? hosts.items[brick->rank] : NULL};
    if (fft->bricks[0].count == 1) return;
    /* A GPU's verdict needs no FFTW, and only says less without it. */
    rp_error *absent = rp_fftw_open(call->arena, RP_FFTW_DOUBLE, &(rp_component){0});
    if (!absent) split->find_source = find_source;
    split->context = fft;
    rp_error_free(absent);
}
