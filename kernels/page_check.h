/* Holding pages to the fingerprints that they had in an earlier run, with no help from the host.
 * The first check that fails keeps some of its wrong pages. Compiled as C, and as device code after
 * fingerprint.h. */
#ifndef RP_KERNELS_PAGE_CHECK_H
#define RP_KERNELS_PAGE_CHECK_H

#ifndef __cplusplus
#include "kernels/fingerprint.h"
#endif

enum { RP_KEPT_PAGES = 8 };

typedef struct {
    unsigned long long address, size, hash;
} rp_checked_page;

/* All zeros until a check fails. */
typedef struct {
    unsigned long long stamp;     /* of that check */
    unsigned count;               /* of its wrong pages */
    unsigned from_end;            /* how far the first of them is from the check's end */
    unsigned kept[RP_KEPT_PAGES]; /* their indices in the check */
} rp_evidence;

typedef struct {
    rp_checked_page *pages;
    rp_evidence *evidence;
    unsigned char *kept_bytes; /* room for RP_KEPT_PAGES */
    volatile unsigned *alarm;  /* in the host's memory, which can then look without waiting */
    unsigned long long stamp;  /* not 0 */
    unsigned count, learns;    /* with the latter, the pages get their fingerprints */
} rp_page_check;

/* Gives where the page is to be copied, or NULL. */
RP_FINGERPRINT_FUNCTION unsigned char *rp_page_check_judge(const rp_page_check *check,
                                                           unsigned index, unsigned long long hash)
{
    rp_evidence *evidence = check->evidence;
    if (check->learns) check->pages[index].hash = hash;
    if (check->pages[index].hash == hash) return 0;
#ifdef __cplusplus
    unsigned long long earlier = atomicCAS(&evidence->stamp, 0ULL, check->stamp);
    if (earlier && earlier != check->stamp) return 0;
    atomicMax(&evidence->from_end, check->count - index);
    unsigned slot = atomicAdd(&evidence->count, 1U);
#else
    if (evidence->stamp && evidence->stamp != check->stamp) return 0;
    if (!evidence->stamp) evidence->from_end = check->count - index;
    evidence->stamp = check->stamp;
    unsigned slot = evidence->count++;
#endif
    if (slot >= RP_KEPT_PAGES) return 0;
    *check->alarm = 1;
    evidence->kept[slot] = index;
    return check->kept_bytes + 1ULL * slot * RP_PAGE_SIZE;
}

/* Bytes `first`, `first + stride` and so on. */
RP_FINGERPRINT_FUNCTION void rp_page_keep(unsigned char *to, rp_checked_page page, unsigned first,
                                          unsigned stride)
{
    for (unsigned at = first; to && at < page.size; at += stride)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): a device's address */
        to[at] = ((const unsigned char *)page.address)[at];
}

#ifdef __cplusplus
/* A block for each page. */
extern "C" __global__ void __launch_bounds__(RP_PAGE_THREADS)
    reprise_check_pages(const rp_page_check check)
{
    __shared__ unsigned char *to;
    const rp_checked_page page = check.pages[blockIdx.x];
    const unsigned long long hash = rp_block_sum(
        rp_bytes_part(page.address, (unsigned)page.size, 0, threadIdx.x, RP_PAGE_THREADS));
    if (threadIdx.x == 0) to = rp_page_check_judge(&check, blockIdx.x, hash);
    __syncthreads();
    rp_page_keep(to, page, threadIdx.x, RP_PAGE_THREADS);
}
#else
/* The whole check, on memory of the host. */
static inline void rp_page_check_run(const rp_page_check *check)
{
    for (unsigned index = 0; index < check->count; index++) {
        rp_checked_page page = check->pages[index];
        unsigned long long hash = rp_bytes_part(page.address, (unsigned)page.size, 0, 0, 1);
        rp_page_keep(rp_page_check_judge(check, index, hash), page, 0, 1);
    }
}
#endif

#endif
