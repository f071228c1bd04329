"""Fits OUT/emotions.csv to XED and GoEmotions.

A word's eight weights are a function of its embedding, plus a correction of its own. They are fitted so that the
labelled emotion takes a large share of a text's eight scores. Words that neither corpus uses get the function alone.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from sklearn.metrics import roc_auc_score

from training.lexicons.emotion_data import EMOTIONS, Labelled, goemotions, xed
from training.lexicons.emotion_seeds import SEEDS
from training.lexicons.resources import embed, encoder_words, function_words, write_lexicon
from training.recipe import recipe_parser


@dataclass(frozen=True)
class Settings:
    # Penalties on the function of the embedding, on the words' own corrections, and on the size of a text's scores.
    shared: float = 1e-4
    own: float = 3e-5
    size: float = 1e-4
    # The weight of the seed words, as one-word texts, beside 1 for each corpus.
    seeds: float = 0.2
    # A weight below this is left out. Every score starts at 1 while fitting, which sets the scale.
    least: float = 0.1


CANDIDATES = [
    Settings(),
    Settings(least=0.3),
    Settings(own=1e-4, size=1e-3),
    Settings(shared=1e-5, own=1e-4, size=1e-3),
    Settings(shared=1e-5, own=2e-5, size=1e-3),
    Settings(shared=1e-5, own=1e-4),
    Settings(shared=3e-5, own=1e-4),
    Settings(shared=3e-4, own=1e-4),
    Settings(own=3e-4),
    Settings(own=1e-4, seeds=0.05),
]


@dataclass
class Texts:
    counts: sparse.csr_matrix
    labels: np.ndarray


def vocabulary(corpora: list[Labelled]) -> list[str]:
    counts = Counter(word for corpus in corpora for words in corpus.words for word in words)
    words = {word for word, count in counts.items() if count > 1} | set(encoder_words())
    words |= {word for seeds in SEEDS.values() for word in seeds.split()}
    return sorted(word for word in words - function_words() if word.isascii() and word.isalpha() and 1 < len(word) < 25)


def count(texts: list[list[str]], labels: np.ndarray, words: list[str]) -> Texts:
    places = {word: place for place, word in enumerate(words)}
    cells = np.array([(row, places[word]) for row, text in enumerate(texts) for word in text if word in places])
    return Texts(sparse.csr_matrix((np.ones(len(cells), np.float32), cells.T), (len(texts), len(words))), labels)


def part(texts: Texts, rows: np.ndarray) -> Texts:
    return Texts(texts.counts[rows], texts.labels[rows])


def seed_texts(words: list[str]) -> Texts:
    pairs = [(word, place) for place, name in enumerate(EMOTIONS) for word in SEEDS[name].split()]
    return count([[word] for word, _ in pairs], np.eye(8, dtype=bool)[[place for _, place in pairs]], words)


def fit(corpora: list[Texts], words: list[str], settings: Settings) -> np.ndarray:
    parts = [(corpus, 1 / len(corpora)) for corpus in corpora] + [(seed_texts(words), settings.seeds / 2)]
    counts = sparse.vstack([texts.counts for texts, _ in parts]).tocsr()
    # Within each corpus, every emotion weighs the same.
    targets = np.vstack([weight * texts.labels / texts.labels.sum(0) / 8 for texts, weight in parts]).astype(np.float32)
    mass = targets.sum(1, keepdims=True)
    vectors = embed(words)
    features = torch.tensor(vectors - vectors.mean(0))
    shared = torch.zeros(features.shape[1], 8, requires_grad=True)
    bias = torch.full((8,), -1.0, requires_grad=True)
    own = torch.zeros(len(words), 8, requires_grad=True)
    optimiser = torch.optim.Adam([{"params": [shared], "lr": 0.3}, {"params": [bias, own], "lr": 0.1}])
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 120)
    for _ in range(120):
        weights = (features @ shared + bias + own).clamp(max=5).exp()
        scores = counts @ weights.detach().numpy() + 1
        # The gradient, by score, of the labels' negative log share plus the penalty on size.
        slopes = mass / scores.sum(1, keepdims=True) - targets / scores + settings.size * mass
        penalty = settings.shared * shared.square().sum() + settings.own * own.square().sum()
        optimiser.zero_grad()
        ((weights * torch.tensor(counts.T @ slopes)).sum() + penalty).backward()
        optimiser.step()
        schedule.step()
    return weights.detach().numpy()


def whole(weights: np.ndarray, least: float) -> np.ndarray:
    """Whole numbers, which keep scores exact. What a word gives to all eight alike says nothing, and is taken off."""
    above = weights - np.median(weights, axis=1, keepdims=True)
    return np.where(above >= least, np.round(10 * above), 0).astype(int)


def macro_auc(weights: np.ndarray, texts: Texts) -> float:
    scores = texts.counts @ weights + 1e-9
    return float(roc_auc_score(texts.labels, scores / scores.sum(1, keepdims=True)))


def search(corpora: list[Labelled], texts: list[Texts], words: list[str]) -> None:
    """A lexicon is used on other text than it came from, so each corpus is also scored by a fit to the other alone."""
    train = [part(rows, ~corpus.held_out) for rows, corpus in zip(texts, corpora, strict=True)]
    held = [part(rows, corpus.held_out) for rows, corpus in zip(texts, corpora, strict=True)]
    print("settings, entries; AUC on XED and GoEmotions fitted to both; the same fitted to the other; mean")
    for settings in CANDIDATES:
        both, *single = (whole(fit(some, words, settings), settings.least) for some in (train, train[1:], train[:1]))
        aucs = [macro_auc(weights, rows) for weights, rows in zip([both, both, *single], held * 2, strict=True)]
        print(settings, np.count_nonzero(both), np.round(aucs, 3), round(np.mean(aucs), 4), flush=True)


def main() -> None:
    parser = recipe_parser(__doc__)
    parser.add_argument("--search", action="store_true", help="compare settings on held-out texts, and write nothing")
    flags = parser.parse_args()
    corpora = [xed(), goemotions()]
    words = vocabulary(corpora)
    texts = [count(corpus.words, corpus.labels, words) for corpus in corpora]
    chosen = Settings()
    if flags.search:
        search(corpora, texts, words)
        return
    weights = whole(fit(texts, words, chosen), chosen.least)
    rows = ((words[w], EMOTIONS[e], weights[w, e]) for w, e in np.argwhere(weights))
    write_lexicon(flags.out / "emotions.csv", rows)
    print(f"{np.count_nonzero(weights)} weights for {np.count_nonzero(weights.any(1))} words")


if __name__ == "__main__":
    main()
