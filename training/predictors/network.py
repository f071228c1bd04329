"""RoBERTa over rows that are packed with several texts, with low-rank adapters and one linear head."""

import json
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

# Where each predictor's numbers are among the head's outputs.
OUTPUTS = {
    "emotion": slice(0, 32),
    "intent": slice(32, 41),
    "er": slice(41, 42),
    "ip": slice(42, 43),
    "ex": slice(43, 44),
    "extraversion": slice(44, 45),
    "introversion": slice(45, 46),
    "thinking": slice(46, 47),
}
WIDTH = 47
MECHANISM_OUTPUTS = slice(41, 44)
TRAIT_OUTPUTS = slice(44, 47)
LINEARS = (
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)
HEAD_SIZE = 64
# In an adapter, the rows and the columns that are left of a pruned weight.
KEPT = ("kept_outputs", "kept_inputs")


def first_layer(adapter: dict[str, Tensor]) -> int:
    return min(int(name.split(".")[2]) for name in adapter if name.startswith("encoder.layer."))


class Network:
    """The first `frozen` layers stay as they are. The others get adapters of `rank`, or at rank 0 are trained whole."""

    def __init__(self, backbone: Path, frozen: int, rank: int, device: str) -> None:
        self.config = json.loads((backbone / "config.json").read_text())
        self.frozen, self.rank, self.device = frozen, rank, device
        self.bfloat16 = device == "cuda"
        stored = load_file(backbone / "model.safetensors", device=device)
        self.weights = {name.removeprefix("roberta."): tensor.float() for name, tensor in stored.items()}
        hidden = self.config["hidden_size"]
        self.trained = {
            "head.weight": torch.randn(WIDTH, hidden) * 0.01,
            "head.bias": torch.zeros(WIDTH),
            "head.rationale": torch.zeros(3, hidden),
        }
        for layer in range(frozen, self.config["num_hidden_layers"]):
            prefix = f"encoder.layer.{layer}."
            if rank == 0:
                self.trained |= {name: tensor for name, tensor in self.weights.items() if name.startswith(prefix)}
                continue
            for linear in LINEARS:
                outputs, inputs = self.weights[f"{prefix}{linear}.weight"].shape
                self.trained[f"{prefix}{linear}.lora_A"] = (torch.rand(rank, inputs) * 2 - 1) / inputs**0.5
                self.trained[f"{prefix}{linear}.lora_B"] = torch.zeros(outputs, rank)
        self.trained = {name: nn.Parameter(tensor.to(device)) for name, tensor in self.trained.items()}
        self.weights |= self.trained

    @classmethod
    def adapted(cls, backbone: Path, adapter: dict[str, Tensor]) -> Self:
        """On the CPU, with only the channels that an adapter keeps. The adapter's floats can be trained further."""
        network = cls(backbone, first_layer(adapter), 1, "cpu")
        network.trained = {}
        for name, tensor in adapter.items():
            module, kind = name.rsplit(".", 1)
            if kind in KEPT:
                whole = network.weights[f"{module}.weight"]
                network.weights[f"{module}.weight"] = whole.index_select(KEPT.index(kind), tensor)
            else:
                network.trained[name] = nn.Parameter(tensor.float().clone())
        network.weights |= network.trained
        return network

    def merged(self, name: str) -> Tensor:
        weight = self.weights[f"{name}.weight"]
        if f"{name}.lora_A" not in self.weights:
            return weight
        return weight + self.weights[f"{name}.lora_B"] @ self.weights[f"{name}.lora_A"]

    def linear(self, x: Tensor, name: str) -> Tensor:
        return functional.linear(x, self.merged(name), self.weights[f"{name}.bias"])

    def norm(self, x: Tensor, name: str) -> Tensor:
        weight, bias = self.weights[f"{name}.LayerNorm.weight"], self.weights[f"{name}.LayerNorm.bias"]
        return functional.layer_norm(x, x.shape[-1:], weight, bias, self.config["layer_norm_eps"])

    def layer(self, x: Tensor, mask: Tensor, name: str, dropout: float) -> Tensor:
        query, key, value = (
            self.linear(x, f"{name}.{part}").unflatten(-1, (-1, HEAD_SIZE)).transpose(1, 2) for part in LINEARS[:3]
        )
        attended = functional.scaled_dot_product_attention(query, key, value, mask, dropout).transpose(1, 2)
        mixed = self.linear(attended.flatten(2), f"{name}.attention.output.dense")
        x = self.norm(x + functional.dropout(mixed, dropout), f"{name}.attention.output")
        fed = self.linear(functional.gelu(self.linear(x, f"{name}.intermediate.dense")), f"{name}.output.dense")
        return self.norm(x + functional.dropout(fed, dropout), f"{name}.output")

    def climb(self, x: Tensor, packed: Tensor, layers: range, dropout: float) -> Tensor:
        owners = packed[2]
        mask = (owners[:, :, None] == owners[:, None, :])[:, None]
        with torch.autocast(self.device, torch.bfloat16, enabled=self.bfloat16, cache_enabled=False):
            for layer in layers:
                x = self.layer(x, mask, f"encoder.layer.{layer}", dropout)
        return x.float()

    def lower(self, packed: Tensor) -> Tensor:
        """The states after the frozen layers."""
        tokens, positions, _ = packed
        x = (
            self.weights["embeddings.word_embeddings.weight"][tokens]
            + self.weights["embeddings.position_embeddings.weight"][positions + 2]
            + self.weights["embeddings.token_type_embeddings.weight"][0]
        )
        return self.climb(self.norm(x, "embeddings"), packed, range(self.frozen), 0.0)

    def upper(self, x: Tensor, packed: Tensor, dropout: float = 0.0) -> Tensor:
        """The last layer's states, one row for each token, from those of `lower`."""
        return self.climb(x, packed, range(self.frozen, self.config["num_hidden_layers"]), dropout).flatten(0, 1)

    def read(self, x: Tensor, packed: Tensor, texts: int) -> Tensor:
        """Each text's outputs, from the mean of its tokens."""
        members = (packed[2].flatten() == torch.arange(texts, device=x.device)[:, None]).float()
        return members @ self.linear(x, "head") / members.sum(1, keepdim=True).clamp(min=1)
