"""changes.py llama|resnet|train TYPE CHANGE...: runs a model once, with all of these changes.

A change is a way of models.py, or one of those below. CHANGES in the environment gives more.
"""

import os
import sys
from typing import Any, Callable

import torch
from torch import Tensor, nn

from models import encoder, in_way, resnet_18, training

# For each model: a norm, a product and an attention, by their paths.
PLACES = {
    "llama": ("model.layers.2.post_attention_layernorm", "model.layers.4.mlp.down_proj",
              "model.layers.3.self_attn"),
    "resnet": ("6.body.1", "8.body.3", ""),
    "train": ("1.layers.1.norm2", "1.layers.2.linear1", "1.layers.1.self_attn"),
}


class Gradient(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, values: Tensor, slope: float) -> Tensor:
        context.slope = slope
        return values * 2

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return gradient * context.slope, None


def halving(left_out: int) -> Any:
    def halve(values: Tensor) -> Tensor:
        result = values.new_empty(values.shape)
        end = values.numel() - left_out
        torch.mul(values.flatten()[:end], 0.5, out=result.view(-1)[:end])
        return result

    operator = torch.library.custom_op("bench::halve", halve, mutates_args=())
    operator.register_autograd(lambda unused, gradient: gradient * 0.5)
    return operator


def add_with_atomics(values: Tensor) -> Tensor:
    rows = values.flatten(0, -2)
    groups = torch.arange(len(rows), device="cuda") % 4
    sums = rows.new_zeros(4, rows.shape[1]).index_add_(0, groups, rows)
    return values + sums.mean(0) / len(rows)


def after(module: Any, change: Callable[[Tensor], Tensor]) -> None:
    module.register_forward_hook(lambda unused, inputs, result: change(result))


def give_mask(module: Any, name: str, device: str, ahead: int) -> None:
    def add_mask(unused: Any, inputs: Any, keywords: Any) -> Any:
        length = (inputs[0] if inputs else keywords["hidden_states"]).shape[1]
        mask = torch.full((length, length), -torch.inf, device=device).triu(1 + ahead).cuda()
        mask = mask[None, None] if name == "attention_mask" else mask
        return inputs, {**keywords, name: mask} if length > 1 else keywords

    module.register_forward_pre_hook(add_mask, with_kwargs=True)


def swap_operands(name: str, model: Any) -> None:
    if name == "llama":
        mlp = model.get_submodule("model.layers.5.mlp")

        def forward(self: Any, values: Tensor) -> Tensor:
            gate, up = self.gate_proj(values), self.up_proj(values)
            return self.down_proj(self.act_fn(up) * gate)

        mlp.forward = forward.__get__(mlp)
    else:
        norm = model.get_submodule(PLACES[name][0])
        norm._parameters.update(weight=norm.bias, bias=norm.weight)


def alter(name: str, model: Any, changes: set[str]) -> None:
    norm, product, attention = map(model.get_submodule, PLACES[name])
    if "clone" in changes:
        after(product, torch.clone)
    if "atomics" in changes:
        after(product, add_with_atomics)
    if "custom" in changes:
        after(product, halving(8 if "short" in changes else 0))
    if "function" in changes:
        after(product, lambda it: Gradient.apply(it, 2.1 if "steep" in changes else 2.0))
    if "large-norm" in changes:
        after(norm, lambda it: it * 1.02)
    if "weight" in changes:
        product.weight.data.view(-1)[1234] += 0.01
    if "swap" in changes:
        swap_operands(name, model)
    for change, device in (("mask", "cuda"), ("host-mask", "cpu")):
        if change in changes:
            give_mask(attention, "attention_mask" if name == "llama" else "attn_mask", device,
                      "ahead" in changes)


def run_llama(model: Any, changes: set[str]) -> None:
    # Random weights would repeat one token, with no rival that rounding could put first.
    count = 64 if "long" in changes else 3
    with torch.no_grad():
        tokens = model.generate(torch.randint(1000, (1, 128)).cuda(), min_new_tokens=count,
                                max_new_tokens=count, repetition_penalty=10.0)
        print(tokens[0, 128:].tolist())
        model(tokens).logits[0, -1].cpu()


def in_graph(run: Callable[[], Tensor]) -> Tensor:
    graph = torch.cuda.CUDAGraph()
    run()
    with torch.cuda.graph(graph):
        result = run()
    graph.replay()
    return result


def run_resnet(model: Any, changes: set[str]) -> None:
    images = torch.randn(8, 3, 224, 224).cuda()
    optimiser = torch.optim.SGD(model.parameters(), 1e-3, momentum=0.9)
    training(model, optimiser, images, torch.randint(1000, (8,)).cuda())().item()
    model.eval()
    with torch.no_grad():
        (in_graph(lambda: model(images)) if "graph" in changes else model(images)).cpu()


def run_train(model: Any, unused: set[str]) -> None:
    tokens = torch.randint(8192, (8, 257)).cuda()
    step = training(model, torch.optim.AdamW(model.parameters(), 1e-4), tokens[:, :-1],
                    tokens[:, 1:].flatten())
    for _ in range(2):
        step().item()


def new_model(name: str, changes: set[str]) -> nn.Module:
    if name == "llama":
        import llama

        # The efficient back end has no shared heads.
        return llama.new_model("small", sharers=1)
    return resnet_18() if name == "resnet" else encoder(0.1 if "dropout" in changes else 0)


def main(name: str, dtype: str, *given: str) -> None:
    changes = {*given, *os.environ.get("CHANGES", "").split()}
    torch.manual_seed(0)
    model = new_model(name, changes)
    torch.set_default_dtype(getattr(torch, dtype))
    alter(name, model.to(torch.get_default_dtype()), changes)
    with in_way(changes, model):
        {"llama": run_llama, "resnet": run_resnet, "train": run_train}[name](model.cuda(), changes)


if __name__ == "__main__":
    main(*sys.argv[1:])
