/* A rank's work: planning and running its part of each transform, as it is ordered to. */
#ifndef RP_OPS_FFT_RANKS_SERVE_H
#define RP_OPS_FFT_RANKS_SERVE_H

#include "base/rank.h"

/* Until it is told to stop. Gives the exit status. */
int rp_fft_serve(const char *folder, rp_rank place);

#endif
