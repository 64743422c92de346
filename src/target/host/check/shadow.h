/* The accesses that a launch has made to each piece of memory. It is kept by pages, which exist
 * only once they are touched, in cells as wide as the narrowest access to the page so far. */
#ifndef RP_TARGET_HOST_CHECK_SHADOW_H
#define RP_TARGET_HOST_CHECK_SHADOW_H

#include "base/arena.h"
#include "kernels/host/abi.h"
#include "target/host/check/record.h"

#include <pthread.h>

enum { RP_SHADOW_PAGE = 4096, RP_WIDEST_CELL = 16 };
/* In the cells of a page that a finer one has replaced. Other cores may still look there. */
#define RP_RECORD_MOVED UINT64_MAX

typedef struct rp_shadow_page {
    rp_host_region covers; /* from a multiple of RP_WIDEST_CELL */
    unsigned cell_shift;
    rp_record *cells;
    rp_other_records *others; /* NULL until a cell needs them; valid where the cell says so */
    struct rp_shadow_page *next;
} rp_shadow_page;

/* Memory for pages. It stays mapped from launch to launch, and is thread-safe. */
typedef struct {
    pthread_mutex_t lock;
    struct rp_shadow_slab *first, *current;
    size_t used; /* of the current one */
} rp_shadow_memory;

/* Not zeroed. These three give NULL if there is no more. */
void *rp_shadow_take(rp_shadow_memory *memory, size_t size);
/* A page for these bytes, which has the records of `coarser` if that is given. */
rp_shadow_page *rp_shadow_page_new(rp_shadow_memory *memory, rp_host_region bytes,
                                   unsigned cell_shift, const rp_shadow_page *coarser);
rp_other_records *rp_shadow_page_others(rp_shadow_memory *memory, rp_shadow_page *page);
void rp_shadow_page_fill(rp_shadow_page *page, int byte);

/* Takes back all that was given out. */
void rp_shadow_reuse(rp_shadow_memory *memory);
void rp_shadow_free(rp_shadow_memory *memory);

#endif
