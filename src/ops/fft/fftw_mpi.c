/* FFTW's interface for MPI, which gives each rank one slab, cut from the first or the second axis.
 */
#include "ops/fft/bricks.h"
#include "ops/fft/fftw.h"
#include "ops/fft/mpi.h"
#include "ops/fft/plan.h"

#include <fftw3.h>

/* From fftw3-mpi.h, which would need an MPI's header to build. */
enum { DEFAULT_BLOCK = 0, TRANSPOSED_IN = 1 << 29, TRANSPOSED_OUT = 1 << 30 };

typedef void *real_planner(int, const ptrdiff_t *, ptrdiff_t, ptrdiff_t, ptrdiff_t, void *, void *,
                           rp_mpi_group, unsigned);

typedef struct {
    const char *role, *soname, *prefix;
    void (*init)(void);
    ptrdiff_t (*local_size)(int, const ptrdiff_t *, ptrdiff_t, ptrdiff_t, ptrdiff_t, rp_mpi_group,
                            ptrdiff_t *, ptrdiff_t *, ptrdiff_t *, ptrdiff_t *);
    ptrdiff_t (*local_size_1d)(ptrdiff_t, ptrdiff_t, rp_mpi_group, int, unsigned, ptrdiff_t *,
                               ptrdiff_t *, ptrdiff_t *, ptrdiff_t *);
    void *(*general)(int, const ptrdiff_t *, ptrdiff_t, ptrdiff_t, ptrdiff_t, void *, void *,
                     rp_mpi_group, int, unsigned);
    real_planner *from_real, *to_real;
    rp_fftw_runner runner;
} fftw_mpi;

static fftw_mpi libraries[] = {
    [RP_FFTW_FLOAT] = {"FFT library for f32 on ranks", "libfftw3f_mpi.so.3", .prefix = "fftwf"},
    [RP_FFTW_DOUBLE] = {"FFT library for f64 on ranks", "libfftw3_mpi.so.3", .prefix = "fftw"},
};

typedef struct {
    rp_fft_plan plan;
    const fftw_mpi *library;
    rp_mpi_group group;
    ptrdiff_t blocks[2];
    unsigned flags;
} fftw_mpi_plan;

static rp_error *open_library(rp_op_call *call, const rp_fft *fft, rp_library *out_library)
{
    fftw_mpi *self = &libraries[rp_fftw_own(fft)];
    RP_TRY(rp_fftw_load(call, rp_fftw_own(fft)));
    rp_error *error = rp_op_library(call, self->role, self->soname, out_library);
    if (error && rp_mpi_load_for_all()) {
        rp_error_free(error);
        error = rp_op_library(call, self->role, self->soname, out_library);
    }
    RP_TRY(error);
    const rp_fftw_symbol symbols[] = {{"mpi_init", &self->init},
                                      {"mpi_local_size_many_transposed", &self->local_size},
                                      {"mpi_local_size_many_1d", &self->local_size_1d},
                                      {"mpi_plan_many_dft", &self->general},
                                      {"mpi_plan_many_dft_r2c", &self->from_real},
                                      {"mpi_plan_many_dft_c2r", &self->to_real},
                                      {0}};
    return rp_fftw_bind(out_library, self->prefix, symbols, &self->runner);
}

/* A side that is not cut counts as one slab, where it can be of the axis that the other's are not.
 */
static size_t slab_axis(const rp_fft *fft, bool is_output)
{
    enum { FIRST = 1 << 1, SECOND = 1 << 2 };
    unsigned cut = rp_fft_cut_axes(fft, is_output);
    if (cut || fft->rank == 1 || rp_fft_side_of(fft, is_output)->parts == 1)
        return cut == SECOND ? 2 : 1;
    return rp_fft_cut_axes(fft, !is_output) == FIRST ? 2 : 1;
}

/* The thickness of the first slab. */
static uint64_t block_of(const rp_fft *fft, bool is_output)
{
    size_t axis = slab_axis(fft, is_output);
    const rp_fft_brick *first = fft->bricks[is_output].items;
    while (first->lower[axis])
        first++;
    return first->side.view.shape.items[axis];
}

static rp_error *check_slabs(const rp_fft *fft, bool is_output)
{
    const char *name = rp_fft_side_name(is_output);
    size_t axis = slab_axis(fft, is_output);
    if (rp_fft_cut_axes(fft, is_output) & ~(1U << axis))
        return rp_fail(
            RP_DECLINED,
            "FFTW takes only slabs of the first or the second length, and the %s's bricks are not",
            name);
    if (axis == 2 && rp_fft_side_of(fft, is_output)->parts == 1)
        return rp_fail(RP_DECLINED, "FFTW cuts the real side only on its first length");
    uint64_t block = block_of(fft, is_output);
    RP_EACH (slab, fft->bricks[is_output])
        if (slab->lower[axis] % block || slab->side.view.shape.items[axis] > block)
            return rp_fail(RP_DECLINED,
                           "FFTW needs slabs of one thickness, of which only the last may be "
                           "thinner, and brick %td of the %s does not fit that",
                           slab - fft->bricks[is_output].items, name);
    return NULL;
}

