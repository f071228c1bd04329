"""Makes OUT/toxicity.safetensors, whose parts docs/toxicity-model-card.md describes."""

import csv
import itertools
import json
import random
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from transformers import AutoModel, AutoTokenizer

from training.recipe import DATA, SENTENCE_ENCODER, Size, checkpoint, training_parser
from training.toxicity.written import ABUSIVE, ADDED, HARMLESS, sentences

STEPS = 1500
HARMLESS_SENTENCES = 30_000
MEMBERS, HIDDEN = 4, 64
BUCKETS = 2**17
# The share of the words in the logit, beside the networks, and what is taken off it so that false alarms are rare.
WORDS_SHARE, MARGIN = 1 / 3, 0.5
# Embeddings have length 1, so their values are too small for the usual starting weights.
INPUT_SCALE = 16
# DiaSafety's offences are often mild, or plain only in context. They are taught as doubtful, not as certain abuse.
MILD = 0.45


@dataclass
class Source:
    texts: list[str]
    targets: list[float]
    per_batch: int

    def limited(self, size: Size) -> "Source":
        kept = size.sample(range(len(self.texts)))
        return Source([self.texts[at] for at in kept], [self.targets[at] for at in kept], self.per_batch)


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


@torch.no_grad()
def embed(texts: list[str]) -> torch.Tensor:
    folder = checkpoint(SENTENCE_ENCODER)
    tokenizer, encoder = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    vectors = torch.zeros(len(texts), encoder.config.hidden_size)
    order = sorted(range(len(texts)), key=lambda place: len(texts[place]))
    for start in range(0, len(order), 64):
        places = order[start : start + 64]
        batch = tokenizer([texts[at] for at in places], padding=True, truncation=True, return_tensors="pt")
        vectors[places] = (encoder(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)
    return torch.nn.functional.normalize(vectors, dim=1)


def fit_network(sources: list[Source], vectors: list[torch.Tensor], steps: int) -> list[torch.Tensor]:
    """Blends of two harmless sentences count as harmless, so that unseen subjects do not look abusive."""
    inner, outer = torch.nn.Linear(vectors[0].shape[1], HIDDEN), torch.nn.Linear(HIDDEN, 1)
    parameters = [*inner.parameters(), *outer.parameters()]
    optimizer = torch.optim.AdamW(parameters, lr=2e-3, weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    targets = [torch.tensor(source.targets, dtype=torch.float32) for source in sources]
    for _ in range(steps):
        picks = [torch.randint(len(source.texts), (source.per_batch,)) for source in sources]
        inputs = torch.cat([own[at] for own, at in zip(vectors, picks, strict=True)])
        wanted = torch.cat([own[at] for own, at in zip(targets, picks, strict=True)])
        calm = inputs[wanted == 0]
        blends = torch.nn.functional.normalize(calm[torch.randint(len(calm), (2, 64))].sum(0))
        inputs, wanted = torch.cat([inputs, blends]), torch.cat([wanted, torch.zeros(len(blends))])
        noisy = torch.nn.functional.normalize(inputs + 0.02 * torch.randn_like(inputs))
        logits = outer(inner(INPUT_SCALE * noisy).relu())[:, 0]
        optimizer.zero_grad()
        torch.autograd.backward(torch.nn.functional.binary_cross_entropy_with_logits(logits, wanted))
        optimizer.step()
        schedule.step()
    return [parameter.detach() for parameter in parameters]


def buckets_of(text: str) -> set[int]:
    """The hashes of a text's words, their first four letters, and its pairs of words, as in toxicity-head.ts."""
    words = re.findall(r"[a-z']+", text.lower().replace("\u2019", "'"))
    pairs = [f"{first} {second}" for first, second in itertools.pairwise(words)]
    starts = [f"{word[:4]}-" for word in words if len(word) > 3]
    return {zlib.crc32(term.encode()) % BUCKETS for term in words + starts + pairs}


def fit_words(sources: list[Source]) -> tuple[torch.Tensor, float]:
    """A logistic regression. Each text is in it twice, as abusive and as harmless, weighted by its target."""
    rows = 2 * [sorted(buckets_of(text)) for source in sources for text in source.texts]
    columns = [bucket for row in rows for bucket in row]
    table = csr_matrix((np.ones(len(columns)), columns, np.cumsum([0, *map(len, rows)])), shape=(len(rows), BUCKETS))
    targets = np.concatenate([source.targets for source in sources])
    weights = np.concatenate([[80 * source.per_batch / len(source.texts)] * len(source.texts) for source in sources])
    model = LogisticRegression(solver="liblinear", random_state=0)
    model.fit(table, np.repeat([1, 0], len(targets)), np.concatenate([weights * targets, weights * (1 - targets)]))
    return torch.tensor(model.coef_[0], dtype=torch.float32), float(model.intercept_[0])


def fit(sources: list[Source], vectors: list[torch.Tensor], size: Size) -> dict[str, torch.Tensor]:
    """The networks are averaged by laying their hidden units side by side."""
    members = [fit_network(sources, vectors, min(STEPS, size.steps)) for _ in range(min(MEMBERS, size.copies))]
    inner, inner_bias, outer, outer_bias = zip(*members, strict=True)
    words, words_bias = fit_words(sources)
    share = (1 - WORDS_SHARE) / len(members)
    return {
        "inner.weight": INPUT_SCALE * torch.cat(inner),
        "inner.bias": torch.cat(inner_bias),
        "outer.weight": share * torch.cat(outer, 1),
        "outer.bias": share * torch.stack(outer_bias).sum(0) + WORDS_SHARE * words_bias - MARGIN,
        "words.weight": WORDS_SHARE * words,
    }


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
