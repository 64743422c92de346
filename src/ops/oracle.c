#include "ops/oracle.h"

#include "tensor/bits.h"
#include "tensor/element.h"

rp_error *rp_host_memory(rp_arena *arena, uint64_t count, size_t size, void *out_pointer)
{
    size_t total;
    void *start =
        __builtin_mul_overflow(RP_MAX(count, 1), size, &total) ? NULL : rp_map_memory(total);
    if (!start) return rp_fail(RP_NO_MEMORY, "too little memory on the host");
    rp_arena_own_mapping(arena, start, total);
    memcpy(out_pointer, (const void *)&start, sizeof start);
    return NULL;
}

double rp_oracle_load(const rp_operand *operand, uint64_t index)
{
    if (operand->view.type == RP_F32) return ((const float *)operand->data)[index];
    if (operand->view.type == RP_F64) return ((const double *)operand->data)[index];
    return rp_element_to_double(operand->view.type, (const char *)operand->data +
                                                        index * rp_type_size(operand->view.type));
}

void rp_oracle_store(const rp_operand *output, uint64_t index, long double value, double error)
{
    rp_element_from_double(output->view.type, (double)value,
                           (char *)output->data + index * rp_type_size(output->view.type));
    if (!output->error) return;
    double reach = fabs((double)value) + error;
    /* A result that is infinite or NaN must be matched, and passes no error on. */
    if (!isfinite(value))
        output->error[index] = isinf(error) ? error : 0;
    else
        output->error[index] =
            isnan(error) ? INFINITY : error + rp_type_spacing(output->view.type, reach);
}

double rp_type_epsilon(rp_type type)
{
    return rp_power_of_two(-(int)rp_float_format_of(type).fraction_bits);
}

double rp_type_spacing(rp_type type, double value)
{
    int exponent = (int)(rp_double_bits(fabs(value)) >> 52) - 1023;
    int bias = (int)rp_float_format_of(type).bias;
    return rp_power_of_two(RP_MIN(RP_MAX(exponent, 1 - bias), bias)) * rp_type_epsilon(type);
}
