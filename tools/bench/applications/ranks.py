"""Two ranks on one GPU exchange results in every way that torch.distributed has."""

import os

import torch
from torch import distributed


def main() -> None:
    rank = int(os.environ["RANK"])
    # NCCL refuses two ranks on one GPU, unless it takes them for two machines.
    os.environ.update(NCCL_HOSTID=f"rank{rank}", NCCL_SOCKET_IFNAME="lo", NCCL_IB_DISABLE="1")
    distributed.init_process_group("nccl")
    torch.manual_seed(rank)
    own = torch.randn(1 << 20).cuda().tanh()
    both, half, other = own.new_empty(2 << 20), own.new_empty(1 << 19), torch.empty_like(own)

    distributed.all_reduce(own)
    distributed.all_gather_into_tensor(both, own * (rank + 2))
    distributed.reduce_scatter_tensor(half, own + rank)
    distributed.all_to_all_single(other, own - rank)
    distributed.broadcast(other, 1)
    distributed.reduce(half, 0)
    (distributed.send if rank else distributed.recv)(both.mul_(rank + 3), 1 - rank)
    print(rank, [tensor.sin().cpu().sum().item() for tensor in (own, both, half, other)])
    distributed.destroy_process_group()


if __name__ == "__main__":
    main()
