/* A fast hash whose pieces add up in any order, so that a device can compute it too. */
#ifndef RP_TENSOR_FINGERPRINT_H
#define RP_TENSOR_FINGERPRINT_H

#include <stdint.h>

/* On all cores. kernels/fingerprint.h defines the sum. */
uint64_t rp_fingerprint(const void *data, uint64_t size);

/* What the bytes at `offset`, a multiple of 8, add to the sum of the whole. On one core. */
uint64_t rp_fingerprint_part(const void *data, uint64_t size, uint64_t offset);

#endif
