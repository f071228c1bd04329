"""What a student is taught, and the file in which it is kept."""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from training.predictors.corpus import AS_WRITTEN, LOWER_CASED, RESPELLED, Corpus
from training.predictors.fitting import Lessons
from training.predictors.network import OUTPUTS, TRAIT_OUTPUTS
from training.predictors.splits import TRAITS

# How often an epoch repeats a source, and the loss weights of emotion, intent, mechanisms and traits.
# The StyEmp files are test data for all but the traits, so their text teaches nothing else.
DIET = {
    "emotion": (2, (1.5, 0.1, 0.2, 0.3)),
    "opening": (1, (1.0, 0.1, 0.2, 0.3)),
    "intent": (3, (0.3, 2.0, 0.5, 0.0)),
    "mechanisms": (3, (0.2, 0.2, 3.0, 0.3)),
    "recombined": (1, (0.2, 0.2, 3.0, 0.3)),
    "response": (3, (0.0, 0.0, 0.0, 1.5)),
    "reference": (3, (0.0, 0.0, 0.0, 1.5)),
    "listener": (1, (0.5, 1.0, 0.7, 1.0)),
    "speaker": (1, (0.5, 0.3, 0.3, 0.7)),
    "comment": (1, (0.3, 0.3, 0.5, 0.5)),
}


def blended(corpus: Corpus, order: np.ndarray, taught: np.ndarray) -> np.ndarray:
    """What a teacher says of the examples in `order`, moved towards their true labels where they have any."""
    targets = taught.copy()
    for column, (task, part) in enumerate(OUTPUTS.items()):
        known, trust = corpus.known[order, column], 1.0 if task in TRAITS else 0.3
        targets[known, part] += trust * (corpus.gold[order[known], part] - targets[known, part])
    return targets


def student_lessons(corpus: Corpus, order: np.ndarray, taught: np.ndarray, rng: np.random.Generator) -> Lessons:
    """`taught` has a row for each of `order`."""
    weights = np.array([DIET[source][1] for source in corpus.source], np.float32).repeat((1, 1, 3, 3), axis=1)[order]
    # A label should not depend on case or tokenisation. The traits' teachers know only natural text.
    spellings = rng.choice((AS_WRITTEN, LOWER_CASED, RESPELLED), len(order), p=(0.7, 0.1, 0.2))
    spellings[np.isin(corpus.source[order], ("response", "reference"))] = AS_WRITTEN
    weights[spellings != AS_WRITTEN, -len(TRAITS) :] = 0
    tokens = [corpus.tokens[spelling][index] for spelling, index in zip(spellings, order, strict=True)]
    return Lessons(tokens, blended(corpus, order, taught), weights)


def export(adapter: dict[str, Tensor], corpus: Corpus, path: Path) -> None:
    """In float16, and with the traits on their own scale; in training they are standardised."""
    tensors = {name: tensor.detach().cpu().clone() for name, tensor in adapter.items() if name != "head.rationale"}
    mean, spread = torch.from_numpy(corpus.trait_mean), torch.from_numpy(corpus.trait_spread)
    tensors["head.weight"][TRAIT_OUTPUTS] *= spread[:, None]
    tensors["head.bias"][TRAIT_OUTPUTS] = tensors["head.bias"][TRAIT_OUTPUTS] * spread + mean
    stored = {name: tensor.half() if tensor.is_floating_point() else tensor for name, tensor in tensors.items()}
    save_file({name: tensor.contiguous() for name, tensor in stored.items()}, path)


def restore(path: Path, corpus: Corpus) -> dict[str, Tensor]:
    """Undoes `export`."""
    tensors = {name: each.float() if each.is_floating_point() else each for name, each in load_file(path).items()}
    mean, spread = torch.from_numpy(corpus.trait_mean), torch.from_numpy(corpus.trait_spread)
    tensors["head.weight"][TRAIT_OUTPUTS] /= spread[:, None]
    tensors["head.bias"][TRAIT_OUTPUTS] = (tensors["head.bias"][TRAIT_OUTPUTS] - mean) / spread
    return tensors
