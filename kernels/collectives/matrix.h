/* Matrices that are spread over the lanes of a warp, for wmma and rocWMMA. A `Layout` has the
 * matrix's `rows` and `columns`, the `width` of the warp, and the `count` of different elements in
 * a lane. Its `cell_of` and `slot_of` are each other's inverse. */
#pragma once

#include <reprise/collectives/core.h>

#if !RP_ON_GPU
#include <reprise/host/language/tensor_cores.h>

struct __half;
#endif

// clang-format off
namespace rp_collective
{

struct cell { int row, column; };
struct slot { int lane, index; };

template <class Layout> struct transposed : Layout {
    static constexpr int rows = Layout::columns, columns = Layout::rows;
    static constexpr cell swapped(cell at) { return {at.column, at.row}; }
    static constexpr cell cell_of(slot at) { return swapped(Layout::cell_of(at)); }
    static constexpr slot slot_of(cell at) { return Layout::slot_of(swapped(at)); }
};

/* The elements of every lane. All lanes must ask for the same index at once. */
template <class T, int Count, int Width> struct spread {
#if RP_ON_GPU
    T own[Count];
    RP_DEVICE void gather() {}
    RP_DEVICE T operator[](slot at) const { return warp<Width>::from(at.lane, own[at.index]); }
#else
    /* Waiting for the others is what costs on the host, so each wait takes a word from every lane. */
    static constexpr int per_word = 8 / sizeof(T), words = runs_in(Count, per_word);
    T own[words * per_word] = {}, all[words][Width][per_word];
    RP_INLINE void gather()
    {
        for (int word = 0; word < words; word++) {
            reprise::u64 bits;
            __builtin_memcpy(&bits, own + word * per_word, sizeof bits);
            const reprise::wave_values wave = reprise::wave_exchange(warp<Width>::mask(), bits);
            __builtin_memcpy(all[word], wave.values + warp<Width>::start(), sizeof all[word]);
        }
    }
    RP_INLINE T operator[](slot at) const
    { return all[unsigned(at.index) / per_word][at.lane][unsigned(at.index) % per_word]; }
#endif
};

template <int Width> RP_COLLECTIVE void require_whole_warp(const char *function)
{
#if !RP_ON_GPU
    const int present = __builtin_popcountll(vote(warp<Width>::mask(), true));
    if (present != Width)
        reprise::violation("%s needs all %d lanes of a warp, but only %d take part", function, Width, present);
#endif
}

/* The lanes wait for each other before they touch memory. */
template <int Width>
RP_COLLECTIVE void begin_transfer(const char *function, const void *matrix, unsigned stride, bool by_columns)
{
    require_whole_warp<Width>(function);
#if !RP_ON_GPU && RP_STRICT
    const struct { const void *matrix; unsigned stride, by_columns; } own = {matrix, stride, by_columns};
    const auto first = warp<Width>::from(0, own);
    require(own.matrix == first.matrix && own.stride == first.stride && own.by_columns == first.by_columns,
            "%s must have the same pointer, leading dimension and layout in every lane of a warp", function);
#endif
    warp<Width>::sync();
}

template <class Layout> RP_COLLECTIVE size_t offset_of(int index, unsigned stride, bool by_columns)
{
    const cell at = Layout::cell_of({warp<Layout::width>::rank(), index});
    return by_columns ? size_t(at.column) * stride + at.row : size_t(at.row) * stride + at.column;
}

/* Elements beyond the layout's count repeat the first ones. */
template <class Layout, class T, int Count>
RP_COLLECTIVE void load_matrix(T (&x)[Count], const T *matrix, unsigned stride, bool by_columns)
{
    begin_transfer<Layout::width>("load_matrix_sync", matrix, stride, by_columns);
    for (int i = 0; i < Count; i++)
        x[i] = i < Layout::count ? matrix[offset_of<Layout>(i, stride, by_columns)] : x[i - Layout::count];
    /* It is one instruction of the whole warp, so no lane can overwrite what another has yet to load. */
    warp<Layout::width>::sync();
}

template <class Layout, class T>
RP_COLLECTIVE void store_matrix(T *matrix, const T *x, unsigned stride, bool by_columns)
{
    begin_transfer<Layout::width>("store_matrix_sync", matrix, stride, by_columns);
    for (int i = 0; i < Layout::count; i++) matrix[offset_of<Layout>(i, stride, by_columns)] = x[i];
}

/* Products are added in float, double or int, whatever the type of the result. */
template <class T> using factor_for = either<traits::is_integral<T>::value, int, either<sizeof(T) == 8, double, float>>;

RP_COLLECTIVE float add_product(float total, float a, float b) { return fmaf(a, b, total); }
RP_COLLECTIVE double add_product(double total, double a, double b) { return fma(a, b, total); }
RP_COLLECTIVE long long add_product(long long total, int a, int b) { return total + a * b; }

template <class D> RP_COLLECTIVE D finished(long long total, bool saturates)
{ return D(!saturates || total == int(total) ? total : total < 0 ? -0x7fffffff - 1 : 0x7fffffff); }
template <class D, class Real> RP_COLLECTIVE D finished(Real total, bool) { return D(total); }

/* Gives an element of a product from a row, a column and what is added. */
struct in_order_of_depth {
    template <class D, class Factor, int Depth>
    static RP_COLLECTIVE D inner_product(const Factor (&x)[Depth], const Factor (&y)[Depth], Factor c, bool saturates)
    {
        either<traits::is_integral<Factor>::value, long long, Factor> total = c;
        for (int k = 0; k < Depth; k++) total = add_product(total, x[k], y[k]);
        return finished<D>(total, saturates);
    }
};

#if RP_ON_GPU
template <class T, class C> using as_on_hopper = in_order_of_depth;
#else
/* For factors of type T, added to a C. On sm_90, wmma compiles to one instruction for a depth of 16, but to two for
 * tf32's depth of 8. Those round to a half only if both C and D are halves. */
template <class T, class C> struct in_tensor_cores {
    template <class U> static constexpr float least_normal = traits::is_same<U, __half>::value ? 0x1p-14f : 0x1p-126f;

    template <class D, int Depth>
    static RP_INLINE D inner_product(const float (&x)[Depth], const float (&y)[Depth], float c, bool)
    {
        constexpr int step = sizeof(T) == 4 ? 4 : Depth;
        if constexpr (sizeof(C) == 2 && sizeof(D) == 2) {
            const D sum = reprise::tensor_sum<Depth>(x, y, least_normal<T>, c, least_normal<C>);
            return float(sum) == 0 ? D(0) : sum;
        }
        for (int k = 0; k < Depth; k += step)
            c = reprise::truncated_sum(reprise::tensor_sum<step>(x + k, y + k, least_normal<T>, c, least_normal<float>));
        return D(c);
    }
};
template <class T, class C>
using as_on_hopper = either<traits::is_same<factor_for<T>, float>::value, in_tensor_cores<T, C>, in_order_of_depth>;
#endif

/* d = a b + c. `Left`, `Right` and `Result` are layouts. */
template <class Left, class Right, class Result, class Sum = in_order_of_depth, class D, class T, class C>
RP_COLLECTIVE void multiply(D *d, const T *a, const T *b, const C *c, bool saturates = false)
{
    using Factor = factor_for<T>;
    require_whole_warp<Result::width>("mma_sync");
    spread<Factor, Left::count, Result::width> left;
    spread<Factor, Right::count, Result::width> right;
    for (int i = 0; i < Left::count; i++) left.own[i] = Factor(a[i]);
    for (int i = 0; i < Right::count; i++) right.own[i] = Factor(b[i]);
    left.gather(), right.gather();
    const int member = warp<Result::width>::rank();
    for (int i = 0; i < Result::count; i++) {
        const cell at = Result::cell_of({member, i});
        Factor x[Left::columns], y[Left::columns];
        for (int k = 0; k < Left::columns; k++)
            x[k] = left[Left::slot_of({at.row, k})], y[k] = right[Right::slot_of({k, at.column})];
        d[i] = Sum::template inner_product<D>(x, y, Factor(c[i]), saturates);
    }
}

} // namespace rp_collective
// clang-format on
