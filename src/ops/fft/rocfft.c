/* rocFFT's own interface, for what hipFFT does not pass on: fields, ranks and callbacks. */
#include "ops/fft/bricks.h"
#include "ops/fft/callbacks.h"
#include "ops/fft/devices.h"
#include "ops/fft/mpi.h"
#include "ops/fft/plan.h"
#include "ops/vendor.h"

#include <string.h>

#define ROLE "FFT library for bricks and callbacks"

static const rp_vendor_library LIBRARY = {
    .role = ROLE,
    .sonames = {RP_ROCFFT_SONAMES, NULL},
    .statuses = (const rp_vendor_status[]){RP_ROCFFT_STATUSES(RP_VENDOR_STATUS){0}},
};

typedef struct {
    RP_ROCFFT_CALLS(RP_VENDOR_FIELD)
    RP_ROCFFT_NEWER_CALLS(RP_VENDOR_FIELD)
} rocfft_calls;

static rocfft_calls rocfft = {RP_ROCFFT_CALLS(RP_VENDOR_NAMES)
                                  RP_ROCFFT_NEWER_CALLS(RP_VENDOR_NAMES)};

static char version[128];

#define ROCFFT(call, field, ...) RP_VENDOR_CALL(call, &LIBRARY, rocfft.field, __VA_ARGS__)

typedef struct {
    rp_fft_plan plan;
    rp_fft fft; /* with the driver's numbers for its devices */
    rp_fft_devices devices;
    rp_op_call *call, *home; /* the second's device is current, and has a side without a field */
    bool has_ranks;
    rp_mpi_group group;
    void *handle, *info;
    uint64_t *addresses[2];
} rocfft_plan;

static rp_error *open_library(rp_op_call *call, const rp_fft *fft, rp_library *out_library)
{
    (void)fft;
    static bool is_set_up;
    RP_TRY(rp_vendor_open(call, &LIBRARY, &rocfft, offsetof(rocfft_calls, field_create),
                          sizeof rocfft));
    RP_TRY(ROCFFT(call, version, version, sizeof version - 1));
    rp_op_note_library(call, ROLE, NULL, version);
    if (!is_set_up)
        RP_TRY(rp_vendor_error(call, &LIBRARY, &rocfft.setup.symbol, rocfft.setup.call()));
    is_set_up = true;
    return rp_op_library(call, ROLE, RP_ROCFFT_SONAMES, out_library);
}

/* Each rank's input bricks are paired with its output bricks, in order. */
static bool bricks_pair_up(const rp_fft *fft)
{
    RP_SCRATCH(scratch);
    rp_fft_bricks in = fft->bricks[0], out = fft->bricks[1];
    bool *taken = RP_NEW(scratch, bool, out.count);
    RP_EACH (brick, in) {
        size_t i = 0;
        while (i < out.count && (taken[i] || out.items[i].rank != brick->rank))
            i++;
        if (i == out.count || out.items[i].device != brick->device) return false;
        taken[i] = true;
    }
    return in.count == out.count;
}

