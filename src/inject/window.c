#include "inject/window.h"

#include <stdlib.h>

static bool is_scanned(const rp_region *region, int device)
{
    return region->device == device && !region->image && !rp_region_is_on_host(region);
}

static int scan_all(int device, int (*scan)(rp_region *region), rp_spool_kind variables_as)
{
    int status = rp_recorder_backend.wait_device(device);
    rp_regions regions = rp_all_regions();
    RP_EACH (region, regions)
        if (!status && is_scanned(*region, device) && rp_is_recording(device))
            status = scan(*region);
    return status ? status : rp_regions_mirror(device, variables_as, true);
}

static void close_at_exit(void)
{
    if (!rp_recorder_is_on()) return;
    rp_recorder_is_calling = true;
    rp_lock();
    rp_regions regions = rp_all_regions();
    RP_EACH (region, regions)
        if ((*region)->number) rp_window_close((*region)->device, "exit");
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
    track->in_window = true;
    rp_expect_success(device, call, scan_all(device, rp_region_snapshot, RP_SPOOL_UPLOAD));
}

void rp_window_close(int device, const char *call)
{
    if (!rp_is_selective() || !rp_is_recording(device)) return;
    rp_expect_success(device, call, scan_all(device, rp_region_results, RP_SPOOL_STATE));
    rp_track_of(device)->in_window = false;
}

void rp_window_freeing(uint64_t address, uint64_t size)
{
    rp_regions regions = rp_is_selective() ? rp_all_regions() : (rp_regions){0};
    RP_EACH (entry, regions) {
        rp_region *region = *entry;
        int device = region->device;
        if (region->address - address >= size || !is_scanned(region, device) ||
            !rp_is_recording(device))
            continue;
        int status = rp_recorder_backend.wait_device(device);
        rp_expect_success(device, "freeing memory", status ? status : rp_region_results(region));
    }
}
