/* A fingerprint is the sum, modulo 2^64, of this over the 64-bit little-endian words of an
 * allocation, the last one padded with zeros. Compiled both as C and as device code. */
#ifndef RP_KERNELS_FINGERPRINT_H
#define RP_KERNELS_FINGERPRINT_H

#ifdef __cplusplus
#define RP_FINGERPRINT_FUNCTION static __device__ inline
#else
#define RP_FINGERPRINT_FUNCTION static inline
#endif

RP_FINGERPRINT_FUNCTION unsigned long long rp_fingerprint_term(unsigned long long word,
                                                               unsigned long long index)
{
    unsigned long long mixed = word + (index + 1) * 0x9e3779b97f4a7c15ULL;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9ULL;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebULL;
    return mixed ^ (mixed >> 31);
}

#ifdef __cplusplus
/* `bytes` is aligned to 8, and *sum starts at 0. */
extern "C" __global__ void reprise_fingerprint(const unsigned char *bytes, unsigned long long size,
                                               unsigned long long *sum)
{
    unsigned long long first = 1ULL * blockIdx.x * blockDim.x + threadIdx.x;
    unsigned long long words = size / 8, part = 0;
    for (unsigned long long i = first; i < words; i += 1ULL * gridDim.x * blockDim.x)
        part += rp_fingerprint_term(((const unsigned long long *)bytes)[i], i);
    if (first == 0 && size % 8) {
        unsigned long long last = 0;
        for (unsigned i = 0; i < size % 8; i++)
            last |= (unsigned long long)bytes[words * 8 + i] << (8 * i);
        part += rp_fingerprint_term(last, words);
    }
    if (part) atomicAdd(sum, part);
}
#endif

#endif
