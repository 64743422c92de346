"""Modules, ranges, a custom operator, checkpoints and an optimiser; on a GPU, also graphs,
torch.compile and Triton. `features.py nan` has the custom operator make a NaN."""

import sys

import torch
from device import ON_GPU, overwrite, read_back
from torch import nn
from torch.utils.checkpoint import checkpoint


@torch.library.custom_op("demo::halve", mutates_args=())
def halve(values: torch.Tensor, by: float) -> torch.Tensor:
    result = values / by
    if "nan" in sys.argv:
        overwrite(result, lambda it: it.view(torch.int32)[0, 3:4].fill_(0x7FC00000))
    return result


halve.register_autograd(lambda unused, gradient: (gradient / 2, None))


class Halver(nn.Module):
    def forward(self, x):
        return halve(x, 2.0)  # halve's line


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.parts = nn.ModuleDict({"up": nn.Linear(16, 24), "down": nn.Linear(24, 16, bias=False)})
        self.halver = Halver()

    def forward(self, x):
        return self.halver(self.parts["down"](self.parts["up"](x).relu()))  # the block's line


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList([Block(), Block()])

    def forward(self, x):
        x = self.layers[0](x)
        x = checkpoint(self.layers[1], x, use_reentrant=False)
        return x.masked_fill(x > 1e9, -torch.inf).softmax(1)


model, x = Model(), torch.randn(5, 16)
optimiser = torch.optim.SGD(model.parameters(), 0.1, foreach=True)
y = model(x)
with torch.profiler.record_function("loss"):
    loss = y.square().sum()
loss.backward()
optimiser.step()
read_back(y)
read_back(y.t().to(torch.bfloat16))
read_back(torch.full((2,), -torch.inf) + 1)
print(loss.item())

if ON_GPU and "nan" not in sys.argv:
    import triton
    import triton.language as tl

    @triton.jit
    def double_kernel(source, target, COUNT: tl.constexpr):
        tl.store(target + tl.arange(0, COUNT), 2 * tl.load(source + tl.arange(0, COUNT)))

    with torch.no_grad():
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            y = model.layers[0](x)
        with torch.cuda.nvtx.range("replays"):
            graph.replay()
            graph.replay()
        with torch.cuda.nvtx.range("own kernel"):
            double_kernel[(1,)](y, x, 64)
        compiled = torch.compile(nn.Sequential(nn.Linear(16, 16), nn.GELU(), nn.LayerNorm(16)))
        read_back(compiled(x))
