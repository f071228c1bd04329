"""Writes fixtures/statistics/people.json: reference values from the packages krippendorff and choix, and from SciPy.

python test/reference/people.py
"""

import json
import os
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import choix
import krippendorff
import numpy as np
from scipy import stats

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ.get("DIALEVAL_DATA", ROOT.parent / "shared/data"))
Vote = tuple[str, str, str]


def alphas(units: list[list[float]]) -> dict[str, float]:
    raters = max(map(len, units))
    table = np.array([unit + [np.nan] * (raters - len(unit)) for unit in units]).T
    levels = ("nominal", "ordinal", "interval")
    return {level: float(krippendorff.alpha(table, level_of_measurement=level)) for level in levels}


def strengths(votes: list[Vote]) -> dict[str, float]:
    systems = sorted({system for a, b, _ in votes for system in (a, b)})
    wins = np.zeros((len(systems), len(systems)))
    for a, b, winner in votes:
        score = {"a": 1, "b": 0, "tie": 0.5}[winner]
        wins[systems.index(a), systems.index(b)] += score
        wins[systems.index(b), systems.index(a)] += 1 - score
    found = choix.ilsr_pairwise_dense(wins, tol=1e-13, max_iter=10_000)
    return dict(zip(systems, map(float, found - found.mean()), strict=True))


def fed() -> dict[str, Any]:
    units = defaultdict(list)
    for row in json.loads((DATA / "rated/fed/fed_data.json").read_text()):
        for dimension, ratings in row["annotations"].items():
            level = "turn" if "response" in row else "dialog"
            units[f"{level} {dimension}"].append([rating for rating in ratings if not isinstance(rating, str)])
    return {name: alphas(own) for name, own in units.items()}


def pandalm() -> dict[str, float]:
    votes = []
    for row in json.loads((DATA / "rated/pandalm/testset-v1.json").read_text()):
        a, b = row["cmp_key"].split("_")
        votes += [(a, b, ("tie", "a", "b")[row[f"annotator{rater}"]]) for rater in (1, 2, 3)]
    return strengths(votes)


rng = np.random.default_rng(30)
scale = [-1, 0.5, 2, 3, 7.0]
ragged = [
    [scale[int(np.clip(level + rng.integers(-1, 2), 0, 4))] for _ in range(rng.integers(1, 6))]
    for level in rng.integers(0, 5, 30)
]
lopsided: list[Vote] = [("w", "x", "a")] * 30 + [("w", "x", "tie")] + [("x", "y", "a")] * 9 + [("y", "x", "a")] * 2
lopsided += [("z", "y", "b")] * 20 + [("z", "w", "a")]
reference = {
    "versions": {name: version(name) for name in ("krippendorff", "choix", "scipy")},
    "ragged": {"units": ragged, "alpha": alphas(ragged)},
    "lopsided": {"votes": lopsided, "strengths": strengths(lopsided)},
    "signs": [
        [w, n - w, stats.binomtest(w, n).pvalue] for w, n in [(1, 1), (6, 6), (3, 7), (5, 10), (61, 100), (480, 1000)]
    ],
    "fed": fed(),
    "pandalm": pandalm(),
}
(ROOT / "fixtures/statistics/people.json").write_text(json.dumps(reference) + "\n")
