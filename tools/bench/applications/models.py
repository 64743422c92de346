"""models.py llama|resnet|train TYPE WAY...: runs a model with random weights in each way."""

import contextlib
import sys
from typing import Any, Callable, Iterator

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

BACK_ENDS = {
    "flash": SDPBackend.FLASH_ATTENTION,
    "efficient": SDPBackend.EFFICIENT_ATTENTION,
    "cudnn": SDPBackend.CUDNN_ATTENTION,
    "math": SDPBackend.MATH,
}
Model = tuple[Any, Callable[[], Tensor]]


def llama() -> Model:
    from llama import new_model

    dtype = torch.get_default_dtype()
    model = new_model("small").to("cuda", dtype)
    prompt = torch.randint(1000, (1, 128)).cuda()

    def run() -> Tensor:
        # The efficient back end has no shared heads, and with padding the model does not ask.
        padding = 0 if torch.backends.cuda.math_sdp_enabled() else 3 * (
            torch.backends.cuda.mem_efficient_sdp_enabled())
        mask = (torch.arange(132) >= padding)[None].long().cuda()
        with torch.no_grad():
            tokens = model.generate(prompt, attention_mask=mask[:, :128], min_new_tokens=4,
                                    max_new_tokens=4)
            return model(tokens, mask).logits[0, -1]

    return model, run


class Block(nn.Module):  # type: ignore[misc]
    def __init__(self, before: int, after: int) -> None:
        super().__init__()
        stride = after // before
        self.body = nn.Sequential(
            nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after),
            nn.ReLU(True), nn.Conv2d(after, after, 3, 1, 1, bias=False), nn.BatchNorm2d(after))
        self.shortcut = nn.Identity() if stride == 1 else nn.Sequential(
            nn.Conv2d(before, after, 1, stride, bias=False), nn.BatchNorm2d(after))

    def forward(self, images: Tensor) -> Tensor:
        return (self.body(images) + self.shortcut(images)).relu_()


def training(model: Any, optimiser: Any, inputs: Tensor, targets: Tensor) -> Callable[[], Tensor]:
    loss = nn.CrossEntropyLoss()

    def step() -> Tensor:
        optimiser.zero_grad()
        value = loss(model(inputs).flatten(0, -2), targets)
        with torch.autocast("cuda", enabled=False):
            value.backward()
        optimiser.step()
        return value

    return step


def resnet_18() -> Any:
    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    return nn.Sequential(
        nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64), nn.ReLU(True),
        nn.MaxPool2d(3, 2, 1), *map(Block, widths, widths[1:]), nn.AdaptiveAvgPool2d(1),
        nn.Flatten(), nn.Linear(512, 1000))


def resnet() -> Model:
    """A step of training, and then inference."""
    model = resnet_18().cuda()
    images = torch.randn(8, 3, 224, 224).cuda()
    optimiser = torch.optim.SGD(model.parameters(), 1e-3, momentum=0.9)
    step = training(model, optimiser, images, torch.randint(1000, (8,)).cuda())

    def run() -> Tensor:
        model.train()
        step()
        with torch.no_grad():
            return model.eval()(images)

    return model, run


def encoder(dropout: float = 0) -> Any:
    layer = nn.TransformerEncoderLayer(512, 8, 2048, dropout, "gelu", batch_first=True,
                                       norm_first=True)
    return nn.Sequential(
        nn.Embedding(8192, 512), nn.TransformerEncoder(layer, 4, enable_nested_tensor=False),
        nn.Linear(512, 8192))


def train() -> Model:
    model = encoder().cuda()
    tokens = torch.randint(8192, (8, 257)).cuda()
    optimiser = torch.optim.AdamW(model.parameters(), 1e-4)
    return model, training(model, optimiser, tokens[:, :-1], tokens[:, 1:].flatten())


def plant_nan(model: Any) -> None:
    def spoil(values: Tensor) -> Tensor:
        spoilt = values.clone()
        spoilt.view(-1)[5:6].view(torch.uint8).fill_(255)
        return spoilt

    operator = torch.library.custom_op("bench::spoil", spoil, mutates_args=())
    operator.register_autograd(lambda unused, gradient: gradient)
    name, module = [it for it in model.named_modules() if hasattr(it[1], "weight")][5]
    module.register_forward_hook(lambda unused, inputs, result: operator(result))
    print("NaN in", name)


@contextlib.contextmanager
def in_way(way: set[str], model: Any) -> Iterator[None]:
    backends = torch.backends
    backends.cudnn.benchmark = "benchmark" in way
    backends.cudnn.allow_tf32 = "ieee" not in way
    backends.cuda.matmul.allow_tf32 = "tf32" in way
    backends.cuda.preferred_blas_library("cublaslt" if "cublaslt" in way else "cublas")
    if "nan" in way:
        plant_nan(model)
    with contextlib.ExitStack() as stack:
        for back_end in way & BACK_ENDS.keys():
            stack.enter_context(sdpa_kernel(BACK_ENDS[back_end]))
        if "autocast" in way:
            stack.enter_context(
                torch.autocast("cuda", torch.float16 if "f16" in way else torch.bfloat16))
        yield


def main(name: str, dtype: str, *ways: str) -> None:
    torch.manual_seed(0)
    torch.set_default_dtype(getattr(torch, dtype))
    model, run = {"llama": llama, "resnet": resnet, "train": train}[name]()
    for way in ways:
        with in_way(set(way.split("-")), model):
            run().detach().cpu()


if __name__ == "__main__":
    main(*sys.argv[1:])
