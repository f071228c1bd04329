"""Makes OUT/sentences.safetensors, which docs/reply-models-card.md describes. Repeat the command to resume."""

import random
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional

from training.recipe import training_parser
from training.replies.network import SentenceModel
from training.replies.sources import HEADS, Example, Source, sources, varied

STEPS, WARM_UP, SAVE_EVERY = 2400, 30, 50
LEARNING_RATE = 1.5e-3
# Abuse is the hardest to learn, and its sources have no other targets.
WEIGHTS = torch.tensor([{"abusive": 3.0, "declines": 1.5, "rude": 1.5}.get(head, 1.0) for head in HEADS])


def loss_of(model: SentenceModel, batch: list[Example]) -> Tensor:
    targets = torch.tensor([[own.get(head, torch.nan) for head in HEADS] for _, own in batch])
    logits = model([text for text, _ in batch])
    losses = functional.binary_cross_entropy_with_logits(logits, targets.nan_to_num(), reduction="none")
    return (losses * WEIGHTS * targets.isfinite()).sum() / len(batch)


def train(model: SentenceModel, chosen: list[Source], steps: int, seed: int, saved: Path) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.01, fused=True)
    done = 0
    if saved.exists():
        weights, moments, done = torch.load(saved)
        model.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    losses = []
    for step in range(done + 1, steps + 1):
        chance = random.Random(f"{seed} {step}")
        batch = [varied(each, chance) for own in chosen for each in chance.choices(own.examples, k=own.per_batch)]
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(step / WARM_UP, 1 - (step - 1) / steps)
        optimiser.zero_grad()
        loss = loss_of(model, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        losses.append(loss.item())
        if step % SAVE_EVERY == 0:
            torch.save((model.state_dict(), optimiser.state_dict(), step), saved.with_suffix(".part"))
            saved.with_suffix(".part").replace(saved)
            print(f"step {step} of {steps}: loss {sum(losses[-SAVE_EVERY:]) / SAVE_EVERY:.3f}", flush=True)


if __name__ == "__main__":
    flags = training_parser(__doc__).parse_args()
    torch.manual_seed(flags.seed)
    network = SentenceModel()
    limited = [Source(flags.size.sample(own.examples), own.per_batch) for own in sources(random.Random(flags.seed))]
    train(network, limited, min(STEPS, flags.size.steps), flags.seed, flags.out / "sentences.pt")
    tensors = {name: tensor.detach().half() for name, tensor in network.named_for_shipping().items()}
    save_file(tensors, flags.out / "sentences.safetensors")
