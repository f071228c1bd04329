"""Scores JSON Lines files with the bert-score package, on a GPU if there is one, and prints rows as dialeval does.

Where the package is missing, as on a borrowed machine, this takes its steps: distinct texts are sorted by length and
encoded in padded batches, their states go to the host, and batches of pairs go back to the device to be matched.

Usage: bertscore_gpu.py MODEL_FOLDER LAYER FILE...
"""

import json
import sys
from importlib.util import find_spec
from pathlib import Path

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
# The package's default.
BATCH_SIZE = 64


def by_package(folder: str, layer: int, responses: list[str], references: list[str]) -> list[float]:
    import bert_score

    return bert_score.score(responses, references, model_type=folder, num_layers=layer, device=DEVICE)[2].tolist()


@torch.no_grad()
def by_steps(folder: str, layer: int, responses: list[str], references: list[str]) -> list[float]:
    model = AutoModel.from_pretrained(folder, num_hidden_layers=layer, add_pooling_layer=False).eval().to(DEVICE)
    tokenizer = AutoTokenizer.from_pretrained(folder, add_prefix_space=True)
    texts = sorted({*responses, *references}, key=lambda text: -len(text.split()))
    states = {}
    for start in range(0, len(texts), BATCH_SIZE):
        batch = texts[start : start + BATCH_SIZE]
        ids = [torch.tensor(tokenizer.encode(text)) for text in batch]
        padded = pad_sequence(ids, batch_first=True, padding_value=tokenizer.pad_token_id).to(DEVICE)
        hidden = model(padded, attention_mask=padded != tokenizer.pad_token_id).last_hidden_state.cpu()
        states.update({text: hidden[row, : len(ids[row])] for row, text in enumerate(batch)})

    scores: list[float] = []
    for start in range(0, len(responses), BATCH_SIZE):
        sides = [[states[text] for text in side[start : start + BATCH_SIZE]] for side in (responses, references)]
        first, second = (
            torch.nn.functional.normalize(pad_sequence(side, batch_first=True).to(DEVICE), dim=2) for side in sides
        )
        cosines = first @ second.transpose(1, 2)
        # The opening and closing tokens can be matched, but have no weight of their own.
        weights = [
            [torch.tensor([0.0, *[1 / (len(text) - 2)] * (len(text) - 2), 0.0]) for text in side] for side in sides
        ]
        precision, recall = (
            (cosines.amax(2 - side) * pad_sequence(weights[side], batch_first=True).to(DEVICE)).sum(1)
            for side in (0, 1)
        )
        scores += (2 * precision * recall / (precision + recall)).tolist()
    return scores


def main(folder: str, layer: str, *files: str) -> None:
    rows = [json.loads(line) for file in files for line in Path(file).read_text().splitlines()]
    name, score = ("bert-score", by_package) if find_spec("bert_score") else ("bert-score's steps", by_steps)
    values = score(folder, int(layer), [row["response"] for row in rows], [row["reference"] for row in rows])
    card = torch.cuda.get_device_name() if DEVICE == "cuda" else "the CPU"
    program = f"{name} with PyTorch {torch.__version__} on {card}"
    print(json.dumps({"program": program, "rows": [{"scores": {"bertscore": value}} for value in values]}))


if __name__ == "__main__":
    main(*sys.argv[1:])
