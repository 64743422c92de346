#pragma once

#include <reprise/hiprtc/integers.h>

#define __sad rp_cuda::__sad
