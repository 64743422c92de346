"""Programs for `cpu` whose calls launch real kernels, and whose tensors share one pool of memory,
as a framework's do. Unlike those of calls.py, a call gives other results for other inputs."""

import struct

import numpy as np

from archives import blob
from calls import Bf16, Calls, argument, without_defaults
from harness import ROOT

SOURCE = (ROOT / "tests/support/networks.hip").read_bytes()
SIZES = {"bf16": 2, "f32": 4, "i64": 8}
POOL_SIZE = 1 << 19


def random(seed, rows, columns):
    return np.random.default_rng(seed).standard_normal((rows, columns), np.float32)


def transposed(tensor):
    return {**tensor, "shape": tensor["shape"][::-1], "strides": tensor["strides"][::-1]}


def first_row(tensor):
    (place,), columns = tensor["ranges"], tensor["shape"][1]
    return {**tensor, "shape": [1, columns],
            "ranges": [{**place, "size": columns * SIZES[tensor["type"]]}]}


def matrix(tensor):
    if not tensor:
        return {"layout": "{ptr,i32,i32,i32,i32,i32}", "bytes": bytes(32)}
    place = {key: value for key, value in tensor["ranges"][0].items() if key != "size"}
    return {"layout": "{ptr,i32,i32,i32,i32,i32}", "relocations": [place], "bytes": struct.pack(
        "<8x5i4x", SIZES[tensor["type"]], *tensor["shape"], *tensor["strides"])}


class Network(Calls):
    """Each `variant` has other addresses, and other bytes in the memory that it never writes."""

    def __init__(self, element_type="f32", variant=0):
        super().__init__()
        self.type, self.used, self.scope = element_type, 256 * variant, ""
        self.buffer(random(variant, 1, 1024).tobytes() * (POOL_SIZE // 4096))
        self.chunks[SOURCE] = None
        self.program["modules"] = [{"files": [{"name": "networks.hip", "blob": blob(SOURCE)}]}]

    def empty(self, shape, element_type=None):
        element_type = element_type or self.type
        place = {"offset": self.used, "size": shape[0] * shape[1] * SIZES[element_type]}
        self.used += -(-place["size"] // 256) * 256
        assert self.used <= POOL_SIZE
        return {"type": element_type, "shape": list(shape), "strides": [shape[1], 1],
                "ranges": [without_defaults(place)]}

    def label(self, name, steps, inputs, outputs, **arguments):
        self.program["calls"].append(without_defaults({
            "name": name, "scope": self.scope, "source": "model.py:41", "steps": steps,
            "inputs": [{**it, "name": key} for key, it in inputs.items()],
            "outputs": [{**it, "name": "result"} for it in outputs],
            "arguments": [argument(*it) for it in arguments.items()]}))

    def upload(self, values, element_type=None):
        values, steps = np.asarray(values), self.program["steps"]
        tensor = self.empty(values.shape, "i64" if values.dtype == np.int64 else element_type)
        data = (Bf16(values).bits if tensor["type"] == "bf16" else
                values.astype(np.float32) if tensor["type"] == "f32" else values).tobytes()
        self.chunks[data] = None
        self.label("aten::to", [len(steps)], {}, [tensor])
        steps.append({"kind": "upload", "to": tensor["ranges"][0], "data": {"blob": blob(data)}})
        return tensor

    def launch(self, kernel, result, a=None, b=None, x=0):
        self.program["steps"].append({"kind": "launch", "launch": {
            "kernel": kernel, "grid": [1, 1, 1], "block": [1, 1, 1], "arguments": [
                *map(matrix, (result, a, b)), {"layout": "f32", "bytes": struct.pack("<f", x)}]}})
        return result

    def apply(self, name, kernel, inputs, x=0, result=None, **arguments):
        result = result or self.empty(next(iter(inputs.values()))["shape"])
        self.label(name, [len(self.program["steps"])], inputs, [result], **arguments)
        return self.launch(kernel, result, *list(inputs.values())[:2], x=x)

    def product(self, a, b, kernel="product", **arguments):
        return self.apply("aten::mm", kernel, {"self": a, "mat2": b},
                          result=self.empty([a["shape"][0], b["shape"][1]]), **arguments)

    def scale(self, a, factor, kernel="scale", name="aten::mul", **options):
        return self.apply(name, kernel, {"self": a}, factor, other=float(factor), **options)

    def clone(self, a, result=None):
        return self.apply("aten::clone", "scale", {"self": a}, 1, result)

    def argmax(self, a, kernel="argmax"):
        return self.apply("aten::argmax", kernel, {"self": a},
                          result=self.empty([a["shape"][0], 1], "i64"))

    def rows(self, table, indices):
        return self.apply("aten::embedding", "rows", {"weight": table, "indices": indices},
                          result=self.empty([indices["shape"][0], table["shape"][1]]))

    def read(self, tensor):
        self.label("aten::to", [len(self.program["steps"])], {"self": tensor}, [])
        self.read_unlabelled(tensor)

    def read_unlabelled(self, tensor):
        super().read(tensor)

    def end_window(self, tensor):
        self.read_unlabelled(tensor)
        self.program["outputs"][-1]["ends_window"] = True
        return self


def layers(variant=0, element_type="f32", **changes):
    """Three layers and a read-back. A change is named after a layer's part, and replaces it."""
    it = Network(element_type, variant)
    values = it.upload(random(0, 16, 64))
    weights = [it.upload(changes.get(f"weight{at}", lambda same: same)(random(1 + at, 64, 64) / 8))
               for at in range(3)]
    usual = {"product": Network.product, "norm": lambda it, a: it.scale(a, 0.7),
             "join": lambda it, a, b: it.apply("aten::sub", "subtract", {"self": a, "other": b})}
    for at, weight in enumerate(weights):
        def part(name, *inputs):
            it.scope = f"model.layers.{at}.{name}"
            return changes.get(f"{name}{at}", usual[name])(it, *inputs)

        values = part("join", part("norm", part("product", values, weight)), values)
    it.scope = ""
    changes.get("end", Network.read)(it, values)
    return it
