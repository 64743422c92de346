/* Loading a library built with -ffast-math makes the thread flush subnormals to zero, which would
 * change generated data and hide differences. */
#ifndef RP_TENSOR_ENVIRONMENT_H
#define RP_TENSOR_ENVIRONMENT_H

#include <fenv.h>

static inline fenv_t rp_float_environment_enter(void)
{
    fenv_t saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}

static inline void rp_float_environment_leave(const fenv_t *saved)
{
    fesetenv(saved);
}

/* IEEE 754's default arithmetic until the end of the scope. */
#define RP_STANDARD_ARITHMETIC()                                                                   \
    fenv_t saved_environment_ __attribute__((cleanup(rp_float_environment_leave), unused)) =       \
        rp_float_environment_enter()

#endif
