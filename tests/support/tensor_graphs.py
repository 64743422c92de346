"""Programs of tensor operators, built beside NumPy's answers to them."""

import itertools

import numpy as np

TYPES = {"f16": np.float16, "f32": np.float32, "f64": np.float64, "c64": np.complex64,
         "c128": np.complex128, "bool": np.bool_,
         **{f"{sign}{bits}": np.dtype(f"{sign}{bits // 8}").type
            for sign in "iu" for bits in (8, 16, 32, 64)}}
REALS = ["f16", "bf16", "f32", "f64"]


def encode(kind, values):
    """As a .npy file holds them."""
    if kind != "bf16":
        return np.asarray(values).astype(TYPES[kind])
    bits = np.asarray(values, np.float32).view(np.uint32).astype(np.int64)
    return np.asarray((bits + 0x7fff + (bits >> 16 & 1)) >> 16).astype(np.uint16)


def decode(kind, stored):
    if kind == "bf16":
        stored = np.asarray(stored.astype(np.uint32) << np.uint32(16)).view(np.float32)
    return stored.astype(np.longdouble) if kind in REALS else stored


def divide(a, b):
    if a.dtype.kind == "f":
        return a / b
    whole = np.frompyfunc(lambda p, q: q and abs(p) // abs(q) * (1 if p * q > 0 else -1) % 2**64,
                          2, 1)
    return np.array(whole(a.astype(object), b.astype(object)), np.uint64).astype(a.dtype)


def reduce_sum(x, axes=None, keepdims=1, noop_with_empty_axes=0):
    axes = tuple(() if axes is None else axes)
    return x.sum(axes if axes or noop_with_empty_axes else None, x.dtype, keepdims=bool(keepdims))


def reduce_mean(x, axes=(), keepdims=1):
    wide = x if x.dtype.kind == "f" else x.astype(x.dtype.kind + "8")
    total, count = (np.asarray(reduce_sum(v, axes, keepdims)) for v in (wide, np.ones_like(wide)))
    return divide(total, count)


def reduce_max(x, axes=(), keepdims=1):
    least = -np.inf if x.dtype.kind == "f" else np.iinfo(x.dtype).min
    return x.max(tuple(axes) or None, keepdims=bool(keepdims), initial=least)


def softmax(x, axis=-1):
    weights = np.exp(x - reduce_max(x, [axis]))
    return weights / weights.sum(axis, keepdims=True)


def layer_normalization(x, scale, bias=0, axis=-1, epsilon=1e-5):
    axes = tuple(range(x.ndim))[axis:]
    mean = x.mean(axes, keepdims=True)
    inverse = 1 / np.sqrt(x.var(axes, keepdims=True) + np.longdouble(np.float32(epsilon)))
    return (x - mean) * inverse * scale + bias, mean, inverse


def cumsum(x, axis, exclusive=0, reverse=0):
    rows = np.moveaxis(x, axis.item(), 0)[::-1 if reverse else 1]
    if exclusive:
        rows = np.concatenate([np.zeros_like(rows[:1]), rows[:-1]])
    return np.moveaxis(rows.cumsum(0, x.dtype)[::-1 if reverse else 1], 0, axis.item())


