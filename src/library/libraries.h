/* The vendors' libraries whose calls are recorded, and the other makers of kernels. */
#ifndef RP_LIBRARY_LIBRARIES_H
#define RP_LIBRARY_LIBRARIES_H

#include <stdbool.h>
#include <stddef.h>

/* What a call does, as its argument `library_operation` says. */
#define RP_LIBRARY_PRODUCT "product"
#define RP_LIBRARY_TRANSFORM "transform"
#define RP_LIBRARY_SPARSE_PRODUCT "sparse product"

/* The operators call these releases too. */
#define RP_CUBLAS_SONAMES "libcublas.so.13 libcublas.so.12 libcublas.so.11"
#define RP_CUFFT_SONAMES "libcufft.so.12 libcufft.so.11 libcufft.so.10"
#define RP_HIPBLAS_SONAMES "libhipblas.so.3 libhipblas.so.2"
#define RP_NVJITLINK_SONAMES "libnvJitLink.so.13"
#define RP_ROCFFT_SONAMES "librocfft.so.0"
#define RP_HIPFFT_SONAMES "libhipfft.so.0"
#define RP_HIPSPARSE_SONAMES "libhipsparse.so.4 libhipsparse.so.1"

/* Each comes after those that it may call. */
typedef enum {
    RP_CUBLASLT,
    RP_CUBLAS,
    RP_CUFFT,
    RP_CUSPARSE,
    RP_HIPBLASLT,
    RP_ROCBLAS,
    RP_HIPBLAS,
    RP_ROCFFT,
    RP_HIPFFT,
    RP_HIPSPARSE,
    RP_LIBRARY_COUNT
} rp_library_id;

typedef struct {
    const char *title;
    const char *stem;         /* of its file's name */
    const char *sonames;      /* that a replay can call, newest first, with spaces */
    const char *back_ends;    /* the sonames of what it loads, likewise */
    const char *get_property; /* the call that gives its version; may be NULL */
    int lacks_memory;         /* the status that says so; 0 if it has none */
} rp_known_library;

extern const rp_known_library rp_known_libraries[RP_LIBRARY_COUNT];

static inline bool rp_library_is_nvidias(rp_library_id id)
{
    return id <= RP_CUSPARSE;
}

/* Whether the path is that of a library with this stem. A wheel may add a hash to it. */
bool rp_path_has_stem(const char *path, const char *stem);
/* How many such libraries this process has. */
size_t rp_count_loaded(const char *stem);

/* A library or a compiler whose kernels a capture holds as machine code. */
typedef struct {
    const char *title;
    const char *files;     /* patterns for rp_is_listed: the files that launch its kernels */
    const char *stem;      /* if they are compiled by another file, that one's; else NULL */
    const char *kernels;   /* patterns: its kernels, where they are linked into another file */
    const char *variables; /* patterns: the recorded variables that it reads */
} rp_kernel_maker;

/* These give NULL if there is none. The first also knows a maker by the file that compiles. */
const rp_kernel_maker *rp_maker_of_file(const char *path);
const rp_kernel_maker *rp_maker_of_kernel(const char *kernel);

#endif
