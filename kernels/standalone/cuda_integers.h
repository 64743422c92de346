#pragma once

#include <reprise/hiprtc/integers.h>

#define __sad rp_cuda::__sad
#define __mul24 rp_cuda::__mul24
