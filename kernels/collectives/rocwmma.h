/* rocWMMA, for every compiler. A fragment is spread over a whole wave. rocWMMA promises no order
 * for its elements. */
#pragma once

#include <reprise/collectives/matrix.h>

// clang-format off
namespace rp_collective
{

/* Neighbouring lanes have neighbouring rows, and each has runs of `Run` elements of its row. */
template <int Rows, int Columns, int Run> struct amd_layout {
    static constexpr int rows = Rows, columns = Columns, width = lanes, count = Rows * Columns / lanes;
    static constexpr int per_row = lanes / Rows;

    static constexpr cell cell_of(slot at)
    { return {at.lane % Rows, at.index % Run + Run * (at.lane / Rows + per_row * (at.index / Run))}; }
    static constexpr slot slot_of(cell at)
    { return {at.row + Rows * (at.column / Run % per_row), at.column % Run + Run * (at.column / (Run * per_row))}; }
};

} // namespace rp_collective

namespace rocwmma
{

namespace rp = rp_collective;

#if defined(__FLT16_MAX__) && !defined(__CUDACC_RTC__)
using float16_t = _Float16;
#else
using float16_t = __half;
#endif
using hfloat16_t = __half;
using bfloat16_t = hip_bfloat16;
using float32_t = float;
using float64_t = double;
using index_t = int;
using ::int8_t; using ::uint8_t; using ::int16_t; using ::uint16_t; using ::int32_t; using ::uint32_t;

struct Constants { static constexpr unsigned AMDGCN_WAVE_SIZE = rp::lanes; };
template <class T, class U> constexpr T ceilDiv(T count, U run) { return (count + run - 1) / run; }
template <class T, class U> constexpr T ceil_div(T count, U run) { return ceilDiv(count, run); }

struct matrix_a {};
struct matrix_b {};
struct accumulator {};
struct row_major {};
struct col_major {};
enum layout_t : unsigned { mem_row_major, mem_col_major };

template <class Use, unsigned M, unsigned N, unsigned K, class T, class Order = void>
struct alignas(T) alignas(4) fragment {
    static_assert((M == 16 || M == 32) && N == M && K * M % rp::lanes == 0,
                  "reprise declines: the kernel uses a rocWMMA fragment that is not of a 16x16 or 32x32 product");
    static constexpr bool is_a = rp::traits::is_same<Use, matrix_a>::value;
    static constexpr bool is_b = rp::traits::is_same<Use, matrix_b>::value;
    using of_factor = rp::amd_layout<M, K, M * K / rp::lanes>;
    using layout = rp::either<is_a, of_factor, rp::transposed<rp::either<is_b, of_factor, rp::amd_layout<N, M, 4>>>>;
    using element_type = T;
    static constexpr unsigned num_elements = layout::count;
    T x[num_elements];

    RP_COLLECTIVE T &operator[](unsigned index) { return x[index]; }
    RP_COLLECTIVE const T &operator[](unsigned index) const { return x[index]; }
    static constexpr unsigned size() { return num_elements; }
    static constexpr unsigned height() { return layout::rows; }
    static constexpr unsigned width() { return layout::columns; }
};

#define RP_ANY_FRAGMENT class Use, unsigned M, unsigned N, unsigned K, class T, class Order
#define RP_FRAGMENT fragment<Use, M, N, K, T, Order>
template <class Order> constexpr layout_t order_of()
{ return rp::traits::is_same<Order, col_major>::value ? mem_col_major : mem_row_major; }

template <RP_ANY_FRAGMENT> RP_COLLECTIVE void fill_fragment(RP_FRAGMENT &to, typename RP_FRAGMENT::element_type value)
{ for (T &element : to.x) element = value; }

template <RP_ANY_FRAGMENT>
RP_COLLECTIVE void load_matrix_sync(RP_FRAGMENT &to, const T *matrix, unsigned stride, layout_t order)
{ rp::load_matrix<typename RP_FRAGMENT::layout>(to.x, matrix, stride, order == mem_col_major); }
template <RP_ANY_FRAGMENT, rp::if_not<Order, void> = 0>
RP_COLLECTIVE void load_matrix_sync(RP_FRAGMENT &to, const T *matrix, unsigned stride)
{ load_matrix_sync(to, matrix, stride, order_of<Order>()); }

/* AMD's lanes move together, so each then sees what the others stored. */
template <RP_ANY_FRAGMENT>
RP_COLLECTIVE void store_matrix_sync(T *matrix, const RP_FRAGMENT &from, unsigned stride, layout_t order)
{
    rp::store_matrix<typename RP_FRAGMENT::layout>(matrix, from.x, stride, order == mem_col_major);
    rp::warp<rp::lanes>::sync();
}
template <RP_ANY_FRAGMENT, rp::if_not<Order, void> = 0>
RP_COLLECTIVE void store_matrix_sync(T *matrix, const RP_FRAGMENT &from, unsigned stride)
{ store_matrix_sync(matrix, from, stride, order_of<Order>()); }

template <unsigned M, unsigned N, unsigned K, class D, class T, class OrderA, class OrderB, class OrderC, class OrderD>
RP_COLLECTIVE void mma_sync(fragment<accumulator, M, N, K, D, OrderD> &d,
                            const fragment<matrix_a, M, N, K, T, OrderA> &a,
                            const fragment<matrix_b, M, N, K, T, OrderB> &b,
                            const fragment<accumulator, M, N, K, D, OrderC> &c)
{
    rp::multiply<typename fragment<matrix_a, M, N, K, T>::layout, typename fragment<matrix_b, M, N, K, T>::layout,
                 typename fragment<accumulator, M, N, K, D>::layout>(d.x, a.x, b.x, c.x);
}

RP_COLLECTIVE void synchronize_workgroup() { __syncthreads(); }

} // namespace rocwmma
// clang-format on
