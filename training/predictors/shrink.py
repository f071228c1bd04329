"""Makes the student faster, on the CPU.

Most of its upper layers are pruned. What is left learns the whole student's predictions and last states.
"""

import json
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from training.predictors.corpus import Corpus, probabilities
from training.predictors.fitting import descend, task_loss
from training.predictors.network import WIDTH, Network
from training.predictors.pruning import Recorder, prune
from training.predictors.resuming import folder_for, save_whole
from training.predictors.students import export, restore
from training.predictors.transcript import SAMPLE, Page, training_batches, validation_pages
from training.recipe import ROBERTA_BASE, Size, checkpoint

# Of the upper layers' multiplications.
SHARE_KEPT = 0.36
# What fits in 15 MB as float16, beside the biases and the head.
ADAPTER_PARAMETERS = 7_350_000
CALIBRATION_BATCHES = 32
EPOCHS = 4
RATE = 3e-4
WEIGHT_OF_STATES = 4.0


def loss(network: Network, batch: list[Tensor]) -> Tensor:
    packed, targets, weights, lower, upper, teaches = batch
    states = network.upper(lower.float(), packed)
    wanted = upper[teaches].float()
    on_states = (states[teaches] - wanted).square().mean() / wanted.var(0).mean()
    return task_loss(network.read(states, packed, len(targets)), targets, weights) + WEIGHT_OF_STATES * on_states


@torch.no_grad()
def outputs_on(network: Network, pages: list[Page]) -> list[Tensor]:
    return [network.read(network.upper(p.lower.float(), p.packed), p.packed, len(p.examples)) for p in pages]


def validate(name: str, corpus: Corpus, pages: list[Page], outputs: list[Tensor]) -> None:
    predictions = np.zeros((len(corpus.examples), WIDTH), np.float32)
    predictions[np.concatenate([page.examples for page in pages])] = probabilities(torch.cat(outputs).numpy())
    print(f"{name}, validation:", json.dumps(corpus.measure(predictions, "valid")), flush=True)


def shrink(source: Path, corpus: Corpus, out: Path, seed: int, size: Size, bfloat16: bool) -> None:
    """Writes predictors.safetensors in `out`, from the student in the file `source`."""
    torch.manual_seed(seed)
    # Gradients of saturated channels are subnormal numbers, with which a processor works many times as slowly.
    torch.set_flush_denormal(True)
    rng = np.random.default_rng(seed)
    base = checkpoint(ROBERTA_BASE)
    student = restore(source, corpus)
    transcript = folder_for(out, source.read_bytes(), seed, size, bfloat16, SAMPLE)
    progress = folder_for(
        transcript, SHARE_KEPT, ADAPTER_PARAMETERS, CALIBRATION_BATCHES, EPOCHS, RATE, WEIGHT_OF_STATES
    )
    whole = Network.adapted(base, student)
    whole.bfloat16 = bfloat16
    batches = training_batches(whole, corpus, rng, transcript)
    pages = validation_pages(whole, corpus, transcript)
    validate("whole", corpus, pages, [page.outputs for page in pages])

    pruned = progress / "pruned.pt"
    if not pruned.exists():
        recorder = Recorder.adapted(base, student)
        save_whole(prune(recorder, batches[:CALIBRATION_BATCHES], SHARE_KEPT, ADAPTER_PARAMETERS), pruned)
    adapter = torch.load(pruned)
    network = Network.adapted(base, adapter)
    network.bfloat16 = bfloat16
    validate("pruned", corpus, pages, outputs_on(network, pages))

    order = np.concatenate([rng.permutation(len(batches)) for _ in range(EPOCHS)])[: size.steps]
    descend(network, [batches[index].copy for index in order], partial(loss, network), RATE, progress / "retraining.pt")
    export(adapter | network.trained, corpus, out / "predictors.safetensors")
    validate("retrained", corpus, pages, outputs_on(network, pages))
