"""Writes fixtures/statistics/correlations.json: reference values from SciPy and pingouin.

python test/reference/correlations.py
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pingouin
import scipy
from scipy import stats

OUT = Path(__file__).parents[2] / "fixtures/statistics/correlations.json"
rng = np.random.default_rng(3)


def correlation_case(name: str, x: Any, y: Any) -> dict[str, Any]:
    x, y = np.asarray(x, float), np.asarray(y, float)
    kept = ~(np.isnan(x) | np.isnan(y))
    rho, r, tau = (test(x[kept], y[kept]) for test in (stats.spearmanr, stats.pearsonr, stats.kendalltau))
    return {
        "name": name,
        "x": [None if np.isnan(value) else value for value in x],
        "y": [None if np.isnan(value) else value for value in y],
        "expected": {
            "n": int(kept.sum()),
            "spearman": rho.statistic,
            "p": rho.pvalue,
            "pearson": r.statistic,
            "pearson_p": r.pvalue,
            "kendall": tau.statistic,
            "kendall_p": tau.pvalue,
        },
        "pearson_ci": list(r.confidence_interval()),
    }


def related(n: int, slope: float, decimals: int) -> tuple[Any, Any]:
    x = rng.normal(size=n)
    return x.round(decimals), (slope * x + rng.normal(size=n)).round(decimals)


def correlation_cases() -> list[dict[str, Any]]:
    x, y = related(60, 0.5, 0)
    x[::7], y[3::11] = np.nan, np.nan
    return [
        correlation_case("three items", [1, 2, 4], [2, 1, 5]),
        correlation_case("no concordance either way", [1, 2, 3, 4], [2, 4, 1, 3]),
        correlation_case("eleven items without ties", *related(11, 1, 4)),
        correlation_case("the longest list with an exact p", *related(33, -0.4, 4)),
        correlation_case("the shortest list without one", *related(34, 0.4, 4)),
        correlation_case("a long list with one swap", range(40), [1, 0, *range(2, 40)]),
        correlation_case("many ties", *related(120, 0.2, 0)),
        correlation_case("ties and missing values", x, y),
        correlation_case("a large offset", 1e9 + rng.integers(0, 9, 25), rng.integers(1, 6, 25)),
    ]


def partial_case() -> dict[str, Any]:
    words = rng.integers(1, 15, 40)
    frame = pd.DataFrame({"words": words, "x": words + rng.integers(0, 9, 40)})
    frame["y"] = (frame.x + frame.words) // 4 + rng.integers(0, 4, 40)
    result = pingouin.partial_corr(frame, "x", "y", covar="words", method="spearman").iloc[0]
    p = result[[name for name in result.index if name.startswith("p")][0]]
    return {**frame.to_dict("list"), "partial": result["r"], "partial_p": p}


def intraclass_case(groups: int, size: int, spread: float) -> dict[str, Any]:
    values = (spread * rng.normal(size=(groups, 1)) + rng.normal(size=(groups, size))).round(3)
    long = pd.DataFrame(values).reset_index().melt("index")
    pingouin.options["round.column.CI95"] = pingouin.options["round.column.CI95%"] = None
    table = pingouin.intraclass_corr(long, "index", "variable", "value")
    interval = table[[name for name in table.columns if name.startswith("CI95")][0]]
    return {"groups": values.tolist(), "icc": table.ICC[0], "ci": list(interval[0]), "icc_of_mean": table.ICC[3]}


OUT.write_text(
    json.dumps(
        {
            "versions": {"scipy": scipy.__version__, "pingouin": pingouin.__version__},
            "correlations": correlation_cases(),
            "partial": partial_case(),
            "intraclass": [intraclass_case(12, 4, 1), intraclass_case(5, 9, 0.5), intraclass_case(30, 2, 3)],
        }
    )
    + "\n"
)
