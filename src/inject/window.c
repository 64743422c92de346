#include "inject/window.h"

#include <stdlib.h>

static bool was_opened[RP_MOST_DEVICES];

static bool is_scanned(const rp_region *region, int device)
{
    return region->device == device && !region->image && !rp_region_is_on_host(region);
}

/* Without the lock: the device may be in a collective that another thread has yet to join. */
static int wait_for_device(int device)
{
    rp_unlock();
    int status = rp_recorder_backend.wait_device(device);
    rp_lock();
    return status;
}

static void set_open(int device, bool open)
{
    rp_track_of(device)->in_window = open;
    rp_track_add(device, (rp_spool_record){RP_SPOOL_WINDOW, .size = open}, NULL, 0);
}

/* The fewer tensors a window names, the more of each is an output even where it is unchanged. */
static uint64_t kept_at_each_pointer(int device)
{
    enum { LEAST = 1 << 20, SHARES = 256 };
    uint64_t pointers = 0;
    rp_regions regions = rp_all_regions();
    RP_EACH (region, regions)
        if (is_scanned(*region, device)) pointers += rp_region_pointer_count(*region);
    return LEAST * (rp_checks_each_launch() ? 1 : RP_MAX(SHARES / RP_MAX(pointers, 1), 1));
}

static int add_results(int device, uint64_t address, uint64_t size)
{
    int status = wait_for_device(device);
    uint64_t kept = kept_at_each_pointer(device);
    rp_regions regions = rp_all_regions();
    RP_EACH (region, regions)
        if (!status && is_scanned(*region, device) && (*region)->address - address < size &&
            rp_is_recording(device))
            status = rp_region_results(*region, kept);
    return status;
}

static void close_at_exit(void)
{
    if (!rp_recorder_is_on()) return;
    rp_recorder_is_calling = true;
    rp_lock();
    for (int device = 0; device < RP_MOST_DEVICES; device++)
        if (was_opened[device]) rp_window_close(device, "exit");
    rp_unlock();
    rp_recorder_is_calling = false;
}

void rp_window_open(int device, const char *call)
{
    static bool closes_at_exit;
    rp_track *track = rp_track_of(device);
    if (!rp_is_selective() || track->in_window || !rp_spool_is_open(track->spool)) return;
    /* Now, so that it runs before the handlers with which the runtime ends. */
    if (!closes_at_exit) closes_at_exit = !atexit(close_at_exit);
    was_opened[(unsigned)device % RP_MOST_DEVICES] = true;
    int status = wait_for_device(device);
    set_open(device, true);
    rp_regions regions = rp_all_regions();
    RP_EACH (region, regions)
        if (!status && is_scanned(*region, device) && rp_is_recording(device))
            status = rp_region_snapshot(*region);
    rp_expect_success(device, call,
                      status ? status : rp_regions_mirror(device, RP_SPOOL_UPLOAD, true));
}

void rp_window_close(int device, const char *call)
{
    if (!rp_is_selective() || !rp_is_recording(device)) return;
    int status = add_results(device, 0, UINT64_MAX);
    rp_expect_success(device, call,
                      status ? status : rp_regions_mirror(device, RP_SPOOL_STATE, true));
    set_open(device, false);
}

static bool has_region_in(int device, uint64_t address, uint64_t size)
{
    rp_regions regions = rp_all_regions();
    RP_EACH (region, regions)
        if (is_scanned(*region, device) && (*region)->address - address < size) return true;
    return false;
}

void rp_window_freeing(uint64_t address, uint64_t size)
{
    for (int device = 0; device < RP_MOST_DEVICES; device++)
        if (was_opened[device] && rp_is_recording(device) && has_region_in(device, address, size))
            rp_expect_success(device, "freeing memory", add_results(device, address, size));
}
