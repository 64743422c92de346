/* A transform that a library is ready to do, and the libraries that make one. */
#ifndef RP_OPS_FFT_PLAN_H
#define RP_OPS_FFT_PLAN_H

#include "ops/fft/fft.h"
#include "target/gpu/library.h"

/* The first member of each library's own struct. It lasts as long as the call. */
typedef struct rp_fft_plan rp_fft_plan;
struct rp_fft_plan {
    const rp_fft *fft;
    /* This process's input and output, as the library is given them. In place, two bricks with the
     * same index share their memory. */
    rp_fft_bricks bricks[2];
    bool in_place;
    rp_op_call **devices; /* by a brick's device; NULL if the library takes the host's memory */
    rp_type type;         /* of the reals in that memory */
    uint64_t least_reals; /* of each brick's memory */
    /* Each address is that of a brick's array of reals. */
    rp_error *(*execute)(rp_fft_plan *plan, rp_op_call *call, const uint64_t *in,
                         const uint64_t *out);
};

/* In `run`. Lays the dense `x` times `before` out in poisoned memory, transforms it, and gathers
 * the result times `after` into `y`. Both are on the host, and may be the same. With `packed`, `y`
 * gets the plan's bricks one after another. */
rp_error *rp_fft_apply(rp_op_call *call, rp_fft_plan *plan, const void *x, double before, void *y,
                       long double after, bool packed);

/* For a transform with one brick on each side: FFTW; and hipFFT or cuFFT. */
rp_error *rp_fft_host_plan_new(rp_op_call *call, const rp_fft *fft, rp_fft_plan **out_plan);
rp_error *rp_fft_gpu_plan_new(rp_op_call *call, const rp_fft *fft, rp_fft_plan **out_plan);

/* A library that takes bricks. */
typedef struct {
    /* Gives each brick the rank and the strides that the library needs, and keeps their order.
     * Declines a split that it cannot do. */
    rp_error *(*arrange)(rp_op_call *call, rp_fft *fft);
    /* In a rank: the library, which has loaded its MPI. NULL if it takes no ranks. */
    rp_error *(*open)(rp_op_call *call, const rp_fft *fft, rp_library *out_library);
    /* For a transform that is arranged. With several ranks, all of them call this together, and one
     * that has no brick gets NULL. */
    rp_error *(*plan_new)(rp_op_call *call, const rp_fft *fft, uint64_t rank,
                          rp_fft_plan **out_plan);
} rp_fft_distributor;

extern const rp_fft_distributor rp_fft_by_fftw, rp_fft_by_rocfft, rp_fft_by_cufft;

const rp_fft_distributor *rp_fft_distributor_for(const rp_op_call *call);

#endif
