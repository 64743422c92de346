/* The GPUs that hold a transform's bricks. */
#ifndef RP_OPS_FFT_DEVICES_H
#define RP_OPS_FFT_DEVICES_H

#include "ops/fft/fft.h"

typedef struct {
    rp_op_call **calls; /* by the driver's number; NULL where this rank has no brick */
    size_t count;
    bool are_too_few; /* so that some stand for several of the token's */
} rp_fft_devices;

/* Takes the token's devices in turn from the GPUs of the target's model, and gives each brick the
 * driver's number for its own. */
rp_error *rp_fft_devices_open(rp_op_call *call, rp_fft *fft, uint64_t rank,
                              rp_fft_devices *out_devices);

rp_error *rp_fft_devices_wait(rp_fft_devices devices);

/* Has this thread's calls go to the call's GPU. */
static inline rp_error *rp_fft_enter(const rp_op_call *call)
{
    return call->target->calls->enter(call->target);
}

/* As rp_op_time, for work that may use all the devices. It starts with `first` entered. */
rp_error *rp_fft_devices_time(rp_op_call *call, rp_fft_devices devices, const rp_op_call *first,
                              rp_error *(*work)(void *context), void *context);

#endif
