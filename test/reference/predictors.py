"""Writes fixtures/predictors/: PYTHONPATH=. python test/reference/predictors.py ROBERTA_BASE_FOLDER

shipped.json has the training code's outputs for the shipped weights. The folders hold tiny seeded classifiers, and
replacements.json their logits from transformers.
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoTokenizer, BertForSequenceClassification

from training.predictors.fitting import predict
from training.predictors.network import Network
from training.predictors.packing import LONGEST_TEXT

FIXTURES = Path("fixtures/predictors")
TEXTS = [
    "Sorry to hear that!",
    "sorry to hear that !",
    "What did the vet say about her paw?",
    "Good luck at the audition on Friday!",
    "Maybe you could ask your landlord for another week.",
    "I was shaking when the basement door creaked open by itself.",
    "I know that feeling. I moved to a new town last spring, and nobody called for months.",
    "  Très bien,\tcongratulations \U0001f389 ",
    "",
    "The queue at the post office went on and on. " * 60,
]


def write(name: str, rows: list[dict]) -> None:
    (FIXTURES / name).write_text(json.dumps(rows) + "\n")


def shipped(backbone: Path) -> None:
    network = Network.adapted(backbone, load_file("weights/predictors.safetensors"))
    tokenizer = Tokenizer.from_file(str(backbone / "tokenizer.json"))
    tokenizer.enable_truncation(LONGEST_TEXT)
    tokens = [np.array(tokenizer.encode(f" {text.strip()}".rstrip()).ids) for text in TEXTS]
    outputs = predict(network, tokens).astype(float).round(5).tolist()
    write("shipped.json", [{"text": text, "outputs": row} for text, row in zip(TEXTS, outputs, strict=True)])


def tiny(name: str, labels: list[str]) -> BertForSequenceClassification:
    torch.manual_seed(1)
    config = AutoConfig.from_pretrained("fixtures/bertscore/bert", num_hidden_layers=1, initializer_range=0.5)
    config.id2label, config.label2id = dict(enumerate(labels)), None
    model = BertForSequenceClassification(config).eval()
    # Without this, one label would win for every text.
    model.classifier.bias.data[0] = -3
    model.save_pretrained(FIXTURES / name)
    AutoTokenizer.from_pretrained("fixtures/bertscore/bert", use_fast=False).save_pretrained(FIXTURES / name)
    return model


@torch.no_grad()
def replacements() -> None:
    tokenizer = AutoTokenizer.from_pretrained("fixtures/bertscore/bert", use_fast=False)
    models = {"classifier": tiny("classifier", ["None", "Weak", "Strong"]), "regressor": tiny("regressor", ["score"])}
    inputs = [tokenizer(text, truncation=True, return_tensors="pt") for text in TEXTS]
    rows = [
        {"text": text, **{name: model(**encoded).logits[0].tolist() for name, model in models.items()}}
        for text, encoded in zip(TEXTS, inputs, strict=True)
    ]
    write("replacements.json", rows)

    names = ["input_ids", "attention_mask", "token_type_ids"]
    torch.onnx.export(
        tiny("exported", ["None", "Weak", "Strong"]),
        tuple(inputs[0][name] for name in names),
        str(FIXTURES / "exported/model.onnx"),
        input_names=names,
        output_names=["logits"],
        dynamic_axes={name: {0: "texts", 1: "tokens"} for name in names},
        dynamo=False,
    )
    (FIXTURES / "exported/model.safetensors").unlink()


if __name__ == "__main__":
    replacements()
    shipped(Path(sys.argv[1]))
