#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>

#include "rows.h"

namespace cg = cooperative_groups;

/* The same code serves a block and a tile. */
__device__ int mirrored(cg::thread_group group, int *board, int value)
{
    board[group.thread_rank()] = value;
    group.sync();
    value = board[group.size() - 1 - group.thread_rank()];
    group.sync();
    return value;
}

__global__ void groups(const int *in, int *table)
{
    __shared__ int board[96];
    const int x = in[column()];
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<16> tile = cg::tiled_partition<16>(block);
    cg::thread_group quartet = cg::tiled_partition(block, 4);
    Rows<int> rows{table};
    rows << block.thread_rank() << block.size() << block.group_index().x << block.thread_index().y
         << tile.thread_rank() << tile.size() << tile.shfl(x, 5) << tile.shfl_up(x, 3)
         << tile.shfl_down(x, 3) << tile.shfl_xor(x, 9) << quartet.thread_rank();
    rows << mirrored(block, board, x);
    rows << mirrored(quartet, board + block.thread_rank() / 4 * 4, x);
}
