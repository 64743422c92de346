/* What the block, warp and matrix primitives need of the host, NVRTC and hiprtc. */
#pragma once

/* Under NVRTC `cub` is the toolkit's, and ours only serves rocPRIM. */
#ifdef __CUDACC_RTC__
#define RP_CUB rp_cub
#else
#define RP_CUB cub
#endif

#if defined(__CUDACC_RTC__) || defined(__HIP__)
#include <reprise/rtc/traits.h>
#define RP_ON_GPU 1
#define RP_COLLECTIVE RP_DEVICE
#else
#define RP_ON_GPU 0
#define RP_COLLECTIVE inline
#endif

// clang-format off
namespace rp_collective
{

#if !RP_ON_GPU
namespace traits = ::std;
constexpr int lanes = RP_WAVE;
using lane_mask = reprise::lane_mask;
template <class T> RP_INLINE T shuffle(lane_mask among, T value, int lane)
{ return reprise::from_lane(reprise::masked{among}, value, lane % lanes); }
RP_INLINE lane_mask vote(lane_mask among, bool yes) { return __ballot_sync(among, yes); }
RP_INLINE void sync_lanes(lane_mask among) { __syncwarp(among); }
#elif defined(__HIP__)
namespace traits = ::rp_std;
constexpr int lanes = rp_warp_size;
using lane_mask = rp_mask;
template <class T> RP_DEVICE T shuffle(lane_mask among, T value, int lane) { return rp__shfl_sync(among, value, lane); }
RP_DEVICE lane_mask vote(lane_mask among, bool yes) { return rp_ballot_sync(among, yes); }
RP_DEVICE void sync_lanes(lane_mask among) { rp_sync_wave(among); }
#else
namespace traits = ::rp_std;
constexpr int lanes = 32;
using lane_mask = unsigned;
template <class T> RP_DEVICE T shuffle(lane_mask among, T value, int lane)
{
    int words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
    for (int &word : words) word = __shfl_sync(among, word, lane);
    memcpy(&value, words, sizeof value);
    return value;
}
RP_DEVICE lane_mask vote(lane_mask among, bool yes) { return __ballot_sync(among, yes); }
RP_DEVICE void sync_lanes(lane_mask among) { __syncwarp(among); }
#endif

#if !RP_ON_GPU && RP_STRICT
template <class... A> RP_INLINE void require(bool holds, const char *format, A... arguments)
{
    if (!holds) reprise::violation(format, arguments...);
}

/* A result that the vendor leaves undefined. It changes with the fill, so an output that depends on it is reported.
 * There may be a single run with a fill, so some threads get the other sign, and a bool is turned over. */
template <class T> RP_INLINE T undefined(T value, const char *what)
{
    const int fill = reprise::fill_of_undefined(what);
    if constexpr (std::is_same<T, bool>::value) return value != bool(fill);
    if (fill) memset(static_cast<void *>(&value), reprise::thread_rank() % 4 == 1 ? fill ^ 0x80 : fill, sizeof value);
    return value;
}
#else
template <class... A> RP_COLLECTIVE void require(bool, const char *, A...) {}
template <class T> RP_COLLECTIVE T undefined(T value, const char *) { return value; }
#endif

template <class T, class U> using if_not = typename traits::enable_if<!traits::is_same<T, U>::value, int>::type;
template <bool Test, class T, class U> using either = typename traits::conditional<Test, T, U>::type;

constexpr int least(int a, int b) { return a < b ? a : b; }
constexpr int runs_in(int count, int run) { return (count + run - 1) / run; }
constexpr lane_mask first_lanes(int count) { return lane_mask(~0ULL >> (64 - count)); }

/* The threads that work together: all of a block, or a run of a wave's lanes. */
template <int Size> struct block {
    static constexpr int size = Size;
    static RP_COLLECTIVE int rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
    static RP_COLLECTIVE void sync() { __syncthreads(); }
};

RP_COLLECTIVE int thread() { return block<0>::rank(); }
RP_COLLECTIVE int lane() { return unsigned(thread()) % lanes; }

template <int Size> struct warp {
    static constexpr int size = Size;
    static RP_COLLECTIVE int rank()
    {
        static_assert(Size >= 1 && Size <= lanes, "a warp primitive has more threads than a wave has lanes");
        return unsigned(lane()) % Size;
    }
    static RP_COLLECTIVE int start() { return lane() - rank(); }
    static RP_COLLECTIVE lane_mask mask() { return first_lanes(Size) << start(); }
    static RP_COLLECTIVE void sync() { sync_lanes(mask()); }
    template <class T> static RP_COLLECTIVE T from(int member, T value)
    { return shuffle(mask(), value, start() + member); }
};

/* Memory for a T, which runs no constructor and so can be __shared__. */
template <class T> struct raw {
    alignas(T) char bytes[sizeof(T)];
    RP_COLLECTIVE T &Alias() { return *reinterpret_cast<T *>(bytes); }
};

struct nothing {};

template <class Owner> RP_COLLECTIVE typename Owner::TempStorage &own_storage()
{
    __shared__ typename Owner::TempStorage own;
    return own;
}

struct sum {
    template <class T, class U> constexpr auto operator()(const T &a, const U &b) const -> decltype(a + b)
    { return a + b; }
};

} // namespace rp_collective

/* The storage and constructors of a class of CUB. The layouts are CUB's, because kernels place storage by its size,
 * and because the layout decides which reuse of it is a race. */
#define RP_TEMP_STORAGE(Class, ...) \
    struct TempStorage : rp_collective::raw<__VA_ARGS__> {}; \
    __VA_ARGS__ &storage; \
    RP_COLLECTIVE Class() : storage(rp_collective::own_storage<Class>().Alias()) {} \
    RP_COLLECTIVE Class(TempStorage &given) : storage(given.Alias()) {}

#define RP_DECLINED_METHOD(name) \
    template <int Any = 0, class... A> RP_COLLECTIVE void name(A &&...) \
    { static_assert(Any < 0, "reprise declines: the kernel uses a method that reprise does not supply (" #name ")"); }
// clang-format on
