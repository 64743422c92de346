/* Hashing and sampling memory where it lies, with reprise's own kernels. */
#include "base/rounding.h"
#include "kernels/sha256.h"
#include "target/gpu/device.h"

#include <string.h>

static rp_error *load_once(rp_gpu *gpu, const char *files, const char *name, rp_kernel *kernel)
{
    if (kernel->handle) return NULL;
    if (!gpu->compiler) return rp_fail(RP_FAILED, "%s", gpu->why_no_compiler);
    rp_binary *binary = RP_NEW(gpu->context.arena, rp_binary, 1);
    rp_loaded *loaded;
    RP_TRY(rp_gpu_compile_embedded(gpu->compiler, gpu->context.arena, files, binary));
    RP_TRY(rp_gpu_load(&gpu->target, gpu->context.arena, NULL, binary, &loaded));
    return rp_gpu_find_kernel(&gpu->target, gpu->context.arena, loaded, name, kernel);
}

rp_error *rp_gpu_fingerprint_pages(rp_target *target, const rp_page_span *spans, size_t count,
                                   uint64_t *out_hashes)
{
    rp_gpu *gpu = (rp_gpu *)target;
    RP_TRY(rp_wrap(
        load_once(gpu, "fingerprint.h", "reprise_fingerprint", &gpu->context.fingerprint_kernel),
        "preparing to take fingerprints"));
    for (size_t first = 0; first < count; first += RP_SPANS_A_LAUNCH) {
        rp_page_spans some = {0};
        unsigned pages = 0;
        for (size_t i = 0; i < RP_SPANS_A_LAUNCH && first + i < count; i++) {
            some.spans[i] = spans[first + i];
            some.end_page[i] = pages += (unsigned)rp_divide_up(some.spans[i].size, RP_PAGE_SIZE);
        }
        rp_launch step = {.grid = {pages, 1, 1}, .block = {RP_PAGE_THREADS, 1, 1}};
        RP_TRY(rp_gpu_start_kernel(gpu, gpu->context.fingerprint_kernel.handle, &step,
                                   (void *[]){&some, &out_hashes}));
        out_hashes += pages;
    }
    return NULL;
}

rp_error *rp_gpu_check_pages(rp_target *target, const rp_page_check *check)
{
    rp_gpu *gpu = (rp_gpu *)target;
    RP_TRY(rp_wrap(load_once(gpu, "fingerprint.h page_check.h", "reprise_check_pages",
                             &gpu->context.check_kernel),
                   "preparing to compare on the device"));
    rp_launch step = {.grid = {check->count, 1, 1}, .block = {RP_PAGE_THREADS, 1, 1}};
    return rp_gpu_start_kernel(gpu, gpu->context.check_kernel.handle, &step,
                               (void *[]){(void *)check});
}

rp_error *rp_gpu_gather(rp_target *target, const rp_gather *job, void *out_elements)
{
    rp_gpu *gpu = (rp_gpu *)target;
    RP_TRY(rp_wrap(load_once(gpu, "gather.h", "reprise_gather", &gpu->context.gather_kernel),
                   "preparing to take samples"));
    rp_launch step = {.grid = {job->count, 1, 1}, .block = {1, 1, 1}};
    return rp_gpu_start_kernel(gpu, gpu->context.gather_kernel.handle, &step,
                               (void *[]){(void *)job, (void *)&out_elements});
}

rp_error *rp_gpu_digest(rp_target *target, const rp_allocation *chunks, size_t count,
                        rp_digest *out_digests)
{
    RP_SCRATCH(scratch);
    rp_gpu *gpu = (rp_gpu *)target;
    if (!count) return NULL;
    RP_TRY(rp_wrap(load_once(gpu, "sha256.h", "reprise_sha256", &gpu->context.sha256_kernel),
                   "preparing to hash"));
    void *memory;
    RP_TRY(rp_gpu_allocate_shared(target, scratch, count * sizeof(rp_sha_job), &memory));
    rp_sha_job *jobs = memory;
    for (size_t i = 0; i < count; i++)
        jobs[i] = (rp_sha_job){.address = chunks[i].address, .size = chunks[i].size};
    rp_launch step = {.grid = {rp_divide_up(count, RP_SHA_THREADS), 1, 1},
                      .block = {RP_SHA_THREADS, 1, 1}};
    RP_TRY(rp_gpu_start_kernel(gpu, gpu->context.sha256_kernel.handle, &step,
                               (void *[]){&jobs, &(unsigned){(unsigned)count}}));
    RP_TRY(rp_driver_wait(&gpu->driver));
    for (size_t i = 0; i < count; i++)
        memcpy(&out_digests[i], jobs[i].digest, sizeof *out_digests);
    return NULL;
}
