/* Reading a region of device memory, and recording where it differs from what a replay would hold.
 * Only a hash of each grain is kept, so that the host needs no copy of the device's memory. These
 * are called with the lock, while the device is idle, and give the driver's status. */
#ifndef RP_INJECT_SNAPSHOT_H
#define RP_INJECT_SNAPSHOT_H

#include "inject/state.h"

/* As uploads. */
int rp_region_snapshot(rp_region *region);

/* Sorts the places at which the window's steps pointed, and drops repeats. */
size_t rp_region_pointer_count(rp_region *region);
/* As outputs, cut at those places so that each is mostly one tensor; count them first. `kept` bytes
 * of such a tensor are an output even if unchanged: a loop may write the same values again. */
int rp_region_results(rp_region *region, uint64_t kept);

void rp_region_note_pointer(rp_region *region, uint64_t address);
/* A step wrote these bytes. With no `data`, they count as changed at the next look. */
void rp_region_note_write(rp_region *region, uint64_t address, const uint8_t *data, uint64_t size);

#endif
