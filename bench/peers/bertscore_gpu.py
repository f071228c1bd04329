"""Times BERTScore in PyTorch on the workload in the GPU kit's result, and adds the times to that file.

It takes the steps of the bert-score package, which a borrowed machine may lack: texts sorted by length are encoded in
padded batches, their states go to the host, and batches of pairs go back to the device to be matched. As on dialeval's
side, loading the model and tokenizing are not timed.

Usage: bertscore_gpu.py RESULT_FILE
"""

import json
import sys
import time
from pathlib import Path

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import RobertaConfig, RobertaModel

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
BATCH_SIZES = [64, 16, 256, 1024]
PADDING = 1


@torch.no_grad()
def score(model: RobertaModel, texts: list[torch.Tensor], batch_size: int) -> float:
    """Gives the mean F1. Each response in `texts` is followed by its reference."""
    order = sorted(range(len(texts)), key=lambda text: -len(texts[text]))
    states = {}
    for start in range(0, len(order), batch_size):
        batch = order[start : start + batch_size]
        ids = pad_sequence([texts[text] for text in batch], batch_first=True, padding_value=PADDING).to(DEVICE)
        hidden = model(ids, attention_mask=ids != PADDING).last_hidden_state.cpu()
        states.update({text: hidden[row, : len(texts[text])] for row, text in enumerate(batch)})

    scores = []
    for start in range(0, len(texts), 2 * batch_size):
        end = min(start + 2 * batch_size, len(texts))
        sides = [[states[text] for text in range(start + side, end, 2)] for side in (0, 1)]
        padded = [pad_sequence(side, batch_first=True).to(DEVICE) for side in sides]
        responses, references = (torch.nn.functional.normalize(side, dim=2, eps=1e-4) for side in padded)
        cosines = responses @ references.transpose(1, 2)
        lengths = [torch.tensor([len(text) for text in side], device=DEVICE) for side in sides]
        precision, recall = (cosines.amax(2 - side).sum(1) / lengths[side] for side in (0, 1))
        scores.append((2 * precision * recall / (precision + recall)).cpu())
    return float(torch.cat(scores).float().mean())


def main(path: Path) -> None:
    result = json.loads(path.read_text())
    workload = result["workload"]
    config = RobertaConfig(
        vocab_size=workload["vocabulary"],
        hidden_size=workload["hidden"],
        intermediate_size=4 * workload["hidden"],
        num_attention_heads=workload["heads"],
        num_hidden_layers=workload["layer"],
    )
    model = RobertaModel(config, add_pooling_layer=False).eval().to(DEVICE)
    texts = [torch.randint(5, config.vocab_size, (length,)) for pair in workload["lengths"] for length in pair]
    card = torch.cuda.get_device_name() if DEVICE == "cuda" else "cpu"
    result["pytorch"] = {"version": torch.__version__, "device": card, "trials": []}
    precisions = {"fp32": torch.float32} | ({"fp16": torch.float16} if DEVICE == "cuda" else {})
    for precision, dtype in precisions.items():
        score(model.to(dtype), texts[:16], 8)
        for batch_size in BATCH_SIZES:
            start = time.perf_counter()
            score(model, texts, batch_size)
            trial = {"precision": precision, "batch_size": batch_size, "seconds": time.perf_counter() - start}
            print(f"PyTorch on {card}: {trial}", flush=True)
            result["pytorch"]["trials"].append(trial)
            path.write_text(json.dumps(result))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