/* Slabs with the same position must be on the same rank, and no others. */
static rp_error *check_ranks(const rp_fft *fft)
{
    RP_SCRATCH(scratch);
    rp_indices ranks = {0}, positions = {0};
    for (size_t is_output = 0; is_output < 2; is_output++)
        RP_EACH (slab, fft->bricks[is_output]) {
            uint64_t position = rp_fft_slab_position(fft->bricks[is_output], slab);
            for (size_t i = 0; i < ranks.count; i++)
                if ((ranks.items[i] == slab->rank) != (positions.items[i] == position))
                    return rp_fail(RP_DECLINED,
                                   "FFTW gives each rank one slab of the input and one "
                                   "of the output, in the same order");
            *RP_PUSH(scratch, ranks) = slab->rank;
            *RP_PUSH(scratch, positions) = position;
        }
    return NULL;
}

/* The batch varies fastest, the axis that is cut slowest, and real rows are always padded. */
static void lay_out(rp_arena *arena, const rp_fft *fft, size_t cut_axis, rp_fft_side *slab)
{
    rp_view *view = &slab->view;
    RP_UNSHARE(arena, view->strides);
    view->range.offset = slab->second_offset = 0;
    view->strides.items[0] = 1;
    uint64_t stride = fft->lengths[0];
    for (size_t place = fft->rank; place; place--) {
        size_t axis = cut_axis == 2 && place <= 2 ? 3 - place : place;
        uint64_t extent = view->shape.items[axis];
        view->strides.items[axis] = stride;
        stride *= axis == fft->rank && slab->parts == 1 ? rp_fft_padded_row(extent) : extent;
    }
    rp_fft_measure(slab);
}

static rp_error *arrange(rp_op_call *call, rp_fft *fft)
{
    RP_TRY(rp_fftw_check_support(fft));
    if (fft->in.planar || fft->out.planar)
        return rp_fail(RP_DECLINED, "FFTW does not distribute planar data (CP, HP)");
    bool asks_for_layout = rp_fft_asks_for_layout(fft);
    rp_fft_choose_fields(call->arena, fft, RP_FFT_ALL_BUT_LAST);
    bool names_ranks = rp_fft_rank_count(fft) > 1;
    if (asks_for_layout)
        rp_op_warn(call, "FFTW lays each slab out itself, so the token's strides are not used");
    if (!names_ranks && fft->bricks[0].count == 1 && fft->bricks[1].count == 1) {
        rp_op_warn(call,
                   "FFTW has no devices, and neither side is cut, so one process does it all");
        for (size_t is_output = 0; is_output < 2; is_output++)
            *fft->bricks[is_output].items =
                rp_fft_whole_brick(call->arena, fft, is_output, fft->in_place);
        return NULL;
    }
    if (fft->real && fft->rank == 1)
        return rp_fail(RP_DECLINED, "FFTW does not distribute a real transform of one dimension");
    /* It leaves such an axis out, and then takes the next for the one that is cut. */
    for (size_t axis = 1; axis <= fft->rank; axis++)
        if (fft->lengths[axis] == 1)
            return rp_fail(RP_DECLINED,
                           "FFTW does not distribute a transform that has a length of 1");
    RP_TRY(check_slabs(fft, false));
    RP_TRY(check_slabs(fft, true));
    /* It makes a plan for two thicknesses too, which gives wrong numbers or writes out of bounds.
     */
    if (slab_axis(fft, false) == slab_axis(fft, true) &&
        block_of(fft, false) != block_of(fft, true))
        return rp_fail(
            RP_DECLINED,
            "FFTW cuts one length in one way, and the input's slabs are not the output's");
    for (size_t is_output = 0; is_output < 2; is_output++) {
        size_t axis = slab_axis(fft, is_output);
        RP_EACH (slab, fft->bricks[is_output]) {
            if (!names_ranks) slab->rank = rp_fft_slab_position(fft->bricks[is_output], slab);
            lay_out(call->arena, fft, axis, &slab->side);
        }
    }
    if (!names_ranks) rp_op_warn(call, "FFTW has no devices, so each slab has a rank of its own");
    return check_ranks(fft);
}

static int sign_of(const rp_fft *fft)
{
    return fft->inverse ? FFTW_BACKWARD : FFTW_FORWARD;
}

static void lengths_of(const uint64_t *axes, size_t rank, ptrdiff_t *out_lengths)
{
    for (size_t i = 0; i < rank; i++)
        out_lengths[i] = (ptrdiff_t)axes[i + 1];
}

