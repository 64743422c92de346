/* Each way of synchronising a grid. In each turn, a thread reads what another block wrote. */
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

template <class Barrier> __device__ void pass_round(int *x, int *spare, int turns, Barrier barrier)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
    for (int turn = 0; turn < turns; turn++) {
        spare[i] = 2 * x[i];
        barrier();
        x[i] += spare[(i + 70) % n];
        barrier();
    }
}

__global__ void by_member(int *x, int *spare, int turns)
{
    cg::grid_group grid = cg::this_grid();
    pass_round(x, spare, turns, [&] { grid.sync(); });
}

struct whole_grid {
    __device__ void operator()() const { cg::sync(cg::this_grid()); }
};

__global__ void by_function(int *x, int *spare, int turns)
{
    pass_round(x, spare, turns, whole_grid());
}

__global__ void by_halves(int *x, int *spare, int turns)
{
    auto grid = cg::this_grid();
    pass_round(x, spare, turns, [&] { grid.barrier_wait(grid.barrier_arrive()); });
}

__global__ void only_ranks(int *x)
{
    x[cg::this_grid().thread_rank()] = 1;
}

__global__ void only_block(int *x)
{
    cg::this_thread_block().sync();
}
