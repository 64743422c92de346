// Clang's vectors and AMD's built-in functions, against the values in test_extensions.py.
#include <hip/hip_runtime.h>

typedef float Four __attribute__((ext_vector_type(4)));
typedef __attribute__((ext_vector_type(3))) unsigned char Three;
template <class T, int N> using Vector = T __attribute__((ext_vector_type(N * 2)));
using Words = __attribute__((ext_vector_type(4))) unsigned int;

template <class T> struct Scaler {
    template <int Factor> static __device__ T scale(T x) { return x * Factor; }
};

template <class T> struct Doubler {
    using Scaler = Scaler<T>;
    static __device__ T twice(T x)
    {
        if constexpr (sizeof(T) > 64) static_assert(false, "too large");
        return ::Scaler<T>::scale<2>(x);
    }
};

template <class T> __host__ __device__ static constexpr T three = 3;

template <int N> struct Number {
    static constexpr int value = N;
};
template <class T, std::enable_if_t<sizeof(T) == 1, int> = 0> constexpr int rank()
{
    return 1;
}
template <class T> constexpr int early()
{
    return Number<rank<T>()>::value;
}
template <class T, std::enable_if_t<sizeof(T) == 2, int> = 0> constexpr int rank()
{
    return 2;
}
template <class T> constexpr int late()
{
    return Number<rank<T>()>::value;
}
template <class T, long N> using Exactly = T __attribute__((ext_vector_type(N)));
template <class T, long N> constexpr long length(const Exactly<T, N> *)
{
    return N;
}

struct Sizes {
    static constexpr int waves = 1;
};

__global__ __attribute__((amdgpu_waves_per_eu(Sizes::waves))) void vectors(int *out)
{
    static_assert(sizeof(Three) == 4 && alignof(Vector<short, 4>) == 16, "");
    static_assert(early<char>() == 1 && late<short>() == 2 && length((Three *)nullptr) == 3, "");
    constexpr int sizes[] = {12, -18, 7};
    static_assert(
        std::gcd(sizes[0], *std::min_element(sizes, sizes + 3)) == 6 && std::lcm(4, -6) == 12, "");
    static_assert(std::disjunction_v<std::false_type, std::true_type> &&
                      !std::conjunction_v<std::true_type, std::false_type>,
                  "");
    std::aligned_storage_t<sizeof(Four), alignof(Four)> room;
    const auto place = [&] __device__(float x) { return new (&room) Four{x}; };
    const Four first = std::reference_wrapper<Four>(*place(three<float>)), all = 2;
    Four sum = Doubler<Four>::twice(first) + all * 10;
    sum.z -= 5;
    Three bytes = {200, 100, 1};
    bytes += bytes;
    const Vector<float, 1> picked = __builtin_shufflevector(sum, all, 2, 7);
    const Vector<int, 2> whole = __builtin_convertvector(-sum / 4, Vector<int, 2>);
    const int results[] = {int(sum[0]),   int(sum.y),    int(sum[2]), bytes.x,
                           int(picked.x), int(picked.y), whole.x,     int(((Words)all).w)};
    for (int i = 0; i < 8; i++)
        out[i] = results[i];
}

