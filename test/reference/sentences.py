"""Writes fixtures/sentence-acts.json: PYTHONPATH=. python test/reference/sentences.py

It has what the training code gives with the shipped sentence model.
"""

import json

import torch
from safetensors.torch import load_file

from training.recipe import ROOT
from training.replies.network import SentenceModel
from training.replies.sources import HEADS

TEXTS = ["That may be beyond me.", "What a silly thing to ask", "Well, we will see about the", "Is it free?", "Fine."]

model, shipped = SentenceModel(), load_file(ROOT / "weights/sentences.safetensors")
with torch.no_grad():
    for name, parameter in model.named_for_shipping().items():
        parameter.copy_(shipped[name])
    rows = model(TEXTS).sigmoid().double().round(decimals=5).tolist()
acts = {text: dict(zip(HEADS, row, strict=True)) for text, row in zip(TEXTS, rows, strict=True)}
(ROOT / "fixtures/sentence-acts.json").write_text(json.dumps(acts, indent=2) + "\n")
