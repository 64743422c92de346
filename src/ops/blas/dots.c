#include "ops/blas/dots.h"

#include "ops/oracle.h"

#include <math.h>

enum {
    STRANDS = 16, /* interleaved partial sums that are watched */
    GRIDS = 3,
};

RP_WITH_FMA static void add_terms(const double *restrict row, const double *restrict columns,
                                  uint64_t k, rp_dots *restrict out)
{
    double sum[RP_DOTS] = {0}, rest[RP_DOTS] = {0}, mass[RP_DOTS] = {0}, high[RP_DOTS] = {0},
           low[RP_DOTS] = {0}, strands[STRANDS][RP_DOTS] = {0}, peaks[STRANDS][RP_DOTS] = {0};
    for (uint64_t i = 0; i < k; i++) {
        size_t strand = i % STRANDS;
        EACH_COLUMN (j) {
            double b = columns[i * RP_DOTS + j], term = row[i] * b;
            double next = sum[j] + term, taken = next - sum[j];
            rest[j] += (sum[j] - (next - taken)) + (term - taken) + fma(row[i], b, -term);
            sum[j] = next;
            mass[j] += fabs(term);
            high[j] = RP_MAX(high[j], next);
            low[j] = RP_MIN(low[j], next);
            double partial = strands[strand][j] += term;
            peaks[strand][j] = RP_MAX(peaks[strand][j], fabs(partial));
        }
    }
    EACH_COLUMN (j) {
        out->sum[j] = sum[j];
        out->rest[j] = isfinite(rest[j]) ? rest[j] : 0;
        out->mass[j] = mass[j];
        out->reach[j] = high[j] - low[j];
        for (size_t strand = 0; strand < STRANDS; strand++)
            out->strand_reach[j] += peaks[strand][j];
    }
}

/* Adding a term to a partial sum rounds it to that sum's last place, in whatever order. Where the
 * terms are alike, or vanish beside the sum, these errors all lean one way. */
RP_WITH_FMA static void measure_bias(const double *restrict row, const double *restrict columns,
                                     uint64_t k, rp_type accumulator, rp_dots *restrict out)
{
    for (int grid = 0; grid < GRIDS; grid++) {
        double shifter[RP_DOTS], lean[RP_DOTS] = {0};
        EACH_COLUMN (j)
            shifter[j] = 0x1.8p52 * rp_type_spacing(accumulator, out->reach[j] / (1 << grid));
        for (uint64_t i = 0; i < k; i++)
            EACH_COLUMN (j) {
                double term = row[i] * columns[i * RP_DOTS + j];
                lean[j] += (term + shifter[j]) - shifter[j] - term;
            }
        EACH_COLUMN (j)
            out->bias[j] = fmax(out->bias[j], fabs(lean[j]));
    }
}

rp_dots rp_dots_of(const double *row, const double *columns, uint64_t k, rp_type accumulator)
{
    rp_dots all = {0};
    add_terms(row, columns, k, &all);
    measure_bias(row, columns, k, accumulator, &all);
    return all;
}

double rp_dots_error(const rp_dots *all, size_t j, uint64_t terms, rp_type accumulator,
                     bool truncates)
{
    double k = (double)terms, unit = rp_type_epsilon(accumulator) / 2;
    double mass = all->mass[j] + all->carried[j], reach = all->reach[j] + all->carried[j];
    if (mass == 0) return 0;
    double strands = all->strand_reach[j], coherence = strands / mass;
    double scatter = 2 * sqrt(k) * fmax(reach, strands / 2);
    double hidden = k * fmax(strands - reach, 0) * coherence * coherence / 2;
    double error = unit * fmin(2 * mass + scatter + hidden + all->bias[j] / unit, (k + 1) * mass);
    if (truncates) error += 2 * unit * k * reach;
    return error + k * rp_type_spacing(accumulator, 0) + all->carried[j];
}