static rp_error *arrange(rp_op_call *call, rp_fft *fft)
{
    if (fft->gpus && rp_fft_asks_for_layout(fft))
        rp_op_warn(call,
                   "with multigpu, each device's part has no gaps, whatever the token's layout");
    rp_fft_choose_fields(call->arena, fft, RP_FFT_NEARLY_EQUAL);
    bool has_ranks = rp_fft_rank_count(fft) > 1;
    if (fft->in.planar || fft->out.planar)
        return rp_fail(RP_DECLINED, "planar data (CP, HP) goes with neither bricks nor callbacks");
    if (has_ranks && !(fft->has_field[0] && fft->has_field[1]))
        return rp_fail(RP_DECLINED, "on several ranks, rocFFT needs both an ifield and an ofield");
    if (has_ranks && fft->callbacks)
        return rp_fail(RP_DECLINED, "rocFFT does not support callbacks (CB) on several ranks");
    if (fft->in_place && !bricks_pair_up(fft))
        return rp_fail(RP_DECLINED, "in place, rocFFT needs an output brick for each input brick, "
                                    "on the same rank and device");
    rp_library library;
    RP_TRY(open_library(call, fft, &library));
    if (rp_fft_is_distributed(fft) && !rocfft.field_create.call)
        return rp_fail(RP_UNSUPPORTED, "rocFFT has fields of bricks from ROCm 6.0");
    /* Its planner crashes on them, and its own tests leave them out. */
    if (rp_fft_is_distributed(fft) && fft->real && fft->in_place &&
        strverscmp(version, "1.0.37") < 0)
        return rp_fail(RP_UNSUPPORTED,
                       "up to ROCm 7.2, rocFFT does no real transform of bricks in place");
    if (has_ranks && !(rocfft.set_communicator.call && rp_mpi_is_loaded_by(&library)))
        return rp_fail(RP_UNSUPPORTED,
                       "bricks on several ranks need a rocFFT that is built with MPI, "
                       "and %s is not",
                       library.path);
    return NULL;
}

/* Out of place, rocFFT does a complex transform's whole axes on each brick, and then exchanges
 * data. If no rank has two devices, it takes each to have one brick, and fails or gives wrong
 * numbers. */
static bool exchanges_within_device(const rp_fft *fft)
{
    unsigned lengths = (2U << fft->rank) - 2;
    unsigned in = rp_fft_cut_axes(fft, false) & lengths, out = rp_fft_cut_axes(fft, true);
    if (fft->real || fft->in_place || !fft->has_field[1] || in == lengths || !(in & ~out))
        return false;
    bool shares = false;
    for (size_t is_output = 0; is_output < 2; is_output++)
        RP_EACH (brick, fft->bricks[is_output])
            for (const rp_fft_brick *other = fft->bricks[is_output].items; other < brick; other++) {
                if (other->rank == brick->rank && other->device != brick->device) return false;
                shares |= other->rank == brick->rank;
            }
    return shares;
}

static void reverse(const uint64_t *items, size_t count, size_t *out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = items[count - 1 - i];
}

static rp_error *add_bricks(const rocfft_plan *self, bool is_output, void *field)
{
    size_t axes = self->fft.rank + 1;
    RP_EACH (it, self->plan.bricks[is_output]) {
        size_t lower[RP_FFT_MOST_AXES], upper[RP_FFT_MOST_AXES], strides[RP_FFT_MOST_AXES];
        reverse(it->lower, axes, lower);
        reverse(it->side.view.shape.items, axes, upper);
        reverse(it->side.view.strides.items, axes, strides);
        for (size_t i = 0; i < axes; i++)
            upper[i] += lower[i];
        void *brick;
        RP_TRY(
            ROCFFT(self->call, brick_create, &brick, lower, upper, strides, axes, (int)it->device));
        rp_error *error = ROCFFT(self->call, field_add, field, brick);
        rocfft.brick_destroy.call(brick);
        RP_TRY(error);
    }
    return NULL;
}

static rp_error *add_field(const rocfft_plan *self, bool is_output, void *description)
{
    void *field;
    RP_TRY(ROCFFT(self->call, field_create, &field));
    rp_error *error = add_bricks(self, is_output, field);
    if (!error)
        error = is_output ? ROCFFT(self->call, add_output, description, field)
                          : ROCFFT(self->call, add_input, description, field);
    rocfft.field_destroy.call(field);
    return error;
}

static int array_type(const rp_fft *fft, const rp_fft_side *side)
{
    if (side->parts == 1) return RP_ROCFFT_array_type_real;
    return fft->real ? RP_ROCFFT_array_type_hermitian_interleaved
                     : RP_ROCFFT_array_type_complex_interleaved;
}

