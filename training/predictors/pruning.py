"""Removes the attention heads and feed-forward channels that the predictions need least.

This is the optimal brain surgeon (Hassibi and Stork 1993) on whole channels: a channel is cheap to lose if the others
can stand in for it, or if what it writes does not reach the predictions.
"""

from collections import defaultdict

import torch
from torch import Tensor
from torch.nn import functional

from training.predictors.corpus import probabilities
from training.predictors.network import HEAD_SIZE, LINEARS, OUTPUTS, TRAIT_OUTPUTS, Network

# The module that closes each half of a layer, and those that feed it.
HALVES = {"attention.output.dense": LINEARS[:3], "output.dense": ("intermediate.dense",)}
CHANNELS_PER_CUT = 32


class Recorder(Network):
    """Keeps each linear module's input and output."""

    seen: dict[str, tuple[Tensor, Tensor]]

    def linear(self, x: Tensor, name: str) -> Tensor:
        self.seen[name] = (x, functional.linear(x, self.merged(name), self.weights[f"{name}.bias"]))
        return self.seen[name][1]


def damped(matrix: Tensor, share: float) -> Tensor:
    return matrix.double() + share * matrix.diag().mean() * torch.eye(len(matrix))


class Half:
    """The attention or the feed-forward part of a layer, as its channels are removed."""

    def __init__(self, layer: str, closing: str, weight: Tensor, sums: dict[str, Tensor]) -> None:
        self.closing = f"{layer}.{closing}"
        self.feeding = [f"{layer}.{module}" for module in HALVES[closing]]
        self.weight = weight.double()
        self.mean = (sums["input"] / sums["tokens"]).double()
        self.covariance = damped(sums["square"] / sums["tokens"] - self.mean.outer(self.mean), 0.01)
        self.inverse = torch.linalg.inv(self.covariance)
        self.effect = torch.linalg.cholesky(damped(sums["curvature"], 0.1)).T @ self.weight
        self.kept = torch.arange(weight.shape[1])
        self.choose()

    def cost(self) -> int:
        """In multiplications per token."""
        return len(self.kept) * len(self.weight) * (len(self.feeding) + 1)

    def harm(self, cut: Tensor) -> float:
        effect = self.effect[:, cut]
        return float((effect * torch.linalg.solve(self.inverse[cut][:, cut], effect.T).T).sum())

    def choose(self) -> None:
        """Finds the next cut, and its harm for each multiplication saved. Something is always left."""
        if len(self.feeding) > 1:
            self.cut = min(torch.arange(len(self.kept)).split(HEAD_SIZE), key=self.harm)
        else:
            self.cut = (self.effect.square().sum(0) / self.inverse.diag()).argsort()[:CHANNELS_PER_CUT]
        saved = self.cost() * len(self.cut) / len(self.kept)
        self.price = self.harm(self.cut) / saved if len(self.kept) > HEAD_SIZE else float("inf")

    def remove(self) -> None:
        left = torch.ones_like(self.kept, dtype=torch.bool).index_fill(0, self.cut, False)
        stand_ins = torch.linalg.solve(self.inverse[self.cut][:, self.cut], self.inverse[self.cut][:, left])
        self.effect = self.effect[:, left] - self.effect[:, self.cut] @ stand_ins
        self.inverse = self.inverse[left][:, left] - self.inverse[:, self.cut][left] @ stand_ins
        self.kept = self.kept[left]
        self.choose()

    def adapter(self, weights: dict[str, Tensor], rank: int) -> dict[str, Tensor]:
        """The kept channels, with the closing module refitted by least squares as a low-rank change to the backbone."""
        tensors: dict[str, Tensor] = {}
        for module in self.feeding:
            down, up = weights[f"{module}.lora_A"], weights[f"{module}.lora_B"][self.kept]
            more, inputs = max(0, min(rank, len(self.kept)) - len(down)), down.shape[1]
            tensors |= {
                f"{module}.kept_outputs": self.kept.int(),
                f"{module}.bias": weights[f"{module}.bias"][self.kept],
                f"{module}.lora_A": torch.cat([down, (torch.rand(more, inputs) * 2 - 1) / inputs**0.5]),
                f"{module}.lora_B": functional.pad(up, (0, more)),
            }
        root = torch.linalg.cholesky(self.covariance[self.kept][:, self.kept])
        refitted = torch.cholesky_solve(self.covariance[self.kept] @ self.weight.T, root).T
        base = weights[f"{self.closing}.weight"][:, self.kept]
        change = refitted - base
        directions = torch.linalg.svd(change @ root, full_matrices=False).U[:, :rank]
        down = directions.T @ change
        balance = down.norm(dim=1).sqrt()
        shift = self.weight @ self.mean - (base + directions @ down) @ self.mean[self.kept]
        return tensors | {
            f"{self.closing}.kept_inputs": self.kept.int(),
            f"{self.closing}.bias": weights[f"{self.closing}.bias"] + shift.float(),
            f"{self.closing}.lora_A": (down / balance[:, None]).float(),
            f"{self.closing}.lora_B": (directions * balance).float(),
        }


