#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "rows.h"

namespace cg = cooperative_groups;

template <class Group> __device__ void combine(const Group &group, int x, Rows<int> &rows)
{
    rows << group.thread_rank() << group.size() << group.meta_group_rank()
         << group.meta_group_size() << group.shfl(x, group.size() / 2) << !!group.any(x > 900)
         << !!group.all(x > -900) << cg::reduce(group, x, cg::plus<int>())
         << cg::reduce(group, x, cg::less<int>()) << cg::reduce(group, x, cg::bit_xor<int>())
         << cg::inclusive_scan(group, x, cg::greater<int>()) << cg::exclusive_scan(group, x);
}

template <class Group> __device__ void within_wave(const Group &group, int x, Rows<int> &rows)
{
    combine(group, x, rows);
    rows << group.ballot(x & 2) << group.match_any(x & 3) << group.shfl_up(x, 2)
         << group.shfl_down(x, 2);
}

__global__ void collectives(const int *in, int *table, float *sums)
{
    const int x = in[column()];
    const auto block = cg::this_thread_block();
    const auto wave = cg::tiled_partition<32>(block);
    Rows<int> rows{table};
    rows << cg::this_grid().thread_rank() << cg::this_grid().size();
    within_wave(wave, x, rows);
    within_wave(cg::tiled_partition<8>(wave), x, rows);
    within_wave(cg::binary_partition(wave, x > 0), x, rows);
    within_wave(cg::labeled_partition(wave, x & 3), x, rows);
    combine(cg::tiled_partition<64>(block), x, rows);
    // These round, so they show the order of the additions.
    const float real = __fdiv_rn(x, 7);
    Rows<float>{sums} << cg::reduce(wave, real, cg::plus<float>())
                      << cg::inclusive_scan(wave, real);
}

// Whichever lanes come together, they add up to the same.
__global__ void aggregate(const int *in, int *total)
{
    if (in[column()] % 3 == 0) return;
    const cg::coalesced_group active = cg::coalesced_threads();
    const int sum = cg::reduce(active, in[column()], cg::plus<int>());
    if (active.thread_rank() != 0) return;
    atomicAdd(&total[0], sum);
    atomicAdd(&total[1], int(active.size()));
}
