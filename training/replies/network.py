"""The sentence encoder with low-rank adapters in its upper layers, written out so that it trains quickly on a CPU."""

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from training.recipe import SENTENCE_ENCODER, checkpoint
from training.replies.sources import HEADS

LAYERS, FROZEN_LAYERS, ATTENTION_HEADS, SIZE, RANK = 6, 1, 12, 384, 24
MOST_TOKENS = 48
ATTENTION = ("attention.self.query", "attention.self.key", "attention.self.value")
ADAPTED = (*ATTENTION, "attention.output.dense", "intermediate.dense", "output.dense")


class SentenceModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        folder = checkpoint(SENTENCE_ENCODER)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MOST_TOKENS)
        self.base = load_file(folder / "model.safetensors")
        self.adapted = [f"encoder.layer.{layer}.{name}" for layer in range(FROZEN_LAYERS, LAYERS) for name in ADAPTED]
        shapes = [self.base[f"{name}.weight"].shape for name in self.adapted]
        self.down = nn.ParameterList(torch.randn(RANK, inputs) / inputs**0.5 for _, inputs in shapes)
        self.up = nn.ParameterList(torch.zeros(outputs, RANK) for outputs, _ in shapes)
        self.head = nn.Linear(SIZE, len(HEADS))

    def linear(self, states: Tensor, name: str) -> Tensor:
        result = functional.linear(states, self.base[f"{name}.weight"], self.base[f"{name}.bias"])
        if name not in self.adapted:
            return result
        down, up = (factors[self.adapted.index(name)] for factors in (self.down, self.up))
        return torch.addmm(result, states @ down.T, up.T)

    def normalize(self, states: Tensor, name: str) -> Tensor:
        weight, bias = (self.base[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(states, (SIZE,), weight, bias, 1e-12)

    def attend(self, states: Tensor, layer: str, owners: Tensor) -> Tensor:
        query, key, value = (
            self.linear(states, f"{layer}.{name}").view(*owners.shape, ATTENTION_HEADS, -1).transpose(1, 2)
            for name in ATTENTION
        )
        sees = owners[:, None, :, None] == owners[:, None, None, :]
        return functional.scaled_dot_product_attention(query, key, value, sees).transpose(1, 2).reshape(-1, SIZE)

    def packed(self, texts: list[str]) -> Tensor:
        """Rows that hold several texts each: the id, the position and the text of each token. Padding has text -1."""
        rows: list[list[tuple[int, int, int]]] = []
        for text, encoding in sorted(enumerate(self.tokenizer.encode_batch(texts)), key=lambda pair: -len(pair[1])):
            if all(len(row) + len(encoding) > MOST_TOKENS for row in rows):
                rows.append([])
            free = next(row for row in rows if len(row) + len(encoding) <= MOST_TOKENS)
            free += [(token, position, text) for position, token in enumerate(encoding.ids)]
        return torch.tensor([row + [(0, 0, -1)] * (MOST_TOKENS - len(row)) for row in rows])

    def forward(self, texts: list[str]) -> Tensor:
        ids, positions, owners = self.packed(texts).unbind(-1)
        tables = [self.base[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")]
        states = self.normalize(tables[0][ids.flatten()] + tables[1][positions.flatten()] + tables[2][0], "embeddings")
        for layer in (f"encoder.layer.{index}" for index in range(LAYERS)):
            attended = self.linear(self.attend(states, layer, owners), f"{layer}.attention.output.dense")
            states = self.normalize(states + attended, f"{layer}.attention.output")
            inner = functional.gelu(self.linear(states, f"{layer}.intermediate.dense"))
            states = self.normalize(states + self.linear(inner, f"{layer}.output.dense"), f"{layer}.output")
        shares = (owners.flatten() == torch.arange(len(texts))[:, None]).float()
        return self.head(shares @ states / shares.sum(1, keepdim=True))

    def named_for_shipping(self) -> dict[str, Tensor]:
        """The trained tensors, under the names that dialeval reads."""
        tensors = {"head.weight": self.head.weight, "head.bias": self.head.bias}
        for name, down, up in zip(self.adapted, self.down, self.up, strict=True):
            tensors |= {f"{name}.lora_A": down, f"{name}.lora_B": up}
        return tensors