#ifdef __GFX9__
__global__ void lanes(int *out)
{
    const int lane = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
    static __shared__ alignas(alignof(float4)) int base;
    if (lane == 0) base = 100;
    __builtin_amdgcn_s_barrier();
    const int x = base + lane;
    int first = -1;
    if (lane >= 5) first = __builtin_amdgcn_readfirstlane(x);
    __builtin_amdgcn_s_waitcnt(0);
    asm volatile("s_nop 0" ::: "memory");
    __builtin_amdgcn_s_barrier();
    const int results[] = {first,
                           __builtin_amdgcn_readlane(x, 40),
                           __builtin_amdgcn_ds_bpermute(4 * (63 - lane), x),
                           __builtin_amdgcn_mov_dpp(x, 0xb1, 15, 15, true),
                           __builtin_amdgcn_mov_dpp(x, 0x112, 15, 15, true),
                           __builtin_amdgcn_update_dpp(-1, x, 0x103, 15, 15, false),
                           __builtin_amdgcn_update_dpp(-1, x, 0x124, 15, 5, false),
                           __builtin_amdgcn_update_dpp(-1, x, 0x138, 15, 15, false),
                           __builtin_amdgcn_update_dpp(-1, x, 0x134, 15, 15, false),
                           __builtin_amdgcn_update_dpp(-1, x, 0x141, 15, 15, false),
                           __builtin_amdgcn_update_dpp(-1, x, 0x142, 10, 15, false),
                           __builtin_amdgcn_update_dpp(-1, x, 0x143, 12, 15, false),
                           int(__builtin_amdgcn_perm(0x87060504, 0x03020100, lane % 16) & 0xff),
                           int(__builtin_amdgcn_fmed3f(lane, 40, 10)),
                           __builtin_amdgcn_sdot4(0x0102ff04, lane * 0x01010101, 7, false),
                           int(__builtin_amdgcn_alignbit(1, 0x80000000, lane) & 0xffff)};
    for (int row = 0; row < 16; row++)
        out[64 * row + lane] = results[row];
}

__global__ void bounded(int *data, int *out)
{
    const auto buffer = __builtin_amdgcn_make_buffer_rsrc(data, 0, 4 * 4, 0x20000);
    const int at = 16 * threadIdx.x;
    const Words loaded = __builtin_amdgcn_raw_buffer_load_b128(buffer, at, 0, 0);
    for (int i = 0; i < 4; i++)
        out[4 * threadIdx.x + i] = loaded[i];
    __builtin_amdgcn_raw_buffer_store_b128(loaded + 10, buffer, at, 0, 0);
}

__global__ void assembly(const int *halves, int *out)
{
    const int lane = threadIdx.x, a = halves[lane], b = halves[64 + lane];
    int words[7];
    asm("v_pk_add_f16 %0, %1, %2" : "=v"(words[0]) : "v"(a), "v"(b));
    asm("v_pk_fma_f16 %0, %1, %2 %1" : "=v"(words[1]) : "v"(a), "v"(b));
    asm volatile("v_pk_mul_f16 %0, %2, %3\n\tv_pk_max_f16 %1, %0, %2 ; v_pk_min_f16 %1, %0, %2"
                 : "=&v"(words[2]), "=v"(words[3])
                 : "v"(a), "v"(b));
    asm("v_pk_min_f16 %0, %1, 0" : "=v"(words[4]) : "v"(a));
    asm("v_pk_add_i16 %0, %1, %2" : "=v"(words[5]) : "v"(a), "v"(b));
    words[6] = -1;
    asm("s_nop 1\n v_mov_b32_dpp %0, %1 quad_perm:[2,0,3,3] row_mask:0xd bank_mask:7"
        : "+v"(words[6])
        : "v"(lane));
    float x = lane, dot = x, floats[3] = {-1, -1, -1};
    asm("v_dot2c_f32_f16 %0, %2, %3" : "=v"(dot) : "0"(dot), "v"(a), "v"(b));
    asm("s_nop 1\n v_sub_f32 %0, %1, %2 row_shr:3 bound_ctrl:0"
        : "=v"(floats[0])
        : "v"(x), "v"(2 * x));
    asm("s_nop 1\n v_mul_f32 %0, %1, %1 wave_shl:1" : "+v"(floats[1]) : "v"(x));
    asm("s_nop 1\n v_add_f32 %0, %1, %0 row_bcast:31 row_mask:0xc" : "+v"(floats[2]) : "v"(x));
    for (int row = 0; row < 11; row++)
        out[64 * row + lane] = row < 7 ? words[row] : int(row < 10 ? floats[row - 7] : dot);
}

template <class T, int N> using Sized = __attribute__((__vector_size__(N * sizeof(T)))) T;
__device__ Sized<int, 2> load_pair(Sized<int, 4> buffer, int own, unsigned int,
                                   const int32_t) __asm("llvm.amdgcn.raw.buffer.load.v2i32");
__device__ void store_float(float, Sized<int, 4>, int, int,
                            int) __asm("llvm.amdgcn.raw.buffer.store.f32");
