"""XED and GoEmotions as texts labelled with Plutchik's eight emotions."""

import re
from dataclasses import dataclass

import numpy as np

from training.lexicons.resources import tokenise
from training.recipe import DATA

EMOTIONS = ["anger", "anticipation", "disgust", "fear", "joy", "sadness", "surprise", "trust"]

# The GoEmotions labels that stand for each of the eight. Comments with none of them are left out.
FROM_GOEMOTIONS = {
    "anger": ["anger", "annoyance"],
    "anticipation": ["optimism", "desire", "excitement"],
    "disgust": ["disgust"],
    "fear": ["fear", "nervousness"],
    "joy": ["joy", "amusement", "pride", "relief", "gratitude", "love"],
    "sadness": ["sadness", "grief", "disappointment"],
    "surprise": ["surprise", "realization"],
    "trust": ["admiration", "approval", "caring"],
}


@dataclass
class Labelled:
    words: list[list[str]]
    labels: np.ndarray
    held_out: np.ndarray


def labelled(rows: list[tuple[str, list[bool], bool]]) -> Labelled:
    texts, labels, held_out = zip(*(row for row in rows if any(row[1])), strict=True)
    without_placeholders = [re.sub(r"\[[A-Z]+\]", " ", text) for text in texts]
    words = [[word for word in tokens if word] for tokens in tokenise(without_placeholders)]
    return Labelled(words, np.array(labels), np.array(held_out))


def xed() -> Labelled:
    """Every fifth line is held out."""
    rows = []
    for number, line in enumerate((DATA / "train/xed/en-annotated.tsv").read_text().splitlines()):
        text, ids = line.rsplit("\t", 1)
        rows.append((text, [str(place + 1) in ids for place in range(8)], number % 5 == 0))
    return labelled(rows)


def goemotions() -> Labelled:
    """The development split is held out, and the test split is not read."""
    folder = DATA / "train/goemotions"
    names = (folder / "labels.txt").read_text().split()
    rows = []
    for split in ("train", "dev"):
        for line in (folder / f"{split}.tsv").read_text().strip().split("\n"):
            text, ids, _ = line.split("\t")
            given = {names[int(label)] for label in ids.split(",")}
            rows.append((text, [bool(given & set(FROM_GOEMOTIONS[name])) for name in EMOTIONS], split == "dev"))
    return labelled(rows)
