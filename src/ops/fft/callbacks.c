#include "ops/fft/callbacks.h"

#include "ops/device.h"

static const char *const VARIABLES[] = {"load_address", "store_address"};

/* One function at a time: cuFFT links each piece that it is given, so none may be in both. */
static rp_error *compile(rp_op_call *device, const rp_fft *fft, bool is_store, const char *options)
{
    RP_SCRATCH(scratch);
    return rp_op_compile_variables(device, "fft_callbacks.hip",
                                   rp_format(scratch, "-DBITS=%zu -DIN_PARTS=%u -DOUT_PARTS=%u %s",
                                             8 * rp_type_size(fft->type), fft->in.parts,
                                             fft->out.parts, options),
                                   VARIABLES[is_store]);
}

rp_error *rp_fft_callback_data(rp_op_call *device, uint64_t *out_address)
{
    const double numbers[] = {RP_FFT_LOAD_FACTOR, RP_FFT_STORE_ADDEND};
    RP_TRY(rp_op_workspace(device, "the callbacks' data", sizeof numbers, out_address));
    return rp_op_upload(device, *out_address, numbers, sizeof numbers);
}

rp_error *rp_fft_callback_address(rp_op_call *device, const rp_fft *fft, bool is_store,
                                  uint64_t *out_address)
{
    RP_TRY(compile(device, fft, is_store, ""));
    return rp_op_read_variable(device, VARIABLES[is_store], out_address, sizeof *out_address);
}

rp_error *rp_fft_callback_code(rp_op_call *device, const rp_fft *fft, bool is_store,
                               rp_bytes *out_code)
{
    RP_TRY(compile(device, fft, is_store, "-dlto -rdc=true"));
    *out_code = rp_op_compiled(device);
    return NULL;
}
