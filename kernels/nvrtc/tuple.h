#pragma once

#include <cuda/std/tuple>

namespace rp_std
{
using cuda::std::get;
using cuda::std::make_tuple;
using cuda::std::tie;
using cuda::std::tuple;
} // namespace rp_std
