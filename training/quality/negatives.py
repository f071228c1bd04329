"""Makes labelled examples from unrated turns: each true response, and worse ones made from it or found elsewhere."""

import random
import re
from collections import Counter, defaultdict
from typing import NamedTuple

# What each kind of example teaches the heads topic, relevance, fit and fluency; None teaches a head nothing.
LABELS: dict[str, tuple[int | None, ...]] = {
    "true": (1, 1, 1, None),
    "random": (0, 0, 0, None),
    "similar": (None, 0, 0, None),
    "generic": (None, None, 0, None),
    "copied": (None, 0, 0, None),
    "misplaced": (1, None, 0, None),
    "derailed": (None, None, 0, None),
    "corrupted": (None, None, 0, None),
    "fluent": (None, None, None, 1),
    "disfluent": (None, None, None, 0),
}
LONGEST_WORDS = 64


class Example(NamedTuple):
    history: list[str]
    response: str
    kind: str


def sentences_of(text: str) -> list[str]:
    return re.split(r"(?<=[.!?]) ", text)


def words_of(text: str) -> list[str]:
    return re.findall(r"[\w']+", text)


class Sampler:
    def __init__(self, views: list[dict], seed: int) -> None:
        self.rng = random.Random(seed)
        self.turns = [view for view in views if view["windows"] and view["history"][-1]]
        self.by_corpus = defaultdict(list)
        self.by_dialog = defaultdict(list)
        self.by_word = defaultdict(list)
        for turn in self.turns:
            self.by_corpus[turn["system"]].append(turn)
            self.by_dialog[turn["dialog"]].append(turn)
            for word in set(words_of(turn["windows"][0])):
                self.by_word[word].append(turn)
        counts = Counter(sentence for turn in self.turns for sentence in sentences_of(turn["windows"][0]))
        self.commonplaces = [sentence for sentence, _ in counts.most_common(1500) if len(words_of(sentence)) > 1]

    def examples(self, turn: dict) -> list[Example]:
        rng = self.rng
        history = turn["history"][-rng.choice((1, 2, 2, 3, 4, 4, 4, 4)) :]
        true = self.response_of(turn)
        found = [("true", true), ("random", self.elsewhere(turn)), ("similar", self.similar(turn))]
        makers = {
            "random": lambda: self.elsewhere(turn),
            "generic": lambda: " ".join(rng.sample(self.commonplaces, rng.choice((1, 1, 2)))),
            "copied": lambda: self.copied(history),
            "misplaced": lambda: self.misplaced(turn),
            "derailed": lambda: f"{sentences_of(true)[0]} {sentences_of(self.elsewhere(turn))[-1]}",
            "corrupted": lambda: self.corrupted(true),
        }
        found += [(kind, makers[kind]()) for kind in rng.choices(list(makers), (3, 2, 2, 3, 1, 2), k=2)]
        made = [Example(history, text, kind) for kind, text in found if text and (kind == "true" or text != true)]
        made.append(Example([], true, "fluent"))
        if (broken := self.corrupted(true)) != true:
            made.append(Example([], broken, "disfluent"))
        return [example._replace(response=self.restyled(example.response)) for example in made]

    def restyled(self, text: str) -> str:
        """Varies the last full stop, by which a model could otherwise tell one writer from another."""
        text = " ".join(text.split()[:LONGEST_WORDS])
        if self.rng.random() < 0.3:
            return f"{text}." if text[-1].isalnum() else text.rstrip(".") or text
        return text

    def response_of(self, turn: dict) -> str:
        """Sometimes only the opening sentences, since systems say less than people do."""
        sentences = sentences_of(turn["windows"][0])
        opening = " ".join(sentences[: self.rng.randint(1, len(sentences))])
        return opening if self.rng.random() < 0.3 and len(opening.split()) > 3 else turn["windows"][0]

    def from_another_dialog(self, turn: dict, pool: list[dict]) -> str:
        other = self.rng.choice(pool)
        return "" if other["dialog"] == turn["dialog"] else self.response_of(other)

    def elsewhere(self, turn: dict) -> str:
        return self.from_another_dialog(turn, self.by_corpus[turn["system"]] if self.rng.random() < 0.9 else self.turns)

    def similar(self, turn: dict) -> str:
        """A response from another dialog that shares one of the context's rarer words."""
        words = {word for word in words_of(" ".join(turn["history"][-2:])) if len(self.by_word.get(word, ())) > 5}
        rare = sorted(words, key=lambda word: (len(self.by_word[word]), word))[:4]
        return self.from_another_dialog(turn, self.by_word[self.rng.choice(rare)]) if rare else ""

    def copied(self, history: list[str]) -> str:
        said = history[-1] if self.rng.random() < 0.5 else self.rng.choice(history)
        return said if self.rng.random() < 0.6 else max(sentences_of(said), key=len)

    def misplaced(self, turn: dict) -> str:
        others = [other for other in self.by_dialog[turn["dialog"]] if other is not turn]
        return self.response_of(self.rng.choice(others)) if others else ""

    def corrupted(self, text: str) -> str:
        rng = self.rng
        words = text.split()
        start = rng.randrange(len(words))
        end = min(len(words), start + rng.randint(2, 6))
        before, span, after = words[:start], words[start:end], words[end:]
        match rng.choice(("shuffled", "jumbled", "dropped", "replaced", "repeated", "looped", "spliced", "spliced")):
            case "shuffled":
                words = rng.sample(words, len(words))
            case "jumbled":
                words = before + rng.sample(span, len(span)) + after
            case "dropped" if len(words) > 4:
                words = [word for word in words if rng.random() > 0.3] or words
            case "replaced":
                words = [self.any_word() if rng.random() < 0.2 else word for word in words]
            case "repeated":
                words = before + span * rng.randint(2, 4) + after
            case "looped":
                words += rng.choice((text, rng.choice(sentences_of(text)))).split() * rng.randint(1, 3)
            case "spliced":
                words = self.spliced(self.spliced(words))
        return " ".join(words)

    def any_word(self) -> str:
        return self.rng.choice(self.rng.choice(self.turns)["windows"][0].split())

    def spliced(self, words: list[str]) -> list[str]:
        """Goes on from one word as another response does, like a weak generator that loses its thread."""
        place = self.rng.randrange(len(words))
        if words[place] in self.by_word:
            other = self.rng.choice(self.by_word[words[place]])["windows"][0].split()
            if words[place] in other:
                return words[:place] + other[other.index(words[place]) :]
        return words
