/* Putting stored chunks on a target, on all cores. Each is checked against its SHA-256: by the host
 * as it is unpacked, or where there are so many that it is quicker, by the device afterwards. */
#ifndef RP_EXEC_LOADING_H
#define RP_EXEC_LOADING_H

#include "exec/build.h"

typedef struct {
    const rp_data *data;
    size_t chunk;
    uint64_t address;
    const char *buffer; /* for messages */
    bool spoilt;        /* `inspect` changed it, so what is at the address is of no use */
} rp_load;

typedef struct {
    rp_load *items;
    size_t count;
    bool packed; /* they lie in order, and the gaps between them may be written */
    /* Sees each chunk's bytes, perhaps before they are checked, and gives `spoilt`; may be NULL. */
    bool (*inspect)(void *context, size_t index, void *bytes, size_t size);
    void *context;
} rp_loading;

static inline size_t rp_load_size(const rp_load *load)
{
    return rp_chunk_size(load->data->blob.size, load->chunk);
}

rp_error *rp_loading_run(const rp_build *build, const rp_loading *loading);

/* For chunks that were loaded before: loads again only those that the device finds changed. */
rp_error *rp_loading_restore(const rp_build *build, const rp_loading *loading);

#endif
