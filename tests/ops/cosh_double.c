/* A test double of the C library's coshf. COSH_DOUBLE is "STEPS LOW HIGH NOISY": from LOW to HIGH
 * its result is STEPS last places too large, or with NOISY, is so half of the time. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static double steps, low, high, noisy;

__attribute__((constructor)) static void read_settings(void)
{
    double *settings[] = {&steps, &low, &high, &noisy};
    char *text = getenv("COSH_DOUBLE");
    for (int i = 0; text && i < 4; i++)
        *settings[i] = strtod(text, &text);
}

float coshf(float x)
{
    float result = (float)cosh((double)x);
    uint32_t bits;
    memcpy(&bits, &result, sizeof bits);
    if (x >= low && x <= high && (noisy == 0 || random() % 2)) bits += (uint32_t)steps;
    memcpy(&result, &bits, sizeof bits);
    return result;
}
