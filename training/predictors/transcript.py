"""What the whole student makes of a sample of texts, kept so that its frozen layers run once."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from training.predictors.corpus import AS_WRITTEN, Corpus, probabilities
from training.predictors.network import WIDTH, Network
from training.predictors.packing import TRAINING_ROW, pack, place
from training.predictors.resuming import save_whole
from training.predictors.students import blended, student_lessons

ROWS = 4
BATCHES_PER_FILE = 40
# The most texts of each source.
SAMPLE = {
    "emotion": 5500,
    "intent": 5490,
    "mechanisms": 2313,
    "recombined": 1200,
    "response": 2800,
    "reference": 2800,
    "listener": 4500,
    "speaker": 500,
    "comment": 500,
}


@dataclass
class Page:
    """One batch. `lower` and `upper` are the states after the frozen layers and after the last."""

    examples: np.ndarray
    packed: Tensor
    lower: Tensor
    upper: Tensor
    outputs: Tensor


@torch.no_grad()
def transcribe(network: Network, tokens: list[np.ndarray], examples: np.ndarray, folder: Path) -> list[Page]:
    """Files that are already in `folder` are not made again."""
    folder.mkdir(exist_ok=True)
    batches = list(place(tokens, ROWS, TRAINING_ROW))
    pages: list[Page] = []
    for start in range(0, len(batches), BATCHES_PER_FILE):
        path = folder / f"{start}.pt"
        if not path.exists():
            written = []
            for batch in batches[start : start + BATCHES_PER_FILE]:
                packed = pack(tokens, batch, ROWS, TRAINING_ROW)
                lower = network.lower(packed)
                upper = network.upper(lower, packed)
                outputs = network.read(upper, packed, len(batch))
                indices = torch.tensor([index for index, _, _ in batch])
                written.append((indices, packed, lower.half(), upper.half(), outputs))
            save_whole(written, path)
        pages += [Page(examples[indices.numpy()], *rest) for indices, *rest in torch.load(path)]
    return pages


def validation_pages(network: Network, corpus: Corpus, work: Path) -> list[Page]:
    examples = np.flatnonzero(corpus.split == "valid")
    return transcribe(network, [corpus.tokens[AS_WRITTEN][index] for index in examples], examples, work / "valid")


def training_batches(network: Network, corpus: Corpus, rng: np.random.Generator, work: Path) -> list[list[Tensor]]:
    """Each has its packed texts, their targets and loss weights, both states, and which tokens' states are taught."""
    sample = [rng.permutation(corpus.where("train", source))[:count] for source, count in SAMPLE.items()]
    order = rng.permutation(np.concatenate(sample))
    lessons = student_lessons(corpus, order, np.zeros((len(order), WIDTH), np.float32), rng)
    batches = []
    for page in transcribe(network, lessons.tokens, np.arange(len(order)), work / "train"):
        targets = blended(corpus, order[page.examples], probabilities(page.outputs.numpy()))
        weights = torch.from_numpy(lessons.weights[page.examples])
        # The StyEmp files' texts teach the traits alone, and padding, whose owner is -1, teaches nothing.
        teaches = torch.cat([weights[:, 0] > 0, torch.tensor([False])])[page.packed[2].flatten()]
        batches.append(
            [page.packed, torch.from_numpy(targets), weights / len(weights), page.lower, page.upper, teaches]
        )
    return batches
