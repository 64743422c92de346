/* Vector clocks over all the threads of a grid, as tries that share the parts they have in common.
 * So handing one on costs nothing, and joining two costs as much as they differ. NULL is all zeros.
 * Counts of owners are not atomic: clocks pass from block to block only with the turn. */
#ifndef RP_TARGET_HOST_CHECK_CLOCKS_H
#define RP_TARGET_HOST_CHECK_CLOCKS_H

#include <stdint.h>

typedef struct rp_clocks rp_clocks;

enum { RP_CLOCKS_DIGIT_BITS = 4 };

/* Keys have `digits` digits, the same in all clocks that meet. */
uint32_t rp_clocks_get(const rp_clocks *clocks, unsigned digits, uint64_t key);
/* These change *clocks alone, and none of its other owners' copies. */
void rp_clocks_raise(rp_clocks **clocks, unsigned digits, uint64_t key, uint32_t time);
void rp_clocks_join(rp_clocks **clocks, rp_clocks *other);
void rp_clocks_assign(rp_clocks **clocks, rp_clocks *other);

#endif
