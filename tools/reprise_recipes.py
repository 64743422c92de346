"""The data of a recipe, as format/recipes.md defines it. Recipes are taken to be valid."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint64]
Doubles = NDArray[np.float64]


class FloatFormat(NamedTuple):
    size: int
    bias: int
    fraction_bits: int
    largest: float


INTEGER_SIZES = {"bytes": 1, "bool": 1, "i8": 1, "u8": 1, "i16": 2, "u16": 2,
                 "i32": 4, "u32": 4, "i64": 8, "u64": 8}
FLOAT_FORMATS = {
    "f8e4m3": FloatFormat(1, 7, 3, 448.0),
    "f8e5m2": FloatFormat(1, 15, 2, 57344.0),
    "f16": FloatFormat(2, 15, 10, 65504.0),
    "bf16": FloatFormat(2, 127, 7, math.ldexp(2 - 2**-7, 127)),
    "f32": FloatFormat(4, 127, 23, math.ldexp(2 - 2**-23, 127)),
    "f64": FloatFormat(8, 1023, 52, math.ldexp(2 - 2**-52, 1023)),
}
COMPLEX_PARTS = {"c64": "f32", "c128": "f64"}


def element_size(type_name: str) -> int:
    if type_name in COMPLEX_PARTS:
        return 2 * element_size(COMPLEX_PARTS[type_name])
    return INTEGER_SIZES.get(type_name) or FLOAT_FORMATS[type_name].size


def _words(seed: int, first_draw: int, count: int, which: int) -> Words:
    k = np.arange(count, dtype=np.uint64) * np.uint64(2)
    k += np.uint64((2 * first_draw + which + 1) % 2**64)
    z = np.uint64(seed % 2**64) + k * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


def _integers(low: int, high: int, w0: Words, w1: Words) -> Words:
    n = (high - low) % 2**64 + 1
    x = low + (((w0.astype(object) << 64) + w1.astype(object)) * n >> 128)
    return np.array(x % 2**64, dtype=np.uint64)


def _fraction(words: Words) -> Doubles:
    return (words >> np.uint64(12)).astype(np.float64) * 2.0**-52


def _clamp(x: Doubles, lo: float, hi: float) -> Doubles:
    return np.where(x < lo, lo, np.where(x > hi, hi, x))


def _last_place(form: FloatFormat, x: Doubles) -> NDArray[np.int64]:
    """The exponent of the spacing of the type's values round x."""
    exponent = np.frexp(np.maximum(np.abs(x), 2.0 ** (1 - form.bias)))[1] - 1
    return np.array(exponent - form.fraction_bits, dtype=np.int64)


def _encode(form: FloatFormat, x: Doubles) -> Words:
    place = _last_place(form, x)
    significand = np.rint(np.ldexp(np.abs(x), -place)).astype(np.int64)
    # The significand's leading 1, or a carry out of it, adds itself to the exponent field.
    magnitude = ((place + form.fraction_bits + form.bias - 1) << form.fraction_bits) + significand
    sign = np.signbit(x).astype(np.uint64) << np.uint64(8 * form.size - 1)
    return np.array(magnitude, dtype=np.uint64) | sign


def _round_up(form: FloatFormat, bound: float) -> float:
    place = int(_last_place(form, np.array(bound)))
    value = math.copysign(math.ldexp(math.ceil(math.ldexp(bound, -place)), place), bound)
    return max(value, -form.largest)


def _uniform(form: FloatFormat, a: float, b: float, w0: Words) -> Doubles:
    lo, hi = _round_up(form, a), -_round_up(form, -b)
    if lo > hi:
        lo, hi = a, b
    u = _fraction(w0)
    return _clamp(a * (1 - u) + b * u, lo, hi)


def _logarithm(v: Doubles) -> Doubles:
    m, e = np.frexp(v)
    small = m < float.fromhex("0x1.6a09e667f3bcdp-1")
    m, e = np.where(small, 2 * m, m), np.where(small, e - 1, e)
    s = (m - 1) / (m + 1)
    q = s * s
    p = np.full_like(v, 1 / 15)
    for n in range(13, 0, -2):
        p = p * q + 1 / n
    return np.array(e * float.fromhex("0x1.62e42fefa39efp-1") + 2 * s * p, dtype=np.float64)


def _sine(t: Doubles) -> Doubles:
    q = t * t
    p = np.ones_like(t)
    for n in range(16, 0, -2):
        p = 1 - q * (1 / (n * (n + 1))) * p
    return t * p


def _normal(form: FloatFormat, a: float, b: float, w0: Words, w1: Words) -> Doubles:
    radius = np.sqrt(-2 * _logarithm(1 - _fraction(w0)))
    angle = (_fraction(w1) - 0.5) * float.fromhex("0x1.921fb54442d18p+1")
    return _clamp(a + b * (radius * _sine(angle)), -form.largest, form.largest)


def generate(recipe: dict[str, Any], first: int, count: int) -> bytes:
    """The bytes of elements first to first + count - 1."""
    kind, type_name = recipe.get("kind", "fill"), recipe.get("type", "bytes")
    if kind == "fill":
        return bytes(recipe.get("value") or element_size(type_name)) * count
    if type_name in COMPLEX_PARTS:
        return generate({**recipe, "type": COMPLEX_PARTS[type_name]}, 2 * first, 2 * count)

    w0, w1 = (_words(recipe.get("seed", 0), first, count, which) for which in (0, 1))
    if kind == "uniform" and type_name in INTEGER_SIZES:
        bits = _integers(recipe.get("low", 0), recipe.get("high", 0), w0, w1)
    elif kind in ("uniform", "normal") and type_name in FLOAT_FORMATS:
        form = FLOAT_FORMATS[type_name]
        a, b = (float(recipe.get(key) or 0) for key in "ab")
        with np.errstate(over="ignore"):
            x = _uniform(form, a, b, w0) if kind == "uniform" else _normal(form, a, b, w0, w1)
        bits = _encode(form, x)
    else:
        raise ValueError(f"no recipe makes {kind} {type_name}")
    return bits.astype(f"<u{element_size(type_name)}").tobytes()
