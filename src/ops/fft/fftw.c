/* FFTW's interface for split arrays serves every layout. */
#include "ops/fft/fftw.h"

#include "ops/device.h"
#include "ops/fft/plan.h"

#include <fftw3.h>

typedef void *real_planner(int, const fftw_iodim64 *, int, const fftw_iodim64 *, void *, void *,
                           void *, unsigned);

typedef struct {
    const char *role, *soname, *prefix;
    size_t size;
    void *(*general)(int, const fftw_iodim64 *, int, const fftw_iodim64 *, void *, void *, void *,
                     void *, unsigned);
    real_planner *from_real, *to_real;
    rp_fftw_runner runner;
} fftw;

static fftw libraries[] = {
    [RP_FFTW_FLOAT] = {"FFT library for f32", "libfftw3f.so.3", "fftwf", .size = sizeof(float)},
    [RP_FFTW_DOUBLE] = {"FFT library for f64", "libfftw3.so.3", "fftw", .size = sizeof(double)},
    [RP_FFTW_LONG] = {"FFT library for long double", "libfftw3l.so.3", "fftwl",
                      .size = sizeof(long double)},
};

rp_error *rp_fftw_check_support(const rp_fft *fft)
{
    if (fft->callbacks) return rp_fail(RP_DECLINED, "FFTW has no callbacks (CB)");
    return fft->scale == 1 ? NULL : rp_fail(RP_DECLINED, "FFTW has no scale factor (scale)");
}

rp_error *rp_fftw_bind(const rp_library *library, const char *prefix, const rp_fftw_symbol *symbols,
                       rp_fftw_runner *out_runner)
{
    RP_SCRATCH(scratch);
    for (; symbols->name; symbols++)
        RP_TRY(rp_library_bind(library, rp_format(scratch, "%s_%s", prefix, symbols->name),
                               symbols->address));
    RP_TRY(
        rp_library_bind(library, rp_format(scratch, "%s_execute", prefix), &out_runner->execute));
    return rp_library_bind(library, rp_format(scratch, "%s_destroy_plan", prefix),
                           &out_runner->destroy);
}

rp_error *rp_fftw_open(rp_arena *arena, rp_fftw_precision precision, rp_component *out_loaded)
{
    fftw *self = &libraries[precision];
    rp_library library;
    rp_error *error = rp_library_open_system(arena, self->soname, &library);
    if (error) error->code = RP_FAILED;
    RP_TRY(rp_wrap(error, "loading the %s", self->role));
    const char *version;
    const rp_fftw_symbol symbols[] = {{"plan_guru64_split_dft", &self->general},
                                      {"plan_guru64_split_dft_r2c", &self->from_real},
                                      {"plan_guru64_split_dft_c2r", &self->to_real},
                                      {"version", &version},
                                      {0}};
    RP_TRY(rp_fftw_bind(&library, self->prefix, symbols, &self->runner));
    *out_loaded = (rp_component){self->role, library.path, .version = version};
    return NULL;
}

rp_error *rp_fftw_load(rp_op_call *call, rp_fftw_precision precision)
{
    rp_component loaded;
    RP_TRY(rp_fftw_open(call->arena, precision, &loaded));
    rp_op_note_library(call, loaded.role, loaded.path, loaded.version);
    return NULL;
}

rp_error *rp_fftw_plan_new(rp_arena *arena, rp_fftw_precision precision, const rp_fft *fft,
                           void *in, void *out, rp_fftw_plan *out_plan)
{
    const fftw *library = &libraries[precision];
    rp_fft_planes from = rp_fft_planes_of(&fft->in), to = rp_fft_planes_of(&fft->out);
    fftw_iodim64 axes[RP_FFT_MOST_AXES];
    for (size_t i = 0; i <= fft->rank; i++) {
        /* In place, FFTW wants even the strides that nothing uses to agree. */
        bool used = fft->lengths[i] > 1;
        axes[i] = (fftw_iodim64){(ptrdiff_t)fft->lengths[i],
                                 used ? (ptrdiff_t)(fft->in.view.strides.items[i] * from.step) : 1,
                                 used ? (ptrdiff_t)(fft->out.view.strides.items[i] * to.step) : 1};
    }
    char *x[2], *y[2];
    for (size_t part = 0; part < 2; part++) {
        x[part] = (char *)in + from.start[part] * library->size;
        y[part] = (char *)out + to.start[part] * library->size;
    }
    /* A plan that is measured would differ from run to run. */
    unsigned flags = FFTW_ESTIMATE;
    int rank = (int)fft->rank, swap = fft->inverse; /* swapping the parts inverts the transform */
    void *plan;
    if (!fft->real)
        plan =
            library->general(rank, axes + 1, 1, axes, x[swap], x[!swap], y[swap], y[!swap], flags);
    else if (fft->inverse)
        plan = library->to_real(rank, axes + 1, 1, axes, x[0], x[1], y[0], flags);
    else
        plan = library->from_real(rank, axes + 1, 1, axes, x[0], y[0], y[1], flags);
    if (!plan) return rp_fail(RP_UNSUPPORTED, "FFTW has no plan for these strides");
    rp_arena_defer(arena, library->runner.destroy, plan);
    *out_plan = (rp_fftw_plan){&library->runner, plan};
    return NULL;
}

rp_error *rp_fftw_execute(void *plan)
{
    const rp_fftw_plan *self = plan;
    self->runner->execute(self->handle);
    return NULL;
}

static rp_error *execute(rp_fft_plan *plan, rp_op_call *call, const uint64_t *in,
                         const uint64_t *out)
{
    rp_fft fft = *plan->fft;
    fft.in = plan->bricks[0].items->side;
    fft.out = plan->bricks[1].items->side;
    rp_fftw_plan made;
    RP_TRY(
        rp_fftw_plan_new(call->scratch, rp_fftw_own(&fft), &fft, (void *)*in, (void *)*out, &made));
    return rp_op_time(call, rp_fftw_execute, &made);
}

rp_error *rp_fft_host_plan_new(rp_op_call *call, const rp_fft *fft, rp_fft_plan **out_plan)
{
    RP_TRY(rp_fftw_check_support(fft));
    *out_plan = RP_NEW(call->arena, rp_fft_plan, 1);
    **out_plan = (rp_fft_plan){fft,
                               {fft->bricks[0], fft->bricks[1]},
                               fft->in_place,
                               .type = rp_fftw_type(fft),
                               .execute = execute};
    return rp_fftw_load(call, rp_fftw_own(fft));
}
