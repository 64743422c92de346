/* cuFFT's plans for several GPUs. It has one way to cut each transform, and holds the parts itself.
 */
#include "ops/fft/bricks.h"
#include "ops/fft/devices.h"
#include "ops/fft/gpu.h"

#include <inttypes.h>

enum { MOST_GPUS = 16 };

typedef struct {
    rp_fft_plan plan;
    rp_op_call *call;
    rp_fft_devices devices;
    RP_FFT_PLAN handle;
    int formats[2]; /* of the input, and of the output if the transform does not work in place */
    bool reorders;  /* the output is copied, to be cut as the input was */
    rp_cufft_array *arrays[2];
} cufft_plan;

static size_t cut_axis(const rp_fft *fft, bool is_output)
{
    return (size_t)__builtin_ctz(rp_fft_cut_axes(fft, is_output) | 1U << RP_FFT_MOST_AXES);
}

static const char *unlike_its_axes(const rp_fft *fft)
{
    unsigned in = rp_fft_cut_axes(fft, false), out = rp_fft_cut_axes(fft, true);
    enum { BATCH = 1, FIRST = 2, SECOND = 4 };
    if (fft->lengths[0] > 1)
        return in == BATCH && out == BATCH ? NULL
                                           : "a batch only among its transforms, on both sides";
    for (size_t axis = 1; axis <= fft->rank; axis++)
        if (fft->lengths[axis] == 1) return "no single transform that has a length of 1";
    if (fft->real && fft->rank == 1) return "no single real transform of one dimension";
    if (fft->real && fft->rank == 2)
        return (fft->inverse ? out : in) == FIRST && (fft->inverse ? in : out) == SECOND
                   ? NULL
                   : "a real transform of two dimensions only on the real side's first length and "
                     "the other side's second";
    return (in == FIRST && (out == FIRST || out == SECOND)) || (in == SECOND && out == FIRST)
               ? NULL
               : "both sides into slabs of the first length, or one of them of the second";
}

static rp_error *check_slabs(const rp_fft *fft)
{
    const char *rule = unlike_its_axes(fft);
    if (rule) return rp_fail(RP_DECLINED, "cuFFT cuts %s", rule);
    size_t count = fft->bricks[0].count;
    if (count > MOST_GPUS || fft->bricks[1].count != count)
        return rp_fail(RP_DECLINED, "cuFFT cuts both sides into as many slabs, and at most %d",
                       MOST_GPUS);
    uint64_t devices[MOST_GPUS] = {0};
    for (size_t is_output = 0; is_output < 2; is_output++) {
        rp_fft_bricks slabs = fft->bricks[is_output];
        size_t axis = cut_axis(fft, is_output);
        uint64_t length = rp_fft_side_of(fft, is_output)->view.shape.items[axis];
        RP_EACH (slab, slabs) {
            size_t position = rp_fft_slab_position(slabs, slab);
            uint64_t start = rp_fft_slab_start(RP_FFT_NEARLY_EQUAL, length, count, position);
            if (!is_output) devices[position] = slab->device;
            if (slab->lower[axis] != start)
                return rp_fail(
                    RP_DECLINED,
                    "cuFFT chooses the slabs, and starts brick %td of the %s at %" PRIu64,
                    slab - slabs.items, rp_fft_side_name(is_output), start);
            if (slab->device != devices[position])
                return rp_fail(
                    RP_DECLINED,
                    "cuFFT has the slabs of both sides on the same devices, in the same order");
        }
    }
    return NULL;
}

static rp_error *arrange(rp_op_call *call, rp_fft *fft)
{
    const char *lacking = NULL;
    if (fft->in.planar || fft->out.planar) lacking = "planar data (CP, HP)";
    if (fft->type == RP_F16) lacking = "half precision";
    if (fft->scale != 1) lacking = "a scale factor (scale)";
    if (fft->callbacks) lacking = "callbacks (CB)";
    if (lacking) return rp_fail(RP_DECLINED, "on several GPUs, cuFFT does not support %s", lacking);
    if (rp_fft_rank_count(fft) > 1)
        return rp_fail(RP_DECLINED,
                       "bricks on several ranks need cuFFTMp, which reprise does not call");
    if (rp_fft_asks_for_layout(fft))
        rp_op_warn(call, "cuFFT lays each slab out itself, so the token's strides are not used");
    if (!fft->in_place && fft->lengths[0] == 1)
        rp_op_warn(
            call,
            "on several GPUs, cuFFT does a single transform in place, although the token says op");
    rp_fft_choose_fields(call->arena, fft, RP_FFT_NEARLY_EQUAL);
    return check_slabs(fft);
}

static void free_array(void *array)
{
    rp_fft_gpu.free_array.call(array);
}

/* Poisoned, since the memory may still hold the last run's result. */
static rp_error *array_new(const cufft_plan *self, rp_op_call *call, int format,
                           rp_cufft_array **out_array)
{
    RP_TRY(RP_FFT_GPU(call, allocate_array, self->handle, out_array, format));
    rp_arena_defer(call->scratch, free_array, *out_array);
    const rp_cufft_parts *parts = (*out_array)->parts;
    for (int i = 0; i < parts->count; i++) {
        const rp_op_call *device = self->devices.calls[parts->devices[i]];
        RP_TRY(rp_fft_enter(device));
        RP_TRY(device->target->calls->fill(device->target, parts->addresses[i], parts->sizes[i],
                                           (rp_bytes){&(uint8_t){RP_FFT_POISON}, 1}));
    }
    RP_TRY(rp_fft_devices_wait(self->devices));
    return rp_fft_enter(call);
}

