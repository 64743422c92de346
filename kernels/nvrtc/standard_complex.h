#pragma once

#include <cuda/std/complex>

namespace rp_std
{
using cuda::std::complex;

#define RP_OF_COMPLEX(name)                                                                        \
    template <class T, class... None> RP_DEVICE auto name(const complex<T> &z, None...)            \
    {                                                                                              \
        return cuda::std::name(z);                                                                 \
    }
// clang-format off
RP_OF_COMPLEX(real) RP_OF_COMPLEX(imag) RP_OF_COMPLEX(abs) RP_OF_COMPLEX(arg) RP_OF_COMPLEX(norm)
RP_OF_COMPLEX(conj) RP_OF_COMPLEX(exp) RP_OF_COMPLEX(log) RP_OF_COMPLEX(sqrt)
    // clang-format on
    using cuda::std::polar;
} // namespace rp_std
