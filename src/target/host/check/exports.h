/* What a library for `ref` finds by name, besides the functions of plain_accesses.c: the thread
 * that a core runs. In the library's own thread-local storage, each use would take a call. */
#ifndef RP_TARGET_HOST_CHECK_EXPORTS_H
#define RP_TARGET_HOST_CHECK_EXPORTS_H

#include "kernels/host/abi.h"
#include "kernels/host/checks.h"

extern _Thread_local rp_tracker *rp_kernel_tracker;
extern _Thread_local rp_host_index rp_kernel_threadIdx, rp_kernel_blockIdx, rp_kernel_blockDim,
    rp_kernel_gridDim;
/* By the kind of access and its place in the code: the element of the block's first thread. */
extern _Thread_local uintptr_t rp_kernel_own_slots[2][RP_ELEMENT_SIZES][RP_OWN_SLOTS];

#endif
