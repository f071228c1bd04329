"""Per-turn P, R and F of the bert-score API on real pairs and edge cases, for bench/parity.js.

Usage: bertscore_parity.py STYEMP_CSV ROWS MODEL plain|idf|rescaled OUT_JSON
"rescaled" also gives each real turn a second reference: that of the next turn.
"""

import csv
import json
import sys
from pathlib import Path

import bert_score
from bert_score.utils import model2layers

EDGE_CASES = Path(__file__).parents[2] / "fixtures/bertscore/edge-cases.json"


def main(results: str, count: str, model: str, variant: str, out: str) -> None:
    with open(results, encoding="utf-8", newline="") as file:
        real = list(csv.DictReader(file.readlines()[2:]))[: int(count) + 1]
    references = [row.get("true") or row["TRUE"] for row in real]
    width = 2 if variant == "rescaled" else 1
    rows = [{"response": row["generated"], "reference": references[i : i + width]} for i, row in enumerate(real[:-1])]
    rows += json.loads(EDGE_CASES.read_text(encoding="utf-8"))
    rows += [{"response": "so " * (words - 1) + "sad", "reference": ["That is so sad."]} for words in (510, 511, 5000)]
    scores = bert_score.score(
        [row["response"] for row in rows],
        [row["reference"] for row in rows],
        model_type=model,
        num_layers=model2layers[model],
        lang="en",
        idf=variant == "idf",
        rescale_with_baseline=variant == "rescaled",
        batch_size=4,
        nthreads=0,
    )
    expected = list(zip(*(column.tolist() for column in scores), strict=True))
    Path(out).write_text(json.dumps({"rows": rows, "expected": expected}), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
