"""The examples as arrays: tokens in three spellings, targets, and what is measured on them."""

import random
import re
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from training.predictors.network import MECHANISM_OUTPUTS, OUTPUTS, TRAIT_OUTPUTS, WIDTH
from training.predictors.packing import LONGEST_TEXT
from training.predictors.splits import MECHANISMS, TRAITS, Example, further_text, labelled
from training.recipe import Size

AS_WRITTEN, LOWER_CASED, RESPELLED = range(3)


def respelled(example: Example) -> str:
    """Lower-cased tokens, as many systems write; but intent's text, which is lower-cased, mostly gets capitals."""
    if example.source == "intent" and len(example.text) % 3:
        return re.sub(r"^\w|\bi\b", lambda match: match[0].upper(), example.text)
    return " ".join(re.sub(r'([.,!?;:()"])', r" \1 ", example.text.lower()).split())


class Corpus:
    def __init__(self, data: Path, backbone: Path, seed: int, size: Size) -> None:
        splits = labelled(data)
        splits["train"] += further_text(data, splits, random.Random(seed))
        splits = {split: size.sample(examples, lambda example: example.source) for split, examples in splits.items()}
        self.examples = [example for examples in splits.values() for example in examples]
        self.split = np.array([split for split, examples in splits.items() for _ in examples])
        self.source = np.array([example.source for example in self.examples])
        self.tokenizer = Tokenizer.from_file(str(backbone / "tokenizer.json"))
        self.tokenizer.enable_truncation(LONGEST_TEXT)
        self.tokens = [
            self.encode([example.text for example in self.examples]),
            self.encode([example.text.lower() for example in self.examples]),
            self.encode([respelled(example) for example in self.examples]),
        ]
        self.known = np.array([[task in example.labels for task in OUTPUTS] for example in self.examples])
        self.gold = np.zeros((len(self.examples), WIDTH), np.float32)
        for row, example in zip(self.gold, self.examples, strict=True):
            for task, label in example.labels.items():
                if task in ("emotion", "intent"):
                    row[OUTPUTS[task].start + int(label)] = 1
                else:
                    row[OUTPUTS[task]] = label
        traits = self.gold[self.where("train", "response", "reference"), TRAIT_OUTPUTS]
        self.trait_mean, self.trait_spread = traits.mean(0), traits.std(0)
        self.gold[:, TRAIT_OUTPUTS] = (self.gold[:, TRAIT_OUTPUTS] - self.trait_mean) / self.trait_spread

    def encode(self, texts: list[str]) -> list[np.ndarray]:
        """With a space in front, as BERTScore has it, so that both can share the frozen layers."""
        return [np.array(text.ids) for text in self.tokenizer.encode_batch_fast([f" {text}" for text in texts])]

    def where(self, split: str, *sources: str) -> np.ndarray:
        return np.flatnonzero((self.split == split) & np.isin(self.source, sources))

    def rationales(self, index: int) -> np.ndarray:
        """For each token and mechanism, whether the token is in a rationale."""
        text = f" {self.examples[index].text}"
        ends = np.array([end for _, end in self.tokenizer.encode(text).offsets])
        marks = np.zeros((len(ends), len(MECHANISMS)), np.float32)
        for column, task in enumerate(MECHANISMS):
            for passage in self.examples[index].rationales.get(task, []):
                if found := re.search(r"\s*".join(map(re.escape, passage.split())), text):
                    marks[(ends > found.start()) & (ends <= found.end()), column] = 1
        return marks

    def measure(self, predictions: np.ndarray, split: str) -> dict[str, float]:
        """Accuracy, or for a trait Pearson's r on responses. `predictions` has a row for every example."""
        results = {}
        for column, (task, part) in enumerate(OUTPUTS.items()):
            rows = (self.split == split) & self.known[:, column] & (self.source != "reference")
            ours, gold = predictions[rows, part], self.gold[rows, part]
            if task in TRAITS:
                value = np.corrcoef(ours[:, 0], gold[:, 0])[0, 1]
            elif task in MECHANISMS:
                value = np.mean((ours > 0.5) == gold)
            else:
                value = np.mean(ours.argmax(1) == gold.argmax(1))
            results[task] = round(float(value), 4)
        return results


def probabilities(outputs: np.ndarray) -> np.ndarray:
    """Outputs in the form of targets."""
    result = outputs.copy()
    for part in (OUTPUTS["emotion"], OUTPUTS["intent"]):
        odds = np.exp(outputs[:, part] - outputs[:, part].max(1, keepdims=True))
        result[:, part] = odds / odds.sum(1, keepdims=True)
    result[:, MECHANISM_OUTPUTS] = 1 / (1 + np.exp(-outputs[:, MECHANISM_OUTPUTS]))
    return result
