"""The files from which an interrupted run goes on."""

import hashlib
from pathlib import Path

import torch


def folder_for(work: Path, *settings: object) -> Path:
    """A folder that only runs with the same settings share, so that none resumes from another's files."""
    folder = work / hashlib.sha256(repr(settings).encode()).hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def save_whole(content: object, path: Path) -> None:
    torch.save(content, path.with_suffix(".partial"))
    path.with_suffix(".partial").replace(path)
