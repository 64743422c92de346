"""Runs statements of PTX that go from registers to registers, on edge values and random ones.

A statement comes with a letter for each result and each input. h, r, l, f and d are the
constraints; the other letters, of KINDS, are inputs with other values."""

import numpy as np

THREADS = 3072
STREAMS = 3
TYPES = {"h": "unsigned short", "r": "unsigned", "l": "unsigned long long", "f": "float",
         "d": "double"}


def random_bits(seed):
    """Unlike numpy's generators, the same in every release."""
    x = np.arange(seed * THREADS + 1, (seed + 1) * THREADS + 1, dtype=np.uint64)
    for factor in 0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB:
        x *= np.uint64(factor)
        x ^= x >> np.uint64(31)
    return x


def crossed(edges, others, stream):
    """Streams 0 and 1 begin with every pair of edges."""
    edges = np.array(edges, np.uint64)
    first, second = np.divmod(np.arange(len(edges) ** 2), len(edges))
    others[:len(first)] = edges[(first, second, (first + 2 * second) % len(edges))[stream]]
    return others


def integers(width):
    top = 1 << width - 1
    edges = [0, 1, 2, 127, 128, 255, 256, 32767, 32768, 65535, 65520, 0x1000001, 0x1000003, 2**31,
             2**53 + 1, top // 2 + 1, top - 1, top, top - top // 2**25 - 1]
    edges = [x % 2**width for x in edges + [-x for x in edges[1:]]]
    return lambda stream, bits: crossed(edges, bits >> np.uint64(64 - width), stream)


def floats(width, fraction):
    one = (1 << width - fraction - 2) - 1 << fraction
    infinity, unit = 2 * one + (1 << fraction), 1 << fraction

    def bits_of(x):
        exponent = int(np.log2(x))
        return min(one + exponent * unit + int((x / 2**exponent - 1) * unit), infinity - 2)

    edges = [0, 1, unit - 1, unit, unit + 1, one - unit, one - 2, one - 1, one, one + 1,
             infinity - 1, infinity, infinity + unit // 2 + 1,
             *map(bits_of, [1.5, 2.5, 127.5, 464, 65520, 2.0**31, 2.0**63])]
    if width == 64:  # just below the least normal float
        edges += [bits_of(2.0**-126) - 2**29, bits_of(2.0**-126) - 1]
    edges += [x + (1 << width - 1) for x in edges]

    def values(stream, bits):
        """Half of the random ones are near 1, and many have few digits, so that there are ties."""
        bits = bits >> np.uint64(64 - width)
        near = bits % np.uint64(24 * unit) + np.uint64(one - 12 * unit) | (
            bits & np.uint64(1 << width - 1))
        bits[::2] = near[::2]
        for start, digits in (0, 4), (2, 11), (4, 8):
            bits[start::8] &= ~np.uint64((unit - 1) >> digits)
        return crossed(edges, bits, stream)

    return values


def paired(kind, width):
    return lambda stream, bits: kind(stream, bits.copy()) | np.roll(
        kind(stream, bits * bits), 700) << np.uint64(width)


def counts(_, bits):
    choices = np.array([*range(70), 255, 256, 257, 300, 2**32 - 1], np.uint64)
    return choices[bits % np.uint64(len(choices))]


def reals(width, fraction, low, high):
    """Words of floats with these biased exponents. An eighth are zeros, and as many powers of 2."""
    def values(_, bits):
        word = np.zeros_like(bits)
        for place in range(0, 32, width):
            bits = bits * np.uint64(0x9E3779B97F4A7C15)
            choice = bits >> np.uint64(61)
            exponent = (bits >> np.uint64(50)) % np.uint64(high - low + 1)
            digits = (bits >> np.uint64(20)) % np.uint64(1 << fraction) * (choice > 1)
            sign = (bits >> np.uint64(49)) % np.uint64(2) << np.uint64(width - 1)
            size = (exponent + np.uint64(low) << np.uint64(fraction) | digits) * (choice > 0)
            word |= (sign | size) << np.uint64(place)
        return word

    return values


KINDS = {
    "h": ("h", integers(16)), "r": ("r", integers(32)), "l": ("l", integers(64)),
    "f": ("f", floats(32, 23)), "d": ("d", floats(64, 52)),
    "H": ("h", floats(16, 10)), "B": ("h", floats(16, 7)),
    "X": ("r", paired(floats(16, 10), 16)), "Y": ("r", paired(floats(16, 7), 16)),
    "c": ("r", counts),
    # For matrices: near 1, of any size, tiny, huge, and with some infinities and NaNs.
    "x": ("r", reals(16, 10, 12, 17)), "u": ("r", reals(16, 10, 0, 22)),
    "o": ("r", reals(16, 10, 0, 1)), "i": ("r", reals(16, 10, 0, 31)),
    "y": ("r", reals(16, 7, 124, 129)), "v": ("r", reals(16, 7, 45, 62)),
    "V": ("r", reals(16, 7, 186, 191)), "t": ("r", reals(32, 23, 124, 129)),
    "e": ("r", reals(8, 3, 0, 14)), "E": ("r", reals(8, 2, 0, 20)),
    "s": ("f", reals(32, 23, 120, 133)), "z": ("f", reals(32, 23, 0, 2)),
}


def inputs():
    return np.array([[values(stream, random_bits(STREAMS * ord(kind) + stream))
                      for stream in range(STREAMS)]
                     for kind, (_, values) in KINDS.items()])


def statement_code(number, results, kinds, text):
    """Stores the bits of the result, or a sum of those of several."""
    if "%" not in text:
        text += " " + ", ".join(f"%{i}" for i in range(len(results + kinds))) + ";"
    given = [f'"{KINDS[kind][0]}"(read<{TYPES[KINDS[kind][0]]}>(in, '
             f"{list(KINDS).index(kind) * STREAMS + i % STREAMS}, {i // STREAMS * 37}))"
             for i, kind in enumerate(kinds)]
    declared = "".join(f"{TYPES[kind]} r{i}; " for i, kind in enumerate(results))
    taken = ", ".join(f'"={kind}"(r{i})' for i, kind in enumerate(results))
    total = " + ".join(f"bits(r{i}) * {0x100000001B3**i % 2**64}ull" for i in range(len(results)))
    return (f'{{ {declared}asm volatile("{text}" : {taken} : {", ".join(given)}); '
            f"out[{number * THREADS} + index()] = {total}; }}\n")


def source(statements, in_a_function=8):
    """In short functions, which compile sooner. NaNs of doubles count as one."""
    codes = [statement_code(number, *it) for number, it in enumerate(statements)]
    starts = range(0, len(codes), in_a_function)
    functions = "".join(f"APART void f{at}(const word *in, word *out) {{\n"
                        f"{''.join(codes[at:at + in_a_function])}}}\n" for at in starts)
    calls = "".join(f"f{at}(in, out);" for at in starts)
    return f"""
typedef unsigned long long word;
__device__ unsigned index() {{ return blockIdx.x * blockDim.x + threadIdx.x; }}
template <class T> union punned {{ word all; T value; }};
#define APART __device__ __attribute__((noinline))
template <class T> APART T read(const word *in, int row, int shift)
{{ return punned<T>{{in[row * {THREADS} + (index() + shift) % {THREADS}]}}.value; }}
template <class T> APART word bits(T x)
{{ punned<T> p = {{0}}; p.value = x; return sizeof x == 8 && x != x ? ~0ull : p.all; }}
{functions}
__global__ void k(const word *in, word *out) {{ {calls} }}
"""


def write_program(reprise, statements, **top_level):
    np.save(reprise / "in.npy", inputs())
    reprise.write("k.cu", source(statements))
    reprise.write("p.yaml", {
        "buffers": {"in": {"init": {"file": "in.npy"}},
                    "out": {"type": "u64", "shape": [len(statements), THREADS]}},
        "steps": [{"kernel": "k", "source": "k.cu", "block": 64, "grid": THREADS // 64,
                   "args": ["in", "out"]}],
        "outputs": {"out": {"exact": True}}, **top_level})
