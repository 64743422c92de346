"""A step of training, with the changes that CHANGES lists."""

import os

import torch
from torch import nn

from device import read_back

CHANGES = os.environ.get("CHANGES", "").split()


@torch.library.custom_op("demo::third", mutates_args=())
def third(values: torch.Tensor) -> torch.Tensor:
    return values * (1 / 3) if "rounding" in CHANGES else values * 5 / 15


third.register_autograd(lambda unused, gradient: gradient / (2.9 if "gradient" in CHANGES else 3))


class Block(nn.Module):
    def __init__(self, is_changed):
        super().__init__()
        self.up, self.norm = nn.Linear(32, 32), nn.LayerNorm(32)
        self.changes = CHANGES if is_changed else []

    def forward(self, values):
        found = self.norm(self.up(values))
        found = found.clone() if "clone" in self.changes else found
        found = found * 1.02 if "large" in self.changes else found
        return third(values - found if "swap" in self.changes else found - values)


model = nn.Sequential(Block(False), Block(True))
loss = model(torch.randn(16, 32)).square().mean()
loss.backward()
read_back(loss)
read_back(model[0].up.weight.grad)
