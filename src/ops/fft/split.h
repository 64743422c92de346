/* What the judge is told of a transform's bricks, to say where an error lies. */
#ifndef RP_OPS_FFT_SPLIT_H
#define RP_OPS_FFT_SPLIT_H

#include "ops/fft/fft.h"

/* In `prepare`, for a transform that is arranged. `hosts` has each rank's, or is empty. */
void rp_fft_describe_split(rp_op_call *call, const rp_fft *fft, rp_strings hosts);

#endif
