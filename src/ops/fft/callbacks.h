/* The device functions that a token with CB has its library call for each element. */
#ifndef RP_OPS_FFT_CALLBACKS_H
#define RP_OPS_FFT_CALLBACKS_H

#include "ops/fft/fft.h"

/* Their names in kernels/ops/fft_callbacks.hip. */
#define RP_FFT_CALLBACK_NAME(is_store) ((is_store) ? "store_element" : "load_element")

/* These take a call that is rp_op_call_alone, whose device is entered. */

/* The pointer that both functions are given. */
rp_error *rp_fft_callback_data(rp_op_call *device, uint64_t *out_address);
/* For rocFFT: the address of one. */
rp_error *rp_fft_callback_address(rp_op_call *device, const rp_fft *fft, bool is_store,
                                  uint64_t *out_address);
/* For cuFFT: one, to be linked into its kernels. */
rp_error *rp_fft_callback_code(rp_op_call *device, const rp_fft *fft, bool is_store,
                               rp_bytes *out_code);

#endif
