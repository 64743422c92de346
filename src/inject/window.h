/* With --launches or --kernels, a window is one or more launches that were asked for, with all that
 * is done between them. It opens with a snapshot of the device's memory, and closes with what it
 * left there. These are called with the lock, give it up while they wait for the device, and do
 * nothing where there is nothing to do. */
#ifndef RP_INJECT_WINDOW_H
#define RP_INJECT_WINDOW_H

#include "inject/snapshot.h"

void rp_window_open(int device, const char *call);
void rp_window_close(int device, const char *call);
/* Takes the results from the regions that start in the range. */
void rp_window_freeing(uint64_t address, uint64_t size);

#endif
