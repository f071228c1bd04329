"""Writes the unrated dialogs to train on, the perturbation checks and iEval, as dialeval input."""

import csv
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from nltk.tokenize import NLTKWordTokenizer

from training.recipe import Size

Dialogs = dict[str, list[str]]
CHECKED_TURNS = 300
LONG_REPLIES = 6
# Shorter utterances, such as greetings, are shared by unrelated dialogs.
TELLING_LETTERS = 30


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf8", newline="") as file:
        return list(csv.DictReader(file))


def empathetic_dialogues(folder: Path) -> Dialogs:
    test = set((folder / "test_conv_ids.txt").read_text().split())
    dialogs = defaultdict(list)
    for path in sorted((folder / "by_emotion").glob("*.csv")):
        for row in read_csv(path):
            if row["Type"] == "utterance" and row["Dialog_ID"] not in test:
                dialogs[row["Dialog_ID"]].append(row["Text"].replace("_comma_", ","))
    return dialogs


def topical_chat(folder: Path) -> Dialogs:
    return {
        name: [said["message"] for said in dialog["content"]]
        for path in sorted(folder.glob("*.json"))
        for name, dialog in json.loads(path.read_text()).items()
    }


def persuasion_for_good(folder: Path) -> Dialogs:
    dialogs = defaultdict(list)
    for row in read_csv(folder / "full_dialog.csv"):
        dialogs[row["B2"]].append(row["Unit"])
    return dialogs


def letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", re.sub(r"^(User|System):", "", text.strip()).lower())


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield from re.split(r"\n|\|\|\|", value)
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


def without_rated(dialogs: Dialogs, rated: set[str]) -> Dialogs:
    """Drops a dialog if a rated set names it, or holds any one of its longer utterances."""
    return {
        name: said
        for name, said in dialogs.items()
        if letters(name) not in rated
        and not any(len(key) >= TELLING_LETTERS and key in rated for key in map(letters, said))
    }


def turns_of(corpus: str, dialogs: Dialogs) -> Iterator[dict]:
    for name, said in dialogs.items():
        for place in range(1, len(said)):
            yield {
                "system": corpus,
                "dialog": name,
                "context": said[max(0, place - 4) : place],
                "response": said[place],
            }


def human_turns(path: Path) -> list[dict]:
    """A rated set's contexts with their human references. No rating is read."""
    references = {item["context"]: item["reference"][0] for item in json.loads(path.read_text())}
    return [
        {"dialog": str(place), "context": context.strip().split("\n"), "response": reference}
        for place, (context, reference) in enumerate(references.items())
    ]


def tokenised(text: str) -> str:
    sentences = re.split(r"(?<=[.!?]) ", text.lower())
    return " ".join(token for sentence in sentences for token in NLTKWordTokenizer().tokenize(sentence))


def perturbed(corpus: str, turns: list[dict], size: Size, rng: random.Random) -> Iterator[dict]:
    for place, turn in enumerate(rng.sample(turns, min(len(turns), CHECKED_TURNS, size.items))):
        context, response = turn["context"], turn["response"]
        words = response.split()
        forms = {
            "true": (context, response),
            "empty": (context, ""),
            "copied": (context, context[-1]),
            "shuffled": (context, " ".join(rng.sample(words, len(words)))),
            "other": (context, rng.choice([other for other in turns if other["dialog"] != turn["dialog"]])["response"]),
            "tripled": (context, " ".join([response] * 3)),
            "tokenised": ([tokenised(said) for said in context], tokenised(response)),
        }
        for form, (before, text) in forms.items():
            yield {"system": form, "dialog": f"{corpus}/{place}", "context": before, "response": text}


def long_replies(path: Path, rng: random.Random) -> Iterator[dict]:
    """Replies of 600 words, made of essays in the order of their articles; the essay before is the prompt."""
    essays = [row["essay"] for row in sorted(read_csv(path), key=lambda row: int(row["article_id"]))]
    for start in rng.sample(range(len(essays) - 20), LONG_REPLIES):
        words = " ".join(essays[start + 1 : start + 20]).split()[:600]
        loop = words[: rng.choice((5, 10, 20, 50))]
        endings = {"true": words[400:], "shuffled": rng.sample(words[400:], 200), "looped": (loop * 40)[:200]}
        for form, ending in endings.items():
            response = " ".join(words[:400] + ending)
            yield {"system": form, "dialog": str(start), "context": [essays[start]], "response": response}


def ieval_rows(path: Path) -> Iterator[dict]:
    """iEval in a shape that dialeval reads: each chat with its overall rating and its empathy."""
    for person, answers in enumerate(json.loads(path.read_text())):
        for mood in ("positive", "negative"):
            for bot in ("Pink", "Purple", "Yellow", "Green"):
                chat = answers[mood][bot]
                said = chat["chat_log"].removeprefix("- ").split("\n- ")
                messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(said)]
                ratings = {"overall": chat["Rating"], "empathy": (chat["EU"] + chat["ER"]) / 2}
                yield {"system": bot, "dialog": f"{person}/{mood}", "messages": messages, "ratings": ratings}


def write(path: Path, rows: Iterable[dict]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def write_inputs(data: Path, work: Path, size: Size) -> None:
    rng = random.Random(0)
    rated = {
        letters(text) for path in data.glob("rated/**/*.json") for text in strings_in(json.loads(path.read_text()))
    }
    training: list[dict] = []
    checks: list[dict] = []
    for corpus, read in {
        "empathetic-dialogues": empathetic_dialogues,
        "topical-chat": topical_chat,
        "persuasion-for-good": persuasion_for_good,
    }.items():
        everything = read(data / "train" / corpus)
        dialogs = without_rated(everything, rated)
        held_out = {name: dialogs.pop(name) for name in rng.sample(sorted(dialogs), len(dialogs) // 25)}
        dialogs = dict(size.sample(list(dialogs.items())))
        print(f"{corpus}: {len(everything)} dialogs, {len(dialogs)} to train on, {len(held_out)} held out")
        training += turns_of(corpus, dialogs)
        checks += perturbed(corpus, list(turns_of(corpus, held_out)), size, rng)
    for corpus in ("dailydialog-zhao", "persona-zhao"):
        checks += perturbed(corpus, human_turns(data / f"rated/dstc10-dev/{corpus}_eval.json"), size, rng)
    write(work / "training.jsonl", training)
    write(work / "checks.jsonl", checks)
    write(work / "long.jsonl", long_replies(data / "train/empathic-reactions/messages.csv", rng))
    write(work / "ieval.jsonl", ieval_rows(data / "rated/ieval/ieval_data.json"))
