/* One rank of a distributed transform. It is not confined, and so is given tokens and numbers, and
 * never an archive. */
#ifndef RP_OPS_FFT_RANKS_RANK_H
#define RP_OPS_FFT_RANKS_RANK_H

#include "ops/fft/ranks/messages.h"

/* Gives the exit status. */
int rp_fft_rank_main(const char *folder);

#endif
