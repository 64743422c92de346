/* A step whose transform the ranks of --mpi-launcher do. All such steps of a case share them. */
#ifndef RP_OPS_FFT_RANKS_REMOTE_H
#define RP_OPS_FFT_RANKS_REMOTE_H

#include "ops/fft/fft.h"

typedef struct rp_fft_remote rp_fft_remote;

/* In `prepare`, for a transform that is arranged. Adds the ranks' libraries to the case's stack,
 * and gives each one's host. */
rp_error *rp_fft_remote_new(rp_op_call *call, const rp_fft *fft, rp_fft_remote **out_remote,
                            rp_strings *out_hosts);

/* In `run`. */
rp_error *rp_fft_remote_run(rp_op_call *call, const rp_fft_remote *remote);

#endif
