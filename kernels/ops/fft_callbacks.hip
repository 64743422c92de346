/* The callbacks of FFT tokens with CB, for reals of BITS bits. A side's elements have IN_PARTS or
 * OUT_PARTS of them. */
#include <hip/hip_runtime.h>

#if BITS == 16
typedef _Float16 real;
typedef float wide;
struct alignas(4) pair {
    real x, y;
};
#elif BITS == 32
typedef float real, wide;
typedef float2 pair;
#else
typedef double real, wide;
typedef double2 pair;
#endif

struct numbers {
    double load_factor, store_addend;
};

#if IN_PARTS == 1
typedef real input;
#else
typedef pair input;
#endif

#if OUT_PARTS == 1
typedef real output;
#else
typedef pair output;
#endif

__device__ input load_element(void *data, unsigned long long offset, void *given, void *)
{
    wide factor = (wide)((const numbers *)given)->load_factor;
    input element = ((const input *)data)[offset];
#if IN_PARTS == 1
    element = (real)(element * factor);
#else
    element.x = (real)(element.x * factor);
    element.y = (real)(element.y * factor);
#endif
    return element;
}

__device__ void store_element(void *data, unsigned long long offset, output element, void *given,
                              void *)
{
    wide addend = (wide)((const numbers *)given)->store_addend;
#if OUT_PARTS == 1
    element = (real)(element + addend);
#else
    element.x = (real)(element.x + addend);
#endif
    ((output *)data)[offset] = element;
}

__device__ auto load_address = &load_element;
__device__ auto store_address = &store_element;
