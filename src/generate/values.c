#include "generate/values.h"

#include "kernels/fingerprint.h"
#include "tensor/bits.h"

unsigned rp_gen_width(rp_type type)
{
    return 8 * (unsigned)rp_type_size(type);
}

uint64_t rp_gen_narrow(uint64_t bits, unsigned width, bool is_signed)
{
    uint64_t top = bits << (64 - width);
    return is_signed ? (uint64_t)((int64_t)top >> (64 - width)) : top >> (64 - width);
}

static uint64_t magnitude(rp_type type, uint64_t bits)
{
    return rp_gen_narrow(bits, rp_gen_width(type) - 1, false);
}

uint64_t rp_gen_value(rp_type type, uint64_t bits)
{
    switch (type) {
    case RP_BOOL: return bits != 0;
    case RP_I8: return (uint64_t)(int64_t)(int8_t)bits;
    case RP_U8: return (uint8_t)bits;
    case RP_I16: return (uint64_t)(int64_t)(int16_t)bits;
    case RP_U16: return (uint16_t)bits;
    case RP_I32: return (uint64_t)(int64_t)(int32_t)bits;
    case RP_U32: return (uint32_t)bits;
    case RP_F32: return (bits & INT32_MAX) > 0x7f800000 ? 0x7fc00000 : (uint32_t)bits;
    case RP_F64: return (bits & INT64_MAX) > 0x7ff0000000000000 ? 0x7ff8000000000000 : bits;
    default: return bits;
    }
}

bool rp_gen_has_literal(rp_type type, uint64_t value)
{
    return !rp_type_is_float(type) || magnitude(type, value) <= rp_float_format_of(type).largest;
}

uint64_t rp_gen_bits(rp_gen_random *random)
{
    return rp_fingerprint_term(random->seed, random->drawn++);
}

unsigned rp_gen_below(rp_gen_random *random, size_t end)
{
    return (unsigned)((rp_gen_bits(random) >> 32) * end >> 32);
}

bool rp_gen_chance(rp_gen_random *random, unsigned percent)
{
    return rp_gen_below(random, 100) < percent;
}

static uint64_t draw_integer(rp_gen_random *random, unsigned width)
{
    unsigned way = rp_gen_below(random, 16);
    uint64_t bits = rp_gen_bits(random), near = bits % 3 - 1, power = 1ULL << (bits >> 8) % width;
    if (way < 2) return near;
    if (way < 4) return (1ULL << (width - 1)) + near;
    if (way < 6) return bits % (width + 2);
    if (way < 8) return power + near;
    if (way < 9) return near - power;
    if (way >= 13 || width == 8) return bits;
    /* Packed instructions have their limits in each half, and each byte. */
    uint64_t low = rp_gen_narrow(draw_integer(random, width / 2), width / 2, false);
    return draw_integer(random, width / 2) << width / 2 | low;
}

static uint64_t draw_float(rp_gen_random *random, rp_type type)
{
    rp_float_format format = rp_float_format_of(type);
    unsigned way = rp_gen_below(random, 16);
    uint64_t bits = rp_gen_bits(random), exponent = format.bias;
    uint64_t fraction = rp_gen_narrow(draw_integer(random, 64), format.fraction_bits, false);
    /* Few bits, for exact results and ties. */
    if (bits >> 62 & 1) fraction = (bits >> 16 & 7) << (format.fraction_bits - 3);
    if (way < 2)
        exponent = bits % 3 ? 0 : 1;
    else if (way < 3)
        exponent = 2ULL * format.bias + bits % 2;
    else if (way < 5)
        exponent = bits % (2ULL * format.bias + 1);
    else if (way < 8)
        exponent += bits % 66;
    else
        exponent += bits % 8 - 3;
    return bits >> 63 << (rp_gen_width(type) - 1) | exponent << format.fraction_bits | fraction;
}

uint64_t rp_gen_draw_value(rp_gen_random *random, rp_type type)
{
    if (type == RP_BOOL) return rp_gen_below(random, 2);
    return rp_gen_value(type, rp_type_is_float(type) ? draw_float(random, type)
                                                     : draw_integer(random, rp_gen_width(type)));
}