def random_probe(outputs: Tensor, weights: Tensor) -> Tensor:
    """A sum whose gradient's mean square is the loss's curvature. Texts that were learnt by heart count a little."""
    chances = torch.from_numpy(probabilities(outputs.detach().numpy()))
    curvature = chances * (1 - chances) + 0.01
    curvature[:, TRAIT_OUTPUTS] = 2
    widths = torch.tensor([part.stop - part.start for part in OUTPUTS.values()])
    return (outputs * (curvature * weights.repeat_interleave(widths, 1)).sqrt() * torch.randn_like(outputs)).sum()


def halves_of(network: Recorder, batches: list[list[Tensor]]) -> list[Half]:
    layers = [f"encoder.layer.{index}" for index in range(network.frozen, network.config["num_hidden_layers"])]
    places = [(layer, closing) for layer in layers for closing in HALVES]
    sums: dict[tuple[str, str], dict[str, Tensor]] = {place: defaultdict(lambda: torch.tensor(0.0)) for place in places}
    for packed, _, weights, lower, _, teaches in batches:
        network.seen = {}
        outputs = network.read(network.upper(lower.float(), packed), packed, len(weights))
        inputs, results = zip(*(network.seen[".".join(place)] for place in places), strict=True)
        gradients = torch.autograd.grad(random_probe(outputs, weights), results)
        for place, x, gradient in zip(places, inputs, gradients, strict=True):
            x, gradient = x.detach().flatten(0, 1)[teaches].float(), gradient.flatten(0, 1).float()
            parts = {"tokens": teaches.sum(), "input": x.sum(0), "square": x.T @ x, "curvature": gradient.T @ gradient}
            for name, part in parts.items():
                sums[place][name] = sums[place][name] + part
    return [Half(*place, network.merged(".".join(place)).detach(), sums[place]) for place in places]


def prune(network: Recorder, batches: list[list[Tensor]], share: float, parameters: int) -> dict[str, Tensor]:
    """An adapter that leaves `share` of the upper layers' work, at the highest rank that fits in `parameters`."""
    halves = halves_of(network, batches)
    allowed = share * sum(half.cost() for half in halves)
    while sum(half.cost() for half in halves) > allowed:
        min(halves, key=lambda half: half.price).remove()
    print("channels kept:", [len(half.kept) for half in halves], flush=True)
    rank = parameters // sum((len(half.kept) + len(half.weight)) * (len(half.feeding) + 1) for half in halves)
    weights = {name: tensor.detach() for name, tensor in network.weights.items()}
    adapter = {name: tensor for name, tensor in weights.items() if name.startswith("head.")}
    for half in halves:
        norm = half.closing.replace("dense", "LayerNorm")
        adapter |= half.adapter(weights, rank) | {name: weights[name] for name in (f"{norm}.weight", f"{norm}.bias")}
    return adapter
