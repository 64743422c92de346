#include "ops/fft/elements.h"

double rp_fft_hermitian(const rp_fft *fft, const void *dense, uint64_t index, unsigned part,
                        double value)
{
    uint64_t unit = fft->in.view.shape.items[fft->rank], mirror = index % unit;
    if (mirror && 2 * mirror != fft->lengths[fft->rank]) return value;
    /* The element at the opposite frequency is stored too, and must be the conjugate. */
    for (size_t axis = fft->rank - 1; axis; unit *= fft->lengths[axis--])
        mirror +=
            (fft->lengths[axis] - index / unit % fft->lengths[axis]) % fft->lengths[axis] * unit;
    mirror += index - index % unit;
    double other = rp_fft_load(fft->type, dense, mirror * 2 + part) * (part ? -1 : 1);
    if (other == value) return value;
    return rp_float_decode(fft->type, rp_float_encode(fft->type, value / 2 + other / 2));
}
