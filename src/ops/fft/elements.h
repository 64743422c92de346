/* Reading and writing the reals of a transform. */
#ifndef RP_OPS_FFT_ELEMENTS_H
#define RP_OPS_FFT_ELEMENTS_H

#include "ops/fft/fft.h"
#include "tensor/bits.h"

RP_INLINE double rp_fft_load(rp_type type, const void *reals, uint64_t index)
{
    if (type == RP_F16) return rp_float_decode(RP_F16, ((const uint16_t *)reals)[index]);
    return type == RP_F32 ? ((const float *)reals)[index] : ((const double *)reals)[index];
}

RP_INLINE void rp_fft_store(rp_type type, void *reals, uint64_t index, double value)
{
    if (type == RP_F16)
        ((uint16_t *)reals)[index] = (uint16_t)rp_float_encode(RP_F16, value);
    else if (type == RP_F32)
        ((float *)reals)[index] = (float)value;
    else
        ((double *)reals)[index] = value;
}

/* The value that a part of a real inverse transform's input must have, given the one that it has.
 */
double rp_fft_hermitian(const rp_fft *fft, const void *dense, uint64_t index, unsigned part,
                        double value);

/* A part of an element of a dense input. That of a real inverse transform is made Hermitian. */
RP_INLINE double rp_fft_input(const rp_fft *fft, const void *dense, uint64_t index, unsigned part)
{
    double value = rp_fft_load(fft->type, dense, index * fft->in.parts + part);
    return fft->real && fft->inverse ? rp_fft_hermitian(fft, dense, index, part, value) : value;
}

#endif
