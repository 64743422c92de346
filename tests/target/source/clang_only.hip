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

struct Sizes {
    static constexpr int waves = 1;
};

__global__ __attribute__((amdgpu_waves_per_eu(Sizes::waves))) void vectors(int *out)
{
    static_assert(sizeof(Three) == 4 && alignof(Vector<short, 4>) == 16, "");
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
#endif
