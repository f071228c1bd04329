"""Packs texts side by side into rows, so that every batch has one shape."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

TRAINING_ROW = 256
LONGEST_TEXT = 512
TEXTS_PER_ROW = 32
PAD = 1

# Each text of a batch: its index, its row and its first column.
Placement = list[tuple[int, int, int]]


def place(tokens: list[np.ndarray], rows: int, length: int) -> Iterator[Placement]:
    used = [0] * rows
    batch: Placement = []
    for index, text in enumerate(tokens):
        size = min(len(text), length)
        row = next((row for row in range(rows) if used[row] + size <= length), None)
        if row is None or len(batch) == rows * TEXTS_PER_ROW:
            yield batch
            used, batch, row = [0] * rows, [], 0
        batch.append((index, row, used[row]))
        used[row] += size
    if batch:
        yield batch


def pack(tokens: list[np.ndarray], batch: Placement, rows: int, length: int) -> Tensor:
    """Token ids, positions, and the text that owns each token."""
    packed = np.zeros((3, rows, length), np.int64)
    packed[0], packed[2] = PAD, -1
    positions = np.arange(length)
    for owner, (index, row, start) in enumerate(batch):
        text = tokens[index][:length]
        cells = packed[:, row, start : start + len(text)]
        cells[0], cells[1], cells[2] = text, positions[: len(text)], owner
    return torch.from_numpy(packed)
