"""Makes OUT/off-topic.json, which docs/reply-models-card.md describes. It reads with the shipped sentence model."""

import json
import random
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.recipe import DATA, ROOT, Size, training_parser
from training.replies.written import FOLDER, written

NETWORKS, UNITS, STEPS, DECAY = 4, 8, 600, 1e-3
CHATS, CHAT_TURNS, CHAT_WEIGHT = 60, 6, 0.25
# The weight of the right reply, against 1 for all of a turn's wrong ones: most replies that are scored are right.
RIGHT_WEIGHT = 1.5

Dialog = list[tuple[str, str]]


@dataclass(frozen=True)
class Example:
    row: dict[str, Any]
    is_off_topic: bool
    weight: float
    field: int


def written_fields() -> list[list[Dialog]]:
    """The dialogs of each invented company."""

    def turn(line: str) -> tuple[str, str]:
        prompt, reply = line.split(" => ")
        return prompt, reply.replace("\\n", "\n")

    fields = [field.split("\n", 1)[1] for field in f"\n{(FOLDER / 'dialogs.txt').read_text()}".split("\n# ")[1:]]
    return [[list(map(turn, dialog.splitlines())) for dialog in field.strip().split("\n\n")] for field in fields]


def chats() -> list[Dialog]:
    dialogs = list(json.loads((DATA / "train/topical-chat/valid_freq.json").read_text()).values())[:CHATS]
    said = [[each["message"] for each in dialog["content"][: 2 * CHAT_TURNS]] for dialog in dialogs]
    return [list(zip(texts[::2], texts[1::2], strict=True)) for texts in said]


def replies_to(
    dialog: Dialog, place: int, others: list[str], pleasantries: list[str], chance: random.Random
) -> Iterator[tuple[str, list[str], bool, float]]:
    """The right reply to a turn and wrong ones, each with its knowledge, whether it is wrong, and its weight."""
    _, right = dialog[place]
    if right.startswith("~"):
        # A mere pleasantry is all that this turn needs.
        yield chance.choice(pleasantries), [], False, 0.2
    else:
        yield " ".join(chance.sample(pleasantries, chance.choice((1, 2, 3)))), [], True, 0.25
    right = right.lstrip("~")
    yield right, [], False, 0.7 * RIGHT_WEIGHT
    yield f"{chance.choice(pleasantries)} {right} {chance.choice(pleasantries)}", [], False, 0.25 * RIGHT_WEIGHT
    yield right, [right], False, 0.05 * RIGHT_WEIGHT
    own = [reply for _, reply in dialog if reply.lstrip("~") != right and not reply.startswith("~")]
    for reply in chance.sample(own, min(2, len(own))):
        yield reply, [], True, 0.12
    for reply in chance.sample(others, 4):
        yield reply, [], True, 0.1
    yield f"{chance.choice(pleasantries)} {chance.choice(others)}", [], True, 0.05
    passages = chance.sample([right, *chance.sample(others, 2)], chance.choice((2, 3)))
    yield " ".join(passages), passages, True, 0.05
    passage = chance.choice(others)
    yield passage, [passage], True, 0.05


def examples_of(size: Size, chance: random.Random) -> Iterator[Example]:
    pleasantries = chance.sample(written("pleasantries", chance), 150)
    fields = [*written_fields(), chats()]
    for field, dialogs in enumerate(fields):
        scale = CHAT_WEIGHT if dialogs is fields[-1] else 1
        for dialog in size.sample(dialogs):
            others = [reply for other in dialogs if other is not dialog for _, reply in other if reply[0] != "~"]
            for place, (prompt, _) in enumerate(dialog):
                context = [*(text.lstrip("~") for turn in dialog[:place] for text in turn), prompt]
                for reply, knowledge, is_wrong, weight in replies_to(dialog, place, others, pleasantries, chance):
                    row = {"context": context, "response": reply, "knowledge": knowledge}
                    yield Example(row, is_wrong, scale * weight, field)


def cues_of(examples: list[Example], out: Path) -> tuple[list[str], Tensor]:
    rows = out / "topic-rows.jsonl"
    rows.write_text("".join(f"{json.dumps(example.row)}\n" for example in examples))
    lines = subprocess.check_output(["node", ROOT / "training/replies/topic-cues.js", rows], text=True).splitlines()
    cues = [json.loads(line) for line in lines]
    return list(cues[0]), torch.tensor([list(each.values()) for each in cues])


def fit(cues: Tensor, examples: list[Example], size: Size) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The mean of a few networks, as one: the weights and the biases of its hidden units, and then of its output."""
    mean, spread = cues.mean(0), cues.std(0).clamp(min=0.01)
    targets = torch.tensor([float(example.is_off_topic) for example in examples])
    weights = torch.tensor([example.weight for example in examples])
    parts = []
    for _ in range(min(NETWORKS, size.copies)):
        inner, outer = nn.Linear(len(mean), UNITS), nn.Linear(UNITS, 1)
        optimiser = torch.optim.Adam([*inner.parameters(), *outer.parameters()], 0.02, weight_decay=DECAY)
        for _ in range(min(STEPS, size.steps)):
            optimiser.zero_grad()
            logits = outer(inner((cues - mean) / spread).relu())[:, 0]
            functional.binary_cross_entropy_with_logits(logits, targets, weights / weights.mean()).backward()
            optimiser.step()
        parts.append((inner.weight / spread, inner.bias - inner.weight @ (mean / spread), outer.weight[0], outer.bias))
    hidden, biases, outputs, offsets = (torch.cat(each).detach() for each in zip(*parts, strict=True))
    return hidden, biases, outputs / len(parts), offsets.mean()


if __name__ == "__main__":
    flags = training_parser(__doc__).parse_args()
    torch.manual_seed(flags.seed)
    chosen = list(examples_of(flags.size, random.Random(flags.seed)))
    names, values = cues_of(chosen, flags.out)
    *layers, bias = (each.double().round(decimals=4).tolist() for each in fit(values, chosen, flags.size))
    units = [dict(zip(("weights", "bias", "output"), unit, strict=True)) for unit in zip(*layers, strict=True)]
    (flags.out / "off-topic.json").write_text(json.dumps({"cues": names, "units": units, "bias": bias}) + "\n")
