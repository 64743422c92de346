"""A test double of a GPU for PyTorch's CPU build, and no GPU. Inside `with Device():`, PyTorch
computes each operator on the CPU, and the result is uploaded to the double of the HIP runtime,
whose memory is the host's. So each of PyTorch's real calls has one step, which gives its result."""

import ctypes
import os

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_flatten, tree_map

ctypes.CDLL("libamdhip64.so.5", os.RTLD_GLOBAL)
HIP = ctypes.CDLL(None)
POOL_SIZE, TO_DEVICE, TO_HOST = 256 << 20, 1, 2


def copy(to, source, size, kind):
    assert not HIP.hipMemcpy(ctypes.c_void_p(to), ctypes.c_void_p(source), ctypes.c_size_t(size),
                             kind)


def span(tensor):
    elements = 1 + sum((length - 1) * step for length, step in zip(tensor.shape, tensor.stride()))
    return elements * tensor.element_size() if tensor.numel() else 0


def upload_again(tensor):
    data = ctypes.create_string_buffer(ctypes.string_at(tensor.data_ptr(), span(tensor)))
    copy(tensor.data_ptr(), ctypes.addressof(data), span(tensor), TO_DEVICE)


class Device(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        pool = ctypes.c_void_p()
        assert not HIP.hipMalloc(ctypes.byref(pool), ctypes.c_size_t(POOL_SIZE))
        self.start = self.next = pool.value

    def holds(self, tensor):
        return self.start <= tensor.data_ptr() < self.next

    def moved(self, tensor):
        if not isinstance(tensor, torch.Tensor) or not span(tensor) or self.holds(tensor):
            return tensor
        size, address = span(tensor), self.next
        self.next += -(-size // 64) * 64
        assert self.next <= self.start + POOL_SIZE
        copy(address, tensor.data_ptr(), size, TO_DEVICE)
        flat = torch.frombuffer((ctypes.c_char * size).from_address(address), dtype=tensor.dtype)
        return flat.as_strided(tensor.shape, tensor.stride())

    def __torch_dispatch__(self, operator, types, arguments=(), keywords=None):
        name, keywords = operator._schema.name.removeprefix("aten::"), keywords or {}
        if name == "_local_scalar_dense" or (name == "_to_copy" and keywords.get("non_blocking")):
            room = ctypes.create_string_buffer(span(arguments[0]))
            copy(ctypes.addressof(room), arguments[0].data_ptr(), len(room), TO_HOST)
            return operator(*arguments, **keywords)
        results = operator(*arguments, **keywords)
        if operator.is_view and name != "lift_fresh":
            return results
        given = {**dict(zip([it.name for it in operator._schema.arguments], arguments)), **keywords}
        written = [given.get(it.name) for it in operator._schema.arguments
                   if it.alias_info and it.alias_info.is_write]
        for tensor in tree_flatten(written)[0]:
            if tensor is not None and self.holds(tensor):
                upload_again(tensor)
        return tree_map(self.moved, results)


def read_back(tensor):
    """In place of `.cpu()`."""
    return tensor.detach().to("cpu", non_blocking=True, copy=True)
