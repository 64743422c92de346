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

/* A device gives the sum for each page, so that only some pages need be read again. */
enum { RP_PAGE_SIZE = 65536, RP_PAGE_THREADS = 256, RP_SPANS_A_LAUNCH = 24 };

typedef struct {
    unsigned long long address, size;
    unsigned long long offset; /* in its allocation, at the start of a page */
} rp_page_span;

typedef struct {
    rp_page_span spans[RP_SPANS_A_LAUNCH];
    unsigned end_page[RP_SPANS_A_LAUNCH]; /* counted over all the spans up to each */
} rp_page_spans;

/* What the words `first`, `first + stride` and so on add up to, of at most a page of bytes that
 * start at word `index` of their allocation. */
RP_FINGERPRINT_FUNCTION unsigned long long rp_bytes_part(unsigned long long address, unsigned size,
                                                         unsigned long long index, unsigned first,
                                                         unsigned stride)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a device's address */
    const unsigned char *bytes = (const unsigned char *)address;
    unsigned long long sum = 0;
    unsigned word = first, aligned = address % 8 ? 0 : size / 8;
#ifdef __cplusplus
#pragma unroll 8
#endif
    for (; word < aligned; word += stride)
        sum += rp_fingerprint_term(((const unsigned long long *)bytes)[word], index + word);
    for (; word * 8 < size; word += stride) {
        unsigned long long value = 0;
        for (unsigned i = 0; i < 8 && word * 8 + i < size; i++)
            value |= (unsigned long long)bytes[word * 8 + i] << (8 * i);
        sum += rp_fingerprint_term(value, index + word);
    }
    return sum;
}

/* The same for a page of the spans. */
RP_FINGERPRINT_FUNCTION unsigned long long rp_page_part(const rp_page_spans *all, unsigned page,
                                                        unsigned first, unsigned stride)
{
    unsigned which = 0;
    while (page >= all->end_page[which])
        which++;
    rp_page_span span = all->spans[which];
    unsigned long long skipped =
        1ULL * (page - (which ? all->end_page[which - 1] : 0)) * RP_PAGE_SIZE;
    unsigned size =
        span.size - skipped < RP_PAGE_SIZE ? (unsigned)(span.size - skipped) : RP_PAGE_SIZE;
    return rp_bytes_part(span.address + skipped, size, (span.offset + skipped) / 8, first, stride);
}

#ifdef __cplusplus
/* Only the first thread gets the sum. */
RP_FINGERPRINT_FUNCTION unsigned long long rp_block_sum(unsigned long long part)
{
    __shared__ unsigned long long parts[RP_PAGE_THREADS];
    parts[threadIdx.x] = part;
    for (unsigned half = RP_PAGE_THREADS / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) parts[threadIdx.x] += parts[threadIdx.x + half];
    }
    return parts[threadIdx.x];
}

/* A block for each page. */
extern "C" __global__ void __launch_bounds__(RP_PAGE_THREADS)
    reprise_fingerprint(const rp_page_spans spans, unsigned long long *sums)
{
    const unsigned long long sum =
        rp_block_sum(rp_page_part(&spans, blockIdx.x, threadIdx.x, RP_PAGE_THREADS));
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}
#endif

#endif
