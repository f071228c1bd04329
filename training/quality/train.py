"""Trains the adapter on views of unrated turns. It reads no rating."""

from collections.abc import Iterator
from pathlib import Path

import torch

from training.quality.judge import DEVICE, PADDING, Encoding, Judge, padded
from training.quality.negatives import LABELS, Sampler
from training.recipe import ROBERTA_BASE, Size, checkpoint

STEPS = 1326
WARM_UP_STEPS = 60
TURNS_PER_STEP = 64
RATE = 8e-4
# A step's examples go through in this many parts of similar length, to spare padding.
PARTS = 3
SMOOTHING = 0.02
UNLABELLED = -1


class Batches(torch.utils.data.IterableDataset):
    def __init__(self, sampler: Sampler, encoding: Encoding, turns: int) -> None:
        self.sampler, self.encoding, self.turns = sampler, encoding, turns

    def __iter__(self) -> Iterator[list[tuple[torch.Tensor, ...]]]:
        worker = torch.utils.data.get_worker_info()
        self.sampler.rng.seed(worker.seed)
        turns = self.sampler.turns[worker.id :: worker.num_workers]
        while True:
            self.sampler.rng.shuffle(turns)
            for start in range(0, len(turns) - self.turns, self.turns):
                yield self.step(turns[start : start + self.turns])

    def step(self, turns: list[dict]) -> list[tuple[torch.Tensor, ...]]:
        rows = [
            (self.encoding(history, response)[:256], [UNLABELLED if label is None else label for label in LABELS[kind]])
            for turn in turns
            for history, response, kind in self.sampler.examples(turn)
        ]
        rows.sort(key=lambda row: len(row[0]))
        size = -(-len(rows) // PARTS)
        parts = [rows[start : start + size] for start in range(0, len(rows), size)]
        return [(*padded([ids for ids, _ in part], PADDING), torch.tensor([row[1] for row in part])) for part in parts]


def loss_of(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Each head's cross-entropy, with true and false examples weighing the same."""
    targets = labels.clamp(min=0) * (1 - 2 * SMOOTHING) + SMOOTHING
    losses = torch.nn.functional.binary_cross_entropy_with_logits(logits.float(), targets, reduction="none")
    return sum((losses * (labels == side)).sum(0) / (labels == side).sum(0).clamp(min=1) for side in (0, 1)) / 2


def train_adapter(views: list[dict], adapter: Path, size: Size, seed: int) -> None:
    torch.manual_seed(seed)
    steps, turns = min(STEPS, size.steps), min(TURNS_PER_STEP, size.batch)
    backbone = checkpoint(ROBERTA_BASE)
    sampler = Sampler(views, seed)
    dataset = Batches(sampler, Encoding(backbone), turns)
    # The workers are forked because the encoding's cache cannot be pickled.
    batches = iter(torch.utils.data.DataLoader(dataset, batch_size=None, num_workers=3, multiprocessing_context="fork"))
    judge = Judge(backbone).to(DEVICE).train()
    optimizer = torch.optim.AdamW(judge.trained.values(), weight_decay=0.01, fused=DEVICE == "cuda")
    for step in range(1, steps + 1):
        optimizer.param_groups[0]["lr"] = RATE * min(step / WARM_UP_STEPS, 1 - (step - 1) / steps)
        parts = [[tensor.to(DEVICE) for tensor in part] for part in next(batches)]
        with torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda"), torch.nn.utils.parametrize.cached():
            logits = torch.cat([judge(ids, mask) for ids, mask, _ in parts])
        losses = loss_of(logits, torch.cat([labels for _, _, labels in parts]))
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(judge.trained.values(), 1)
        optimizer.step()
        optimizer.zero_grad()
        if step % 100 == 0:
            print(adapter.name, step, [round(loss, 3) for loss in losses.tolist()], flush=True)
    judge.save(adapter)
    print(f"{adapter.name}: {steps} steps of {turns} turns, from {len(sampler.turns)} turns")
