/* What the headers of kernels/hiprtc/ need, to give hipcc the parts of CUDA that HIP lacks. */
#pragma once

#define RP_DEVICE __device__ __forceinline__
#define RP_OVERRIDABLE template <class = void> RP_DEVICE
#define RP_CUDA_WARPS 1
