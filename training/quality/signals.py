"""Runs the models over views, as the product does but in PyTorch, and saves one array per signal."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from judge import DEVICE, PADDING, Encoding, Judge, padded
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

BATCH_TOKENS = 8192
SENTENCE_TOKENS = 254
PROMPT_TOKENS = 256


def run(rows: list[list[int]], padding: int, model: Callable[[torch.Tensor, torch.Tensor], torch.Tensor]) -> list:
    """A model's output for each row, computed in batches of similar length."""
    order = sorted(range(len(rows)), key=lambda place: -len(rows[place]))
    outputs: list = [None] * len(rows)
    while order:
        size = max(1, BATCH_TOKENS // len(rows[order[0]]))
        batch, order = order[:size], order[size:]
        ids, mask = padded([rows[place] for place in batch], padding)
        for place, output in zip(batch, model(ids.to(DEVICE), mask.to(DEVICE)).cpu().numpy(), strict=True):
            outputs[place] = output
    return outputs


def judged(views: list[dict], backbone: str, adapter: Path) -> dict[str, np.ndarray]:
    """The heads' logits for every window, with the history and alone."""
    judge, encode = Judge(backbone), Encoding(backbone)
    judge.load(adapter)
    judge.to(DEVICE).eval()
    windows = [(view["history"], window) for view in views for window in view["windows"]]
    with torch.nn.utils.parametrize.cached():
        return {
            "paired": np.array(run([encode(history, window) for history, window in windows], PADDING, judge)),
            "alone": np.array(run([encode([], window) for _, window in windows], PADDING, judge)),
        }


def cosines(pairs: list[tuple[str, str]], name: str) -> np.ndarray:
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).float().to(DEVICE)
    texts = list({text for pair in pairs for text in pair})
    owners, rows = [], []
    for text, ids in zip(texts, tokenizer(texts, add_special_tokens=False)["input_ids"], strict=True):
        for start in range(0, max(1, len(ids)), SENTENCE_TOKENS):
            owners.append(text)
            rows.append([tokenizer.cls_token_id, *ids[start : start + SENTENCE_TOKENS], tokenizer.sep_token_id])
    sums: dict[str, np.ndarray] = {}
    states = run(rows, 0, lambda ids, mask: (model(ids, attention_mask=mask)[0] * mask[..., None]).sum(1))
    for text, state in zip(owners, states, strict=True):
        sums[text] = sums.get(text, 0) + state
    unit = {text: total / np.linalg.norm(total) for text, total in sums.items()}
    return np.array([unit[first] @ unit[second] for first, second in pairs])


def likelihoods(pairs: list[tuple[str, str]], name: str) -> np.ndarray:
    """The summed log-probability and the number of each response's tokens, after its prompt and a line break.

    Unlike the product, this reads one window only.
    """
    tokenizer, model = (
        AutoTokenizer.from_pretrained(name),
        AutoModelForCausalLM.from_pretrained(name).float().to(DEVICE),
    )
    prompts = tokenizer([prompt and f"{prompt}\n" for prompt, _ in pairs])["input_ids"]
    prompts = [[tokenizer.eos_token_id, *ids[-PROMPT_TOKENS:]] for ids in prompts]
    responses = [ids[: 1023 - PROMPT_TOKENS] for ids in tokenizer([response for _, response in pairs])["input_ids"]]

    def log_probabilities(ids: torch.Tensor, _: torch.Tensor) -> torch.Tensor:
        return model(ids).logits[:, :-1].log_softmax(-1).gather(2, ids[:, 1:, None])[..., 0]

    rows = run([prompt + response for prompt, response in zip(prompts, responses, strict=True)], 0, log_probabilities)
    return np.array(
        [
            (row[len(prompt) - 1 :][: len(response)].sum(), len(response))
            for row, prompt, response in zip(rows, prompts, responses, strict=True)
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("views", type=Path)
    parser.add_argument("adapter", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--backbone", default="FacebookAI/roberta-base")
    parser.add_argument("--encoder", default="sentence-transformers/all-MiniLM-L6-v2")
    parser.add_argument("--language-model", default="distilbert/distilgpt2")
    args = parser.parse_args()
    views = [json.loads(line) for line in args.views.read_text().splitlines()]
    pairs = [((view["prompt"] or "").strip(), view["response"].strip()) for view in views]
    torch.set_grad_enabled(False)
    torch.set_float32_matmul_precision("high")
    signals = judged(views, args.backbone, args.adapter)
    np.savez(args.out, am=cosines(pairs, args.encoder), fm=likelihoods(pairs, args.language_model), **signals)


if __name__ == "__main__":
    main()
