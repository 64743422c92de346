/* A test double of libcuda.so.1, whose every call gives STATUS. */
#include "target/gpu/symbols.h"

#ifndef STATUS
#define STATUS 803
#endif

/* The callers' arguments are never read. */
#define OWN(field, symbol, parameters)                                                             \
    int symbol(void);                                                                              \
    int symbol(void)                                                                               \
    {                                                                                              \
        return STATUS;                                                                             \
    }
#define SHARED(field, hip, cuda, parameters) OWN(field, cuda, parameters)

RP_DRIVER_CALLS(SHARED)
RP_CUDA_CALLS(OWN)
