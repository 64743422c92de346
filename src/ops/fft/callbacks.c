#include "ops/fft/callbacks.h"

#include "ops/device.h"

static rp_error *compile(rp_op_call *device, const rp_fft *fft, const char *options,
                         const char *kernels)
{
    RP_SCRATCH(scratch);
    return rp_op_compile(device, "fft_callbacks.hip",
                         rp_format(scratch, "-DBITS=%zu -DIN_PARTS=%u -DOUT_PARTS=%u %s",
                                   8 * rp_type_size(fft->type), fft->in.parts, fft->out.parts,
                                   options),
                         kernels);
}

rp_error *rp_fft_callback_data(rp_op_call *device, uint64_t *out_address)
{
    const double numbers[] = {RP_FFT_LOAD_FACTOR, RP_FFT_STORE_ADDEND};
    RP_TRY(rp_op_workspace(device, "the callbacks' data", sizeof numbers, out_address));
    return rp_op_upload(device, *out_address, numbers, sizeof numbers);
}

rp_error *rp_fft_callback_addresses(rp_op_call *device, const rp_fft *fft,
                                    uint64_t out_addresses[2])
{
    uint64_t place, size = 2 * sizeof *out_addresses;
    RP_TRY(compile(device, fft, "-DLOAD=1 -DSTORE=1", "write_addresses"));
    RP_TRY(rp_op_workspace(device, "the callbacks' addresses", size, &place));
    RP_TRY(RP_OP_LAUNCH(device,
                        ((rp_launch){.kernel = "write_addresses", .grid = {1}, .block = {1}}),
                        RP_ARGUMENT(place)));
    return rp_op_download(device, out_addresses, place, size);
}

/* cuFFT links each piece that it is given, so no function may be in both. */
rp_error *rp_fft_callback_code(rp_op_call *device, const rp_fft *fft, bool is_store,
                               rp_bytes *out_code)
{
    RP_TRY(compile(device, fft,
                   is_store ? "-DLOAD=0 -DSTORE=1 -dlto -rdc=true"
                            : "-DLOAD=1 -DSTORE=0 -dlto -rdc=true",
                   ""));
    *out_code = rp_op_compiled(device);
    return NULL;
}
