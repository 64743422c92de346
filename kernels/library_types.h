/* The plain types of the vendors' headers, which turn up in kernels' parameters. */
#pragma once

typedef float cufftReal, hipfftReal;
typedef double cufftDoubleReal, hipfftDoubleReal;
typedef float2 cufftComplex, hipfftComplex;
typedef double2 cufftDoubleComplex, hipfftDoubleComplex;
typedef unsigned char uchar;
typedef int rocblas_int, rocsparse_int;
typedef long rocblas_stride;
typedef unsigned long long CUdeviceptr;

/* A stream or the like, as a member that only the host uses. */
typedef void *rp_host_handle;
