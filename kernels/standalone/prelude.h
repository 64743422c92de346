#ifdef __NVCC__
#include <cuda_runtime.h>
/* HIP's forms without a mask. */
#define REPRO_MASKLESS(name)                                                                       \
    template <class... T> __device__ auto name(T... arguments)                                     \
    {                                                                                              \
        return name##_sync(__activemask(), arguments...);                                          \
    }
REPRO_MASKLESS(__shfl)
REPRO_MASKLESS(__shfl_up)
REPRO_MASKLESS(__shfl_down)
REPRO_MASKLESS(__shfl_xor)
REPRO_MASKLESS(__ballot)
REPRO_MASKLESS(__any)
REPRO_MASKLESS(__all)
#else
#include <hip/hip_runtime.h>
#endif
#include <cstdint>
