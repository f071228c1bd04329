"""A classifier of sentences: small networks on a sentence's embedding, plus a weight for each of its words."""

import itertools
import re
import zlib
from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from transformers import AutoModel, AutoTokenizer

from training.recipe import SENTENCE_ENCODER, Size, checkpoint

STEPS = 1500
MEMBERS, HIDDEN = 4, 64
BUCKETS = 2**17
# The share of the words in the logit, beside the networks, and what is taken off it so that false alarms are rare.
WORDS_SHARE, MARGIN = 1 / 3, 0.5
# Embeddings have length 1, so their values are too small for the usual starting weights.
INPUT_SCALE = 16


@dataclass
class Source:
    texts: list[str]
    targets: list[float]
    per_batch: int

    def limited(self, size: Size) -> "Source":
        kept = size.sample(range(len(self.texts)))
        return Source([self.texts[at] for at in kept], [self.targets[at] for at in kept], self.per_batch)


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
    """Blends of two sentences whose target is 0 count as 0, so that an unseen subject raises no alarm."""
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
    """The hashes of a text's words, their first four letters, and its pairs of words, as in sentence-head.ts."""
    words = re.findall(r"[a-z']+", text.lower().replace("\u2019", "'"))
    pairs = [f"{first} {second}" for first, second in itertools.pairwise(words)]
    starts = [f"{word[:4]}-" for word in words if len(word) > 3]
    return {zlib.crc32(term.encode()) % BUCKETS for term in words + starts + pairs}


def fit_words(sources: list[Source]) -> tuple[torch.Tensor, float]:
    """A logistic regression. Each text is in it twice, as a 1 and as a 0, weighted by its target."""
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
