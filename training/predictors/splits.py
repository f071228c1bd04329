"""The labelled splits of the eight predictors, and the unlabelled text that their teachers label."""

import csv
import hashlib
import random
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

MECHANISMS = {"er": "emotional-reactions", "ip": "interpretations", "ex": "explorations"}
TRAITS = {"extraversion": "big5", "introversion": "mbti_i", "thinking": "mbti_t"}
NATURALLY_CASED_SYSTEMS = ("StyEmp", "dialogpt", "chatgpt_causality")
EMOTIONS = 32


@dataclass
class Example:
    text: str
    source: str
    labels: dict[str, float] = field(default_factory=dict)
    # The passages for which EPITOME's annotators gave each label.
    rationales: dict[str, list[str]] = field(default_factory=dict)


Splits = dict[str, list[Example]]


def key(text: str) -> str:
    """What two spellings of one text have in common."""
    return re.sub(r"[\W_]", "", text.lower())


def lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").strip().split("\n")


def records(path: Path, skip: int = 0) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        for _ in range(skip):
            next(file)
        return list(csv.DictReader(file))


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+", text.strip())


def emotions_and_intents(data: Path, split: str) -> Iterable[Example]:
    for line in lines(data / "train/empathetic-intents" / f"{split}.txt"):
        number, text = line.split("<SEP>", 1)
        task, label = ("emotion", int(number)) if int(number) < EMOTIONS else ("intent", int(number) - EMOTIONS)
        yield Example(text.strip(), task, {task: label})


def mechanisms(data: Path) -> Splits:
    """StyEmp's split of EPITOME, in file order; level 1 or 2 is positive."""
    splits: Splits = defaultdict(list)
    files = {task: records(data / f"train/epitome/{name}-reddit.csv") for task, name in MECHANISMS.items()}
    for split, rows in {"train": range(2313), "valid": range(2313, 2467), "test": range(2467, 3084)}.items():
        for index in rows:
            # The three files hold the same responses, but for their spacing.
            example = Example(files["er"][index]["response_post"].strip(), "mechanisms")
            for task, file in files.items():
                example.labels[task] = int(file[index]["level"] != "0")
                example.rationales[task] = [part for part in file[index]["rationales"].split("|") if part.strip()]
            splits[split].append(example)
    return splits


def turn_of(row: dict[str, str]) -> str:
    """A turn is known by how its reference starts: the files differ in row numbers, and in how references end."""
    return key(row.get("true") or row["TRUE"])[:20]


def split_of(turn: str) -> str:
    bucket = int(hashlib.sha256(turn.encode()).hexdigest(), 16) % 20
    return "test" if bucket < 2 else "valid" if bucket < 3 else "train"


def traits(data: Path) -> Splits:
    """The StyEmp authors' predictions, with no turn and no text in two splits. No other label of theirs is read."""
    files = [records(data / f"styemp-results/{system}.csv", skip=2) for system in NATURALLY_CASED_SYSTEMS]
    in_all = set.intersection(*({turn_of(row) for row in file} for file in files))
    found: dict[str, dict[str, Example]] = defaultdict(dict)
    for row in (row for file in files for row in file if turn_of(row) in in_all):
        sides = ((row.get("true") or row["TRUE"], "t", "reference"), (row["generated"], "g", "response"))
        for text, side, source in sides:
            labels = {trait: float(row[f"{column}_{side}"]) for trait, column in TRAITS.items()}
            found[split_of(turn_of(row))].setdefault(text.strip(), Example(text.strip(), source, labels))
    splits: Splits = {}
    taken = {""}
    for split in ("test", "valid", "train"):
        splits[split] = [example for example in found[split].values() if key(example.text) not in taken]
        taken |= {key(example.text) for example in splits[split]}
    return splits


def labelled(data: Path) -> Splits:
    parts = (mechanisms(data), traits(data))
    return {
        split: [*emotions_and_intents(data, split), *parts[0][split], *parts[1][split]]
        for split in ("train", "valid", "test")
    }


def dialog_text(data: Path) -> Iterable[Example]:
    """EmpatheticDialogues' training dialogs. A speaker's opening retells the situation, and so has its emotion."""
    folder = data / "train/empathetic-dialogues"
    held_out = {*lines(folder / "valid_conv_ids.txt"), *lines(folder / "test_conv_ids.txt")}
    for emotion, path in enumerate(sorted(folder.glob("by_emotion/*.csv"))):
        opened = set()
        for row in records(path):
            dialog, text = row["Dialog_ID"], row["Text"].strip()
            if dialog in held_out or row["Type"] != "utterance":
                continue
            if dialog not in opened:
                opened.add(dialog)
                yield Example(text, "opening", {"emotion": emotion})
            else:
                yield Example(text, row["Actor"])
            if row["Actor"] == "listener":
                yield Example(sentences(text)[-1], "listener")
                yield Example(sentences(text)[0], "listener")


def recombined(examples: list[Example], count: int, rng: random.Random) -> Iterable[Example]:
    """Runs of sentences from one or two responses: more text of the kind that EPITOME has little of."""
    responses = [sentences(example.text) for example in examples]
    for _ in range(count):
        chosen: list[str] = []
        for response in rng.sample(responses, rng.choice((1, 2))):
            start = rng.randrange(len(response))
            chosen += response[start : start + rng.randint(1, 4)]
        yield Example(" ".join(chosen), "recombined")


def further_text(data: Path, splits: Splits, rng: random.Random) -> list[Example]:
    """Training text beyond the labelled splits, without any text that is in one of them."""
    comments = [line.split("\t")[0] for line in lines(data / "train/goemotions/train.tsv")]
    candidates = [
        *dialog_text(data),
        *recombined([example for example in splits["train"] if example.source == "mechanisms"], 20_000, rng),
        *(Example(text, "comment") for text in rng.sample(comments, 12_000)),
    ]
    taken = {""} | {key(example.text) for examples in splits.values() for example in examples}
    kept = []
    for example in candidates:
        if key(example.text) not in taken:
            taken.add(key(example.text))
            kept.append(example)
    return kept
