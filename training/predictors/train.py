"""Trains the student that predicts all eight tasks.

Fully fine-tuned teachers, a few for each task, label a pool of training text. Students, which are adapters on the upper
layers, learn all tasks from that pool and the true labels. The validation splits choose one of the students.
"""

import json
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from training.predictors.corpus import AS_WRITTEN, LOWER_CASED, Corpus, probabilities
from training.predictors.fitting import Lessons, fit, predict
from training.predictors.network import OUTPUTS, WIDTH, Network
from training.predictors.resuming import folder_for
from training.predictors.splits import MECHANISMS, TRAITS
from training.predictors.students import DIET, export, student_lessons
from training.recipe import ROBERTA_BASE, Size, checkpoint

ROBERTA_LARGE = "FacebookAI/roberta-large"


@dataclass(frozen=True)
class Teacher:
    backbone: str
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


@dataclass(frozen=True)
class Run:
    """What each worker process is given."""

    corpus: Corpus
    progress: Path
    seed: int
    size: Size
    threads: int


TEACHERS = (
    Teacher(ROBERTA_LARGE, ("emotion",), ("emotion", "opening"), copies=2, epochs=3, rate=2e-5, dropout=0.1),
    Teacher(ROBERTA_LARGE, tuple(MECHANISMS), ("mechanisms",), copies=2, epochs=5, rate=1.5e-5, dropout=0.1),
    Teacher(ROBERTA_BASE, tuple(TRAITS), ("response", "reference"), copies=2, epochs=8, rate=7e-5, dropout=0.05),
    Teacher(ROBERTA_BASE, ("intent",), ("intent",), copies=2, epochs=7, rate=4e-5, dropout=0.1),
)
STUDENTS = (Student(8, 120, 0.02), Student(6, 80, 0.05))
STUDENT_EPOCHS = 4
# Each layer that is not frozen is one more to run beside BERTScore, and has to earn this much mean validation score.
PRICE_OF_A_LAYER = 0.002


def start(run: Run, backbone: str, seed: int, frozen: int, rank: int) -> tuple[Network, np.random.Generator]:
    torch.manual_seed(run.seed + seed)
    torch.set_num_threads(run.threads)
    torch.backends.cuda.enable_cudnn_sdp(False)
    torch.set_float32_matmul_precision("high")
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return Network(checkpoint(backbone), frozen, rank, device), np.random.default_rng(run.seed + seed)


def keep(path: Path, predictions: np.ndarray) -> None:
    """A job's predictions are written last and whole: they mark it as done."""
    np.save(path.with_suffix(".partial.npy"), predictions)
    path.with_suffix(".partial.npy").replace(path)
    print(f"{time.strftime('%X')} {path.stem} is trained", flush=True)


def teach(run: Run, teacher: Teacher, copy: int) -> np.ndarray:
    corpus, path = run.corpus, run.progress / f"teacher-{teacher.tasks[0]}-{copy}.npy"
    if not path.exists():
        network, rng = start(run, teacher.backbone, copy, frozen=0, rank=0)
        rows = corpus.where("train", *teacher.sources)
        order = np.concatenate([rng.permutation(rows) for _ in range(teacher.epochs)])
        tokens = [corpus.tokens[AS_WRITTEN][index] for index in order]
        lessons = Lessons(tokens, corpus.gold[order], corpus.known[order].astype(np.float32))
        if "er" in teacher.tasks:
            marks = {index: corpus.rationales(index) for index in rows}
            lessons.rationales = [marks[index] for index in order]
        fit(network, lessons, 8, teacher.rate, teacher.dropout, run.size, path.with_suffix(".pt"))
        spelling = LOWER_CASED if "intent" in teacher.tasks else AS_WRITTEN
        predictions = probabilities(predict(network, corpus.tokens[spelling]))
        print(path.stem, "validation:", [corpus.measure(predictions, "valid")[task] for task in teacher.tasks])
        keep(path, predictions)
    return np.load(path)


def study(run: Run, student: Student, taught: np.ndarray) -> np.ndarray:
    corpus, path = run.corpus, run.progress / f"student-{student.frozen}.npy"
    if not path.exists():
        network, rng = start(run, ROBERTA_BASE, student.frozen, student.frozen, student.rank)
        epoch = np.concatenate([np.repeat(corpus.where("train", source), times) for source, (times, _) in DIET.items()])
        order = np.concatenate([rng.permutation(epoch) for _ in range(STUDENT_EPOCHS)])
        lessons = student_lessons(corpus, order, taught[order], rng)
        fit(network, lessons, 16, 8e-4, student.dropout, run.size, path.with_suffix(".pt"))
        export(network.trained, corpus, path.with_suffix(".safetensors"))
        held_out = np.flatnonzero(corpus.split != "train")
        predictions = np.zeros_like(taught)
        predictions[held_out] = probabilities(predict(network, [corpus.tokens[AS_WRITTEN][i] for i in held_out]))
        keep(path, predictions)
    return np.load(path)


def train_student(corpus: Corpus, out: Path, seed: int, size: Size, processes: int) -> Path:
    """Returns the file of the chosen student."""
    progress = folder_for(out, seed, size, TEACHERS, STUDENTS, STUDENT_EPOCHS, DIET)
    run = Run(corpus, progress, seed, size, threads=max(1, torch.get_num_threads() // processes))
    teachers = [replace(teacher, copies=min(teacher.copies, size.copies)) for teacher in TEACHERS]
    jobs = [(teacher, copy) for teacher in teachers for copy in range(teacher.copies)]
    # Unlike a Pool, an executor fails when a worker is killed for lack of memory, and does not wait for ever.
    with ProcessPoolExecutor(processes, max_tasks_per_child=1) as pool:
        taught = np.zeros((len(corpus.examples), WIDTH), np.float32)
        labelled = pool.map(partial(teach, run), *zip(*jobs, strict=True))
        for (teacher, _), predictions in zip(jobs, labelled, strict=True):
            for task in teacher.tasks:
                taught[:, OUTPUTS[task]] += predictions[:, OUTPUTS[task]] / teacher.copies
        print("teachers, validation:", json.dumps(corpus.measure(taught, "valid")), flush=True)
        studied = list(pool.map(partial(study, run, taught=taught), STUDENTS))
    merits = []
    for student, predictions in zip(STUDENTS, studied, strict=True):
        results = corpus.measure(predictions, "valid")
        merits.append(np.mean(list(results.values())) + PRICE_OF_A_LAYER * student.frozen)
        print(f"{student}, validation:", json.dumps(results))
    best = int(np.argmax(merits))
    print(f"chose {STUDENTS[best]}, test:", json.dumps(corpus.measure(studied[best], "test")))
    return progress / f"student-{STUDENTS[best].frozen}.safetensors"