static rp_error *transform(void *context)
{
    const cufft_plan *self = context;
    rp_cufft_array *in = self->arrays[0], *out = self->arrays[1];
    RP_TRY(RP_FFT_GPU(self->call, execute_arrays, self->handle, in, self->reorders ? in : out,
                      self->plan.fft->inverse ? RP_FFT_INVERSE : RP_FFT_FORWARD));
    if (!self->reorders) return NULL;
    return RP_FFT_GPU(self->call, copy_array, self->handle, out, in,
                      RP_CUFFT_COPY_DEVICE_TO_DEVICE);
}

static rp_error *execute(rp_fft_plan *plan, rp_op_call *call, const uint64_t *in,
                         const uint64_t *out)
{
    cufft_plan *self = (cufft_plan *)plan;
    RP_TRY(array_new(self, call, self->formats[0], &self->arrays[0]));
    self->arrays[1] = self->arrays[0];
    if (self->reorders || self->formats[1] == RP_CUFFT_XT_FORMAT_OUTPUT)
        RP_TRY(array_new(self, call, self->formats[1], &self->arrays[1]));
    RP_TRY(RP_FFT_GPU(call, copy_array, self->handle, self->arrays[0], (void *)*in,
                      RP_CUFFT_COPY_HOST_TO_DEVICE));
    RP_TRY(rp_fft_devices_wait(self->devices));
    RP_TRY(rp_fft_devices_time(call, self->devices, call, transform, self));
    RP_TRY(RP_FFT_GPU(call, copy_array, self->handle, (void *)*out, self->arrays[1],
                      RP_CUFFT_COPY_DEVICE_TO_HOST));
    RP_TRY(rp_fft_devices_wait(self->devices));
    return rp_fft_enter(call);
}

static rp_error *create(cufft_plan *self, const rp_fft *placed)
{
    rp_op_call *call = self->call;
    int numbers[MOST_GPUS];
    RP_EACH (slab, placed->bricks[0])
        numbers[rp_fft_slab_position(placed->bricks[0], slab)] = (int)slab->device;
    RP_TRY(rp_fft_gpu_create(call, &self->handle));
    RP_TRY(RP_FFT_GPU(call, set_gpus, self->handle, (int)placed->bricks[0].count, numbers));
    int64_t lengths[RP_FFT_MOST_RANK];
    for (size_t i = 0; i < placed->rank; i++)
        lengths[i] = (int64_t)placed->lengths[i + 1];
    int in = rp_vendor_type(placed->in.view.type), out = rp_vendor_type(placed->out.view.type);
    size_t workspace_sizes[MOST_GPUS];
    int status = rp_fft_gpu.plan.call(self->handle, (int)placed->rank, lengths, NULL, 1, 0, in,
                                      NULL, 1, 0, out, (int64_t)placed->lengths[0], workspace_sizes,
                                      placed->in.parts == 2 ? in : out);
    rp_error *error = rp_fft_gpu_plan_error(call, status);
    if (status != RP_FFT_INVALID_SIZE) return error;
    error->code = RP_UNSUPPORTED;
    return rp_wrap(error, "cuFFT does not take these lengths on %zu GPUs", placed->bricks[0].count);
}

static rp_error *plan_new(rp_op_call *call, const rp_fft *fft, uint64_t rank,
                          rp_fft_plan **out_plan)
{
    bool in_place = fft->in_place || fft->lengths[0] == 1;
    cufft_plan *self = RP_NEW(call->arena, cufft_plan, 1);
    *self = (cufft_plan){{fft, .type = fft->type, .execute = execute},
                         call,
                         .formats = {RP_CUFFT_XT_FORMAT_INPUT, RP_CUFFT_XT_FORMAT_OUTPUT},
                         .reorders = cut_axis(fft, false) == 1 && cut_axis(fft, true) == 1};
    if (in_place) {
        self->formats[0] = self->formats[1] = RP_CUFFT_XT_FORMAT_INPLACE;
        if (cut_axis(fft, false) == 2) self->formats[0] = RP_CUFFT_XT_FORMAT_INPLACE_SHUFFLED;
        self->plan.least_reals = 2 * rp_fft_side_of(fft, !fft->inverse)->count;
    }
    /* It scatters and gathers by itself, from and to the whole on the host. */
    for (size_t is_output = 0; is_output < 2; is_output++)
        *RP_PUSH(call->arena, self->plan.bricks[is_output]) =
            rp_fft_whole_brick(call->arena, fft, is_output, in_place);
    *out_plan = &self->plan;
    rp_fft placed = *fft;
    RP_TRY(rp_fft_devices_open(call, &placed, rank, &self->devices));
    rp_error *error = create(self, &placed);
    return rp_error_first(error, rp_fft_enter(call));
}

const rp_fft_distributor rp_fft_by_cufft = {arrange, NULL, plan_new};
