"""Writes OUT/pinned-checkpoints.json: the config and file digests of the models that dialeval pins.

A changed digest changes the signature of every score from that model.
"""

import hashlib
import json
from pathlib import Path

from huggingface_hub import hf_hub_download, model_info

from training.recipe import recipe_parser

REPOSITORIES = [
    "FacebookAI/roberta-base",
    "FacebookAI/roberta-large",
    "FacebookAI/xlm-roberta-base",
    "distilbert/distilbert-base-uncased",
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-multilingual-cased",
    "sentence-transformers/all-MiniLM-L6-v2",
    "distilbert/distilgpt2",
    "cross-encoder/nli-MiniLM2-L6-H768",
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
]
# What src/models/checkpoint-files.ts chooses from these repositories.
FILES = [
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "model.safetensors",
]


def describe(path: Path) -> dict[str, object]:
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    return {"size": path.stat().st_size, "sha256": sha256, "etag": path.resolve().name}


def pin(repository: str) -> dict[str, object]:
    info = model_info(repository)
    present = {sibling.rfilename for sibling in info.siblings or []}
    paths = {name: Path(hf_hub_download(repository, name, revision=info.sha)) for name in FILES if name in present}
    return {
        "repository": repository,
        "commit": info.sha,
        "license": next(tag.removeprefix("license:") for tag in info.tags or [] if tag.startswith("license:")),
        "config": json.loads(paths["config.json"].read_text()),
        "files": {name: describe(path) for name, path in paths.items()},
    }


if __name__ == "__main__":
    out = recipe_parser(__doc__).parse_args().out
    pins = [pin(repository) for repository in REPOSITORIES]
    (out / "pinned-checkpoints.json").write_text(json.dumps(pins, indent=2) + "\n")
