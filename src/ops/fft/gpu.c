/* Fourier transforms on one GPU, through hipFFT or cuFFT. */
#include "ops/fft/gpu.h"

#include "ops/fft/callbacks.h"

const rp_vendor_library rp_fft_gpu_library = {
    .role = "FFT library",
    .sonames = {RP_HIPFFT_SONAMES, RP_CUFFT_SONAMES},
    .back_end = {"librocfft.so", NULL},
    .get_property = {"hipfftGetProperty", "cufftGetProperty"},
    .statuses = (const rp_vendor_status[]){RP_FFT_STATUSES(RP_VENDOR_STATUS) RP_FFT_HIP_STATUSES(
        RP_VENDOR_STATUS) RP_FFT_CUDA_STATUSES(RP_VENDOR_STATUS){0}},
};

rp_fft_gpu_calls rp_fft_gpu = {RP_FFT_CALLS(RP_VENDOR_NAMES) RP_FFT_HIP_CALLS(
    RP_VENDOR_NAMES) RP_FFT_CUDA_CALLS(RP_VENDOR_NAMES) RP_FFT_CUDA_NEWER_CALLS(RP_VENDOR_NAMES)};

typedef struct {
    rp_fft_plan plan;
    rp_op_call *call;
    RP_FFT_PLAN handle;
    size_t workspace_size;
    uint64_t in, out, callback_data;
} gpu_plan;

/* These libraries take a side as part of a larger dense array, whose elements have a stride. */
typedef struct {
    int64_t lengths[RP_FFT_MOST_RANK], stride, distance;
    int type;
} embedding;

static bool embed(const rp_fft *fft, const rp_fft_side *side, embedding *out)
{
    const uint64_t *lengths = side->view.shape.items, *strides = side->view.strides.items;
    rp_type type = side->view.type;
    uint64_t below = RP_MAX(strides[fft->rank], 1);
    *out = (embedding){.lengths = {(int64_t)lengths[1]},
                       .stride = (int64_t)below,
                       .distance = (int64_t)strides[0],
                       .type = type == RP_U32 ? RP_CODE_DATA_C_16F : rp_vendor_type(type)};
    for (size_t axis = fft->rank; axis > 1; axis--) {
        uint64_t above = strides[axis - 1], least = below * lengths[axis];
        if (above < least || above % below) {
            if (lengths[axis - 1] > 1) return false;
            above = least;
        }
        out->lengths[axis - 1] = (int64_t)(above / below);
        below = above;
    }
    return true;
}

/* The limits that NVIDIA documents. */
static const char *beyond_cufft(const rp_fft *fft)
{
    const rp_fft_side *real = fft->inverse ? &fft->out : &fft->in;
    if (fft->scale != 1) return "a scale factor (scale)";
    if (fft->real && rp_fft_offset(real) % 2) return "an odd offset on the real side";
    if (fft->type != RP_F16) return NULL;
    if (fft->callbacks) return "callbacks (CB) in half precision";
    if (fft->points & (fft->points - 1))
        return "half precision at lengths that are not powers of 2";
    if (fft->real && real->view.strides.items[fft->rank] != 1)
        return "half precision with a real side's stride";
    if ((rp_fft_reach(&fft->in) | rp_fft_reach(&fft->out)) >> 32)
        return "half precision over 2^32 elements";
    return NULL;
}

static void destroy(void *handle)
{
    rp_fft_gpu.destroy.call(*(RP_FFT_PLAN *)handle);
}

rp_error *rp_fft_gpu_create(rp_op_call *call, RP_FFT_PLAN *handle)
{
    RP_TRY(rp_vendor_open(call, &rp_fft_gpu_library, &rp_fft_gpu,
                          offsetof(rp_fft_gpu_calls, set_callback), sizeof rp_fft_gpu));
    RP_TRY(RP_FFT_GPU(call, create, handle));
    rp_arena_defer(call->arena, destroy, handle);
    return NULL;
}

rp_error *rp_fft_gpu_plan_error(const rp_op_call *call, int status)
{
    rp_error *error = rp_vendor_error(call, &rp_fft_gpu_library, &rp_fft_gpu.plan.symbol, status);
    if (error && (status == RP_FFT_NOT_IMPLEMENTED || status == RP_FFT_NOT_SUPPORTED))
        error->code = RP_UNSUPPORTED;
    return error;
}

