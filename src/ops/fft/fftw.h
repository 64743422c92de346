/* FFTW in one precision, loaded when a step needs it. */
#ifndef RP_OPS_FFT_FFTW_H
#define RP_OPS_FFT_FFTW_H

#include "ops/fft/fft.h"
#include "target/gpu/library.h"

typedef enum { RP_FFTW_FLOAT, RP_FFTW_DOUBLE, RP_FFTW_LONG } rp_fftw_precision;

/* The precision that `cpu` computes in, and its type: FFTW has no halves. */
static inline rp_fftw_precision rp_fftw_own(const rp_fft *fft)
{
    return fft->type == RP_F64 ? RP_FFTW_DOUBLE : RP_FFTW_FLOAT;
}

static inline rp_type rp_fftw_type(const rp_fft *fft)
{
    return fft->type == RP_F16 ? RP_F32 : fft->type;
}

/* The precision that the oracle needs loaded. */
static inline rp_fftw_precision rp_fftw_wider(const rp_fft *fft)
{
    return fft->type == RP_F64 ? RP_FFTW_LONG : RP_FFTW_DOUBLE;
}

/* Declines what FFTW has no call for. */
rp_error *rp_fftw_check_support(const rp_fft *fft);

rp_error *rp_fftw_open(rp_arena *arena, rp_fftw_precision precision, rp_component *out_loaded);
/* The same, and adds it to the case's stack. */
rp_error *rp_fftw_load(rp_op_call *call, rp_fftw_precision precision);

typedef struct {
    void (*execute)(void *plan);
    void (*destroy)(void *plan);
} rp_fftw_runner;

typedef struct {
    const char *name; /* without the precision's prefix */
    void *address;    /* of the pointer to set */
} rp_fftw_symbol;

/* Binds the symbols, which end with one that has no name, and the runner. */
rp_error *rp_fftw_bind(const rp_library *library, const char *prefix, const rp_fftw_symbol *symbols,
                       rp_fftw_runner *out_runner);

typedef struct {
    const rp_fftw_runner *runner;
    void *handle;
} rp_fftw_plan;

/* For two arrays of reals, which it leaves untouched. Not thread-safe, as executing is. */
rp_error *rp_fftw_plan_new(rp_arena *arena, rp_fftw_precision precision, const rp_fft *fft,
                           void *in, void *out, rp_fftw_plan *out_plan);
rp_error *rp_fftw_execute(void *plan);

#endif
