"""The applications' device: a GPU if PyTorch has one, and else the test double."""

import torch

ON_GPU = torch.cuda.is_available()
torch.manual_seed(0)

if ON_GPU:
    torch.set_default_device("cuda")

    def read_back(tensor):
        return tensor.detach().cpu()

    def overwrite(tensor, change):
        change(tensor)
else:
    from device_double import Device, read_back, upload_again  # noqa: F401

    Device().__enter__()

    def overwrite(tensor, change):
        with torch.utils._python_dispatch._disable_current_modes():
            change(tensor)
            upload_again(tensor)
