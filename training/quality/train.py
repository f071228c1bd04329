"""Trains the adapter on views of unrated turns. It reads no rating."""

import argparse
import json
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from judge import DEVICE, PADDING, Encoding, Judge, padded
from negatives import LABELS, Sampler

# A step's examples go through in this many parts of similar length, to spare padding.
PARTS = 3
SMOOTHING = 0.02
UNLABELLED = -1


class Steps(torch.utils.data.IterableDataset):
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("views", type=Path)
    parser.add_argument("adapter", type=Path)
    parser.add_argument("--backbone", default="FacebookAI/roberta-base")
    parser.add_argument("--rate", type=float, default=8e-4)
    parser.add_argument("--turns", type=int, default=64, help="true turns per step")
    parser.add_argument("--seconds", type=float, default=290, help="the learning rate falls to 0 over this time")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    torch.manual_seed(args.seed)
    sampler = Sampler([json.loads(line) for line in args.views.read_text().splitlines()], args.seed)
    dataset = Steps(sampler, Encoding(args.backbone), args.turns)
    steps = iter(torch.utils.data.DataLoader(dataset, batch_size=None, num_workers=3))
    judge = Judge(args.backbone).to(DEVICE).train()
    optimizer = torch.optim.AdamW(judge.trained.values(), weight_decay=0.01, fused=DEVICE == "cuda")
    started, step = time.monotonic(), 0
    while (progress := (time.monotonic() - started) / args.seconds) < 1:
        step += 1
        optimizer.param_groups[0]["lr"] = args.rate * min(step / 60, 1 - progress)
        parts = [[tensor.to(DEVICE) for tensor in part] for part in next(steps)]
        with torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda"), torch.nn.utils.parametrize.cached():
            logits = torch.cat([judge(ids, mask) for ids, mask, _ in parts])
        losses = loss_of(logits, torch.cat([labels for _, _, labels in parts]))
        losses.sum().backward()
        torch.nn.utils.clip_grad_norm_(judge.trained.values(), 1)
        optimizer.step()
        optimizer.zero_grad()
        if step % 100 == 0:
            print(args.adapter.name, step, [round(loss, 3) for loss in losses.tolist()], flush=True)
    judge.save(args.adapter)
    print(f"{args.adapter.name}: {step} steps of {args.turns} turns, from {len(sampler.turns)} turns")


if __name__ == "__main__":
    main()
