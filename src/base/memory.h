/* Heap memory for small things. Running out of it ends the process, which is safe because files
 * are only ever replaced atomically. Tensors use rp_map_memory, which can fail. */
#ifndef RP_BASE_MEMORY_H
#define RP_BASE_MEMORY_H

#include <stddef.h>

#define RP_COUNT(array) (sizeof(array) / sizeof *(array))
#define RP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define RP_MAX(a, b) ((a) > (b) ? (a) : (b))
/* For sorting: -1, 0 or 1. */
#define RP_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

_Noreturn void rp_out_of_memory(void);

/* Zeroed; release with free. */
__attribute__((returns_nonnull)) void *rp_allocate(size_t count, size_t size);

/* Zeroed pages, huge where the system allows; NULL if there are none. Release with munmap. */
void *rp_map_memory(size_t size);
/* Zeroed pages that later children share; NULL if there are none. Release with munmap. */
void *rp_map_shared_memory(size_t size);

#endif
