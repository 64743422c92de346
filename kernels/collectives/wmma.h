/* nvcuda::wmma for the host and hiprtc. Fragments have the sizes and layouts of sm_90. A wave of 64
 * lanes holds two warps. */
#pragma once

#include <reprise/collectives/matrix.h>

// clang-format off
namespace rp_collective
{

/* Tiles of 8 rows, in which each row has four lanes with `Run` neighbouring elements each. A lane's elements go
 * down `Depth` tiles, then across the matrix, then further down. */
template <int Rows, int Columns, int Run, int Depth = least(Rows / 8, 2)> struct nvidia_layout {
    static constexpr int rows = Rows, columns = Columns, width = 32, count = Rows * Columns / 32;
    static constexpr int across = Columns / (4 * Run);

    static constexpr cell cell_of(slot at)
    {
        return {at.lane / 4 + 8 * (at.index / Run % Depth + at.index / (Run * Depth * across) * Depth),
                at.index % Run + Run * (at.lane % 4 + 4 * (at.index / (Run * Depth) % across))};
    }
    static constexpr slot slot_of(cell at)
    {
        return {at.row % 8 * 4 + at.column / Run % 4,
                at.column % Run + Run * (at.row / 8 % Depth +
                                         Depth * (at.column / (4 * Run) + across * (at.row / (8 * Depth))))};
    }
};

} // namespace rp_collective

namespace nvcuda
{
namespace wmma
{

namespace rp = rp_collective;

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
namespace precision { struct tf32; }
enum layout_t { mem_row_major, mem_col_major };

template <class Use, int M, int N, int K, class T, class Order = void> struct alignas(8) fragment {
    static constexpr bool is_a = rp::traits::is_same<Use, matrix_a>::value;
    static constexpr bool is_b = rp::traits::is_same<Use, matrix_b>::value;
    static constexpr bool is_tf32 = rp::traits::is_same<T, precision::tf32>::value;
    using element_type = T;
    using storage_element_type = rp::either<is_tf32, float, T>;
    static constexpr int bytes = sizeof(storage_element_type), run = bytes < 4 ? 4 / bytes : 1;

    static_assert(bytes == 8 ? M == 8 && N == 8 && K == 4
                  : K == 8   ? M == 16 && N == 16 && (is_a || is_b ? is_tf32 : rp::traits::is_same<T, float>::value)
                             : K == 16 && M * N == 256 && M >= 8 && N >= 8 &&
                               (is_a || is_b ? bytes <= 2 : bytes >= 2 && !is_tf32),
                  "wmma has no fragment of this shape and type");
    using layout = rp::either<is_a, rp::nvidia_layout<M, K, run>,
                   rp::either<is_b, rp::transposed<rp::nvidia_layout<N, K, run, N == 32 ? 2 : 1>>,
                   rp::either<(M < N), rp::transposed<rp::nvidia_layout<N, M, 2>>, rp::nvidia_layout<M, N, 2>>>>;

    enum { num_elements = (is_a || is_b) && rp::traits::is_same<T, __half>::value ? 16 : layout::count };
    enum { num_storage_elements = num_elements };
    storage_element_type x[num_elements];

    /* CUDA asks for multiples of 32 and 16 bytes. Less is asked of a narrower tile, or it could not lie
     * beside another. */
    static RP_COLLECTIVE void check(const char *function, const void *matrix, unsigned stride, bool by_columns)
    {
        const int extent = bytes * (by_columns ? layout::rows : layout::columns);
        const int alignment = rp::least(32, extent), step = rp::least(16, extent) / bytes;
        rp::require(size_t(matrix) % alignment == 0,
            "%s needs a pointer that is aligned to %d bytes, but this one is %d past that",
                    function, alignment, int(size_t(matrix) % alignment));
        rp::require(stride % step == 0, "%s needs a leading dimension that is a multiple of %d, but it is %u",
            function, step, stride);
    }
};

/* To nearest, with ties away from zero. */
RP_COLLECTIVE float __float_to_tf32(float x)
{ return __uint_as_float((__float_as_uint(x) + (x == x ? 0x1000 : 0)) & ~0x1fffU); }

template <class Fragment>
RP_COLLECTIVE void fill_fragment(Fragment &to, const typename Fragment::storage_element_type &value)
{ for (auto &element : to.x) element = value; }

template <class Fragment>
RP_COLLECTIVE void load_matrix_sync(Fragment &to, const typename Fragment::storage_element_type *matrix,
    unsigned stride, layout_t order)
{
    Fragment::check("load_matrix_sync", matrix, stride, order == mem_col_major);
    rp::load_matrix<typename Fragment::layout>(to.x, matrix, stride, order == mem_col_major);
}

template <class Use, int M, int N, int K, class T, class Order, class Element, rp::if_not<Order, void> = 0>
RP_COLLECTIVE void load_matrix_sync(fragment<Use, M, N, K, T, Order> &to, const Element *matrix, unsigned stride)
{ load_matrix_sync(to, matrix, stride, rp::traits::is_same<Order, col_major>::value ? mem_col_major : mem_row_major); }

template <int M, int N, int K, class T>
RP_COLLECTIVE void store_matrix_sync(T *matrix, const fragment<accumulator, M, N, K, T> &from, unsigned stride,
    layout_t order)
{
    from.check("store_matrix_sync", matrix, stride, order == mem_col_major);
    using layout = typename fragment<accumulator, M, N, K, T>::layout;
    rp::store_matrix<layout>(matrix, from.x, stride, order == mem_col_major);
}

template <int M, int N, int K, class D, class T, class OrderA, class OrderB, class C>
RP_COLLECTIVE void mma_sync(fragment<accumulator, M, N, K, D> &d, fragment<matrix_a, M, N, K, T, OrderA> a,
                            fragment<matrix_b, M, N, K, T, OrderB> b, const fragment<accumulator, M, N, K, C> &c,
                                bool saturates = false)
{
    static_assert(rp::traits::is_integral<T>::value == rp::traits::is_integral<D>::value,
        "wmma has no product of these types");
    /* The hardware ignores the bits that a tf32 does not have. */
    if constexpr (decltype(a)::is_tf32) {
        for (float &x : a.x) x = __uint_as_float(__float_as_uint(x) & ~0x1fffU);
        for (float &x : b.x) x = __uint_as_float(__float_as_uint(x) & ~0x1fffU);
    }
    using result = typename fragment<accumulator, M, N, K, D>::layout;
    using sum = rp::as_on_hopper<typename decltype(a)::storage_element_type, C>;
    rp::multiply<typename decltype(a)::layout, typename decltype(b)::layout, result, sum>(d.x, a.x, b.x, c.x, saturates);
}

} // namespace wmma
} // namespace nvcuda
// clang-format on
