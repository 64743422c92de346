/* The sorts, and BlockHistogram. A stable sort has only one result, so one merge sort serves them
 * all. Like the vendors' sorts, it starts by writing its storage and ends by reading it. */
#pragma once

#include <reprise/collectives/exchange.h>

#ifndef __CUDACC_RTC__
/* BlockRadixSort takes this before the block's other dimensions. */
enum { cudaSharedMemBankSizeFourByte = 1 };
#endif

// clang-format off
namespace rp_collective
{

/* How many of the places in [begin, end) pass the test, if those come first. */
template <class Test> RP_COLLECTIVE int count_leading(int begin, int end, Test test)
{
    int low = begin;
    while (low < end) {
        const int middle = (low + end) / 2;
        if (test(middle)) low = middle + 1;
        else end = middle;
    }
    return low - begin;
}

/* If `Mirrored`, a thread's results come from other threads' part of the storage, as they do in CUB's merge sort. */
template <class Key, class Value, class Group, int Count, bool Mirrored = false> union sorter {
    static constexpr int size = Group::size * Count;
    raw<Key[size]> of_keys;
    raw<Value[size]> of_values;

    /* Keys stay with their threads, and only their places change. Those from `valid` on keep theirs. */
    template <class Less>
    RP_COLLECTIVE void rank(const Key (&keys)[Count], int (&places)[Count], Less less, int valid = size)
    {
        Key *sorted = of_keys.Alias();
        for (int i = 0; i < Count; i++) places[i] = Group::rank() * Count + i;
        for (int run = 1; run < size; run *= 2) {
            for (int i = 0; i < Count; i++) if (places[i] < valid) sorted[places[i]] = keys[i];
            Group::sync();
            for (int i = 0; i < Count; i++) {
                if (places[i] >= valid) continue;
                const int other = (places[i] ^ run) & -run, end = least(other + run, least(valid, size));
                const bool is_later = places[i] & run;
                places[i] = (places[i] & ~run) + count_leading(other, end, [&](int at) -> bool {
                    return is_later ? !less(keys[i], sorted[at]) : less(sorted[at], keys[i]);
                });
            }
            Group::sync();
        }
    }

    template <class T, class From>
    static RP_COLLECTIVE void move(T *shared, T (&items)[Count], const int (&places)[Count], From from)
    {
        for (int i = 0; i < Count; i++) shared[Mirrored ? size - 1 - places[i] : places[i]] = items[i];
        Group::sync();
        for (int i = 0; i < Count; i++) items[i] = shared[Mirrored ? size - 1 - from(i) : from(i)];
    }

    template <class Less, class From>
    RP_COLLECTIVE void sort(Key (&keys)[Count], Value (*values)[Count], Less less, From from, int valid = size)
    {
        int places[Count];
        rank(keys, places, less, valid);
        move(of_keys.Alias(), keys, places, from);
        if (!values) return;
        Group::sync();
        move(of_values.Alias(), *values, places, from);
    }
};

/* Compares the bits [begin, end) of keys. The two zeros are equal. */
template <class Key, bool Descending> struct radix_order {
    int begin, end;

    RP_COLLECTIVE unsigned long long digits(Key key) const
    {
        using bits_of = RP_CUB::Traits<Key>;
        typename bits_of::UnsignedBits bits;
        for (unsigned i = 0; i < sizeof bits; i++)
            reinterpret_cast<char *>(&bits)[i] = reinterpret_cast<const char *>(&key)[i];
        if (bits_of::is_real && bits == bits_of::sign) bits = 0;
        const int above = 64 - least(end, 64);
        return end > begin ? (unsigned long long)bits_of::TwiddleIn(bits) << above >> (above + begin) : 0;
    }
    RP_COLLECTIVE bool operator()(const Key &a, const Key &b) const
    { return Descending ? digits(b) < digits(a) : digits(a) < digits(b); }
};

} // namespace rp_collective

namespace RP_CUB
{

template <class Key, int X, int Count, class Value = NullType, int = 4, bool = true,
          BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS, int = 0, int Y = 1, int Z = 1, int = 0>
struct BlockRadixSort {
    using group = rp::block<X * Y * Z>;
    using sorter = rp::sorter<Key, Value, group, Count>;
    union alignas(16) layout {
        sorter tile;
        unsigned counters[rp::least(9 * group::size, rp::runs_in(sizeof(sorter), 4))];

