"""Eight roberta-base classifiers over the distinct responses of a JSON Lines file, in length-sorted batches.

Their heads are untrained, which costs the same. Prints the seconds spent in the forward passes alone.
"""

import json
import sys
import time

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODEL = "FacebookAI/roberta-base"
BATCH = 32

with open(sys.argv[1], encoding="utf-8") as file:
    texts = list({json.loads(line)["response"] for line in file})
tokenizer = AutoTokenizer.from_pretrained(MODEL)
ids = sorted(tokenizer(texts, truncation=True)["input_ids"], key=len)
batches = [tokenizer.pad({"input_ids": ids[at : at + BATCH]}, return_tensors="pt") for at in range(0, len(ids), BATCH)]

seconds = 0.0
for labels in (32, 9, 2, 2, 2, 1, 1, 1):
    model = AutoModelForSequenceClassification.from_pretrained(MODEL, num_labels=labels).eval()
    started = time.perf_counter()
    with torch.inference_mode():
        for batch in batches:
            model(**batch)
    seconds += time.perf_counter() - started
print(seconds)
