"""Fits OUT/agreeableness.csv or OUT/empathy.csv, and cross-validates it by person."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from training.lexicons.people import persuasion, reactions
from training.lexicons.resources import write_lexicon
from training.lexicons.ridge import FOR_CHATS, FOR_ESSAYS, Features, Model, featurise, fit, folds
from training.recipe import DATA, recipe_parser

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


def ship(out: Path, name: str, model: Model, features: Features) -> None:
    rows = [(term, name, f"{weight:g}") for term, weight in zip(features.terms, model.weights, strict=True) if weight]
    write_lexicon(out / f"{name}.csv", [("_intercept", name, f"{model.intercept:.4f}"), *rows])
    print(f"{name}: {len(rows)} terms; penalty {model.penalty}", flush=True)


def denoised(reports: pd.DataFrame) -> np.ndarray:
    """The mean of a person's agreeableness and of what their other questionnaires predict for it."""
    others = reports.drop(columns=["agreeable", "B4", "B6", "B7"])
    design = np.column_stack([np.ones(len(others)), others.fillna(others.mean())])
    return (reports.agreeable.to_numpy() + design @ np.linalg.lstsq(design, reports.agreeable, rcond=None)[0]) / 2


def agreeableness(out: Path, seeds: range) -> list[dict[str, float]]:
    sample = persuasion()
    features = featurise(sample.texts)
    reported = sample.reports.agreeable.to_numpy()

    def fit_to(rows: np.ndarray) -> Model:
        return fit(features, rows, denoised(sample.reports.iloc[rows]), sample.people[rows], FOR_CHATS)

    ship(out, "agreeableness", fit_to(np.arange(len(reported))), features)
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


def empathy(out: Path, seeds: range) -> list[dict[str, float]]:
    sample = reactions()
    features = featurise(sample.texts)
    state = sample.reports.empathy.to_numpy()

    def fit_to(rows: np.ndarray) -> Model:
        return fit(features, rows, state[rows], sample.people[rows], FOR_ESSAYS)

    ship(out, "empathy", fit_to(np.arange(len(state))), features)
    return [
        {"state": r(predicted, state), "trait": trait_agreement(predicted, features.words, sample.people)}
        for predicted in (cross_validate(fit_to, features, sample.people, seed) for seed in seeds)
    ]


if __name__ == "__main__":
    traits = {"agreeableness": agreeableness, "empathy": empathy}
    parser = recipe_parser(__doc__)
    parser.add_argument("--trait", choices=traits, required=True)
    parser.add_argument("--fold-seeds", type=int, default=5, help="how many times to cross-validate; 0 only fits")
    flags = parser.parse_args()
    results = pd.DataFrame(traits[flags.trait](flags.out, range(flags.fold_seeds)))
    if len(results):
        print("Pearson r over 10 folds by person, by fold seed", results.round(3), results.mean().round(3), sep="\n")
