"""Every operator that has an oracle, forward and backward, on awkward shapes and strides."""

import sys

import torch
from device import ON_GPU, read_back
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

TYPE = None
torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32


def random(*shape, shift=0.0):
    return (torch.randn(shape) + shift).to(TYPE).requires_grad_()


def both_ways(result):
    result.backward(torch.randn(result.shape).to(result.dtype))


def products():
    both_ways(random(37, 129) @ random(129, 23))
    both_ways(random(129, 37).t() @ random(23, 129).t())
    both_ways(random(1, 700) @ random(700, 50))
    both_ways(random(8, 3000) @ random(3000, 8))
    both_ways(random(14, 73).t() @ random(1361, 14).t())  # cuBLAS splits even so short a sum
    both_ways(random(3, 5, 64) @ random(3, 64, 7))
    both_ways(torch.addmm(random(23), random(37, 64), random(64, 23), beta=0.5, alpha=-2))
    both_ways(torch.baddbmm(random(1, 7), random(3, 5, 64), random(3, 64, 7)))
    both_ways(torch.addmv(random(37), random(37, 64), random(64)))
    both_ways(random(300) @ random(300))
    torch.mv(random(37, 64), random(64))
    torch._addmm_activation(random(24).detach(), random(16, 64).detach(), random(64, 24).detach())


def convolutions():
    both_ways(functional.conv2d(random(2, 6, 11, 9), random(8, 6, 3, 3), random(8), padding=1))
    both_ways(functional.conv2d(random(2, 6, 11, 9), random(8, 3, 3, 2), None, (2, 1), (0, 2), 2,
                                2))
    both_ways(functional.conv2d(random(2, 8, 9, 9), random(8, 1, 3, 3), random(8), groups=8))
    both_ways(functional.conv1d(random(2, 4, 30), random(6, 4, 5), random(6), stride=3))
    both_ways(functional.conv3d(random(1, 2, 5, 6, 7), random(4, 2, 2, 3, 2), padding=1))
    both_ways(functional.conv_transpose2d(random(2, 6, 5, 4), random(6, 2, 3, 3), random(4), 2, 1,
                                          1, 2))
    both_ways(functional.conv3d(random(3, 5, 10, 7, 5), random(10, 1, 5, 5, 5), groups=5))
    last = random(2, 8, 7, 7).contiguous(memory_format=torch.channels_last)
    both_ways(functional.conv2d(last, random(16, 8, 3, 3)))
    with torch.backends.cudnn.flags(enabled=False):
        functional.conv2d(random(32, 8, 9, 9) + 1, random(4, 8, 3, 3)).square().sum().backward()
        dilated = functional.conv2d(random(32, 4, 9, 9), random(8, 4, 3, 3), random(8), dilation=2)
        functional.conv_transpose2d(dilated, random(8, 4, 3, 3)).square().sum().backward()


def attention():
    backends = [SDPBackend.FLASH_ATTENTION]
    if ON_GPU:
        narrow = TYPE in (torch.float16, torch.bfloat16)
        backends = [*backends, SDPBackend.CUDNN_ATTENTION] if narrow else []
        backends += [SDPBackend.EFFICIENT_ATTENTION] if TYPE != torch.float64 else []
    for backend in backends:
        is_flash = ON_GPU and backend == SDPBackend.FLASH_ATTENTION
        mask = torch.randn(40, 72).masked_fill(torch.rand(40, 72) < 0.3, -torch.inf).to(TYPE)
        ways = [(72, 4, {}), (40, 4, {"is_causal": True, "scale": 0.3})]
        if not is_flash:
            ways += [(72, 4, {"attn_mask": mask}), (72, 4, {"is_causal": True})]
        if backend != SDPBackend.EFFICIENT_ATTENTION:
            ways += [(72, 2, {"enable_gqa": True})]
        for keys, heads, options in ways:
            with sdpa_kernel(backend):
                both_ways(functional.scaled_dot_product_attention(
                    random(2, 40, 4, 32).transpose(1, 2), random(2, heads, keys, 32),
                    random(2, heads, keys, 32), **options))


