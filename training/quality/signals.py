"""Runs the models over views, as the product does but in PyTorch, and saves one array per signal."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

from training.quality.judge import DEVICE, PADDING, Encoding, Judge, padded
from training.recipe import ROBERTA_BASE, SENTENCE_ENCODER, checkpoint

LANGUAGE_MODEL = "distilbert/distilgpt2"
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


def judged(views: list[dict], backbone: Path, adapter: Path) -> dict[str, np.ndarray]:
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


def cosines(pairs: list[tuple[str, str]], folder: Path) -> np.ndarray:
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder).float().to(DEVICE)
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


def likelihoods(pairs: list[tuple[str, str]], folder: Path) -> np.ndarray:
    """The summed log-probability and the number of each response's tokens, after its prompt and a line break.

    Unlike the product, this reads one window only.
    """
    tokenizer, model = (
        AutoTokenizer.from_pretrained(folder),
        AutoModelForCausalLM.from_pretrained(folder).float().to(DEVICE),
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


@torch.no_grad()
def save_signals(views: list[dict], adapter: Path, path: Path) -> None:
    pairs = [((view["prompt"] or "").strip(), view["response"].strip()) for view in views]
    torch.set_float32_matmul_precision("high")
    np.savez(
        path,
        am=cosines(pairs, checkpoint(SENTENCE_ENCODER)),
        fm=likelihoods(pairs, checkpoint(LANGUAGE_MODEL)),
        **judged(views, checkpoint(ROBERTA_BASE), adapter),
    )
