"""Corpus BLEU and mean ROUGE-L of a JSON Lines file. One BLEU pass is enough for all four orders."""

import json
import sys

from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics import BLEU

with open(sys.argv[1], encoding="utf-8") as file:
    rows = [json.loads(line) for line in file]
print(BLEU(force=True).corpus_score([row["response"] for row in rows], [[row["reference"] for row in rows]]))
scorer = RougeScorer(["rougeL"])
print(sum(scorer.score(row["reference"], row["response"])["rougeL"].fmeasure for row in rows) / len(rows))
