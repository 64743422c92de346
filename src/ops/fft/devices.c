#include "ops/fft/devices.h"

#include "ops/device.h"

#include <inttypes.h>

static void note_sharing(rp_op_call *call, uint64_t named, size_t present)
{
    RP_SCRATCH(scratch);
    rp_op_warn(call, rp_format(scratch,
                               "the token names %" PRIu64
                               " devices and the machine has %zu, so bricks share a device",
                               named, present));
    /* Without the counts, since all cases of a run must agree on their stack. */
    rp_op_note_library(call, "devices of the bricks", NULL, "fewer than the token names");
}

static rp_error *open_all(rp_op_call *call, rp_fft *fft, uint64_t rank, rp_fft_devices *self)
{
    rp_target *target = call->target, *peer;
    rp_indices numbers;
    RP_TRY(target->calls->list_peers(target, call->arena, &numbers));
    *self = (rp_fft_devices){RP_NEW(call->arena, rp_op_call *, target->devices), target->devices,
                             false};
    uint64_t named = 0;
    for (size_t is_output = 0; is_output < 2; is_output++) {
        RP_UNSHARE(call->arena, fft->bricks[is_output]);
        RP_EACH (brick, fft->bricks[is_output]) {
            named = RP_MAX(named, brick->device + 1);
            brick->device = numbers.items[brick->device % numbers.count];
            if (brick->rank != rank || self->calls[brick->device]) continue;
            RP_TRY(target->calls->peer(target, brick->device, &peer));
            self->calls[brick->device] = rp_op_call_alone(call->arena, peer);
        }
    }
    self->are_too_few = named > numbers.count;
    if (self->are_too_few) note_sharing(call, named, numbers.count);
    return NULL;
}

rp_error *rp_fft_devices_open(rp_op_call *call, rp_fft *fft, uint64_t rank,
                              rp_fft_devices *out_devices)
{
    if (rp_fft_is_distributed(fft)) {
        rp_error *error = open_all(call, fft, rank, out_devices);
        return rp_error_first(error, rp_fft_enter(call));
    }
    *out_devices = (rp_fft_devices){RP_NEW(call->arena, rp_op_call *, 1), 1, false};
    *out_devices->calls = rp_op_call_alone(call->arena, call->target);
    return NULL;
}

rp_error *rp_fft_devices_wait(rp_fft_devices devices)
{
    for (size_t i = 0; i < devices.count; i++) {
        const rp_op_call *device = devices.calls[i];
        if (!device) continue;
        RP_TRY(rp_fft_enter(device));
        RP_TRY(device->target->calls->wait(device->target));
    }
    return NULL;
}

typedef struct {
    const rp_op_call *call, *first;
    rp_fft_devices devices;
    rp_error *(*work)(void *context);
    void *context;
} timed_work;

static rp_error *work_and_wait(void *context)
{
    const timed_work *self = context;
    RP_TRY(rp_fft_enter(self->first));
    RP_TRY(self->work(self->context));
    RP_TRY(rp_fft_devices_wait(self->devices));
    return rp_fft_enter(self->call);
}

rp_error *rp_fft_devices_time(rp_op_call *call, rp_fft_devices devices, const rp_op_call *first,
                              rp_error *(*work)(void *context), void *context)
{
    RP_TRY(rp_fft_enter(call));
    return rp_op_time(call, work_and_wait, &(timed_work){call, first, devices, work, context});
}
