/* The intrinsics of CUDA that a standalone file needs under hipcc, as `hip` supplies them. */
#ifndef RP_BISECT_REDUCE_CUDA_ON_HIP_H
#define RP_BISECT_REDUCE_CUDA_ON_HIP_H

#include "base/text.h"

/* Prints nothing unless the source calls one, and never mentions HIP. Warps have 32 threads. */
rp_error *rp_print_cuda_on_hip(FILE *out, const char *source);

#endif
