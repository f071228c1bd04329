"""Makes OUT/quality.safetensors from unrated dialogs, and then OUT/quality.json from the DSTC10 development sets."""

import json
import subprocess
from pathlib import Path

from training.quality.dialogs import write, write_inputs
from training.quality.fit import choose_mix
from training.quality.scores import set_of
from training.quality.signals import save_signals
from training.quality.train import train_adapter
from training.recipe import DATA, Size, training_parser


def views_of(*inputs: Path) -> list[dict]:
    """Each turn as dialeval's models see it."""
    output = subprocess.check_output(["node", Path(__file__).with_name("views.js"), *inputs])
    return [json.loads(line) for line in output.splitlines()]


def rated_views(out: Path, size: Size) -> list[dict]:
    """A dialog is kept whole or not at all, since its ratings may be of all its turns."""
    views = views_of(DATA / "rated/dstc10-dev", DATA / "rated/dstc9", out / "ieval.jsonl")
    dialogs = [(set_of(view), view["system"], view["dialog"]) for view in views]
    kept = set(size.sample(list(dict.fromkeys(dialogs)), lambda dialog: dialog[0]))
    return [view for view, dialog in zip(views, dialogs, strict=True) if dialog in kept]


def main(out: Path, size: Size, seed: int) -> None:
    adapter = out / "quality.safetensors"
    write_inputs(DATA, out, size)
    train_adapter(views_of(out / "training.jsonl"), adapter, size, seed)
    views = rated_views(out, size) + views_of(out / "checks.jsonl")
    write(out / "views.jsonl", views)
    save_signals(views, adapter, out / "signals.npz")
    choose_mix(out)


if __name__ == "__main__":
    main(**vars(training_parser(__doc__).parse_args()))
