"""The model-written sentences in `written/`. Each line is a pattern: `{a|b}` is a or b, and `{name}` is a slot."""

import random
import re
from pathlib import Path

FOLDER = Path(__file__).parent / "written"
SLOTS = dict(line.split("=", 1) for line in (FOLDER / "slots.txt").read_text().splitlines())
SENTENCES_PER_PATTERN = 100
INNERMOST = re.compile(r"{([^{}]*)}")


def fill(pattern: str, chance: random.Random, taken: dict[str, list[str]]) -> str:
    def choose(slot: re.Match[str]) -> str:
        return chance.choice(taken.get(slot[1]) or SLOTS.get(slot[1], slot[1]).split("|"))

    text = pattern
    while INNERMOST.search(text):
        text = INNERMOST.sub(choose, text)
    return re.sub(r"\b([Aa]) (?=[AIaeio]|u[gt])", r"\1n ", text[0].upper() + text[1:])


def written(name: str, chance: random.Random, taken: dict[str, list[str]] | None = None) -> list[str]:
    """As many sentences from every pattern of a file. `taken` has further slots, whose words are from a corpus."""
    patterns = (FOLDER / f"{name}.txt").read_text().splitlines()
    return [fill(pattern, chance, taken or {}) for pattern in patterns for _ in range(SENTENCES_PER_PATTERN)]
