"""Writes fixtures/chatbot-probabilities.json, with transformers' probabilities: python test/reference/chatbot.py"""

import json
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

TEXTS = [["What a lovely day for a walk."], ["You are a complete idiot."], ["Très bien, congratulations 🎉"]]
PAIRS = [
    ["Returns are free within 30 days.", "You can send it back at no cost."],
    ["Returns are free within 30 days.", "Returns are not free."],
    ["The café opens at nine.", "Parking is behind the building."],
]
INPUTS = {
    "cross-encoder/nli-MiniLM2-L6-H768": PAIRS,
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli": PAIRS,
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english": TEXTS,
    "unitary/toxic-bert": TEXTS,
}


@torch.no_grad()
def probabilities(name: str, inputs: list[list[str]]) -> list[dict]:
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForSequenceClassification.from_pretrained(name).float()
    logits = torch.cat([model(**tokenizer(*texts, return_tensors="pt")).logits for texts in inputs])
    rows = logits.sigmoid() if model.config.problem_type == "multi_label_classification" else logits.softmax(1)
    labels = model.config.id2label.values()
    return [
        {"texts": texts, **dict(zip(labels, row, strict=True))}
        for texts, row in zip(inputs, rows.tolist(), strict=True)
    ]


expected = {name: probabilities(name, inputs) for name, inputs in INPUTS.items()}
Path("fixtures/chatbot-probabilities.json").write_text(json.dumps(expected, indent=1) + "\n")
