/* What the recorder's files share. All of it is under the lock. */
#ifndef RP_INJECT_STATE_H
#define RP_INJECT_STATE_H

#include "inject/recorder.h"

enum { RP_MOST_DEVICES = 64 };

typedef struct {
    rp_spool *spool;
    bool begun;
    uint64_t images, buffers, launches;
    bool stale; /* work that was not recorded has run since memory was last mirrored */
} rp_track;

/* An allocation or a device variable. */
typedef struct {
    uint64_t address, size;
    rp_memory_kind kind;
    int device;
    rp_image *image; /* and the name, of a variable */
    char *name;
    uint64_t number;   /* in its device's spool, counted from 1; 0 until a step needs it */
    uint8_t *recorded; /* what a replay holds in it now, if it is mirrored */
} rp_region;

/* session.c */
void rp_lock(void);
void rp_unlock(void); /* and writes out what was added */
rp_track *rp_track_of(int device);
void rp_track_add(int device, rp_spool_record record, const void *payload, size_t size);
uint64_t rp_image_index(rp_image *image);
/* Whether only some launches are recorded, each between two looks at all memory. */
bool rp_is_selective(void);
/* Counts the launch. */
bool rp_selects(int device, const char *kernel);
void rp_close_finished_window(int device);

/* regions.c */
rp_region *rp_region_at(uint64_t address);
/* Also finds the one that ends at the address. */
rp_region *rp_region_pointed_at(uint64_t address);
bool rp_region_is_on_host(const rp_region *region);
rp_region *rp_region_add(rp_region region);
void rp_regions_remove(uint64_t address, uint64_t size);
/* Makes the region a buffer of the spool, if it is not one yet. */
rp_spool_place rp_region_place(rp_region *region, uint64_t address);
/* Host memory that kernels reach is mirrored from then on, in a buffer on their device. */
void rp_region_share(rp_region *region, int device);
bool rp_regions_any_shared(void);
/* Records how mirrored memory differs from `recorded`, as uploads or as reads. */
int rp_regions_mirror(int device, rp_spool_kind as, bool host_only);

#endif
