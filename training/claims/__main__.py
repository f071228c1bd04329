"""Makes OUT/claims.safetensors: how surely a sentence claims nothing, being courtesy, an offer or an "I don't know"."""

import json
import random
import re

import torch
from safetensors.torch import save_file

from training.claims.written import CLAIMS, NO_CLAIMS
from training.recipe import DATA, training_parser
from training.sentence_head import Source, embed, fit

# The wordings that are drawn from each pattern.
EACH = 40


def written(patterns: str, target: float, chance: random.Random) -> Source:
    texts = [
        re.sub(r"{(.*?)}", lambda slot: chance.choice(slot[1].split("|")), pattern)
        for pattern in patterns.strip().splitlines()
        for _ in range(EACH)
    ]
    return Source(texts, [target] * len(texts), 96)


def factcg() -> Source:
    """Short sentences from FactCG's documents, which are claims on many subjects."""
    rows = [json.loads(line) for line in (DATA / "train/factcg/claims.jsonl").read_text().splitlines()]
    stated = {sentence for row in rows for sentence in re.split(r"(?<=[a-z]\.)\s+", row["knowledge"])}
    short = sorted(
        text for text in stated if 4 <= len(text.split()) <= 20 and not re.search(r"\b(I|you)\b|[?\"]", text)
    )
    return Source(short, [0] * len(short), 64)


if __name__ == "__main__":
    flags = training_parser(__doc__).parse_args()
    seeded = random.Random(flags.seed)
    sources = [written(NO_CLAIMS, 1, seeded), written(CLAIMS, 0, seeded), factcg()]
    chosen = [source.limited(flags.size) for source in sources]
    embedded = [embed(source.texts) for source in chosen]
    torch.manual_seed(flags.seed)
    save_file(fit(chosen, embedded, flags.size), flags.out / "claims.safetensors")
