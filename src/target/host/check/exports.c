#include "target/host/check/exports.h"

_Thread_local rp_tracker *rp_kernel_tracker;
_Thread_local rp_host_index rp_kernel_threadIdx, rp_kernel_blockIdx, rp_kernel_blockDim,
    rp_kernel_gridDim;
/* A library writes them by other names, since it takes these for constants. */
#define WRITABLE(name)                                                                             \
    extern _Thread_local rp_host_index rp_kernel_own_##name                                        \
        __attribute__((alias("rp_kernel_" #name)))
WRITABLE(threadIdx);
WRITABLE(blockIdx);
WRITABLE(blockDim);
WRITABLE(gridDim);

_Thread_local uintptr_t rp_kernel_own_slots[2][RP_ELEMENT_SIZES][RP_OWN_SLOTS];
