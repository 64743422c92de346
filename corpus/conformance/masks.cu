#include "rows.h"

const unsigned everyone = 0xffffffff;

__global__ void whole_waves(const int *in, int *table)
{
    const int x = in[column()], lane = threadIdx.x % 32;
    int same;
    Rows<int> rows{table};
    rows << __shfl_sync(everyone, x, -1) << __shfl_sync(everyone, x, lane + 37, 8)
         << __shfl_up_sync(everyone, x, 5, 16) << __shfl_up_sync(everyone, x, 33)
         << __shfl_down_sync(everyone, x, 31) << __shfl_down_sync(everyone, x, 64)
         << __shfl_xor_sync(everyone, x, 12, 8) << __shfl_xor_sync(everyone, x, 35)
         << __shfl_xor_sync(everyone, x * 5000000000ll, 2) % 1000003;
    rows << __ballot_sync(everyone, x > 0) << !!__uni_sync(everyone, threadIdx.x < 40)
         << __match_any_sync(everyone, x & 3) << __match_any_sync(everyone, x % 2 * 0.0)
         << __match_all_sync(everyone, threadIdx.x / 40, &same) << !!same;
    rows << __reduce_add_sync(everyone, x * 2000000u) << __reduce_min_sync(everyone, x)
         << __reduce_min_sync(everyone, unsigned(x)) << __reduce_max_sync(everyone, x)
         << __reduce_and_sync(everyone, x | 0x55) << __reduce_or_sync(everyone, x & 0x55)
         << __reduce_xor_sync(everyone, x);
}

// The data parts each wave into three.
__global__ void divided_waves(const int *in, int *table)
{
    __shared__ int board[64];
    const int x = in[column()], side = abs(x) % 3;
    const unsigned mine = __match_any_sync(everyone, side);
    const int leader = __ffs(mine) - 1;
    Rows<int> rows{table};
    rows << __shfl_sync(mine, x, leader);
    rows << __ballot_sync(mine, x & 8) << !!__any_sync(mine, x > 900)
         << !!__all_sync(mine, x > -900) << __reduce_add_sync(mine, x);
    board[threadIdx.x] = x;
    __syncwarp(mine);
    rows << board[threadIdx.x / 32 * 32 + 31 - __clz(mine)];
}
