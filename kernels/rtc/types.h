/* The C library's integer types, which the run-time compilers lack. */
#pragma once

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long ptrdiff_t;
typedef long ssize_t;
typedef unsigned short ushort;
typedef unsigned uint;
typedef unsigned long ulong;

/* The run-time compilers make these "long long", where hipcc and nvcc have "long". */
typedef long rp_int64_t;
typedef unsigned long rp_uint64_t;

#define RP_DEVICE __device__ __forceinline__
/* Gives way to a program's own function with the same parameters. */
#define RP_OVERRIDABLE template <class = void> RP_DEVICE
