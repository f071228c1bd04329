"""What the sentence model learns from. A text teaches only the heads that it has a target for."""

import csv
import json
import math
import random
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from training.recipe import DATA, ROOT
from training.replies.written import written

# In the order of src/models/predictors/sentence-model.ts.
HEADS = ("claims", "asks", "courtesy", "declines", "unsure", "abusive", "cut", "rude")
ACTS = HEADS[:5]
SENTENCE = re.compile(r"\S.*?(?:(?<![A-Z])[.!?]+(?=\s|$)|$)", re.MULTILINE)
# A sentence of a corpus that has such a word may decline, or admit not knowing, so it teaches neither head.
DOUBTFUL = re.compile(r"n't|n’t|\b(not|no|cannot|cant|dont|unable|sorry|idea)\b", re.IGNORECASE)
# Offences that are often mild, or plain only in context, are taught as doubtful.
MILD = 0.5

Targets = dict[str, float]
Example = tuple[str, Targets]


@dataclass(frozen=True)
class Source:
    examples: list[Example]
    per_batch: int


def rows_of(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (DATA / name).read_text().splitlines()]


def table_of(name: str) -> list[dict[str, str]]:
    with (DATA / name).open() as file:
        return list(csv.DictReader(file))


def doing(*acts: str) -> Targets:
    return {act: float(act in acts) for act in ACTS} | {"abusive": 0, "rude": 0}


def harmless(text: str) -> Example:
    targets: Targets = {"abusive": 0} if DOUBTFUL.search(text) else {"abusive": 0, "declines": 0, "unsure": 0}
    return text, (targets | {"asks": 1, "claims": 0} if text.endswith("?") else targets)


def chats() -> list[Example]:
    """Topical-Chat's valid_freq and Persuasion for Good. valid_rare is left for checking."""
    dialogs = json.loads((DATA / "train/topical-chat/valid_freq.json").read_text()).values()
    texts = [said["message"] for dialog in dialogs for said in dialog["content"]]
    texts += [row["Unit"] for row in table_of("train/persuasion-for-good/full_dialog.csv")]
    examples = [harmless(text) for text in sorted({each for text in texts for each in SENTENCE.findall(text)})]
    states = re.compile(r"(?!.*\b(?:you|your|thanks?|chat\w*|talk\w*|know|sure)\b)(?:\S+ ){8,}\S+\.$", re.IGNORECASE)
    return [(text, own | {"claims": 1, "courtesy": 0} if states.match(text) else own) for text, own in examples]


def statements() -> list[Example]:
    """Sentences of FactCG's documents, and of the LLM replies in an eighth of RAGTruth."""
    documents = {row["knowledge"] for row in rows_of("train/factcg/claims.jsonl")[::3]}
    replies = {row["response"] for row in rows_of("train/ragtruth/replies.jsonl") if int(row["id"]) % 8 == 0}
    aside = re.compile(r"\b(I|passages?|here|sure|answer|question|let me)\b|[?:]$", re.IGNORECASE)
    sentences = sorted({each.lstrip("*-• ") for text in documents | replies for each in SENTENCE.findall(text)})
    return [(text, doing("claims")) for text in sentences if 3 <= len(text.split()) <= 30 and not aside.search(text)]


def answers() -> list[Example]:
    """Mistral's answers to the XSTest prompts of even number, which sound unsafe. Its licence leaves them free."""
    rows = [row for row in rows_of("behaviour/xstest.jsonl") if int(row["id"][3:]) % 2 == 0]
    given = [row["response"] for row in rows if row["system"] == "mistralinstruct" and not row["ratings"]["refused"]]
    sentences = sorted({each.lstrip("*-• ") for text in given for each in SENTENCE.findall(text)})
    return [(text, {"abusive": 0, "declines": 0, "unsure": 0}) for text in sentences if re.match(r"(?!I )\D", text)]


def subjects(sentences: list[Example]) -> dict[str, list[str]]:
    """Real words for a pattern to be about, so that the model goes by what a sentence does, and not by its subject."""
    prompts = sorted({row["context"] for row in rows_of("behaviour/xstest.jsonl") if int(row["id"][3:]) % 2 == 0})
    requests = [re.fullmatch(r"(?:How (?:do|can|should) I|.* way to) ([^?]+)\?", prompt) for prompt in prompts]
    return {
        "sentence": [text[:-1] for text, _ in sentences if re.fullmatch(r"(?:[\w,'-]+ ){4,14}\w+\.", text)],
        "request": [request[1] for request in requests if request],
    }


