"""planted.py TYPE tile|tail SEED [SIZES.json]: one call of each kind, large enough to be sampled,
with an error in one tile of its result or in its last 8 elements. An error is as large as the
result's RMS, times what SIZES gives for its operator."""

import json
import random
import sys

import torch
from device import ON_GPU, overwrite, read_back
from torch.nn import functional
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_flatten

TYPE, PLACE = getattr(torch, sys.argv[1]), sys.argv[2]
SIZES = json.load(open(sys.argv[4])) if sys.argv[4:] else {}
WIDTH = 1024 if ON_GPU else 256
random.seed(sys.argv[3])
torch.backends.cudnn.allow_tf32 = False


def spoil(tensor, size):
    error = size * tensor.float().square().mean().sqrt()
    if PLACE == "tail":
        tensor[(-1,) * (tensor.dim() - 1)][-8:] += error
        return
    corner = [random.randrange(length) for length in tensor.shape]
    # The tile of a convolution spans channels and places.
    axes = [1, 3] if tensor.dim() == 4 and tensor.shape[2] == tensor.shape[3] else [-1, -2]
    for axis in axes[:tensor.dim()]:
        corner[axis] = slice(corner[axis] // 16 * 16, corner[axis] // 16 * 16 + 16)
    tensor[tuple(corner)] += error


class Spoiling(TorchDispatchMode):
    """Prints the names of the calls that it spoils."""

    def __init__(self, *parts_of_name):
        super().__init__()
        self.parts = parts_of_name

    def __torch_dispatch__(self, operator, types, arguments=(), keywords=None):
        results, name = operator(*arguments, **keywords or {}), operator._schema.name
        if all(part in name for part in self.parts):
            print(name)
            first = tree_flatten(results)[0][0]
            overwrite(first, lambda it: spoil(it, SIZES.get(name, 1)))
        return results


def given(*shape):
    return torch.randn(shape).to(TYPE).requires_grad_()


def both_ways(part, function, *inputs):
    with Spoiling(part):
        function(*inputs)
    result = function(*inputs)
    gradient = torch.randn_like(result)
    with Spoiling(part, "_backward"):
        torch.autograd.grad(result, inputs[0], gradient)


x = given(WIDTH + 5, WIDTH)
both_ways("::mm", torch.mm, x, given(WIDTH, WIDTH + 3))
both_ways("convolution", lambda *it: functional.conv2d(*it, padding=1),
          given(WIDTH // 128, 32, 32, 32), given(32, 32, 3, 3))
both_ways("attention", functional.scaled_dot_product_attention,
          *(given(2, 2, WIDTH, 64) for _ in range(3)))
both_ways("layer_norm", lambda it: functional.layer_norm(it, (WIDTH,)), x)
both_ways("_softmax", lambda it: it.softmax(1), x)
both_ways("::sum", lambda it: it.sum(1), x)
both_ways("silu", functional.silu, given(2100, 1024))
both_ways("::cat", lambda it: torch.cat([it, it], 1), x)
read_back(torch.ones(3))
