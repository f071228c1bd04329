"""What the lexicon scripts share: dialeval's own words, word vectors, and DLATK's CSV form."""

import csv
import json
import os
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from training.recipe import ROOT, SENTENCE_ENCODER, checkpoint

# A text's words, with None for each mark of punctuation.
Tokens = list[str | None]


def tokenise(texts: Sequence[str]) -> list[Tokens]:
    """Runs the built TypeScript tokeniser."""
    command = ["node", str(Path(__file__).with_name("tokenise.js"))]
    return json.loads(subprocess.run(command, input=json.dumps(texts).encode(), capture_output=True, check=True).stdout)


def function_words() -> set[str]:
    entries = (ROOT / "lexicons/function-words.dic").read_text().split("%")[2]
    return {line.split("\t")[0] for line in entries.strip().splitlines()}


def encoder_words() -> list[str]:
    """The whole English words of the encoder's vocabulary, commonest first."""
    from transformers import AutoTokenizer

    ids = AutoTokenizer.from_pretrained(checkpoint(SENTENCE_ENCODER)).get_vocab()
    return sorted((word for word in ids if word.isascii() and word.isalpha() and len(word) > 2), key=ids.get)


def embed(texts: Sequence[str]) -> np.ndarray:
    """Unit vectors of short texts. Those already made are kept in the folder named by DIALEVAL_TRAINING_CACHE."""
    cache = Path(os.environ.get("DIALEVAL_TRAINING_CACHE", Path.home() / ".cache/dialeval-training")) / "words.npz"
    known: dict[str, np.ndarray] = {}
    if cache.exists():
        saved = np.load(cache)
        known = dict(zip(saved["texts"].tolist(), saved["vectors"], strict=True))
    missing = sorted(set(texts) - known.keys())
    if missing:
        known.update(encode(missing))
        cache.parent.mkdir(parents=True, exist_ok=True)
        np.savez(cache, texts=list(known), vectors=np.stack(list(known.values())))
    return np.stack([known[text] for text in texts])


def encode(texts: list[str]) -> dict[str, np.ndarray]:
    import torch
    from transformers import AutoModel, AutoTokenizer

    folder = checkpoint(SENTENCE_ENCODER)
    model = AutoModel.from_pretrained(folder).eval()
    by_length: dict[int, list[tuple[str, list[int]]]] = {}
    for text, ids in zip(texts, AutoTokenizer.from_pretrained(folder)(texts)["input_ids"], strict=True):
        by_length.setdefault(len(ids), []).append((text, ids))
    vectors: dict[str, np.ndarray] = {}
    with torch.inference_mode():
        for group in by_length.values():
            for start in range(0, len(group), 256):
                names, ids = zip(*group[start : start + 256], strict=True)
                states = model(torch.tensor(ids)).last_hidden_state.mean(1)
                vectors.update(zip(names, torch.nn.functional.normalize(states).numpy(), strict=True))
    return vectors


def write_lexicon(path: Path, rows: Iterable[tuple[str, str, object]]) -> None:
    """Sorted by term, since dialeval looks words up in the shipped files by binary search."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["term", "category", "weight"])
        writer.writerows(sorted(rows, key=lambda row: row[0]))
