"""Prints the table of docs/evidence/agreement.md: fit.py's figures, and dialeval's own for the lexical metrics.

usage: python -m training.quality.table OUT
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from training.recipe import DATA, ROOT

DIALEVAL = ["node", str(ROOT / "bin/dialeval.js")]


def correlate(*arguments: object) -> dict[str, dict[str, float]]:
    """For each metric and data set, the mean Spearman over the dimensions."""
    rows = json.loads(subprocess.check_output([*DIALEVAL, "correlate", *map(str, arguments), "--format", "json"]))[
        "rows"
    ]
    found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row["spearman"] is not None:
            found[row["metric"]][row["dataset"].removesuffix("_eval")].append(row["spearman"])
    return {metric: {name: fmean(values) for name, values in sets.items()} for metric, sets in found.items()}


def cell(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2) + 0:.2f}".replace("0.", ".")


def main(work: Path) -> None:
    table = json.loads((work / "agreement.json").read_text())
    development = DATA / "rated/dstc10-dev"
    table |= correlate(development, "--preset", "lexical")
    for name, path in {"dstc9": DATA / "rated/dstc9", "ieval": work / "ieval.jsonl"}.items():
        for metric, sets in correlate(path, "--preset", "lexical", "--pool").items():
            (table[metric][name],) = sets.values()

    names = sorted(path.stem.removesuffix("_eval") for path in development.glob("*.json"))
    print("| Metric | Mean of ten |", " | ".join(names), "| DSTC9 | iEval |")
    print("|---" + "|--:" * (len(names) + 3) + "|")
    for metric, row in table.items():
        mean = fmean(row[name] for name in names if name in row)
        print(f"| `{metric}` |", " | ".join(map(cell, [mean, *map(row.get, [*names, "dstc9", "ieval"])])), "|")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
