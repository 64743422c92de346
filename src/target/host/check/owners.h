/* In the largest launches, thread i commonly touches element i of a buffer and nothing else of it.
 * For as long as that holds there is no race on the buffer, so nothing need be recorded. */
#ifndef RP_TARGET_HOST_CHECK_OWNERS_H
#define RP_TARGET_HOST_CHECK_OWNERS_H

#include <stddef.h>
#include <stdint.h>

enum { RP_MOST_OWN_SITES = 64 };

typedef struct {
    _Atomic enum { RP_NOT_OWNED, RP_UNTOUCHED, RP_OWNERS_READ, RP_OWNERS_WRITE } state;
    uintptr_t first; /* thread 0's element, which may lie outside the buffer */
    size_t size;
} rp_ownership;

#endif