        /* CUB starts by clearing these, which is a race with an earlier use of the storage. */
        RP_COLLECTIVE sorter &cleared()
        {
            for (unsigned i = group::rank(); i < sizeof counters / 4; i += group::size) counters[i] = 0;
            group::sync();
            return tile;
        }
    };
    RP_TEMP_STORAGE(BlockRadixSort, layout)

#define RP_RADIX_SORT(name, descending, ...) \
    RP_COLLECTIVE void name(Key (&keys)[Count], int begin = 0, int end = 8 * sizeof(Key)) \
    { storage.cleared().sort(keys, nullptr, rp::radix_order<Key, descending>{begin, end}, __VA_ARGS__); } \
    RP_COLLECTIVE void name(Key (&keys)[Count], Value (&values)[Count], int begin = 0, int end = 8 * sizeof(Key)) \
    { storage.cleared().sort(keys, &values, rp::radix_order<Key, descending>{begin, end}, __VA_ARGS__); } \
    template <class Decomposer, class... Bits, class = int Decomposer::*> \
    RP_COLLECTIVE void name(Key (&)[Count], Decomposer, Bits...) \
    { static_assert(!sizeof(Decomposer), "reprise declines: the kernel uses a radix sort with a decomposer"); } \
    template <class Decomposer, class... Bits, class = int Decomposer::*> \
    RP_COLLECTIVE void name(Key (&keys)[Count], Value (&)[Count], Decomposer parts, Bits...) { name(keys, parts); }
    RP_RADIX_SORT(Sort, false, rp::blocked<Count>{group::rank()})
    RP_RADIX_SORT(SortDescending, true, rp::blocked<Count>{group::rank()})
    RP_RADIX_SORT(SortBlockedToStriped, false, rp::striped{group::rank(), group::size})
    RP_RADIX_SORT(SortDescendingBlockedToStriped, true, rp::striped{group::rank(), group::size})
};

template <class Key, class Value, class Group, int Count> struct rp_merge_sort {
    using layout = rp::sorter<Key, Value, Group, Count, true>;
    RP_TEMP_STORAGE(rp_merge_sort, layout)

#define RP_MERGE_SORT(name) \
    template <class Less> RP_COLLECTIVE void name(Key (&keys)[Count], Less less) { sort(keys, nullptr, less); } \
    template <class Less> RP_COLLECTIVE void name(Key (&keys)[Count], Value (&values)[Count], Less less) \
    { sort(keys, &values, less); } \
    template <class Less> RP_COLLECTIVE void name(Key (&keys)[Count], Less less, int valid, Key rest) \
    { sort(keys, nullptr, less, valid, &rest); } \
    template <class Less, bool = true> \
    RP_COLLECTIVE void name(Key (&keys)[Count], Value (&values)[Count], Less less, int valid, Key rest) \
    { sort(keys, &values, less, valid, &rest); }
    RP_MERGE_SORT(Sort) RP_MERGE_SORT(StableSort)
    RP_COLLECTIVE unsigned get_linear_tid() const { return Group::rank(); }

    template <class Less>
    RP_COLLECTIVE void sort(Key (&keys)[Count], Value (*values)[Count], Less less, int valid = layout::size,
        const Key *rest = nullptr)
    {
        const rp::blocked<Count> place = {Group::rank()};
        for (int i = 0; rest && i < Count; i++) if (place(i) >= valid) keys[i] = *rest;
        /* CUB's merge sort waits before it writes. */
        Group::sync();
        storage.sort(keys, values, less, place, valid);
    }
};

template <class Key, int X, int Count, class Value = NullType, int Y = 1, int Z = 1>
struct BlockMergeSort : rp_merge_sort<Key, Value, rp::block<X * Y * Z>, Count> {
    using rp_merge_sort<Key, Value, rp::block<X * Y * Z>, Count>::rp_merge_sort;
};

template <class Key, int Count, int Width = rp::lanes, class Value = NullType, int = 0>
struct WarpMergeSort : rp_merge_sort<Key, Value, rp::warp<Width>, Count> {
    using rp_merge_sort<Key, Value, rp::warp<Width>, Count>::rp_merge_sort;
    RP_COLLECTIVE rp::lane_mask get_member_mask() const { return rp::warp<Width>::mask(); }
};

enum BlockHistogramAlgorithm { BLOCK_HISTO_SORT, BLOCK_HISTO_ATOMIC };

template <class T, int X, int Count, int Bins, BlockHistogramAlgorithm How = BLOCK_HISTO_SORT, int Y = 1, int Z = 1,
    int = 0>
struct BlockHistogram {
    using group = rp::block<X * Y * Z>;
    using sorting = typename BlockRadixSort<T, group::size, Count>::layout;
    RP_TEMP_STORAGE(BlockHistogram, rp::either<How == BLOCK_HISTO_SORT, sorting, rp::nothing>)

    template <class Counter> RP_COLLECTIVE void InitHistogram(Counter *bins)
    { for (int bin = group::rank(); bin < Bins; bin += group::size) bins[bin] = 0; }

    template <class Counter> RP_COLLECTIVE void Histogram(T (&items)[Count], Counter *bins)
    { InitHistogram(bins), group::sync(), Composite(items, bins); }

    /* As in CUB, counting by a sort leaves the items sorted. */
    template <class Counter> RP_COLLECTIVE void Composite(T (&items)[Count], Counter *bins)
    {
        for (T item : items)
            rp::require((unsigned long long)item < Bins, "a histogram of %d bins is given %lld", Bins, (long long)item);
        if constexpr (How == BLOCK_HISTO_ATOMIC) {
            for (T item : items) atomicAdd(bins + item, Counter(1));
        } else {
            storage.cleared().sort(items, nullptr, [](T a, T b) { return a < b; }, rp::blocked<Count>{group::rank()});
            const T *sorted = storage.tile.of_keys.Alias();
            for (int bin = group::rank(); bin < Bins; bin += group::size) {
                const int first = rp::count_leading(0, group::size * Count,
                    [=](int at) { return int(sorted[at]) < bin; });
                bins[bin] += rp::count_leading(first, group::size * Count,
                    [=](int at) { return int(sorted[at]) == bin; });
            }
        }
    }
};

} // namespace RP_CUB
// clang-format on