static rp_error *link_callbacks(gpu_plan *self)
{
    static const int kinds[2][2][2] = {{{RP_CUFFT_CB_LD_REAL, RP_CUFFT_CB_LD_REAL_DOUBLE},
                                        {RP_CUFFT_CB_LD_COMPLEX, RP_CUFFT_CB_LD_COMPLEX_DOUBLE}},
                                       {{RP_CUFFT_CB_ST_REAL, RP_CUFFT_CB_ST_REAL_DOUBLE},
                                        {RP_CUFFT_CB_ST_COMPLEX, RP_CUFFT_CB_ST_COMPLEX_DOUBLE}}};
    const rp_fft *fft = self->plan.fft;
    rp_op_call *call = self->call, *device = rp_op_call_alone(call->arena, call->target);
    if (!rp_fft_gpu.set_callback.call)
        return rp_fail(RP_UNSUPPORTED, "callbacks (CB) need the cuFFT of CUDA 13");
    /* cuFFT asks the loader for it by name, which may not know the toolkit. */
    RP_TRY(rp_op_library(call, "FFT library's linker", RP_NVJITLINK_SONAMES, &(rp_library){0}));
    RP_TRY(rp_fft_callback_data(device, &self->callback_data));
    for (size_t is_store = 0; is_store < 2; is_store++) {
        rp_bytes code;
        RP_TRY(rp_fft_callback_code(device, fft, is_store, &code));
        RP_TRY(RP_FFT_GPU(
            call, set_callback, self->handle, RP_FFT_CALLBACK_NAME(is_store), code.data, code.size,
            kinds[is_store][rp_fft_side_of(fft, is_store)->parts - 1][fft->type == RP_F64],
            &self->callback_data));
    }
    call->module = device->module;
    return NULL;
}

static rp_error *transform(void *context)
{
    const gpu_plan *self = context;
    return RP_FFT_GPU(self->call, execute, self->handle, self->in, self->out,
                      self->plan.fft->inverse ? RP_FFT_INVERSE : RP_FFT_FORWARD);
}

static rp_error *execute(rp_fft_plan *plan, rp_op_call *call, const uint64_t *in,
                         const uint64_t *out)
{
    gpu_plan *self = (gpu_plan *)plan;
    self->in = *in + plan->fft->in.view.range.offset;
    self->out = *out + plan->fft->out.view.range.offset;
    if (!plan->fft->own_workspace && self->workspace_size) {
        uint64_t workspace;
        RP_TRY(rp_op_workspace(call, "the FFT workspace", self->workspace_size, &workspace));
        RP_TRY(RP_FFT_GPU(call, set_workspace, self->handle, workspace));
    }
    return rp_op_time(call, transform, self);
}

rp_error *rp_fft_gpu_plan_new(rp_op_call *call, const rp_fft *fft, rp_fft_plan **out_plan)
{
    bool is_hip = rp_op_vendor(call) == RP_HIP;
    const char *lacking = is_hip ? NULL : beyond_cufft(fft);
    embedding in, out;
    if (!embed(fft, &fft->in, &in) || !embed(fft, &fft->out, &out))
        lacking = "strides that are not those of a row-major array";
    if (fft->in.planar || fft->out.planar) lacking = "planar data (CP, HP)";
    if (lacking)
        return rp_fail(RP_UNSUPPORTED, "%s does not support %s", is_hip ? "hipFFT" : "cuFFT",
                       lacking);

    gpu_plan *self = RP_NEW(call->arena, gpu_plan, 1);
    *self = (gpu_plan){{fft,
                        {fft->bricks[0], fft->bricks[1]},
                        fft->in_place,
                        &self->call,
                        fft->type,
                        .execute = execute},
                       .call = call};
    *out_plan = &self->plan;
    RP_TRY(rp_fft_gpu_create(call, &self->handle));
    RP_TRY(RP_FFT_GPU(call, set_allocation, self->handle, fft->own_workspace));
    if (fft->scale != 1) RP_TRY(RP_FFT_GPU(call, set_scale, self->handle, fft->scale));
    if (fft->callbacks) RP_TRY(link_callbacks(self));

    int64_t lengths[RP_FFT_MOST_RANK];
    for (size_t i = 0; i < fft->rank; i++)
        lengths[i] = (int64_t)fft->lengths[i + 1];
    int status = rp_fft_gpu.plan.call(self->handle, (int)fft->rank, lengths, in.lengths, in.stride,
                                      in.distance, in.type, out.lengths, out.stride, out.distance,
                                      out.type, (int64_t)fft->lengths[0], &self->workspace_size,
                                      fft->in.parts == 2 ? in.type : out.type);
    return rp_fft_gpu_plan_error(call, status);
}
