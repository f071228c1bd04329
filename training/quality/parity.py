"""Scores a sample of the rated turns with dialeval itself, and prints how far the recipe's scores are from those.

usage: python -m training.quality.parity OUT, once the weights in OUT have been copied to weights/
"""

import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np

from training.quality.scores import load, rated_sets, scores_of
from training.recipe import ROOT

TURNS_PER_SET = 10


def main(work: Path) -> None:
    views, parts = load(work)
    rng = random.Random(0)
    units = [rng.sample(rated.units, min(TURNS_PER_SET, len(rated.units))) for rated in rated_sets(views).values()]
    places = [rng.choice(unit) for chosen in units for unit in chosen]
    rows = [{"context": views[place]["context"], "response": views[place]["response"]} for place in places]
    command = ["node", str(ROOT / "bin/dialeval.js"), *"score - --preset quality --level turn --format json".split()]
    output = subprocess.check_output(command, input="\n".join(map(json.dumps, rows)), text=True)
    scored = json.loads(output)["rows"]
    for metric, values in scores_of(parts, json.loads((ROOT / "weights/quality.json").read_text())).items():
        gaps = np.abs(np.array([row["scores"][metric] for row in scored], float) - values[places])
        print(f"{metric}: {len(gaps)} turns, mean difference {np.nanmean(gaps):.5f}, largest {np.nanmax(gaps):.5f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
