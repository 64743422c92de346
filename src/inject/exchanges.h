/* A collective is not replayed. What it sends is recorded as a read-back and what it receives as an
 * upload, so that a rank replays alone. */
#ifndef RP_INJECT_EXCHANGES_H
#define RP_INJECT_EXCHANGES_H

#include <stdbool.h>

/* Whether some thread is in a call of the library whose exchanges are known. */
bool rp_exchanges_are_followed(void);

/* Waits until their bytes are written. Not with the lock. */
void rp_exchanges_finish(void);

#endif