static rp_error *describe(rocfft_plan *self, void *description)
{
    const rp_fft *fft = &self->fft;
    size_t strides[2][RP_FFT_MOST_AXES] = {{0}}, counts[2] = {0};
    for (size_t is_output = 0; is_output < 2; is_output++) {
        if (fft->has_field[is_output]) {
            RP_TRY(add_field(self, is_output, description));
            continue;
        }
        reverse(rp_fft_side_of(fft, is_output)->view.strides.items, fft->rank + 1,
                strides[is_output]);
        counts[is_output] = fft->rank;
    }
    RP_TRY(ROCFFT(self->call, set_layout, description, array_type(fft, &fft->in),
                  array_type(fft, &fft->out), NULL, NULL, counts[0], counts[0] ? strides[0] : NULL,
                  strides[0][fft->rank], counts[1], counts[1] ? strides[1] : NULL,
                  strides[1][fft->rank]));
    if (fft->scale != 1) RP_TRY(ROCFFT(self->call, set_scale, description, fft->scale));
    if (!self->has_ranks) return NULL;
    return ROCFFT(self->call, set_communicator, description, RP_ROCFFT_comm_mpi, &self->group);
}

static rp_error *create(rocfft_plan *self)
{
    const rp_fft *fft = &self->fft;
    const int kinds[2][2] = {
        {RP_ROCFFT_transform_type_complex_forward, RP_ROCFFT_transform_type_complex_inverse},
        {RP_ROCFFT_transform_type_real_forward, RP_ROCFFT_transform_type_real_inverse}};
    int precision = fft->type == RP_F16   ? RP_ROCFFT_precision_half
                    : fft->type == RP_F32 ? RP_ROCFFT_precision_single
                                          : RP_ROCFFT_precision_double;
    size_t lengths[RP_FFT_MOST_AXES];
    reverse(fft->lengths, fft->rank + 1, lengths);
    void *description;
    RP_TRY(rp_fft_enter(self->home));
    RP_TRY(ROCFFT(self->call, description_create, &description));
    rp_error *error = describe(self, description);
    if (!error)
        error = ROCFFT(self->call, plan_create, &self->handle,
                       fft->in_place ? RP_ROCFFT_placement_inplace : RP_ROCFFT_placement_notinplace,
                       kinds[fft->real][fft->inverse], precision, fft->rank, lengths,
                       fft->lengths[0], description);
    rocfft.description_destroy.call(description);
    RP_TRY(error);
    return ROCFFT(self->call, info_create, &self->info);
}

/* Each brick gets the function and the data that lie on its own device. */
static rp_error *set_callbacks(rocfft_plan *self)
{
    rp_arena *arena = self->call->arena;
    struct {
        uint64_t functions[2], data;
    } *on = rp_arena_allocate(arena, self->devices.count, sizeof *on);
    for (size_t i = 0; i < self->devices.count; i++) {
        rp_op_call *device = self->devices.calls[i];
        if (!device) continue;
        RP_TRY(rp_fft_enter(device));
        for (size_t is_store = 0; is_store < 2; is_store++)
            RP_TRY(
                rp_fft_callback_address(device, &self->fft, is_store, &on[i].functions[is_store]));
        RP_TRY(rp_fft_callback_data(device, &on[i].data));
        self->call->module = device->module;
    }
    for (size_t is_store = 0; is_store < 2; is_store++) {
        rp_indices functions = {0}, data = {0};
        RP_EACH (brick, self->plan.bricks[is_store]) {
            *RP_PUSH(arena, functions) = on[brick->device].functions[is_store];
            *RP_PUSH(arena, data) = on[brick->device].data;
        }
        RP_TRY(is_store ? ROCFFT(self->call, set_store, self->info, functions.items, data.items, 0)
                        : ROCFFT(self->call, set_load, self->info, functions.items, data.items, 0));
    }
    return NULL;
}

/* rocFFT has one status for all that it cannot do. Where the token is not run as it is written,
 * that must not count against the library. */
