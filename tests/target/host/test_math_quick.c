/* The functions that work from tables, against MPFR. */
#include "support/check.h"
#include "target/host/math/math.h"

#include <math.h>
#include <stdlib.h>

enum { DRAWS = 20000 };

static bool is_decided(const rp_math_function *function, double x)
{
    double quick = function->quick(x);
    if (isnan(quick)) return false;
    rp_math_function slow = {.arity = 1, .precise = function->precise};
    double truth = rp_math_f64(&slow, &x);
    if (quick != truth || signbit(quick) != signbit(truth))
        fail_msg("%s(%a) is %a, not %a", function->name, x, truth, quick);
    return true;
}

static void quick_results_are_the_nearest_and_seldom_in_doubt(void **state)
{
    (void)state;
    static const char *const names[] = {"exp", "log", "sin", "cos"};
    static const double edges[] = {0,    1,       0.75,   1.5,     699.9,    745, 1e-310,
                                   1e22, 16383.9, 1e-300, 1.7e308, INFINITY, NAN};
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < RP_COUNT(names); i++) {
        const rp_math_function *function = rp_math_find(names[i]);
        for (size_t j = 0; j < 2 * RP_COUNT(edges); j++)
            is_decided(function, j % 2 ? edges[j / 2] : -edges[j / 2]);
        unsigned decided = 0;
        for (int j = 0; j < DRAWS; j++) {
            /* The product fills the low bits. */
            double unit = (2 * erand48(seed) - 1) * M_SQRT1_2;
            decided += is_decided(function, 10 * fabs(unit));
            is_decided(function, ldexp(unit, j % 80 - 64));
            is_decided(function, 1 + ldexp(unit, -(j % 53)));
            is_decided(function, j / 2. * M_PI + ldexp(unit, -(j % 64)));
        }
        assert_true(decided > DRAWS * 0.995);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quick_results_are_the_nearest_and_seldom_in_doubt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
