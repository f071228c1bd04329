"""The cross-encoder: roberta-base with low-rank adapters on every linear layer, mean pooling and one linear layer."""

from functools import lru_cache
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch.nn.utils import parametrize
from transformers import AutoModel, AutoTokenizer

HEADS = ("topic", "relevance", "fit", "fluency")
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
RANK = 24
HISTORY_TOKENS = 80
OPENING, PADDING, SEPARATOR = 0, 1, 2


def padded(rows: list[list[int]], padding: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Token ids and their attention mask."""
    width = max(map(len, rows))
    ids = torch.tensor([row + [padding] * (width - len(row)) for row in rows])
    return ids, torch.arange(width) < torch.tensor([len(row) for row in rows])[:, None]


class Encoding:
    """`<s> said </s> said </s> </s> response </s>`, or `<s> response </s>` with no history."""

    def __init__(self, backbone: str | Path) -> None:
        tokenizer = AutoTokenizer.from_pretrained(backbone).backend_tokenizer
        self.ids_of = lru_cache(2**18)(lambda text: tokenizer.encode(f" {text}", add_special_tokens=False).ids)

    def __call__(self, history: list[str], response: str) -> list[int]:
        before = [token for said in history for token in (*self.ids_of(said), SEPARATOR)][-HISTORY_TOKENS:]
        return [OPENING, *before, *([SEPARATOR] if history else []), *self.ids_of(response), SEPARATOR]


class LowRank(torch.nn.Module):
    def __init__(self, outputs: int, inputs: int) -> None:
        super().__init__()
        self.down = torch.nn.Parameter(torch.randn(RANK, inputs) / inputs**0.5)
        self.up = torch.nn.Parameter(torch.zeros(outputs, RANK))

    def forward(self, weight: torch.Tensor) -> torch.Tensor:
        with torch.autocast(DEVICE, enabled=False):
            return torch.addmm(weight, self.up, self.down)


class Judge(torch.nn.Module):
    def __init__(self, backbone: str | Path) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(backbone, add_pooling_layer=False).float().requires_grad_(False)
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, len(HEADS))
        self.trained = {"head.weight": self.head.weight, "head.bias": self.head.bias}
        for name, module in list(self.encoder.named_modules()):
            if isinstance(module, torch.nn.Linear):
                adapter = LowRank(*module.weight.shape)
                parametrize.register_parametrization(module, "weight", adapter)
                self.trained |= {f"{name}.lora_A": adapter.down, f"{name}.lora_B": adapter.up}

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        return self.head((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))

    def save(self, path: Path) -> None:
        save_file({name: tensor.detach().half().cpu() for name, tensor in self.trained.items()}, path)

    def load(self, path: Path) -> None:
        for name, tensor in load_file(path).items():
            self.trained[name].data.copy_(tensor)
