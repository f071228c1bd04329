"""The loss, and the training and prediction loops."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss

from training.predictors.network import MECHANISM_OUTPUTS, OUTPUTS, TRAIT_OUTPUTS, WIDTH, Network
from training.predictors.packing import LONGEST_TEXT, TEXTS_PER_ROW, TRAINING_ROW, Placement, pack, place
from training.predictors.resuming import save_whole
from training.recipe import Size

SECONDS_BETWEEN_SAVES = 300


@dataclass
class Lessons:
    """Texts in the order of training, each with its targets and one loss weight per predictor."""

    tokens: list[np.ndarray]
    targets: np.ndarray
    weights: np.ndarray
    rationales: list[np.ndarray] | None = None


def tensors(lessons: Lessons, batch: Placement, rows: int) -> list[Tensor]:
    indices = [index for index, _, _ in batch]
    unused = ((0, rows * TEXTS_PER_ROW - len(batch)), (0, 0))
    rationales = np.full((rows, TRAINING_ROW, 3), -1, np.float32)
    if lessons.rationales:
        for index, row, start in batch:
            marks = lessons.rationales[index][:TRAINING_ROW]
            rationales[row, start : start + len(marks)] = marks
    arrays = (np.pad(lessons.targets[indices], unused), np.pad(lessons.weights[indices], unused) / len(batch))
    return [pack(lessons.tokens, batch, rows, TRAINING_ROW), *map(torch.from_numpy, (*arrays, rationales))]


def task_loss(outputs: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    choices = (OUTPUTS["emotion"], OUTPUTS["intent"])
    losses = [
        *(-(outputs[:, part].log_softmax(1) * targets[:, part]).sum(1, keepdim=True) for part in choices),
        binary_loss(outputs[:, MECHANISM_OUTPUTS], targets[:, MECHANISM_OUTPUTS], reduction="none"),
        (outputs[:, TRAIT_OUTPUTS] - targets[:, TRAIT_OUTPUTS]) ** 2,
    ]
    return (torch.cat(losses, 1) * weights).sum()


def loss(network: Network, batch: list[Tensor], dropout: float) -> Tensor:
    packed, targets, weights, rationales = batch
    states = network.upper(network.lower(packed), packed, dropout)
    marks = functional.linear(states, network.weights["head.rationale"])
    rationales = rationales.flatten(0, 1)
    marked = (rationales >= 0).float()
    on_tokens = (binary_loss(marks, rationales.clamp(min=0), reduction="none") * marked).sum()
    on_texts = task_loss(network.read(states, packed, len(targets)), targets, weights)
    return on_texts + 3 * on_tokens / marked.sum().clamp(min=1)


def replayed(step: Callable[[list[Tensor]], None]) -> Callable[[list[Tensor]], None]:
    """Runs `step` as a CUDA graph from its fourth call on: launching its kernels takes longer than running them."""
    graph, side = torch.cuda.CUDAGraph(), torch.cuda.Stream()
    inputs: list[Tensor] = []
    calls = 0

    def run(batch: list[Tensor]) -> None:
        nonlocal calls
        calls += 1
        if calls < 4:
            torch.cuda.synchronize()
            with torch.cuda.stream(side):
                step([tensor.cuda() for tensor in batch])
            torch.cuda.synchronize()
            return
        if calls == 4:
            inputs.extend(tensor.cuda() for tensor in batch)
            with torch.cuda.graph(graph):
                step(inputs)
        for held, tensor in zip(inputs, batch, strict=True):
            held.copy_(tensor)
        graph.replay()

    return run


def descend(
    network: Network,
    batches: Sequence[Callable[[], list[Tensor]]],
    loss_of: Callable[[list[Tensor]], Tensor],
    rate: float,
    save: Path,
) -> None:
    """One pass over `batches` with AdamW, warming up and then decaying to 0. It resumes from `save`."""
    on_gpu = network.device == "cuda"
    head = [tensor for name, tensor in network.trained.items() if name.startswith("head.")]
    body = [tensor for name, tensor in network.trained.items() if not name.startswith("head.")]
    groups = [{"params": part, "lr": torch.tensor(rate, device=network.device)} for part in (body, head)]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), eps=1e-6, fused=True, capturable=on_gpu)
    done = 0
    if save.exists():
        done, trained, state = torch.load(save, map_location=network.device)
        optimizer.load_state_dict(state)
        for name, tensor in trained.items():
            network.trained[name].data.copy_(tensor.data)

    def step(batch: list[Tensor]) -> None:
        loss_of(batch).backward()
        torch.nn.utils.clip_grad_norm_(body + head, 1.0)
        optimizer.step()
        optimizer.zero_grad()

    run = replayed(step) if on_gpu else step
    saved_at = time.monotonic()
    for index in range(done, len(batches)):
        progress = (index + 0.5) / len(batches)
        for group, peak in zip(optimizer.param_groups, (rate, 5e-4), strict=True):
            group["lr"].fill_(peak * min(progress / 0.08, (1 - progress) / 0.92))
        run(batches[index]())
        if time.monotonic() - saved_at > SECONDS_BETWEEN_SAVES:
            save_whole((index + 1, network.trained, optimizer.state_dict()), save)
            saved_at = time.monotonic()
    save.unlink(missing_ok=True)


def fit(network: Network, lessons: Lessons, rows: int, rate: float, dropout: float, size: Size, save: Path) -> None:
    rows = min(rows, size.batch)
    placements = islice(place(lessons.tokens, rows, TRAINING_ROW), size.steps)
    batches = [partial(tensors, lessons, batch, rows) for batch in placements]
    descend(network, batches, partial(loss, network, dropout=dropout), rate, save)


@torch.no_grad()
def predict(network: Network, tokens: list[np.ndarray]) -> np.ndarray:
    """The head's outputs for each text."""
    outputs = np.zeros((len(tokens), WIDTH), np.float32)
    for length, shortest in ((128, 0), (LONGEST_TEXT, 129)):
        chosen = [index for index, text in enumerate(tokens) if shortest <= len(text) <= length]
        texts = [tokens[index] for index in chosen]
        rows = (16_384 if network.device == "cuda" else 1_024) // length
        for batch in place(texts, rows, length):
            packed = pack(texts, batch, rows, length).to(network.device)
            means = network.read(network.upper(network.lower(packed), packed), packed, len(batch))
            outputs[[chosen[index] for index, _, _ in batch]] = means.cpu().numpy()
    return outputs
