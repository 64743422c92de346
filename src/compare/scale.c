#include "compare/scale.h"

#include "compare/block.h"
#include "compare/number.h"
#include "tensor/environment.h"

static rp_scale_sum measure_each(rp_type type, const void *elements, size_t count)
{
    rp_parts parts = rp_parts_of(type);
    rp_scale_sum sum = {0};
    long double most = 0;
    for (size_t i = 0; i < count; i++) {
        long double square = 0;
        bool finite = true;
        for (size_t at = i * parts.per_element; at < (i + 1) * parts.per_element; at++) {
            long double value = rp_part_value(&parts, rp_load_bits(elements, parts.size, at));
            finite &= isfinite(value) != 0;
            if (finite) square += value * value;
        }
        if (!finite) continue;
        sum.squares += square;
        sum.finite++;
        most = RP_MAX(most, square);
    }
    sum.peak = rp_saturate(sqrtl(most));
    return sum;
}

rp_scale_sum rp_scale_measure(rp_type type, const void *elements, size_t count)
{
    RP_STANDARD_ARITHMETIC();
    rp_scale_sum sum = {0};
    for (size_t done = 0; done < count; done += RP_BLOCK) {
        const uint8_t *block = (const uint8_t *)elements + done * rp_type_size(type);
        size_t length = RP_MIN(count - done, RP_BLOCK);
        double squares, peak;
        rp_scale_sum part = rp_block_measure_scale(type, block, length, &squares, &peak)
                                ? (rp_scale_sum){squares, peak, length}
                                : measure_each(type, block, length);
        rp_scale_merge(&sum, &part);
    }
    return sum;
}

void rp_scale_merge(rp_scale_sum *sum, const rp_scale_sum *later)
{
    sum->squares += later->squares;
    sum->peak = RP_MAX(sum->peak, later->peak);
    sum->finite += later->finite;
}

rp_scale rp_scale_finish(const rp_scale_sum *sum)
{
    return (rp_scale){sum->finite ? rp_saturate(sqrtl(sum->squares / sum->finite)) : 0, sum->peak};
}
