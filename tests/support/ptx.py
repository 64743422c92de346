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


def packed(codes, width):
    """Words of 32 bits, or of 64, whose every part is one of `codes`."""
    codes = np.array(codes, np.uint64)
    return lambda _, bits: sum(
        codes[(bits >> np.uint64(8 * i)) % np.uint64(len(codes))] << np.uint64(width * i)
        for i in range(max(1, 32 // width)))


# Products and sums of these are exact, in whatever order a matrix instruction takes them.
SMALL = np.array([0, 0.5, 1, 1.5, 2, -0.5, -1, -3])
MODERATE = np.linspace(0.01, 3, 251)
KINDS = {
    "h": ("h", integers(16)), "r": ("r", integers(32)), "l": ("l", integers(64)),
    "f": ("f", floats(32, 23)), "d": ("d", floats(64, 52)),
    "H": ("h", floats(16, 10)), "B": ("h", floats(16, 7)),
    "X": ("r", paired(floats(16, 10), 16)), "Y": ("r", paired(floats(16, 7), 16)),
    "c": ("r", packed([*range(70), 255, 256, 257, 300, 2**32 - 1], 32)),
    "x": ("r", packed(SMALL.astype("f2").view("u2"), 16)),
    "y": ("r", packed(SMALL.astype("f4").view("u4") >> 16, 16)),
    "t": ("r", packed(SMALL.astype("f4").view("u4") | 0x1FFF, 32)),
    "s": ("f", packed(SMALL.astype("f4").view("u4"), 32)),
    "S": ("d", packed(SMALL.view("u8"), 64)),
    "e": ("r", packed([0, 0x38, 0x3C, 0x40, 0x44, 0xB8, 0xBC, 0xC4], 8)),
    "m": ("f", packed(MODERATE.astype("f4").view("u4"), 32)),
    "M": ("r", packed(MODERATE.astype("f2").view("u2"), 16)),
}


def inputs():
    return np.array([[values(stream, random_bits(STREAMS * number + stream))
                      for stream in range(STREAMS)]
                     for number, (_, values) in enumerate(KINDS.values())])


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
    return f"""
typedef unsigned long long word;
__device__ unsigned index() {{ return blockIdx.x * blockDim.x + threadIdx.x; }}
template <class T> union punned {{ word all; T value; }};
#define APART __device__ __attribute__((noinline))
template <class T> APART T read(const word *in, int row, int shift)
{{ return punned<T>{{in[row * {THREADS} + (index() + shift) % {THREADS}]}}.value; }}
template <class T> APART word bits(T x)
{{ punned<T> p = {{0}}; p.value = x; return sizeof x == 8 && x != x ? ~0ull : p.all; }}
""" + "".join(
        f"APART void f{at}(const word *in, word *out) {{\n{''.join(codes[at:at + in_a_function])}}}\n"
        for at in starts
    ) + f"__global__ void k(const word *in, word *out) {{ {''.join(f'f{at}(in, out);' for at in starts)} }}\n"


def write_program(reprise, statements):
    np.save(reprise / "in.npy", inputs())
    reprise.write("k.cu", source(statements))
    reprise.write("p.yaml", {
        "buffers": {"in": {"init": {"file": "in.npy"}},
                    "out": {"type": "u64", "shape": [len(statements), THREADS]}},
        "steps": [{"kernel": "k", "source": "k.cu", "block": 64, "grid": THREADS // 64,
                   "args": ["in", "out"]}],
        "outputs": {"out": {"exact": True}}})
