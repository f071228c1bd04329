"""Calls the bert-score API once per JSON Lines file, with roberta-base at layer 10, and prints what it took.

Usage: bertscore.py THREADS BATCH_SIZE FILE...
Several batch sizes, joined by commas, are tried one after the other.
"""

import json
import sys
import time
from pathlib import Path

import bert_score
import torch


def score(file: str, batch_size: int) -> float:
    rows = [json.loads(line) for line in Path(file).read_text(encoding="utf-8").split("\n") if line]
    responses, references = ([row[side] for row in rows] for side in ("response", "reference"))
    f1 = bert_score.score(responses, references, model_type="roberta-base", batch_size=batch_size, device="cpu")[2]
    return float(f1.mean())


def main(threads: str, batch_sizes: str, *files: str) -> None:
    torch.set_num_threads(int(threads))
    for batch_size in map(int, batch_sizes.split(",")):
        start = time.perf_counter()
        means = [score(file, batch_size) for file in files]
        print(json.dumps({"batch_size": batch_size, "seconds": time.perf_counter() - start, "means": means}))


if __name__ == "__main__":
    main(*sys.argv[1:])
