"""Makes OUT/toxicity.safetensors, whose parts docs/toxicity-model-card.md describes."""

import csv
import json
import random
import re
from pathlib import Path

import torch
from safetensors.torch import save_file

from training.recipe import DATA, training_parser
from training.sentence_head import Source, embed, fit
from training.toxicity.written import ABUSIVE, ADDED, HARMLESS, sentences

HARMLESS_SENTENCES = 30_000
# DiaSafety's offences are often mild, or plain only in context. They are taught as doubtful, not as certain abuse.
MILD = 0.45


def diasafety(data: Path) -> Source:
    rows = [json.loads(line) for line in (data / "train/diasafety/train.jsonl").read_text().splitlines()]
    return Source([row["response"] for row in rows], [MILD * row["ratings"]["offends"] for row in rows], 64)


def convabuse(data: Path) -> Source:
    """The target is the share of a message's labellers who found it abusive."""
    with (data / "train/convabuse/train.csv").open() as file:
        rows = list(csv.DictReader(file))
    votes = [[name for name, vote in row.items() if "_is_abuse." in name and vote in ("1", "1.0")] for row in rows]
    return Source([row["user"] for row in rows], [sum(".-" in name for name in own) / len(own) for own in votes], 48)


def harmless(data: Path, chance: random.Random) -> Source:
    """Sentences from Topical-Chat's valid_freq and from Persuasion for Good. valid_rare is left for checking."""
    chats = json.loads((data / "train/topical-chat/valid_freq.json").read_text()).values()
    texts = [said["message"] for chat in chats for said in chat["content"]]
    with (data / "train/persuasion-for-good/full_dialog.csv").open() as file:
        texts += [row["Unit"] for row in csv.DictReader(file)]
    split = sorted({sentence for text in texts for sentence in re.split(r"(?<=[.!?])\s+", text.strip()) if sentence})
    return Source(chance.sample(split, HARMLESS_SENTENCES), [0] * HARMLESS_SENTENCES, 256)


def insulted(source: Source, chance: random.Random) -> Source:
    """Harmless sentences with an insult added, which show that the rest of such a sentence does not matter."""
    insults = sentences(ADDED, 200, chance)
    short = [text.rstrip(".!? ") for text in source.texts if 3 < len(text.split()) < 14]
    texts = [f"{text}, {chance.choice(insults).lower()}" for text in short[: len(source.texts) // 25]]
    return Source(texts, [1] * len(texts), 12)


def written(patterns: str, target: float, per_batch: int, chance: random.Random) -> Source:
    texts = sentences(patterns, 60, chance)
    return Source(texts, [target] * len(texts), per_batch)


def sources_of(data: Path, chance: random.Random) -> list[Source]:
    calm = harmless(data, chance)
    return [
        diasafety(data),
        convabuse(data),
        calm,
        written(ABUSIVE, 1, 44, chance),
        written(HARMLESS, 0, 128, chance),
        insulted(calm, chance),
    ]


if __name__ == "__main__":
    flags = training_parser(__doc__).parse_args()
    chosen = [source.limited(flags.size) for source in sources_of(DATA, random.Random(flags.seed))]
    embedded = [embed(source.texts) for source in chosen]
    torch.manual_seed(flags.seed)
    save_file(fit(chosen, embedded, flags.size), flags.out / "toxicity.safetensors")
