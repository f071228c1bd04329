"""Runs transformers on the inputs in a JSON file, in batches sorted by length, and prints seconds and probabilities."""

import json
import sys
import time
from pathlib import Path

import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

BATCH = 16

results = []
for job in json.loads(Path(sys.argv[1]).read_text()):
    tokenizer = AutoTokenizer.from_pretrained(job["model"])
    kind = AutoModelForSequenceClassification if job["classifies"] else AutoModel
    model = kind.from_pretrained(job["model"], dtype=torch.float32)
    inputs = job["inputs"]
    started = time.perf_counter()
    order = sorted(range(len(inputs)), key=lambda place: len("".join(inputs[place])))
    probabilities = [None] * len(inputs)
    for start in range(0, len(order), BATCH):
        places = order[start : start + BATCH]
        sides = [list(side) for side in zip(*(inputs[place] for place in places), strict=True)]
        with torch.inference_mode():
            output = model(**tokenizer(*sides, padding=True, truncation=True, return_tensors="pt"))
        if job["classifies"]:
            is_multi = model.config.problem_type == "multi_label_classification"
            rows = (output.logits.sigmoid() if is_multi else output.logits.softmax(-1)).tolist()
            for place, row in zip(places, rows, strict=True):
                probabilities[place] = dict(zip(model.config.id2label.values(), row, strict=True))
    results.append({"seconds": time.perf_counter() - started, "probabilities": probabilities})
print(json.dumps(results))