static rp_error *execute(rp_fft_plan *plan, rp_op_call *call, const uint64_t *in,
                         const uint64_t *out)
{
    const fftw_mpi_plan *self = (fftw_mpi_plan *)plan;
    const rp_fft *fft = plan->fft;
    const fftw_mpi *library = self->library;
    ptrdiff_t lengths[RP_FFT_MOST_RANK], batch = (ptrdiff_t)fft->lengths[0];
    lengths_of(fft->lengths, fft->rank, lengths);
    rp_fftw_plan made = {&library->runner, NULL};
    if (fft->real)
        made.handle = (fft->inverse ? library->to_real : library->from_real)(
            (int)fft->rank, lengths, batch, self->blocks[0], self->blocks[1], (void *)*in,
            (void *)*out, self->group, self->flags);
    else
        made.handle =
            library->general((int)fft->rank, lengths, batch, self->blocks[0], self->blocks[1],
                             (void *)*in, (void *)*out, self->group, sign_of(fft), self->flags);
    if (!made.handle) return rp_fail(RP_UNSUPPORTED, "FFTW has no plan for these slabs");
    rp_mpi_meet(self->group);
    rp_error *error = rp_op_time(call, rp_fftw_execute, &made);
    library->runner.destroy(made.handle);
    return error;
}

/* In one dimension, FFTW chooses the slabs. */
static rp_error *measure_1d(fftw_mpi_plan *self)
{
    const rp_fft *fft = self->plan.fft;
    ptrdiff_t extents[2], starts[2];
    self->plan.least_reals =
        2 * (uint64_t)self->library->local_size_1d(
                (ptrdiff_t)fft->lengths[1], (ptrdiff_t)fft->lengths[0], self->group, sign_of(fft),
                self->flags, extents, starts, extents + 1, starts + 1);
    for (size_t is_output = 0; is_output < 2; is_output++) {
        const rp_fft_brick *slab = self->plan.bricks[is_output].items;
        if ((uint64_t)extents[is_output] != slab->side.view.shape.items[1] ||
            (slab->side.count && (uint64_t)starts[is_output] != slab->lower[1]))
            return rp_fail(
                RP_UNSUPPORTED,
                "in one dimension FFTW chooses the slabs, and gives this rank %td elements of "
                "the %s from %td",
                extents[is_output], rp_fft_side_name(is_output), starts[is_output]);
    }
    return NULL;
}

static void measure(fftw_mpi_plan *self)
{
    const rp_fft *fft = self->plan.fft;
    ptrdiff_t lengths[RP_FFT_MOST_RANK], blocks[3] = {DEFAULT_BLOCK}, unused[4];
    lengths_of(rp_fft_side_of(fft, !fft->inverse)->view.shape.items, fft->rank, lengths);
    for (size_t is_output = 0; is_output < 2; is_output++) {
        size_t axis = slab_axis(fft, is_output);
        blocks[axis] = self->blocks[is_output] = (ptrdiff_t)block_of(fft, is_output);
        if (axis == 2) self->flags |= is_output ? TRANSPOSED_OUT : TRANSPOSED_IN;
    }
    self->plan.least_reals =
        2 * (uint64_t)self->library->local_size((int)fft->rank, lengths, (ptrdiff_t)fft->lengths[0],
                                                blocks[1], blocks[2], self->group, unused,
                                                unused + 1, unused + 2, unused + 3);
    /* That leaves out a side that is not cut, although both arrays must have room for it. */
    for (size_t is_output = 0; is_output < 2; is_output++) {
        rp_fft_side slab = self->plan.bricks[is_output].items->side;
        uint64_t row = slab.view.shape.items[fft->rank];
        uint64_t reals =
            slab.parts == 1 && row ? slab.count / row * rp_fft_padded_row(row) : 2 * slab.count;
        self->plan.least_reals = RP_MAX(self->plan.least_reals, reals);
    }
}

static rp_error *plan_new(rp_op_call *call, const rp_fft *fft, uint64_t rank,
                          rp_fft_plan **out_plan)
{
    if (rp_fft_rank_count(fft) == 1) return rp_fft_host_plan_new(call, fft, out_plan);
    fftw_mpi_plan *self = RP_NEW(call->arena, fftw_mpi_plan, 1);
    *self = (fftw_mpi_plan){
        {fft, .in_place = fft->in_place, .type = rp_fftw_type(fft), .execute = execute},
        &libraries[rp_fftw_own(fft)],
        .flags = FFTW_ESTIMATE};
    uint64_t position = RP_NONE;
    for (size_t is_output = 0; is_output < 2; is_output++) {
        rp_fft_bricks *own = &self->plan.bricks[is_output];
        *own = rp_fft_bricks_on(call->arena, fft->bricks[is_output], rank);
        if (own->count) position = rp_fft_slab_position(fft->bricks[is_output], own->items);
        /* FFTW works in both arrays, even on a rank that has no slab of one. */
        const uint64_t nothing[RP_FFT_MOST_AXES] = {0};
        if (!own->count)
            *RP_PUSH(call->arena, *own) =
                rp_fft_brick_of(call->arena, fft, is_output, nothing, nothing, false);
    }
    self->group = rp_mpi_join(position != RP_NONE, position);
    *out_plan = position == RP_NONE ? NULL : &self->plan;
    if (!*out_plan) return NULL;
    self->library->init();
    if (fft->rank == 1) return measure_1d(self);
    measure(self);
    return NULL;
}

const rp_fft_distributor rp_fft_by_fftw = {arrange, open_library, plan_new};