static rp_error *excuse_sharing(const rocfft_plan *self, rp_error *error)
{
    if (!error || error->code != RP_FAILED || !self->devices.are_too_few) return error;
    error->code = RP_DECLINED;
    return rp_wrap(error,
                   "there are too few devices, and rocFFT does not let these bricks share one");
}

static rp_error *transform(void *context)
{
    const rocfft_plan *self = context;
    return excuse_sharing(self, ROCFFT(self->call, execute, self->handle, self->addresses[0],
                                       self->addresses[1], self->info));
}

/* With fields, it would use one workspace for all devices at once, so it allocates its own. */
static rp_error *give_workspace(const rocfft_plan *self, rp_op_call *call)
{
    size_t size = 0;
    uint64_t workspace;
    if (self->fft.own_workspace || rp_fft_is_distributed(&self->fft)) return NULL;
    RP_TRY(ROCFFT(call, workspace_size, self->handle, &size));
    RP_TRY(rp_op_workspace(call, "the FFT workspace", size, &workspace));
    return size ? ROCFFT(call, set_workspace, self->info, workspace, size) : NULL;
}

static rp_error *execute(rp_fft_plan *plan, rp_op_call *call, const uint64_t *in,
                         const uint64_t *out)
{
    rocfft_plan *self = (rocfft_plan *)plan;
    for (size_t is_output = 0; is_output < 2; is_output++) {
        rp_fft_bricks bricks = plan->bricks[is_output];
        self->addresses[is_output] = RP_NEW(call->scratch, uint64_t, bricks.count + 1);
        for (size_t i = 0; i < bricks.count; i++)
            self->addresses[is_output][i] =
                (is_output ? out : in)[i] + bricks.items[i].side.view.range.offset;
    }
    RP_TRY(give_workspace(self, call));
    RP_TRY(rp_fft_devices_wait(self->devices));
    if (self->has_ranks) rp_mpi_meet(self->group);
    return rp_fft_devices_time(call, self->devices, self->home, transform, self);
}

static void destroy(void *resource)
{
    const rocfft_plan *self = resource;
    if (self->info) rocfft.info_destroy.call(self->info);
    if (self->handle) rocfft.plan_destroy.call(self->handle);
}

static rp_error *plan_new(rp_op_call *call, const rp_fft *fft, uint64_t rank,
                          rp_fft_plan **out_plan)
{
    rocfft_plan *self = RP_NEW(call->arena, rocfft_plan, 1);
    *self = (rocfft_plan){.fft = *fft, .call = call, .has_ranks = rp_fft_rank_count(fft) > 1};
    RP_TRY(rp_fft_devices_open(call, &self->fft, rank, &self->devices));
    if (self->devices.are_too_few && exchanges_within_device(&self->fft))
        return rp_fail(RP_DECLINED, "there are too few devices, and rocFFT cannot exchange data "
                                    "among bricks that share one");
    rp_fft_plan *plan = &self->plan;
    *plan = (rp_fft_plan){&self->fft, .in_place = fft->in_place, .devices = self->devices.calls,
                          .type = fft->type, .execute = execute};
    for (size_t is_output = 0; is_output < 2; is_output++) {
        plan->bricks[is_output] = rp_fft_bricks_on(call->arena, self->fft.bricks[is_output], rank);
        if (plan->bricks[is_output].count && (!self->home || !fft->has_field[is_output]))
            self->home = self->devices.calls[plan->bricks[is_output].items->device];
    }
    *out_plan = self->home ? plan : NULL;
    if (self->has_ranks) self->group = rp_mpi_join(self->home, rank);
    if (!self->home) return NULL;
    rp_arena_defer(call->arena, destroy, self);
    rp_error *error = excuse_sharing(self, create(self));
    if (!error && fft->callbacks) error = set_callbacks(self);
    return rp_error_first(error, rp_fft_enter(call));
}

const rp_fft_distributor rp_fft_by_rocfft = {arrange, open_library, plan_new};
