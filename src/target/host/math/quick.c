/* A result is an exact leading part from a table, and a small correction in long double. Only the
 * correction is rounded, which leaves far fewer cases open than the C library's functions do. */
#include "target/host/math/quick.h"

#include "target/host/math/math.h"

#include <float.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

enum { STEPS = 128, LEAD_BITS = 40, TABLE_BITS = 192, FIRST_LOG = STEPS * 3 / 4 };

/* `lead` is a multiple of 2^-40, so its products with small integers are exact. */
typedef struct {
    double lead, rest;
} split;

static struct {
    split powers[STEPS], sines[2 * STEPS], logs[FIRST_LOG + 1], ln2, pi;
    double pi_tail; /* pi's `rest` is a multiple of 2^-80 */
} table;

static double take_lead(mpfr_ptr value, int bits)
{
    double lead = ldexp(rint(ldexp(mpfr_get_d(value, MPFR_RNDN), bits)), -bits);
    mpfr_sub_d(value, value, lead, MPFR_RNDN);
    return lead;
}

static split split_of(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), int step)
{
    MPFR_DECL_INIT(value, TABLE_BITS);
    mpfr_set_d(value, (double)step / STEPS, MPFR_RNDN);
    function(value, value, MPFR_RNDN);
    double lead = take_lead(value, LEAD_BITS);
    return (split){lead, mpfr_get_d(value, MPFR_RNDN)};
}

static void fill_table(void)
{
    for (int i = 0; i < STEPS; i++) {
        table.powers[i] = split_of(mpfr_exp2, i);
        table.sines[i] = split_of(mpfr_sinpi, i);
        table.sines[STEPS + i] = (split){-table.sines[i].lead, -table.sines[i].rest};
    }
    for (int i = 0; i <= FIRST_LOG; i++)
        table.logs[i] = split_of(mpfr_log, FIRST_LOG + i);
    table.ln2 = split_of(mpfr_log, 2 * STEPS);
    MPFR_DECL_INIT(pi, TABLE_BITS);
    mpfr_const_pi(pi, MPFR_RNDN);
    table.pi.lead = take_lead(pi, LEAD_BITS);
    table.pi.rest = take_lead(pi, 2 * LEAD_BITS);
    table.pi_tail = mpfr_get_d(pi, MPFR_RNDN);
}

static void need_table(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    _Static_assert(LDBL_MANT_DIG >= 64, "the corrections need 64 bits");
    pthread_once(&once, fill_table);
}

static long double whole(split value)
{
    return (long double)value.lead + value.rest;
}

/* `small` is the size of the correction's largest term, which has under 16 roundings in it. */
static double nearest(long double lead, long double correction, double small)
{
    double sum = (double)(lead + correction), rest = (double)(lead - sum + correction);
    double doubt = fabs(small) * 0x1p-60 + fabs(sum) * 0x1p-68;
    return sum + (rest - doubt) == sum + (rest + doubt) ? sum + rest : NAN;
}

double rp_quick_exp(double x)
{
    if (!(fabs(x) < 700)) return NAN;
    need_table();
    int steps = (int)(x * (STEPS / M_LN2) + copysign(0.5, x)), step = steps & (STEPS - 1);
    long double turns = (double)steps / STEPS;
    long double r = x - turns * table.ln2.lead - turns * table.ln2.rest;
    double t = (double)r;
    double series = 1. / 6 + t * (1. / 24 + t * (1. / 120 + t * (1. / 720 + t * (1. / 5040))));
    split power = table.powers[step];
    long double correction = power.rest + whole(power) * (r + r * r * (0.5L + t * series));
    uint64_t scale_bits = (uint64_t)(DBL_MAX_EXP - 1 + (steps - step) / STEPS)
                          << (DBL_MANT_DIG - 1);
    double scale;
    memcpy(&scale, &scale_bits, sizeof scale);
    return nearest(power.lead, correction, 2 * t) * scale;
}

double rp_quick_log(double x)
{
    if (!(x >= DBL_MIN && x <= DBL_MAX)) return NAN;
    need_table();
    int exponent;
    double fraction = frexp(x, &exponent);
    if (fraction < 0.75) fraction *= 2, exponent--;
    int step = (int)(fraction * STEPS + 0.5);
    long double z = (long double)(fraction * STEPS - step) / step;
    double t = (double)z;
    double series = 1. / 6 - t * (1. / 7 - t * (1. / 8 - t * (1. / 9 - t * (1. / 10))));
    series = 1. / 3 - t * (1. / 4 - t * (1. / 5 - t * series));
    split entry = table.logs[step - FIRST_LOG];
    long double times = exponent;
    return nearest(times * table.ln2.lead + entry.lead,
                   times * table.ln2.rest + entry.rest + (z - z * z * (0.5L - t * series)), t);
}

/* The sine of x plus so many steps of pi / STEPS. */
static double sine_from(double x, int ahead)
{
    if (!(fabs(x) < 0x1p14 && fabs(x) > 0x1p-200)) return NAN;
    need_table();
    int steps = (int)(x * (STEPS / M_PI) + copysign(0.5, x));
    long double turns = (double)steps / STEPS;
    long double r = x - turns * table.pi.lead - turns * table.pi.rest - turns * table.pi_tail;
    double t = (double)r, u = t * t;
    double odd = u * (1. / 6 - u * (1. / 120 - u * (1. / 5040 - u * (1. / 362880))));
    double even = u * (1. / 24 - u * (1. / 720 - u * (1. / 40320)));
    split sine = table.sines[(steps + ahead) & (2 * STEPS - 1)];
    split cosine = table.sines[(steps + ahead + STEPS / 2) & (2 * STEPS - 1)];
    long double correction =
        sine.rest + whole(cosine) * (r - r * odd) - whole(sine) * (r * r * (0.5L - even));
    return nearest(sine.lead, correction, t);
}

double rp_quick_sin(double x)
{
    return sine_from(x, 0);
}

double rp_quick_cos(double x)
{
    return sine_from(x, STEPS / 2);
}
