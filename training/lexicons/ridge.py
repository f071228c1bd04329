"""Ridge regression on relative frequencies of n-grams, with every choice made inside the training rows."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from resources import Tokens, embed
from scipy import sparse
from scipy.linalg import cholesky, lapack

# A term is kept if this many of the training texts use it, by its number of words. This keeps the files small.
LEAST_TEXTS = np.array([3, 10, 10])
PENALTIES = [3.0, 10.0, 30.0]
# How much of the model comes from word embeddings, which act as topic loadings and fold into the words' weights.
TOPIC_SHARES = [0.0, 0.5]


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
    choice: tuple[float, float]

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


def fit(features: Features, rows: np.ndarray, target: np.ndarray, people: np.ndarray, damping: float) -> Model:
    """Chooses the penalty and the share of topics by leaving out one person at a time, which ridge allows exactly.

    A term is divided by its mean frequency to the power `damping`, so that common words do not take over.
    """
    frequencies = features.frequencies[rows]
    kept = frequencies.getnnz(axis=0) >= LEAST_TEXTS[features.orders]
    means = np.asarray(frequencies.mean(0)).ravel()
    centred = frequencies.toarray() - means
    scales = (kept * 0.6**features.orders / (means + 1e-4) ** damping).astype(np.float32)
    is_word = kept & (features.orders == 0)
    loadings = (features.vectors - features.vectors[is_word].mean(0)) * is_word[:, None]
    kernels = [block @ block.T for block in (centred * scales, centred @ loadings)]
    sizes = [np.trace(kernel) / len(rows) for kernel in kernels]

    y = (target - target.mean()).astype(np.float32)
    groups = np.argsort(people, kind="stable").reshape(len(set(people)), -1)
    best = (-np.inf, np.zeros(0), (0.0, 0.0))
    for share in TOPIC_SHARES:
        kernel = (1 - share) * kernels[0] / sizes[0] + share * kernels[1] / sizes[1]
        for penalty in PENALTIES:
            # The kernel is centred, so the constant direction is the intercept's, which has no penalty.
            inverse = penalised_inverse(kernel, penalty) - 1 / (penalty * len(rows))
            dual = inverse @ y
            errors = np.linalg.solve(inverse[groups[:, :, None], groups[:, None, :]], dual[groups][..., None])
            agreement = np.corrcoef(y[groups].ravel() - errors.ravel(), y[groups].ravel())[0, 1]
            if agreement > best[0]:
                best = (agreement, dual, (share, penalty))
    _, dual, (share, penalty) = best
    plain = centred.T @ dual
    weights = (1 - share) * scales**2 * plain / sizes[0] + share * loadings @ (loadings.T @ plain) / sizes[1]
    weights = weights.astype(float).round(3)
    return Model(weights, float(target.mean() - means @ weights), (share, penalty))


def folds(people: np.ndarray, seed: int) -> np.ndarray:
    """For each row, its person's fold of ten."""
    names, person = np.unique(people, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(names))[person] % 10
