#ifndef RP_INJECT_HIP_LOADED_CODE_H
#define RP_INJECT_HIP_LOADED_CODE_H

#include "base/arena.h"

/* HSA's own, as in hsa_ven_amd_loader.h. */

enum { RP_HSA_LOADER = 0x201, RP_HSA_IN_MEMORY = 2, RP_HSA_WRONG_COUNT = 0x100D };

typedef struct {
    uint64_t agent, executable;
    int storage;
    const uint8_t *image;
    size_t image_size, offset;
    const void *address;
    size_t size;
} rp_hsa_segment;

typedef struct {
    void *find_host_address;
    int (*list_segments)(rp_hsa_segment *segments, size_t *count);
    void *find_executable;
} rp_hsa_loader;

typedef struct {
    const char *architecture;
    rp_strings symbols; /* all that the module registered */
    const char *symbol; /* one of them, which the code must have */
} rp_hip_code_wanted;

/* A copy of the code that the runtime has loaded for a module; nothing if there is none, or if two
 * cannot be told apart. Calls must take turns, and give the same arena. */
rp_bytes rp_hip_loaded_code(rp_arena *arena, const rp_hip_code_wanted *wanted);

#endif
