"""What all recipes share: their command line, the data, the pretrained models, and the size of a run."""

import json
import os
import random
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from huggingface_hub import snapshot_download

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("DIALEVAL_DATA", ROOT.parent / "shared/data"))
ROBERTA_BASE = "FacebookAI/roberta-base"
SENTENCE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

T = TypeVar("T")


@dataclass(frozen=True)
class Size:
    """Upper limits on a recipe's own settings. By default there are none."""

    # Models in an ensemble.
    copies: int = sys.maxsize
    # Optimiser steps for each model.
    steps: int = sys.maxsize
    # Packed rows, or true turns, in a step.
    batch: int = sys.maxsize
    # Texts or dialogs from each split of each data set.
    items: int = sys.maxsize

    def sample(self, items: Sequence[T], group_of: Callable[[T], Hashable] = lambda _: None) -> list[T]:
        """As many items of each group as the limit allows, drawn with a fixed seed and left in their order."""
        drawn: Counter[Hashable] = Counter()
        kept = []
        for place in random.Random(0).sample(range(len(items)), len(items)):
            group = group_of(items[place])
            drawn[group] += 1
            if drawn[group] <= self.items:
                kept.append(place)
        return [items[place] for place in sorted(kept)]


SMALL = Size(copies=1, steps=2, batch=1, items=4)


def output_folder(name: str) -> Path:
    Path(name).mkdir(parents=True, exist_ok=True)
    return Path(name)


def recipe_parser(description: str | None) -> ArgumentParser:
    parser = ArgumentParser(description=description)
    parser.add_argument("out", type=output_folder, help="the folder for the results and the working files")
    return parser


def training_parser(description: str | None) -> ArgumentParser:
    """For the recipes that train a network. They get `out`, `size` and `seed`."""
    parser = recipe_parser(description)
    parser.add_argument(
        "--small",
        dest="size",
        action="store_const",
        const=SMALL,
        default=Size(),
        help="run every stage on a few texts for a few steps; the result loads, but its scores mean nothing",
    )
    parser.add_argument("--seed", type=int, default=0)
    return parser


def checkpoint(repository: str) -> Path:
    """The folder of a pretrained model, downloaded at the commit that dialeval scores with."""
    pins = json.loads((ROOT / "weights/pinned-checkpoints.json").read_text())
    (pin,) = (pin for pin in pins if pin["repository"] == repository)
    return Path(snapshot_download(repository, revision=pin["commit"], allow_patterns=list(pin["files"])))
