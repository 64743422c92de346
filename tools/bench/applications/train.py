"""20 AdamW steps of a transformer under autocast. Under torchrun it uses DDP."""

import os

import torch
from torch import distributed, nn

VOCABULARY, WIDTH, LAYERS, BATCH, LENGTH = 8192, 512, 4, 16, 256


def main() -> None:
    torch.manual_seed(0)
    layer = nn.TransformerEncoderLayer(WIDTH, 8, 4 * WIDTH, batch_first=True)
    model: nn.Module = nn.Sequential(
        nn.Embedding(VOCABULARY, WIDTH),
        nn.TransformerEncoder(layer, LAYERS),
        nn.Linear(WIDTH, VOCABULARY),
    ).cuda()
    if "RANK" in os.environ:
        distributed.init_process_group("nccl")
        torch.manual_seed(1 + distributed.get_rank())
        model = nn.parallel.DistributedDataParallel(model)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)
    for _ in range(20):
        tokens = torch.randint(VOCABULARY, (BATCH, LENGTH + 1)).cuda()
        with torch.autocast("cuda", torch.bfloat16):
            scores = model(tokens[:, :-1])
            loss = nn.functional.cross_entropy(scores.flatten(0, 1), tokens[:, 1:].flatten())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        last = loss.item()
    print(last)
    if distributed.is_initialized():
        distributed.destroy_process_group()


if __name__ == "__main__":
    main()