def norms():
    both_ways(functional.layer_norm(random(5, 7, 9, shift=3), (7, 9), random(7, 9), random(7, 9)))
    both_ways(functional.layer_norm(random(300, 64), (64,), random(64), random(64)))
    both_ways(functional.layer_norm(random(9, 64), (64,)))
    both_ways(functional.rms_norm(random(9, 100), (100,), random(100), 1e-5))
    both_ways(functional.rms_norm(random(9, 128) / 100, (128,)))
    both_ways(functional.group_norm(random(3, 12, 5, 5, shift=1), 4, random(12), random(12)))
    both_ways(functional.group_norm(random(21, 24) / 300, 8, random(24), random(24)))
    wide = torch.float64 if TYPE == torch.float64 else torch.float32
    for training in True, False:
        for layout in torch.contiguous_format, torch.channels_last:
            images = random(4, 6, 7, 5, shift=2).contiguous(memory_format=layout)
            both_ways(functional.batch_norm(
                images, torch.randn(6, dtype=wide), torch.rand(6, dtype=wide) + 0.5,
                random(6).to(wide), random(6).to(wide), training))


def softmax():
    for function in functional.softmax, functional.log_softmax:
        both_ways(function(random(7, 333) * 4, -1))
        both_ways(function(random(4, 50, 9), 1))
        both_ways(function(random(6, 6).masked_fill(torch.ones(6, 6).triu(1) > 0, -torch.inf), 1))


def reductions():
    x = random(5, 300, 7).detach()
    for function in torch.sum, torch.mean, torch.amax, torch.amin, torch.var, torch.std:
        function(x, (0, 2))
        function(x.transpose(0, 1), 0, keepdim=True)
    for function in torch.max, torch.min, torch.argmax, torch.argmin:
        function(x)
        function(x, 1)
    torch.linalg.vector_norm(x, dim=1)
    x.sum(dtype=torch.float32)
    (x > 2).any(1), (x > -2).all(2), (x > 0).sum()


def elementwise():
    for function in (torch.neg, torch.abs, torch.exp, torch.sin, torch.cos, torch.tanh,
                     torch.sigmoid, torch.relu, torch.reciprocal, functional.silu,
                     functional.leaky_relu, functional.hardtanh, torch.log, torch.log1p, torch.sqrt,
                     torch.rsqrt, lambda x: functional.gelu(x, approximate="tanh"),
                     lambda x: x ** 2, lambda x: x ** 3, lambda x: x ** -2, lambda x: 1.7 ** x,
                     lambda x: 1 - x, lambda x: x / 3, lambda x: x * 0.1 + 0.3,
                     lambda x: x.clamp(-0.3, 0.7), lambda x: x.clamp(min=0.1),
                     lambda x: x.masked_fill(x > 0.1, 0.3), lambda x: x.double(),
                     lambda x: x.half()):
        both_ways(function(random(11, 70).t() * 6))
    if ON_GPU or TYPE == torch.float64:  # the CPU's erf is less exact in f32 than a GPU's
        both_ways(random(700).erf() + functional.gelu(random(700) * 4))
    a, b, c = random(9, 1, 30), random(4, 30), random(30)
    for result in (a + b, a.sub(b, alpha=0.3), a * b, a / b, a.addcmul(b, c, value=0.1),
                   a.addcdiv(b, c, value=3), a.lerp(b, 0.9), a.lerp(b, c), a.maximum(b),
                   a.minimum(b), torch.where(a < b, a, c), a + b.float(), a * torch.arange(30),
                   a + True):
        both_ways(result)
    (a == b) | (a != c) & ~(a <= 0.1) | (a >= b)
    torch.arange(-50, 50).to(torch.int8) * 7 + 3
    (a * 9).to(torch.int32), a.bool(), torch.full((5,), 0.1, dtype=TYPE)
    both_ways(torch.native_dropout(random(50), 0.25, True)[0])


def moves():
    torch.cat([random(3, 4, 5), random(3, 5, 2).transpose(1, 2), random(0)], -2)
    random(9, 6, 5).index_select(1, torch.tensor([5, 0, 0, 3]))


def optimisers():
    for optimiser in torch.optim.AdamW, torch.optim.SGD, torch.optim.RMSprop:
        weights = [random(30, 7), random(5)]
        stepper = optimiser(weights, lr=0.1, weight_decay=0.1, foreach=True)
        for _ in range(2):
            for weight in weights:
                weight.grad = random(*weight.shape).detach()
            stepper.step()


for name in sys.argv[1:]:
    TYPE = getattr(torch, name)
    for family in (products, convolutions, attention, norms, softmax, reductions, elementwise,
                   moves, optimisers):
        with torch.profiler.record_function(f"{family.__name__} in {name}"):
            family()
read_back(torch.ones(3))
