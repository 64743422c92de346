/* Elements of any type, as the `wide` type in which this compilation computes: float for types of
 * 16 and 32 bits (FLOATS), double (DOUBLES), or 64 bits that wrap (INTEGERS). */
#ifndef RP_KERNELS_OPS_TENSOR_ELEMENTS_H
#define RP_KERNELS_OPS_TENSOR_ELEMENTS_H

#include "tensor_arguments.h"

#define EACH_INDEX(i, count)                                                                       \
    for (rp_count i = (rp_count)blockIdx.x * blockDim.x + threadIdx.x; i < (count);                \
         i += (rp_count)gridDim.x * blockDim.x)

template <typename T> static __device__ T &at(rp_elements x, rp_count i)
{
    return static_cast<T *>(x.data)[i];
}

static __device__ rp_count offset_of(const rp_tensor_layout &layout, rp_count index)
{
    rp_count offset = 0;
    for (rp_count axis = layout.rank; axis > 1; axis--) {
        offset += index % layout.lengths[axis - 1] * layout.strides[axis - 1];
        index /= layout.lengths[axis - 1];
    }
    return offset + index * layout.strides[0];
}

static __device__ void copy_element(rp_elements x, rp_count from, rp_elements y, rp_count to)
{
    if (x.size == 1)
        at<unsigned char>(y, to) = at<unsigned char>(x, from);
    else if (x.size == 2)
        at<unsigned short>(y, to) = at<unsigned short>(x, from);
    else
        for (unsigned words = x.size / 4, i = 0; i < words; i++)
            at<unsigned>(y, to * words + i) = at<unsigned>(x, from * words + i);
}

#ifdef INTEGERS
typedef unsigned long long wide;

static __device__ wide load(rp_elements x, rp_count i)
{
    if (x.size == 8) return at<wide>(x, i);
    wide bits = x.size == 1   ? at<unsigned char>(x, i)
                : x.size == 2 ? at<unsigned short>(x, i)
                              : at<unsigned>(x, i);
    wide sign = (wide)x.is_signed << (8 * x.size - 1);
    return (bits ^ sign) - sign;
}

static __device__ void store(rp_elements y, rp_count i, wide value)
{
    switch (y.size) {
    case 1: at<unsigned char>(y, i) = value & 0xff; break;
    case 2: at<unsigned short>(y, i) = value & 0xffff; break;
    case 4: at<unsigned>(y, i) = value & 0xffffffff; break;
    default: at<wide>(y, i) = value;
    }
}

static __device__ wide lowest(rp_elements x)
{
    return x.is_signed ? ~(wide)0 << (8 * x.size - 1) : 0;
}

static __device__ wide larger(rp_elements x, wide a, wide b)
{
    wide sign = (wide)x.is_signed << 63;
    return (a ^ sign) > (b ^ sign) ? a : b;
}

/* On magnitudes, so that nothing traps. */
static __device__ wide quotient(rp_elements x, wide a, wide b)
{
    bool a_negative = x.is_signed && a >> 63, b_negative = x.is_signed && b >> 63;
    wide magnitude = b ? (a_negative ? -a : a) / (b_negative ? -b : b) : 0;
    return a_negative != b_negative ? -magnitude : magnitude;
}
#else
#ifdef DOUBLES
typedef double wide;

static __device__ wide load(rp_elements x, rp_count i)
{
    return at<double>(x, i);
}
#else
typedef float wide;

static __device__ wide load(rp_elements x, rp_count i)
{
    if (x.size == 4) return at<float>(x, i);
    return x.is_brain ? __bfloat162float(at<__nv_bfloat16>(x, i)) : __half2float(at<__half>(x, i));
}
#endif

static __device__ void store(rp_elements y, rp_count i, wide value)
{
    if (y.size == 4) at<float>(y, i) = (float)value;
#ifdef DOUBLES
    if (y.size == 8) at<double>(y, i) = value;
#else
    if (y.size == 2 && y.is_brain) at<__nv_bfloat16>(y, i) = __float2bfloat16(value);
    if (y.size == 2 && !y.is_brain) at<__half>(y, i) = __float2half(value);
#endif
}

static __device__ wide lowest(rp_elements)
{
    return __uint_as_float(0xff800000);
}

/* The same in any order: NaN wins, and +0 is above -0. */
static __device__ wide larger(rp_elements, wide a, wide b)
{
    if (a == 0 && b == 0) return a + b;
    return a > b || a != a ? a : b;
}

static __device__ wide quotient(rp_elements, wide a, wide b)
{
    return a / b;
}
#endif

#endif
