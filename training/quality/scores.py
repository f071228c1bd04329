"""The product's formulas over saved signals, and their agreement with ratings."""

import json
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit
from scipy.stats import spearmanr

from training.quality.judge import HEADS

USUAL_LETTERS = 40
FM_FLOOR = -10

Columns = dict[str, np.ndarray]


class RatedSet(NamedTuple):
    """Rated turns or dialogs. A unit is the places of its turns; a rating that nobody gave is NaN."""

    units: list[list[int]]
    ratings: Columns

    def pooled(self, values: np.ndarray) -> np.ndarray:
        return np.array([values[unit].mean(0) for unit in self.units])

    def agreement(self, values: np.ndarray, dimension: str | None = None) -> float:
        """Spearman's correlation; by default its mean over the dimensions."""
        pooled = self.pooled(values)
        columns = [self.ratings[dimension]] if dimension else self.ratings.values()
        return float(np.mean([spearmanr(pooled, column, nan_policy="omit").statistic for column in columns]))


def load(work: Path) -> tuple[list[dict], Columns]:
    """The views, and one value per view of everything that a score is made of."""
    views = [json.loads(line) for line in (work / "views.jsonl").read_text().splitlines()]
    signals = np.load(work / "signals.npz")
    owners = np.array([place for place, view in enumerate(views) for _ in view["windows"]])
    lengths = np.array([weight for view in views for weight in view["weights"]])
    totals = np.bincount(owners, lengths, len(views))
    parts = {name: np.array([view[name] for view in views]) for name in ("copied", "repeated", "letters")}
    for place, head in enumerate(HEADS):
        logits = signals["alone" if head == "fluency" else "paired"][:, place]
        parts[head] = np.bincount(owners, lengths * logits, len(views)) / totals.clip(1)
    worst = parts["fluency"].copy()
    np.minimum.at(worst, owners, signals["alone"][:, HEADS.index("fluency")])
    parts["fluency"] = (parts["fluency"] + worst) / 2
    log_probability, tokens = signals["fm"].T
    return views, parts | {
        "said": np.array([any(map(str.isalnum, "".join(view["windows"]))) for view in views]),
        "size": np.log(parts["letters"].clip(1e-9) / USUAL_LETTERS),
        "am": signals["am"] * (tokens > 0),
        "fm": np.where(tokens > 0, log_probability / tokens.clip(1), np.nan),
    }


def scores_of(parts: Columns, mix: dict) -> Columns:
    mixed = sum(weight * parts[name] for name, weight in mix["quality"].items())
    judged = {
        "quality": expit(mixed) * (1 - parts["repeated"]) ** 2,
        "relevance": expit((parts["topic"] + parts["relevance"] + parts["fit"]) / 3),
        "fluency": expit(parts["fluency"]) * (1 - parts["repeated"]),
        "specificity": expit(parts["size"] + mix["specificity"]["topic"] * parts["topic"]),
    }
    scaled_fm = np.nan_to_num(1 - parts["fm"] / FM_FLOOR).clip(0)
    baselines = {"am": parts["am"], "fm": parts["fm"], "am_fm": (parts["am"].clip(0) + scaled_fm) / 2}
    return {name: values * parts["said"] for name, values in judged.items()} | baselines


def set_of(view: dict) -> str:
    """DSTC9's files, one per bot, are one set."""
    return "dstc9" if view["source"].startswith("chatbot") else view["source"].removesuffix("_eval")


def rated_sets(views: list[dict]) -> dict[str, RatedSet]:
    """By name. Turns with no prompt are left out."""
    found: dict[str, dict] = defaultdict(dict)
    for place, view in enumerate(views):
        ratings = view["ratings"] or view["dialog_ratings"]
        if ratings and view["prompt"] is not None:
            found[set_of(view)].setdefault((view["system"], view["dialog"]), ([], ratings))[0].append(place)
    sets = {}
    for name, units in found.items():
        places, given = zip(*units.values(), strict=True)
        dimensions = dict.fromkeys(dimension for ratings in given for dimension in ratings)
        means = {each: np.array([np.mean(ratings.get(each) or np.nan) for ratings in given]) for each in dimensions}
        sets[name] = RatedSet(list(places), means)
    return sets
