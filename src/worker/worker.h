/* The process that loads drivers and kernels, so that the command itself never does. */
#ifndef RP_WORKER_WORKER_H
#define RP_WORKER_WORKER_H

#include "base/arena.h"

/* Answers requests for one target until the supervisor hangs up. Gives the exit status. The words
 * are the target's name and then, if there is a launcher of ranks, its folder and its words. */
int rp_worker_main(rp_strings words);

#endif