def conv(x, w, bias=None, group=1, strides=None, dilations=None, pads=None, auto_pad="NOTSET",
         kernel_shape=None):
    rank = x.ndim - 2
    strides, dilations = strides or [1] * rank, dilations or [1] * rank
    spans = [(taps - 1) * step + 1 for taps, step in zip(w.shape[2:], dilations)]
    pads = list(zip(pads[:rank], pads[rank:])) if pads else [(0, 0)] * rank
    if auto_pad.startswith("SAME"):
        totals = [max(span - 1 - (n - 1) % s, 0) for n, s, span in zip(x.shape[2:], strides, spans)]
        pads = [(t // 2, t - t // 2)[::1 if auto_pad == "SAME_UPPER" else -1] for t in totals]
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(x, [(0, 0), (0, 0), *pads]), spans, range(2, x.ndim))
    windows = windows[(..., *(slice(None, None, s) for s in itertools.chain(strides, dilations)))]
    at, taps = "dhw"[:rank], "pqr"[:rank]
    y = np.concatenate([np.einsum(f"nc{at}{taps},mc{taps}->nm{at}", part, filters) for part, filters
                        in zip(np.split(windows, group, 1), np.split(w, group))], 1)
    return y if bias is None else y + bias.reshape(-1, *[1] * rank)


MEANINGS = {
    "Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Div": divide,
    "Relu": lambda x: np.maximum(x, 0), "Sigmoid": lambda x: np.exp(-np.logaddexp(0, -x)),
    "ReduceSum": reduce_sum, "ReduceMean": reduce_mean, "ReduceMax": reduce_max,
    "Softmax": softmax, "LayerNormalization": layer_normalization, "CumSum": cumsum, "Conv": conv,
    "Transpose": lambda x, perm=None: x.transpose(perm),
    "Gather": lambda x, indices, axis=0: np.take(x, indices, axis),
    "MatMul": np.matmul, "Gemm": lambda a, b, c, transB=0: a @ (b.T if transB else b) + c,
}


class Graph:
    """`values` has each buffer, unrounded if a step wrote it."""

    def __init__(self, reprise, kind):
        self.reprise, self.kind = reprise, kind
        self.buffers, self.steps, self.outputs, self.values = {}, [], {}, {}
        self.generator = np.random.default_rng(7)

    def save(self, name, kind, values):
        with np.errstate(all="ignore"):
            stored = encode(kind, values)
        np.save(self.reprise / f"{name}.npy", stored)
        return stored

    def given(self, values, kind=None):
        name, kind = f"x{len(self.buffers)}", kind or self.kind
        self.values[name] = decode(kind, self.save(name, kind, values))
        self.buffers[name] = {"type": kind, "init": {"file": f"{name}.npy"}}
        return name

    def random(self, *shape, mean=0, deviation=1):
        if self.kind[0] not in "iu":
            return self.given(self.generator.normal(mean, deviation, shape))
        limits = np.iinfo(TYPES[self.kind])
        return self.given(self.generator.integers(limits.min, limits.max, shape, limits.dtype))

    def indices(self, values, kind="i64"):
        return self.given(values, kind)

    def apply(self, op, *inputs, outputs=1, **attributes):
        """The name of the first output."""
        with np.errstate(all="ignore"):
            results = MEANINGS[op](*(self.values[name] for name in inputs), **attributes)
        results = results[:outputs] if isinstance(results, tuple) else [results]
        names = [f"{op}{len(self.steps)}_{i}" for i in range(outputs)]
        for name, result, kind in zip(names, results, [self.kind, "f32", "f32"]):
            self.values[name] = np.asarray(result)
            self.buffers[name] = {"type": kind, "shape": np.shape(result)}
            self.outputs[name] = {}
        self.steps.append({"op": op, "in": inputs, "out": names, "with": attributes})
        return names[0]

    def expect(self, name, values):
        self.save(f"want_{name}", self.buffers[name]["type"], values)
        self.outputs[name] = {"expect": f"want_{name}.npy"}

    def write(self):
        return self.reprise.write(
            "p.yaml", {"buffers": self.buffers, "steps": self.steps, "outputs": self.outputs})

    def failures(self):
        """The outputs that the device gets wrong."""
        result = self.reprise.on_target("check", self.write()).on()
        assert result["verdict"] in ("close", "mismatch"), result
        return {output["name"] for output in result["outputs"] if output["verdict"] != "close"}

    def agrees_with_numpy(self):
        """The device keeps the bounds, and the oracles are within a last place of NumPy."""
        self.reprise.record(self.write(), "p.reprise", "--repeat", 2)
        assert self.reprise.plain("extract", "p.reprise", "-o", "out").status == 0
        for name in self.outputs:
            kind, want = self.buffers[name]["type"], self.values[name]
            got = decode(kind, np.load(self.reprise / f"out/golden/ref/{name}.npy"))
            with np.errstate(all="ignore"):
                rounded = decode(kind, encode(kind, want))
            if kind not in REALS:
                np.testing.assert_array_equal(got, rounded, name)
                continue
            # NumPy's own sums round, in long double.
            noise = 2.0**-58 * np.abs(want[np.isfinite(want)]).max(initial=0)
            last_place = 2.0**-7 if kind == "bf16" else np.finfo(TYPES[kind]).eps
            np.testing.assert_allclose(got, rounded, last_place, noise, err_msg=name)
