/* The classes that bring each item of a tile together with the one before or after it. */
#pragma once

#include <reprise/collectives/types.h>

// clang-format off
namespace rp_collective
{

template <class T, int Threads> struct edges {
    T firsts[Threads], lasts[Threads];

    template <int Count> RP_COLLECTIVE void share(const T (&items)[Count], bool first, bool last)
    {
        if (first) firsts[thread()] = items[0];
        if (last) lasts[thread()] = items[Count - 1];
        __syncthreads();
    }

    /* Gets the item next to item i, if there is one. At the end of the tile it is `outside`, which may be null. */
    template <int Count> RP_COLLECTIVE bool before(const T (&items)[Count], int i, const T *outside, T &out) const
    {
        if (outside) out = *outside;
        if (i || thread()) out = i ? T(items[i - 1]) : T(lasts[thread() - 1]);
        return i || thread() || outside;
    }
    template <int Count> RP_COLLECTIVE bool after(const T (&items)[Count], int i, const T *outside, T &out) const
    {
        const bool is_inside = i + 1 < Count || thread() + 1 < Threads;
        if (outside) out = *outside;
        if (is_inside) out = i + 1 < Count ? T(items[i + 1]) : T(firsts[thread() + 1]);
        return is_inside || outside;
    }
};

/* A test may also take the place of its second item. */
template <class Test, class T>
RP_COLLECTIVE auto differ(Test test, const T &a, const T &b, int place, int) -> decltype(bool(test(a, b, place)))
{ return test(a, b, place); }
template <class Test, class T> RP_COLLECTIVE bool differ(Test test, const T &a, const T &b, int, long)
{ return test(a, b); }

} // namespace rp_collective

namespace RP_CUB
{

template <class T, int X, int Y = 1, int Z = 1, int = 0> struct BlockDiscontinuity {
    RP_TEMP_STORAGE(BlockDiscontinuity, rp::edges<T, X * Y * Z>)

#define RP_FLAG(name, ...) template <int Count, class Flag, class Test> RP_COLLECTIVE void name(__VA_ARGS__)
#define RP_FLAGS(name) Flag (&name)[Count]
#define RP_ITEMS const T (&items)[Count], Test test
    RP_FLAG(FlagHeads, RP_FLAGS(heads), RP_ITEMS) { flag<Flag>(heads, nullptr, nullptr, nullptr, items, test); }
    RP_FLAG(FlagHeads, RP_FLAGS(heads), RP_ITEMS, T before)
    { flag<Flag>(heads, &before, nullptr, nullptr, items, test); }
    RP_FLAG(FlagTails, RP_FLAGS(tails), RP_ITEMS) { flag<Flag>(nullptr, nullptr, tails, nullptr, items, test); }
    RP_FLAG(FlagTails, RP_FLAGS(tails), RP_ITEMS, T after) { flag<Flag>(nullptr, nullptr, tails, &after, items, test); }
    RP_FLAG(FlagHeadsAndTails, RP_FLAGS(heads), RP_FLAGS(tails), RP_ITEMS)
    { flag<Flag>(heads, nullptr, tails, nullptr, items, test); }
    RP_FLAG(FlagHeadsAndTails, RP_FLAGS(heads), RP_FLAGS(tails), T after, RP_ITEMS)
    { flag<Flag>(heads, nullptr, tails, &after, items, test); }
    RP_FLAG(FlagHeadsAndTails, RP_FLAGS(heads), T before, RP_FLAGS(tails), RP_ITEMS)
    { flag<Flag>(heads, &before, tails, nullptr, items, test); }
    RP_FLAG(FlagHeadsAndTails, RP_FLAGS(heads), T before, RP_FLAGS(tails), T after, RP_ITEMS)
    { flag<Flag>(heads, &before, tails, &after, items, test); }

    template <class Flag, int Count, class Test>
    RP_COLLECTIVE void flag(Flag *heads, const T *before, Flag *tails, const T *after, RP_ITEMS)
    {
        storage.share(items, tails, heads);
        for (int i = 0, place = rp::thread() * Count; i < Count; i++, place++) {
            T other = items[i];
            if (heads)
                heads[i] = !storage.before(items, i, before, other) || rp::differ(test, other, items[i], place, 0);
            if (tails)
                tails[i] = !storage.after(items, i, after, other) || rp::differ(test, items[i], other, place + 1, 0);
        }
    }
};

template <class T, int X, int Y = 1, int Z = 1, int = 0> struct BlockAdjacentDifference {
    RP_TEMP_STORAGE(BlockAdjacentDifference, rp::edges<T, X * Y * Z>)
    static constexpr int all = 0x7fffffff;

#define RP_SUBTRACT(name) template <int Count, class Out, class Op> RP_COLLECTIVE void name
#define RP_OPERANDS const T (&in)[Count], Out (&out)[Count], Op op
    RP_SUBTRACT(SubtractLeft)(RP_OPERANDS) { left(in, out, op, all, nullptr); }
    RP_SUBTRACT(SubtractLeft)(RP_OPERANDS, T before) { left(in, out, op, all, &before); }
    RP_SUBTRACT(SubtractLeftPartialTile)(RP_OPERANDS, int valid) { left(in, out, op, valid, nullptr); }
    RP_SUBTRACT(SubtractLeftPartialTile)(RP_OPERANDS, int valid, T before) { left(in, out, op, valid, &before); }
    RP_SUBTRACT(SubtractRight)(RP_OPERANDS) { right(in, out, op, all, nullptr); }
    RP_SUBTRACT(SubtractRight)(RP_OPERANDS, T after) { right(in, out, op, all, &after); }
    RP_SUBTRACT(SubtractRightPartialTile)(RP_OPERANDS, int valid) { right(in, out, op, valid, nullptr); }
    RP_DECLINED_METHOD(FlagHeads) RP_DECLINED_METHOD(FlagTails) RP_DECLINED_METHOD(FlagHeadsAndTails)

    /* An item with no neighbour is copied. The order of the loops lets `in` and `out` be the same. */
    RP_SUBTRACT(left)(RP_OPERANDS, int valid, const T *outside)
    {
        storage.share(in, false, true);
        for (int i = Count - 1; i >= 0; i--) {
            T other = in[i];
            if (rp::thread() * Count + i < valid && storage.before(in, i, outside, other)) out[i] = op(in[i], other);
            else out[i] = in[i];
        }
    }

    RP_SUBTRACT(right)(RP_OPERANDS, int valid, const T *outside)
    {
        storage.share(in, true, false);
        for (int i = 0; i < Count; i++) {
            T other = in[i];
            if (rp::thread() * Count + i + 1 < valid && storage.after(in, i, outside, other)) out[i] = op(in[i], other);
            else out[i] = in[i];
        }
    }
};

} // namespace RP_CUB
// clang-format on
