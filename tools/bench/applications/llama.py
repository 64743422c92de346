"""A Llama with random weights.

llama.py generate            a small one generates 64 tokens
llama.py save SIZE FOLDER    writes one of 4.5 or 16 GB
llama.py load FOLDER         loads that, and scores 128 tokens
"""

import sys

import torch
from transformers import LlamaConfig, LlamaForCausalLM

# Width, width of the feed-forward layers, layers and vocabulary.
SHAPES = {
    "small": (512, 1376, 8, 32000),
    "4.5": (2560, 8192, 26, 32000),
    "16": (4096, 14336, 32, 128256),
}


def new_model(size: str, sharers: int = 4) -> LlamaForCausalLM:
    width, inner, layers, vocabulary = SHAPES[size]
    config = LlamaConfig(
        hidden_size=width,
        intermediate_size=inner,
        num_hidden_layers=layers,
        num_attention_heads=width // 128,
        num_key_value_heads=width // 128 // sharers,
        vocab_size=vocabulary,
    )
    torch.set_default_dtype(torch.bfloat16)
    return LlamaForCausalLM(config).eval()


def main(action: str, *operands: str) -> None:
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    prompt = torch.randint(1000, (1, 128))
    if action == "generate":
        model = new_model("small").cuda()
        tokens = model.generate(prompt.cuda(), min_new_tokens=64, max_new_tokens=64)
        print(tokens[0, -4:].tolist())
    elif action == "save":
        with torch.device("cuda"):
            new_model(operands[0]).save_pretrained(operands[1])
    else:
        model = LlamaForCausalLM.from_pretrained(operands[0], dtype=torch.bfloat16).cuda()
        print(model(prompt.cuda()).logits.cpu()[0, -1].argmax().item())


if __name__ == "__main__":
    main(*sys.argv[1:])
