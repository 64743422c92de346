/* Device memory at chosen addresses. */
#include "target/gpu/device.h"

#include <inttypes.h>

enum { PINNED = 1, ON_DEVICE = 1, READ_AND_WRITE = 3, FIRST_HIP_VERSION = 60000000 };

typedef struct {
    const rp_driver *driver;
    uint64_t handle, address, size;
} mapping;

static bool can_choose(const rp_driver *driver)
{
    int version = 0;
    RP_DRIVER_STATUS(driver, version, &version);
    /* Before ROCm 6 the properties had another layout. */
    return driver->address_reserve.call &&
           (driver->vendor == RP_CUDA || version >= FIRST_HIP_VERSION);
}

/* Addresses cost nothing, and a driver may not give the same ones twice, so they are kept. */
rp_error *rp_gpu_reserve(rp_target *target, uint64_t address, uint64_t size)
{
    rp_gpu *gpu = (rp_gpu *)target;
    const rp_driver *driver = &gpu->driver;
    if (gpu->cannot_map || !can_choose(driver))
        return rp_fail(RP_DECLINED, "this driver cannot choose addresses");
    RP_EACH (held, gpu->reserved)
        if (held->address <= address && address + size <= held->address + held->size) return NULL;

    /* HIP makes its queue at the first use, and crashes if it cannot have memory for it, as when
     * the addresses that it wanted are reserved. */
    if (driver->vendor == RP_HIP)
        RP_TRY(RP_DRIVER(driver, event_record, gpu->context.started, NULL));
    uint64_t given = 0;
    rp_error *error = RP_DRIVER(driver, address_reserve, &given, size, 0, address, 0);
    if (error) return error;
    if (given == address) {
        *RP_PUSH(gpu->arena, gpu->reserved) = (rp_allocation){.address = address, .size = size};
        return NULL;
    }
    RP_DRIVER_STATUS(driver, address_free, given, size);
    return rp_fail(RP_ABSENT, "the addresses from %#" PRIx64 " are taken", address);
}

static void unmap(void *resource)
{
    const mapping *it = resource;
    RP_DRIVER_STATUS(it->driver, memory_unmap, it->address, it->size);
    RP_DRIVER_STATUS(it->driver, memory_release, it->handle);
}

rp_error *rp_gpu_allocate_at(rp_target *target, rp_arena *arena, uint64_t address, uint64_t size)
{
    rp_gpu *gpu = (rp_gpu *)target;
    const rp_driver *driver = &gpu->driver;
    rp_gpu_memory_properties properties = {PINNED, 0, ON_DEVICE, .device = driver->device};
    rp_gpu_memory_access access = {ON_DEVICE, driver->device, READ_AND_WRITE};
    mapping mapped = {driver, .address = address, .size = size};
    RP_TRY(RP_DRIVER(driver, memory_create, &mapped.handle, size, &properties, 0));
    rp_error *error = RP_DRIVER(driver, memory_map, address, size, 0, mapped.handle, 0);
    if (!error) error = RP_DRIVER(driver, memory_open, address, size, &access, 1);
    if (!error) {
        rp_arena_defer(arena, unmap, rp_copy(arena, &mapped, sizeof mapped));
        return NULL;
    }
    /* HIP can report a mapping that failed as a success, and crashes if it is then unmapped. */
    RP_DRIVER_STATUS(driver, memory_release, mapped.handle);
    gpu->cannot_map = true;
    return error;
}
