/* The ELF files of the host targets: the object before it is linked, and the library after. */
#ifndef RP_TARGET_HOST_COMPILE_IMAGE_H
#define RP_TARGET_HOST_COMPILE_IMAGE_H

#include "base/arena.h"
#include "kernels/host/abi.h"

typedef struct {
    rp_host_region region;
    const char *name;                /* as linked */
    uint8_t poison[16], poison_size; /* of a buffer that started with no contents */
} rp_named_region;
typedef RP_LIST(rp_named_region) rp_named_regions;

typedef struct {
    rp_host_link link;
    bool has_volatile;  /* only known of a library that reports accesses for lockstep */
    size_t link_offset; /* in the file */
    /* From the start of the library's thread-local storage. */
    rp_named_regions shared;
    rp_host_region pool,
        private; /* dynamic shared memory, if used; rp_host_core and all after it */
    /* From the address that the library is loaded at. */
    rp_named_regions variables;
    rp_host_region constants, code;
} rp_host_image;

/* More than all the static shared memory that a GPU gives a block. */
enum { RP_HOST_VARIABLE_GAP = 64 << 10 };

/* Leaves a gap after each variable, so that an access beyond one does not land in the next. */
rp_error *rp_host_separate_variables(const char *object_path);

/* RP_DECLINED if it is for another processor or release. */
rp_error *rp_host_read_image(rp_arena *arena, rp_bytes library, rp_host_image *out_image);

typedef struct {
    rp_strings libraries, folders;
} rp_host_needs;

rp_host_needs rp_host_read_needs(rp_arena *arena, rp_bytes library);

#endif
