/* Copies a few scattered elements into one place. Compiled both as C and as device code. */
#ifndef RP_KERNELS_GATHER_H
#define RP_KERNELS_GATHER_H

enum { RP_MOST_GATHERED = 16 };

typedef struct {
    unsigned long long addresses[RP_MOST_GATHERED];
    unsigned count, size; /* of one element */
} rp_gather;

#ifdef __cplusplus
#define RP_GATHER_FUNCTION static __device__ inline
#else
#define RP_GATHER_FUNCTION static inline
#endif

RP_GATHER_FUNCTION void rp_gather_one(const rp_gather *job, unsigned element, unsigned char *out)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a device's address */
    const unsigned char *bytes = (const unsigned char *)job->addresses[element];
    for (unsigned i = 0; i < job->size; i++)
        out[element * job->size + i] = bytes[i];
}

#ifdef __cplusplus
/* A block for each element. */
extern "C" __global__ void reprise_gather(const rp_gather job, unsigned char *out)
{
    rp_gather_one(&job, blockIdx.x, out);
}
#endif

#endif
