/* A call's tensor to and from row-major elements on the host, whatever its strides. So values cross
 * between two programs by their index. */
#ifndef RP_AGAINST_DENSE_H
#define RP_AGAINST_DENSE_H

#include "against/saved.h"

/* UINT64_MAX if it is too large to count. */
uint64_t rp_dense_size(const rp_call_tensor *tensor);

/* From the bytes of its ranges. */
void rp_dense_gather(const rp_call_tensor *tensor, const void *span, void *out_elements);

/* From `saved` if that is not NULL. Memory that is not there reads as zeros, and is not written. */
rp_error *rp_dense_read(const rp_run *run, const rp_saved *saved, const rp_call_tensor *tensor,
                        void *out_elements);
rp_error *rp_dense_write(const rp_run *run, const rp_call_tensor *tensor, const void *elements);

/* The same elements, each once, in the order in which they lie. */
rp_call_tensor rp_tensor_in_memory_order(rp_arena *arena, const rp_call_tensor *tensor);

#endif
