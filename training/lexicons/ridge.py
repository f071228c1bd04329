"""Ridge regression on relative frequencies of n-grams. Terms, scales and the penalty come from the training rows."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, lapack

from training.lexicons.resources import Tokens, embed

# A term is kept if this many of the training texts use it, by its number of words. This keeps the files small.
LEAST_TEXTS = np.array([3, 10, 10])
PENALTIES = [3.0, 10.0, 30.0]


@dataclass
class Design:
    # A term is divided by its mean frequency to this power, so that common words do not take over.
    damping: float
    # The share of the features' variance that goes to topics.
    topics: float


FOR_CHATS = Design(damping=0.25, topics=0.75)
FOR_ESSAYS = Design(damping=0.5, topics=0.0)


@dataclass
class Features:
    terms: list[str]
    # Texts by terms: count over the text's number of words, as dialeval scores it.
    frequencies: sparse.csr_matrix
    words: np.ndarray
    orders: np.ndarray
    # A row per term; zeros for phrases.
    vectors: np.ndarray


@dataclass
class Model:
    weights: np.ndarray
    intercept: float
    penalty: float

    def predict(self, features: Features, rows: np.ndarray) -> np.ndarray:
        return features.frequencies[rows] @ self.weights + self.intercept


def ngrams(tokens: Tokens) -> list[str]:
    spans = (tokens[start : start + n] for n in (1, 2, 3) for start in range(len(tokens) - n + 1))
    return [" ".join(filter(None, span)) for span in spans if all(span)]


def featurise(texts: list[Tokens]) -> Features:
    counts = [Counter(ngrams(tokens)) for tokens in texts]
    spread = Counter(term for count in counts for term in count)
    terms = sorted(term for term, n in spread.items() if n >= LEAST_TEXTS[term.count(" ")] and term.isascii())
    places = {term: place for place, term in enumerate(terms)}
    words = np.array([sum(map(bool, tokens)) for tokens in texts])
    cells = [(row, places[t], n / words[row]) for row, c in enumerate(counts) for t, n in c.items() if t in places]
    rows, columns, values = zip(*cells, strict=True)
    orders = np.array([term.count(" ") for term in terms])
    vectors = np.zeros((len(terms), 384), np.float32)
    vectors[orders == 0] = embed([term for term in terms if " " not in term])
    frequencies = sparse.csr_matrix((values, (rows, columns)), (len(texts), len(terms)), np.float32)
    return Features(terms, frequencies, words, orders, vectors)


def penalised_inverse(kernel: np.ndarray, penalty: float) -> np.ndarray:
    upper, _ = lapack.spotri(cholesky(kernel + penalty * np.eye(len(kernel), dtype=np.float32)))
    return upper + np.triu(upper, 1).T


def topic_loadings(features: Features, kept: np.ndarray) -> np.ndarray:
    """Whitened word embeddings, which serve as topics and fold into the words' own weights."""
    is_word = kept & (features.orders == 0)
    vectors = features.vectors[is_word] - features.vectors[is_word].mean(0)
    variances, axes = np.linalg.eigh(vectors.T @ vectors)
    # The encoder leaves a few directions empty.
    used = variances > 1e-4 * variances.max()
    loadings = np.zeros((len(kept), used.sum()), np.float32)
    loadings[is_word] = vectors @ axes[:, used] / np.sqrt(variances[used])
    return loadings


def solve(kernel: np.ndarray, target: np.ndarray, people: np.ndarray) -> tuple[np.ndarray, float]:
    """The dual weights under the penalty that errs least when each person is left out, which ridge gives exactly."""
    groups = np.argsort(people, kind="stable").reshape(len(set(people)), -1)
    fits = []
    for penalty in PENALTIES:
        # The kernel is centred, so the constant direction is the intercept's, which has no penalty.
        inverse = penalised_inverse(kernel, penalty) - 1 / (penalty * len(kernel))
        dual = inverse @ (target - target.mean()).astype(np.float32)
        errors = np.linalg.solve(inverse[groups[:, :, None], groups[:, None, :]], dual[groups][..., None])
        fits.append((np.square(errors).sum(), dual, penalty))
    return min(fits, key=lambda fit: fit[0])[1:]


def fit(features: Features, rows: np.ndarray, target: np.ndarray, people: np.ndarray, design: Design) -> Model:
    frequencies = features.frequencies[rows]
    kept = frequencies.getnnz(axis=0) >= LEAST_TEXTS[features.orders]
    means = np.asarray(frequencies.mean(0)).ravel()
    centred = frequencies.toarray() - means
    scales = (kept * 0.6**features.orders / (means + 1e-4) ** design.damping).astype(np.float32)
    loadings = topic_loadings(features, kept)
    terms, topics = centred * scales, centred @ loadings
    term_part = (1 - design.topics) * len(rows) / np.square(terms).sum()
    topic_part = design.topics * len(rows) / np.square(topics).sum()
    dual, penalty = solve(term_part * (terms @ terms.T) + topic_part * (topics @ topics.T), target, people)
    weights = term_part * scales * (terms.T @ dual) + topic_part * (loadings @ (topics.T @ dual))
    weights = weights.astype(float).round(3)
    return Model(weights, float(target.mean() - means @ weights), penalty)


def folds(people: np.ndarray, seed: int) -> np.ndarray:
    """For each row, its person's fold of ten."""
    names, person = np.unique(people, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(names))[person] % 10
