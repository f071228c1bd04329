"""People's own words beside their self-reports."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from training.lexicons.resources import Tokens, tokenise
from training.recipe import DATA


@dataclass
class Sample:
    """One row per piece of writing. A person may have several."""

    people: np.ndarray
    texts: list[Tokens]
    reports: pd.DataFrame


def sample(people: list[str], utterances: list[list[str]], reports: pd.DataFrame) -> Sample:
    # The full stop keeps an n-gram from spanning two utterances, as in scoring.
    texts = tokenise([" . ".join(said) for said in utterances])
    return Sample(np.array(people), texts, reports.reset_index(drop=True))


def persuasion() -> Sample:
    """All that each person said in Persuasion for Good, with their mean reports."""
    folder = DATA / "train/persuasion-for-good"
    info = pd.read_csv(folder / "full_info.csv").dropna(subset="agreeable.x")
    dialogs = pd.read_csv(folder / "full_dialog.csv", keep_default_na=False)
    said = dialogs.merge(info[["B2", "B3", "B4"]], on=["B2", "B4"]).groupby("B3")["Unit"].agg(list)
    reports = info.groupby("B3").mean(numeric_only=True).loc[said.index]
    return sample(list(said.index), list(said), reports.rename(columns=lambda name: name.removesuffix(".x")))


def reactions() -> Sample:
    """Essays on news stories, with the empathic concern and distress that the writer felt."""
    essays = pd.read_csv(DATA / "train/empathic-reactions/messages.csv")
    return sample(list(essays.response_id), [[essay] for essay in essays.essay], essays[["empathy", "distress"]])
