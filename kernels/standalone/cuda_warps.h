#pragma once

#include <reprise/hiprtc/wave.h>

#define __shfl_sync rp__shfl_sync
#define __shfl_up_sync rp__shfl_up_sync
#define __shfl_down_sync rp__shfl_down_sync
#define __shfl_xor_sync rp__shfl_xor_sync
#define __ballot_sync rp_ballot_sync
#define __any_sync rp_any_sync
#define __all_sync rp_all_sync
#define __match_any_sync rp_match_any_sync
#define __reduce_add_sync rp_reduce_add_sync
#define __reduce_min_sync rp_reduce_min_sync
#define __reduce_max_sync rp_reduce_max_sync
