"""Fits lexicons/agreeableness.csv or lexicons/empathy.csv, and cross-validates it by person.

Usage: train_traits.py agreeableness|empathy [FOLD_SEEDS]
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd
from people import persuasion, reactions
from resources import DATA, write_lexicon
from ridge import FOR_CHATS, FOR_ESSAYS, Features, Model, featurise, fit, folds

Fit = Callable[[np.ndarray], Model]


def r(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.corrcoef(a, b)[0, 1])


def cross_validate(fit_to: Fit, features: Features, people: np.ndarray, seed: int) -> np.ndarray:
    fold = folds(people, seed)
    predicted = np.zeros(len(people))
    for held_out in range(10):
        rows = np.flatnonzero(fold == held_out)
        predicted[rows] = fit_to(np.flatnonzero(fold != held_out)).predict(features, rows)
    return predicted


def ship(name: str, model: Model, features: Features) -> None:
    rows = [(term, name, f"{weight:g}") for term, weight in zip(features.terms, model.weights, strict=True) if weight]
    write_lexicon(f"{name}.csv", [("_intercept", name, f"{model.intercept:.4f}"), *rows])
    print(f"{name}: {len(rows)} terms; penalty {model.penalty}", flush=True)


def denoised(reports: pd.DataFrame) -> np.ndarray:
    """The mean of a person's agreeableness and of what their other questionnaires predict for it."""
    others = reports.drop(columns=["agreeable", "B4", "B6", "B7"])
    design = np.column_stack([np.ones(len(others)), others.fillna(others.mean())])
    return (reports.agreeable.to_numpy() + design @ np.linalg.lstsq(design, reports.agreeable, rcond=None)[0]) / 2


def agreeableness(seeds: range) -> list[dict[str, float]]:
    sample = persuasion()
    features = featurise(sample.texts)
    reported = sample.reports.agreeable.to_numpy()

    def fit_to(rows: np.ndarray) -> Model:
        return fit(features, rows, denoised(sample.reports.iloc[rows]), sample.people[rows], FOR_CHATS)

    ship("agreeableness", fit_to(np.arange(len(reported))), features)
    many = features.words >= 200
    return [
        {
            "self-report": r(predicted, reported),
            "under 200 words": r(predicted[~many], reported[~many]),
            "200 words or more": r(predicted[many], reported[many]),
        }
        for predicted in (cross_validate(fit_to, features, sample.people, seed) for seed in seeds)
    ]


def trait_agreement(predicted: np.ndarray, words: np.ndarray, people: np.ndarray) -> float:
    """Each person's pooled essays against their trait empathic concern, which is only ever used here, as a check."""
    traits = pd.read_csv(DATA / "check/wassa-2022/traits.csv", index_col="response_id").iri_empathic_concern
    pooled = pd.Series(predicted * words).groupby(people).sum() / pd.Series(words).groupby(people).sum()
    return float(pooled.corr(traits))


def empathy(seeds: range) -> list[dict[str, float]]:
    sample = reactions()
    features = featurise(sample.texts)
    state = sample.reports.empathy.to_numpy()

    def fit_to(rows: np.ndarray) -> Model:
        return fit(features, rows, state[rows], sample.people[rows], FOR_ESSAYS)

    ship("empathy", fit_to(np.arange(len(state))), features)
    return [
        {"state": r(predicted, state), "trait": trait_agreement(predicted, features.words, sample.people)}
        for predicted in (cross_validate(fit_to, features, sample.people, seed) for seed in seeds)
    ]


if __name__ == "__main__":
    train = {"agreeableness": agreeableness, "empathy": empathy}[sys.argv[1]]
    results = pd.DataFrame(train(range(int(sys.argv[2]) if len(sys.argv) > 2 else 5)))
    if len(results):
        print("Pearson r over 10 folds by person, by fold seed", results.round(3), results.mean().round(3), sep="\n")