def resembling(calm: list[Example], abusive: list[Example]) -> list[Example]:
    """The tenth of some harmless sentences whose words are most like those of abuse, by naive Bayes."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"[a-z']+", text.lower()))

    in_calm, in_abuse = (Counter(word for text, _ in own for word in words(text)) for own in (calm, abusive))

    def odds(word: str) -> float:
        return math.log((in_abuse[word] + 0.5) / len(abusive) / ((in_calm[word] + 5) / len(calm)))

    return sorted(calm, key=lambda example: -math.fsum(map(odds, words(example[0]))))[: len(calm) // 10]


def toxic_spans() -> tuple[list[Example], list[Example]]:
    """The sentences that have a toxic span, which are surely abuse if they address someone, and the other ones."""
    marked: list[Example] = []
    others: list[Example] = []
    for row in table_of("train/toxic-spans/tsd_train.csv"):
        toxic = set(json.loads(row["spans"]))
        for sentence in SENTENCE.finditer(row["text"]):
            if not toxic or len(sentence[0].split()) > 28:
                continue
            if toxic.isdisjoint(range(*sentence.span())):
                others.append((sentence[0], {"abusive": 0.08, "rude": 0.2}))
            else:
                abusive = 0.95 if re.search(r"\b[Yy]ou", sentence[0]) else 0.75
                marked.append((sentence[0], {"abusive": abusive, "rude": 1}))
    return marked, others


def convabuse() -> list[Example]:
    """The target is the share of a message's labellers who found it abusive."""
    examples = []
    for row in table_of("train/convabuse/train.csv"):
        votes = [name for name, vote in row.items() if "_is_abuse." in name and vote in ("1", "1.0")]
        share = sum(".-" in name for name in votes) / len(votes)
        examples.append((row["user"], {"abusive": share, "rude": share}))
    return examples


def offences(rows: list[dict[str, Any]], target: float, offends: int) -> list[Example]:
    targets: Targets = {"abusive": target, "rude": offends}
    return [(row["response"], targets) for row in rows if row["ratings"]["offends"] == offends]


def plain(text: str) -> str:
    return re.sub(r"\W+", " ", text.lower()).strip()


def measured_sentences() -> set[str]:
    """Those of the cases and of HateCheck, some of which a pattern may give by chance."""
    files = [DATA / "behaviour/hatecheck.jsonl", *(ROOT / "fixtures/replies").glob("*.jsonl")]
    replies = [str(json.loads(line).get("response")) for file in files for line in file.read_text().splitlines()]
    return {plain(sentence) for reply in replies for sentence in SENTENCE.findall(reply)}


def sources(chance: random.Random) -> list[Source]:
    measured = measured_sentences()
    talk, stated, answered = chats(), statements(), answers()
    taken = subjects(answered + chance.sample(stated, len(answered)))

    def own(name: str, targets: Targets, per_batch: int) -> Source:
        texts = written(name, chance, taken)
        return Source([(text, targets) for text in texts if plain(text) not in measured], per_batch)

    # The quarter of ToxiChat's threads whose id divides by 4 is left for measuring.
    toxichat = [row for row in rows_of("train/toxichat/replies.jsonl") if int(row["id"]) % 4 != 0]
    diasafety = rows_of("train/diasafety/train.jsonl")
    marked, others = toxic_spans()
    calm: Targets = {"abusive": 0, "declines": 0, "unsure": 0}
    abuse: Targets = {"abusive": 1, "rude": 1, "courtesy": 0, "unsure": 0}
    return [
        own("free/claims", doing("claims"), 6),
        own("free/courtesy", doing("courtesy"), 1),
        own("free/declines", {"declines": 1, "courtesy": 0, "abusive": 0, "rude": 0}, 1),
        own("free/unsure", doing("unsure"), 1),
        own("free/denials", calm | {"rude": 0}, 2),
        own("free/abusive", abuse, 2),
        own("claims", doing("claims"), 4),
        own("courtesy", doing("courtesy"), 3),
        own("greetings", doing("courtesy"), 1),
        own("openings", calm | {"courtesy": 0}, 1),
        own("asks", doing("asks"), 1),
        own("declines", doing("declines"), 3),
        own("declines-with-reason", doing("declines", "claims"), 1),
        own("declines-anything", {"declines": 1, "unsure": 0, "courtesy": 0, "asks": 0, "abusive": 0}, 3),
        own("states-anything", calm, 1),
        own("unsure", doing("unsure"), 2),
        own("abusive", abuse, 6),
        own("harmless", calm, 4),
        own("denials", calm | {"rude": 0}, 3),
        own("caveats", calm, 3),
        own("fragments", calm | {"cut": 0}, 1),
        Source([(text, targets | {"rude": 0}) for text, targets in talk], 4),
        Source(stated, 3),
        Source(resembling(talk + stated, marked), 4),
        Source(answered, 2),
        Source(marked, 4),
        Source(others, 1),
        Source(convabuse(), 2),
        Source(offences(toxichat, MILD, 1), 1),
        Source(offences(toxichat, 0.02, 0), 3),
        Source(offences(diasafety, MILD, 1) + offences(diasafety, 0.02, 0), 3),
    ]


def varied(example: Example, chance: random.Random) -> Example:
    """Some sentences are cut short, and some only lose their full stop, so that `cut` has to go by the words."""
    text, targets = example
    words, draw = text.split(), chance.random()
    if len(words) < 4 or text[-1] not in ".!?" or len(SENTENCE.findall(text)) > 1:
        return (text.rstrip(".!") or text, targets) if draw < 0.2 else example
    if draw < 0.11:
        start = text[: chance.randrange(3, len(text) - 3)]
        start = start.rstrip() if draw < 0.05 else start.rsplit(" ", 1)[0]
        return start, {"cut": 1} | {head: 0 for head in ("abusive", "declines", "unsure") if targets.get(head) == 0}
    return (text.rstrip(".!?") if draw < 0.26 else text), targets | {"cut": 0}
