#include "target/gpu/device.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const rp_driver *driver;
    uint64_t base;
} device_block;

static void free_block(void *resource)
{
    device_block *block = resource;
    RP_DRIVER_STATUS(block->driver, free, block->base);
}

rp_error *rp_gpu_allocate(rp_target *target, rp_arena *arena, const char *name, uint64_t size,
                          rp_allocation *out_allocation)
{
    const rp_driver *driver = &((rp_gpu *)target)->driver;
    device_block *block = RP_NEW(arena, device_block, 1);
    int status = RP_DRIVER_STATUS(driver, allocate, &block->base, size + 2UL * RP_GUARD_SIZE);
    if (status == RP_GPU_OUT_OF_MEMORY)
        return rp_fail(RP_NO_MEMORY, "too little device memory for %s (%" PRIu64 " bytes)", name,
                       size);
    RP_TRY(rp_driver_error(driver, driver->allocate.name, status));
    block->driver = driver;
    rp_arena_defer(arena, free_block, block);
    *out_allocation =
        (rp_allocation){block->base + RP_GUARD_SIZE, size, RP_GUARD_SIZE, RP_GUARD_SIZE};
    return NULL;
}

typedef struct {
    const rp_driver *driver;
    void *memory;
} shared_block;

static void free_shared(void *resource)
{
    const shared_block *block = resource;
    RP_DRIVER_STATUS(block->driver, host_free, block->memory);
}

/* Both drivers give pinned memory one address on the host and on the device. */
rp_error *rp_gpu_allocate_shared(rp_target *target, rp_arena *arena, size_t size, void **out_memory)
{
    const rp_driver *driver = &((rp_gpu *)target)->driver;
    RP_TRY(RP_DRIVER(driver, host_allocate, out_memory, size, 0));
    rp_arena_defer(arena, free_shared,
                   rp_copy(arena, &(shared_block){driver, *out_memory}, sizeof(shared_block)));
    return NULL;
}

uint64_t rp_gpu_free_memory(rp_target *target)
{
    const rp_driver *driver = &((rp_gpu *)target)->driver;
    size_t unused = 0, total = 0;
    if (driver->free_memory.call) RP_DRIVER_STATUS(driver, free_memory, &unused, &total);
    return unused;
}

static rp_error *take_staging(rp_gpu *gpu, void **out_staging)
{
    pthread_mutex_lock(&gpu->staging_lock);
    *out_staging = gpu->context.spare_staging;
    if (*out_staging) gpu->context.spare_staging = *(void **)*out_staging;
    pthread_mutex_unlock(&gpu->staging_lock);
    if (*out_staging) return NULL;
    return RP_DRIVER(&gpu->driver, host_allocate, out_staging, RP_CHUNK_SIZE, 0);
}

static void return_staging(rp_gpu *gpu, void *staging)
{
    pthread_mutex_lock(&gpu->staging_lock);
    *(void **)staging = gpu->context.spare_staging;
    gpu->context.spare_staging = staging;
    pthread_mutex_unlock(&gpu->staging_lock);
}

rp_error *rp_gpu_map(rp_target *target, uint64_t address, size_t size, rp_access access,
                     void **out_mapped)
{
    rp_gpu *gpu = (rp_gpu *)target;
    RP_TRY(rp_driver_enter(&gpu->driver));
    RP_TRY(take_staging(gpu, out_mapped));
    rp_error *error = access == RP_READ && size
                          ? RP_DRIVER(&gpu->driver, download, *out_mapped, address, size)
                          : NULL;
    if (error) return_staging(gpu, *out_mapped);
    return error;
}

rp_error *rp_gpu_unmap(rp_target *target, uint64_t address, size_t size, rp_access access,
                       void *mapped)
{
    rp_gpu *gpu = (rp_gpu *)target;
    rp_error *error =
        access == RP_WRITE && size ? RP_DRIVER(&gpu->driver, upload, address, mapped, size) : NULL;
    return_staging(gpu, mapped);
    return error;
}

rp_error *rp_gpu_copy(rp_target *target, uint64_t to, uint64_t from, uint64_t size)
{
    const rp_driver *driver = &((rp_gpu *)target)->driver;
    if (!size || to == from) return NULL;
    return RP_DRIVER(driver, copy, to, from, size);
}

/* The drivers' own fills stop at 4-byte patterns. Doubling serves every width. */
rp_error *rp_gpu_fill(rp_target *target, uint64_t address, uint64_t size, rp_bytes pattern)
{
    const rp_driver *driver = &((rp_gpu *)target)->driver;
    if (pattern.size == 1 && driver->fill_bytes.call)
        return RP_DRIVER(driver, fill_bytes, address, *pattern.data, size);
    uint32_t word = 0;
    memcpy(&word, pattern.data, RP_MIN(pattern.size, sizeof word));
    if (pattern.size == sizeof word && address % sizeof word == 0 && driver->fill_words.call)
        return RP_DRIVER(driver, fill_words, address, word, size / sizeof word);
    uint64_t done = RP_MIN(size, 1U << 16);
    void *mapped;
    RP_TRY(rp_gpu_map(target, address, done, RP_WRITE, &mapped));
    for (size_t at = 0; at < done; at += pattern.size)
        memcpy((char *)mapped + at, pattern.data, pattern.size);
    RP_TRY(rp_gpu_unmap(target, address, done, RP_WRITE, mapped));
    for (; done < size; done *= 2)
        RP_TRY(rp_gpu_copy(target, address + done, address, RP_MIN(done, size - done)));
    return NULL;
}
