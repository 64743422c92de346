#include "inject/host_memory.h"

#include "inject/state.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define NOT_CAPTURED "host memory that is neither pinned nor managed is not captured"

/* Linux reports an address that cannot be read, where reading it here would crash. */
static bool is_readable(uint64_t address)
{
    static int probe = -1;
    if (probe < 0) probe = memfd_create("reprise", MFD_CLOEXEC);
    return pwrite(probe, (void *)(uintptr_t)address, 1, 0) == 1;
}

static bool is_pageable(uint64_t address)
{
    bool (*is_device_memory)(uint64_t) = rp_recorder_backend.is_device_memory;
    return is_readable(address) && !(is_device_memory && is_device_memory(address));
}

bool rp_is_host_memory(uint64_t address)
{
    return rp_region_at(address) || is_pageable(address);
}

static bool points_at_pageable(const rp_stream_argument *argument)
{
    for (size_t at = 0; at + sizeof(uint64_t) <= argument->size; at += sizeof(uint64_t)) {
        uint64_t address;
        memcpy(&address, argument->data + at, sizeof address);
        if (address && !rp_region_pointed_at(address) && is_pageable(address)) return true;
    }
    return false;
}

/* In a struct, what looks like a pointer may be padding. So that is only named if the replay fails,
 * as it does if the kernel follows the pointer. */
const char *rp_check_host_pointers(int device, const rp_stream_op *launch)
{
    bool (*reaches)(int) = rp_recorder_backend.reaches_all_host_memory;
    if (!reaches || !reaches(device)) return NULL;
    rp_track *track = rp_track_of(device);
    RP_EACH (argument, launch->arguments) {
        if ((!argument->is_pointer && track->has_doubt) || !points_at_pageable(argument)) continue;
        if (argument->is_pointer)
            return "its kernel is given a pointer to the host, and " NOT_CAPTURED;
        RP_SCRATCH(scratch);
        const char *doubt = rp_format(
            scratch,
            "an argument of kernel %s seems to hold a pointer to the host, and " NOT_CAPTURED,
            launch->kernel);
        rp_track_add(device, (rp_spool_record){.kind = RP_SPOOL_DOUBT}, doubt, strlen(doubt));
        track->has_doubt = true;
    }
    return NULL;
}
