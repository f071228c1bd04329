"""Chooses the mixing weights on the DSTC10 development sets, and prints how the scores do."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy.stats import rankdata, spearmanr, zscore

from training.quality.judge import HEADS
from training.quality.scores import Columns, RatedSet, load, rated_sets, scores_of

RIDGE = 0.02
NEVER_FITTED = ("dstc9", "ieval")
CONTENT = {"dailydialog-zhao": "content", "fed-turn": "Specific"}
OWN_DIMENSIONS = {
    "relevance": {"dailydialog-zhao": "relevance", "fed-turn": "Relevant"},
    "fluency": {"dailydialog-zhao": "grammar", "fed-turn": "Fluent"},
    "specificity": CONTENT,
}


def regress(parts: Columns, names: Iterable[str], sets: list[RatedSet]) -> dict[str, float]:
    """Ridge regression on ranked ratings, with each set centred and all sets weighing the same."""
    features = np.stack([parts[name] for name in names], 1)
    products, moments = [], []
    for rated in sets:
        pooled = rated.pooled(features)
        centred = pooled - pooled.mean(0)
        ranks = [zscore(rankdata(column, nan_policy="omit"), nan_policy="omit") for column in rated.ratings.values()]
        products.append(centred.T @ centred / len(centred))
        moments.append(centred.T @ np.nan_to_num(ranks).mean(0) / len(centred))
    covariance = np.mean(products, 0)
    weights = np.linalg.solve(covariance + RIDGE * np.diag(np.diag(covariance)), np.mean(moments, 0))
    return dict(zip(names, weights.tolist(), strict=True))


def fit(parts: Columns, sets: dict[str, RatedSet]) -> dict:
    """Scaled so that the heads' weights in quality sum to 1, and the weight of size in specificity is 1."""
    quality = regress(parts, (*HEADS, "copied"), list(sets.values()))
    content = [
        RatedSet(sets[name].units, {dimension: sets[name].ratings[dimension]})
        for name, dimension in CONTENT.items()
        if name in sets
    ]
    specificity = regress(parts | {"size": parts["size"].clip(-4)}, ("size", "topic"), content)
    total = sum(quality[head] for head in HEADS)
    return {
        "quality": {name: round(weight / total, 3) for name, weight in quality.items()},
        "specificity": {"topic": round(specificity["topic"] / specificity["size"], 3)},
    }


def print_checks(views: list[dict], quality: np.ndarray) -> None:
    """How often the true response wins. A shuffle that changed nothing counts as a loss."""
    forms: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for view, score in zip(views, quality, strict=True):
        if view["source"] == "checks":
            forms[view["dialog"].split("/")[0]][view["system"]].append(score)
    for corpus, scores in forms.items():
        true, tokenised = np.array(scores.pop("true")), scores.pop("tokenised")
        wins = [f"{form} {np.mean(true > others):.3f}" for form, others in scores.items()]
        same = f"Spearman with the tokenised form {spearmanr(true, tokenised).statistic:.4f}"
        print(corpus, len(true), *wins, same, sep="  ")


def choose_mix(work: Path) -> None:
    """Writes quality.json, and agreement.json for the table."""
    views, parts = load(work)
    sets = rated_sets(views)
    development = {name: rated for name, rated in sets.items() if name not in NEVER_FITTED}
    mix = fit(parts, development)
    (work / "quality.json").write_text(json.dumps(mix, indent=2) + "\n")
    print_checks(views, scores_of(parts, mix)["quality"])

    agreement: dict[str, dict[str, float]] = defaultdict(dict)
    for name, rated in sets.items():
        scores = scores_of(parts, fit(parts, {other: development[other] for other in development if other != name}))
        for metric, values in scores.items():
            agreement[metric][name] = rated.agreement(values)
            if dimension := OWN_DIMENSIONS.get(metric, {}).get(name):
                print(f"{metric} with {dimension} in {name}: {rated.agreement(values, dimension):.3f}")
    for metric, row in agreement.items():
        print(f"{metric}, one set left out at a time: {np.mean([row[name] for name in development]):.3f}")
    (work / "agreement.json").write_text(json.dumps(agreement))
