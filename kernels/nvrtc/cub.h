/* What follows the parts of the toolkit's CUB that a kernel names; <cub/cub.cuh> as a whole does
 * not compile at run time. */
#pragma once

#include <cub/thread/thread_operators.cuh>
#include <cub/util_ptx.cuh>

#if CUB_VERSION >= 300000
#include <cuda/functional>

#include <reprise/collectives/legacy.h>
#endif

namespace hipcub = cub;

#define HIPCUB_WARP_THREADS 32
#define HIPCUB_DEVICE_WARP_THREADS 32
