#include <hip/hip_runtime.h>

// What a step does when built with -DPLANTED, which stands for a bad compiler. NOISE needs only
// -DNOISY, so that goldens can have it too.
enum { SOUND, DRIFT, NOISE, ODD, TAIL, ROUGH, CRASH, HANG, OVERRUN, FLAKY, UNWRITTEN, SLOW };

static __device__ float nudge(float value, unsigned by)
{
    return __uint_as_float(__float_as_uint(value) ^ by);
}

static __device__ unsigned chance()
{
#ifdef RP_WAVE // on the host, clock64 counts the same in every run
    unsigned long long now = __builtin_ia32_rdtsc();
#else
    unsigned long long now = clock64();
#endif
    return (unsigned)(now * 0x9e3779b97f4a7c15ULL >> 63);
}

// The product is exact, so that contraction changes nothing.
__global__ void mix(const float *a, const float *b, float *out, unsigned n, int role)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float value = a[(i + 1) % n] + b[i] / 1024;
#ifdef NOISY
    if (role == NOISE) value = nudge(value, chance());
#endif
#ifdef PLANTED
    if (role == DRIFT) value = nudge(value, 1);
    if (role == ODD && i % 2) value += 1;
    if (role == TAIL && i >= n - 5) value = 0;
    if (role == ROUGH) value = __uint_as_float(__float_as_uint(value) & ~0x1fffu);
    if (role == CRASH) out[1LL << 44] = value;
    while (role == HANG && chance() < 2)
        __threadfence();
    if (role == OVERRUN && i == 0) out[-1] = value;
    if (role == FLAKY) value = nudge(value, chance());
    if (role == UNWRITTEN && i == 7) return;
    for (int k = 0; role == SLOW && k < 40000; k++)
        value = nudge(value, chance() & (n >> 31));
#endif
    out[i] = value;
}

__global__ void make_index(long long *index, unsigned n, int role)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) index[i] = n - 1 - i;
#ifdef PLANTED
    if (i == 0 && role == CRASH) index[i] = 1LL << 44;
#endif
}

__global__ void gather(const float *in, const long long *index, float *out, unsigned n)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[index[i]];
}
