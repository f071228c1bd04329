"""Reference values for BLEU, ROUGE-L and Treebank tokens, from sacrebleu, rouge_score and NLTK.

python test/reference/overlap.py > fixtures/overlap.json      the project's own cases
python test/reference/overlap.py RESULTS.csv                   the rows of a StyEmp results file
"""

import csv
import json
import random
import sys

from nltk.tokenize import NLTKWordTokenizer
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics import BLEU

CASES = [
    ("I am so sorry to hear that.", ["I am sorry to hear that, my friend."]),
    ("", ["Nothing was said."]),
    ("   ", ["Nothing was said."]),
    ("Yes", ["Yes"]),
    ("Yes please", ["Yes please do", "No"]),
    ("the the the the the", ["the cat sat on the mat", "the dog and the cat and the bird"]),
    ("one two three", ["one two", "one two three four"]),
    ("apples pears plums figs", ["no word in common"]),
    ("It costs $3,500.75, or 3-4 weeks' pay...", ["It costs $3,500.75 (3 - 4 weeks' pay)."]),
    ("Tom &amp; Jerry &lt;3 e-mail me@home.org", ["Tom & Jerry <3 e-mail me @ home . org"]),
    ("Déjà vu, naïve café!", ["Deja vu, naïve café?"]),
    ("line one\nline two-\nthree", ["line one line twothree"]),
    ("SHOUTING Is Not the same", ["shouting is not the same"]),
]
SENTENCES = [
    "I can't believe it's not butter!",
    'She said, "don\'t go" and left.',
    "We're gonna win, you cannot stop us; I wanna see it?",
    "It costs $3,500.75 (or 20%) at 10:30, they'd say.",
    "Well... the dogs' bowls -- all of them -- were 'empty' today",
    "I’m fine, “really” <b> #1 a&b *sigh*",
    "wait..what?!",
]


def long_cases():
    draw = random.Random(0)

    def text(size):
        return " ".join(draw.choices("a b c d e f g".split(), k=size))

    return [(text(size), [text(size + 7), text(31)]) for size in (31, 32, 33, 64, 150)]


def values(cases):
    scorer = RougeScorer(["rougeL"])
    turns = [{"rouge_l": scorer.score_multi(refs, response)["rougeL"].fmeasure} for response, refs in cases]
    system = {"rouge_l": sum(turn["rouge_l"] for turn in turns) / len(turns)}
    most = max(len(refs) for _, refs in cases)
    streams = [[refs[at] if at < len(refs) else None for _, refs in cases] for at in range(most)]
    for n in range(1, 5):
        corpus = BLEU(max_ngram_order=n, force=True).corpus_score([response for response, _ in cases], streams)
        system[f"bleu_{n}"] = corpus.score / 100
        sentence = BLEU(max_ngram_order=n, effective_order=True)
        for turn, (response, refs) in zip(turns, cases, strict=True):
            turn[f"bleu_{n}"] = sentence.sentence_score(response, refs).score / 100
    return {"system": system, "turns": turns}


if len(sys.argv) > 1:
    with open(sys.argv[1], newline="", encoding="utf-8") as file:
        print(json.dumps(values([(row[1], [row[2]]) for row in list(csv.reader(file))[3:]])))
else:
    cases = CASES + long_cases()
    rows = [{"response": response, "reference": refs} for response, refs in cases]
    tokens = [[sentence, NLTKWordTokenizer().tokenize(sentence)] for sentence in SENTENCES]
    print(json.dumps({"rows": rows, **values(cases), "treebank": tokens}, ensure_ascii=False))
