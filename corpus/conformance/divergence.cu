#include "rows.h"

// The data parts each wave into three, whose lanes meet from different branches.
__global__ void meet(const int *in, int *table)
{
    const int x = in[column()];
    const unsigned mine = __match_any_sync(0xffffffff, abs(x) % 3);
    const int leader = __ffs(mine) - 1;
    Rows<int> rows{table};
    if (x > 0)
        rows << __shfl_sync(mine, x, leader);
    else
        rows << __shfl_sync(mine, -x, leader) * 2;
}
