"""Trains the eight predictors: python -m training.predictors.train DATA ROBERTA_BASE ROBERTA_LARGE WORK

Fully fine-tuned teachers, a few for each task, label a pool of training text. Students, which are adapters on the upper
layers, learn all tasks from that pool and the true labels. The student that does best on the validation splits is
written to WORK/student.safetensors, for training.predictors.shrink. Run the command again to resume.
"""

import argparse
import json
import multiprocessing
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from training.predictors.corpus import AS_WRITTEN, LOWER_CASED, Corpus, probabilities
from training.predictors.fitting import Lessons, fit, predict
from training.predictors.network import OUTPUTS, WIDTH, Network
from training.predictors.resuming import folder_for
from training.predictors.splits import MECHANISMS, TRAITS
from training.predictors.students import DIET, export, student_lessons


@dataclass(frozen=True)
class Teacher:
    size: str
    tasks: tuple[str, ...]
    sources: tuple[str, ...]
    copies: int
    epochs: int
    rate: float
    dropout: float


@dataclass(frozen=True)
class Student:
    frozen: int
    rank: int
    dropout: float


TEACHERS = (
    Teacher("large", ("emotion",), ("emotion", "opening"), copies=2, epochs=3, rate=2e-5, dropout=0.1),
    Teacher("large", tuple(MECHANISMS), ("mechanisms",), copies=2, epochs=5, rate=1.5e-5, dropout=0.1),
    Teacher("base", tuple(TRAITS), ("response", "reference"), copies=2, epochs=8, rate=7e-5, dropout=0.05),
    Teacher("base", ("intent",), ("intent",), copies=2, epochs=7, rate=4e-5, dropout=0.1),
)
STUDENTS = (Student(8, 120, 0.02), Student(6, 80, 0.05))
STUDENT_EPOCHS = 4
# Each layer that is not frozen is one more to run beside BERTScore, and has to earn this much mean validation score.
PRICE_OF_A_LAYER = 0.002


def start(backbone: Path, seed: int, frozen: int, rank: int) -> tuple[Network, np.random.Generator]:
    torch.manual_seed(arguments.seed + seed)
    torch.set_num_threads(max(1, multiprocessing.cpu_count() // arguments.processes))
    torch.backends.cuda.enable_cudnn_sdp(False)
    torch.set_float32_matmul_precision("high")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return Network(backbone, frozen, rank, device), np.random.default_rng(arguments.seed + seed)


def keep(path: Path, predictions: np.ndarray) -> None:
    """A job's predictions are written last and whole: they mark it as done."""
    np.save(path.with_suffix(".partial.npy"), predictions)
    path.with_suffix(".partial.npy").replace(path)
    print(f"{time.strftime('%X')} {path.stem} is trained", flush=True)


def teach(teacher: Teacher, copy: int) -> np.ndarray:
    path = progress / f"teacher-{teacher.tasks[0]}-{copy}.npy"
    if not path.exists():
        network, rng = start(getattr(arguments, teacher.size), copy, frozen=0, rank=0)
        rows = corpus.where("train", *teacher.sources)
        order = np.concatenate([rng.permutation(rows) for _ in range(teacher.epochs)])
        tokens = [corpus.tokens[AS_WRITTEN][index] for index in order]
        lessons = Lessons(tokens, corpus.gold[order], corpus.known[order].astype(np.float32))
        if "er" in teacher.tasks:
            marks = {index: corpus.rationales(index) for index in rows}
            lessons.rationales = [marks[index] for index in order]
        fit(network, lessons, 8, teacher.rate, teacher.dropout, path.with_suffix(".pt"))
        spelling = LOWER_CASED if "intent" in teacher.tasks else AS_WRITTEN
        predictions = probabilities(predict(network, corpus.tokens[spelling]))
        print(path.stem, "validation:", [corpus.measure(predictions, "valid")[task] for task in teacher.tasks])
        keep(path, predictions)
    return np.load(path)


def study(student: Student, taught: np.ndarray) -> np.ndarray:
    path = progress / f"student-{student.frozen}.npy"
    if not path.exists():
        network, rng = start(arguments.base, student.frozen, student.frozen, student.rank)
        epoch = np.concatenate([np.repeat(corpus.where("train", source), times) for source, (times, _) in DIET.items()])
        order = np.concatenate([rng.permutation(epoch) for _ in range(STUDENT_EPOCHS)])
        lessons = student_lessons(corpus, order, taught[order], rng)
        fit(network, lessons, 16, 8e-4, student.dropout, path.with_suffix(".pt"))
        export(network.trained, corpus, path.with_suffix(".safetensors"))
        held_out = np.flatnonzero(corpus.split != "train")
        predictions = np.zeros_like(taught)
        predictions[held_out] = probabilities(predict(network, [corpus.tokens[AS_WRITTEN][i] for i in held_out]))
        keep(path, predictions)
    return np.load(path)


def main() -> None:
    jobs = [(teacher, copy) for teacher in TEACHERS for copy in range(teacher.copies)]
    # Forked workers inherit the corpus.
    with multiprocessing.get_context("fork").Pool(arguments.processes, maxtasksperchild=1) as pool:
        taught = np.zeros((len(corpus.examples), WIDTH), np.float32)
        for (teacher, _), predictions in zip(jobs, pool.starmap(teach, jobs, chunksize=1), strict=True):
            for task in teacher.tasks:
                taught[:, OUTPUTS[task]] += predictions[:, OUTPUTS[task]] / teacher.copies
        print("teachers, validation:", json.dumps(corpus.measure(taught, "valid")), flush=True)
        studied = pool.starmap(study, [(student, taught) for student in STUDENTS], chunksize=1)
    merits = []
    for student, predictions in zip(STUDENTS, studied, strict=True):
        results = corpus.measure(predictions, "valid")
        merits.append(np.mean(list(results.values())) + PRICE_OF_A_LAYER * student.frozen)
        print(f"{student}, validation:", json.dumps(results))
    best = int(np.argmax(merits))
    shutil.copy(progress / f"student-{STUDENTS[best].frozen}.safetensors", arguments.work / "student.safetensors")
    print(f"chose {STUDENTS[best]}, test:", json.dumps(corpus.measure(studied[best], "test")))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for folder in ("data", "base", "large", "work"):
        parser.add_argument(folder, type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--processes", type=int, default=1, help="models trained at the same time")
    parser.add_argument("--every", type=int, default=1, help="keep one example in so many, for a quick trial")
    arguments = parser.parse_args()
    progress = folder_for(arguments.work, arguments.seed, arguments.every, TEACHERS, STUDENTS, STUDENT_EPOCHS, DIET)
    corpus = Corpus(arguments.data, arguments.base, arguments.seed, arguments.every)
    main()
