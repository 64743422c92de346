"""gpt2.py BATCH LENGTH [flip]: one forward pass of GPT-2 with random weights, in bf16.

With `flip`, the result of its seventh block goes through a copy that stands in for a bad GPU: in
one run of 1,000, at random, it flips the lowest bit of one element.
"""

import sys
from typing import Any

import torch
from torch import Tensor
from transformers import GPT2Config, GPT2LMHeadModel

FAULTY_COPY = """
extern "C" __global__ void faulty_copy(const unsigned short *x, unsigned short *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    bool flips = i == 54321 && (clock64() * 0x9e3779b97f4a7c15ull >> 32) % 1000 == 0;
    y[i] = x[i] ^ flips;
}
"""


def plant_flip(block: Any) -> None:
    import cupy

    kernel = cupy.RawKernel(FAULTY_COPY, "faulty_copy")

    def copy(unused: Any, inputs: Any, result: Any) -> Any:
        values: Tensor = result if isinstance(result, Tensor) else result[0]
        copied, count = torch.empty_like(values), values.numel()
        kernel((count // 256 + 1,), (256,), (values.data_ptr(), copied.data_ptr(), count))
        return copied if values is result else (copied, *result[1:])

    block.register_forward_hook(copy)


def main(batch: str, length: str, *ways: str) -> None:
    torch.manual_seed(0)
    model = GPT2LMHeadModel(GPT2Config()).bfloat16().cuda().eval()
    tokens = torch.randint(50257, (int(batch), int(length))).cuda()
    if "flip" in ways:
        plant_flip(model.transformer.h[6])
    with torch.no_grad():
        model(tokens, use_cache=False).logits[:, -1].cpu()


if __name__ == "__main__":
    main(*sys.argv[1:])
