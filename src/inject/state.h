/* What the recorder's files share. All of it is under the lock. */
#ifndef RP_INJECT_STATE_H
#define RP_INJECT_STATE_H

#include "inject/label_hooks.h"
#include "inject/recorder.h"

enum { RP_MOST_DEVICES = 64 };

typedef struct {
    rp_spool *spool;
    bool begun;
    uint64_t images, buffers, launches, tuning_launches, calls;
    uint64_t stack_size, heap_size; /* as the application set them, or 0 */
    bool in_window;                 /* the last launch was one of those asked for */
    bool is_in_call;
    bool has_doubt; /* see RP_SPOOL_DOUBT */
} rp_track;

/* An allocation or a device variable. */
typedef struct {
    uint64_t address, size;
    rp_memory_kind kind;
    int device;
    rp_image *image; /* and the name, of a variable */
    char *name;
    uint64_t number;     /* in its device's spool, counted from 1; 0 until a step needs it */
    uint8_t *recorded;   /* what a replay holds in it now, if it is mirrored */
    const void *context; /* that it ends with, or NULL */
    /* For windows, if it is device memory and no variable; else NULL: */
    rp_arena *arena;
    uint64_t *hashes;             /* of each grain of what a replay holds; 0 for zeros */
    RP_LIST(uint64_t) pointed_at; /* offsets, by the window's steps */
} rp_region;

/* session.c */
void rp_lock(void);
void rp_unlock(void); /* and writes out what was added */
void rp_unlock_without_writing(void);
/* NULL unless the library of labels is in this process. */
const rp_label_hooks *rp_labels(void);
rp_track *rp_track_of(int device);
void rp_track_add(int device, rp_spool_record record, const void *payload, size_t size);
uint64_t rp_image_index(rp_image *image);
/* Whether only some launches are recorded: see window.h. */
bool rp_is_selective(void);
/* Whether a window ends after each launch: with --kernels, and where all launches were asked for.
 */
bool rp_checks_each_launch(void);
/* Whether what is done on the device now goes into its spool. */
bool rp_is_recording(int device);
/* Counts the launch. */
bool rp_selects(int device, const char *kernel);
bool rp_is_past_last_launch(int device);
void rp_track_end(int device);
/* As rp_recorder_refuse, whoever made the call. */
void rp_capture_stop(int device, const char *call, const char *why);
/* Ends the capture unless the status, of one of the recorder's own calls, is 0. */
void rp_expect_success(int device, const char *call, int status);

/* regions.c */
typedef RP_LIST(rp_region *) rp_regions;
/* In order of address; none overlaps another. */
rp_regions rp_all_regions(void);
rp_region *rp_region_at(uint64_t address);
/* Also finds the one that ends at the address. */
rp_region *rp_region_pointed_at(uint64_t address);
bool rp_region_is_on_host(const rp_region *region);
/* NULL unless it is in the memory of a device. */
rp_region *rp_device_region_at(uint64_t address);
rp_region *rp_region_add(rp_region region);
void rp_regions_remove(uint64_t address, uint64_t size);
/* Makes the region a buffer of the spool, if it is not one yet. */
rp_spool_place rp_region_place(rp_region *region, uint64_t address);
/* Host memory that kernels reach is mirrored from then on, in a buffer on their device. */
void rp_region_share(rp_region *region, int device);
bool rp_regions_any_shared(void);
/* Records how the device's shared host memory, or else its variables, differ from `recorded`. */
int rp_regions_mirror(int device, rp_spool_kind as, bool variables);

#endif