__device__ float add_float(float, Sized<int, 4>, int, int,
                           int) __asm("llvm.amdgcn.raw.buffer.atomic.fadd.f32");

__device__ Sized<int, 4> resource(const void *base, int size)
{
    Sized<int, 4> words;
    words = {int(size_t(base)), int(size_t(base) >> 32), size};
    const struct {
        int flags;
    } usual = {0x20000};
    words[3] += usual.flags;
    return words;
}

__global__ void intrinsics(const int *data, float *out)
{
    const int t = threadIdx.x;
    const auto pair = load_pair(resource(data, 16), 8 * t, 0, 0);
    store_float(10 * pair[0] + pair[1], resource(out, 12), 4 * t, 0, 0);
    add_float(t + 1, resource(out + 4, 4), t / 3 * 4, 0, 0);
}

// Each instruction has two sets of registers in `in`, and one in `out`.
template <class T> __device__ T registers(const Words *in, int set)
{
    T value;
    memcpy(&value, in + 2 * (64 * set + threadIdx.x), sizeof value);
    return value;
}

#define MULTIPLY(index, name, Factor, count, ...)                                                  \
    {                                                                                              \
        const auto sums = __builtin_amdgcn_mfma_##name(registers<Factor>(in, 2 * index),           \
                                                       registers<Factor>(in, 2 * index + 1),       \
                                                       Sized<float, count>{} + 1, __VA_ARGS__);    \
        for (int i = 0; i < count; i++)                                                            \
            out[16 * (64 * index + threadIdx.x) + i] = sums[i];                                    \
    }

__global__ void matrices(const Words *in, float *out)
{
    using Halves = Sized<_Float16, 4>;
    using Bfloats = Sized<short, 4>;
    MULTIPLY(0, f32_4x4x4f16, Halves, 4, 0, 0, 0)
    MULTIPLY(1, f32_16x16x16f16, Halves, 4, 0, 0, 0)
    MULTIPLY(2, f32_32x32x8bf16_1k, Bfloats, 16, 0, 0, 0)
}

// For gfx950, which the host pretends to be.
#if !defined(__AMDGCN__) || defined(__gfx950__)
#ifndef __gfx950__
#define __gfx950__ 1
#endif
using Bfloats = Sized<__bf16, 8>;
using Bytes = Sized<int, 8>;

__global__ void newer_matrices(const Words *in, const int *scales, float *out)
{
    const int of_a = scales[threadIdx.x], of_b = scales[64 + threadIdx.x];
    MULTIPLY(3, f32_16x16x32_bf16, Bfloats, 4, 0, 0, 0)
    MULTIPLY(4, f32_32x32x16_fp8_bf8, long, 16, 0, 0, 0)
    MULTIPLY(5, scale_f32_16x16x128_f8f6f4, Bytes, 4, 0, 4, 1, of_a, 2, of_b)
    MULTIPLY(6, scale_f32_32x32x64_f8f6f4, Bytes, 16, 4, 1, 1, of_a, 2, of_b)
}

__global__ void newer_lanes(int *data, int *out)
{
    const int lane = threadIdx.x;
    __shared__ int tile[68];
    const auto buffer = __builtin_amdgcn_make_buffer_rsrc(data, 0, 4 * 4, 0x20000);
    __builtin_amdgcn_raw_ptr_buffer_load_lds(buffer, tile + 3, 4, 4 * (lane % 5), 0, 4, 0);
    __syncthreads();
    const auto rows = __builtin_amdgcn_permlane16_swap(lane, 100 + lane, false, false);
    const auto halves = __builtin_amdgcn_permlane32_swap(lane, 100 + lane, false, false);
    int rounded;
    asm("v_cvt_pk_bf16_f32 %0, %1, %2" : "=v"(rounded) : "v"(257.0f + 2 * lane), "v"(-2.0f));
    const int results[] = {tile[4 + lane], int(rows[0]),   int(rows[1]),
                           int(halves[0]), int(halves[1]), rounded};
    for (int row = 0; row < 6; row++)
        out[64 * row + lane] = results[row];
}
#endif
#endif
