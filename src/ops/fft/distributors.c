#include "ops/device.h"
#include "ops/fft/plan.h"

const rp_fft_distributor *rp_fft_distributor_for(const rp_op_call *call)
{
    if (call->target->is_host) return &rp_fft_by_fftw;
    return rp_op_vendor(call) == RP_HIP ? &rp_fft_by_rocfft : &rp_fft_by_cufft;
}
