"""The mock survey in memory, cut as the workflow cuts it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from halotrace.config.load import load_config
from halotrace.labels import PAPER_LABELS
from halotrace.mock.catalogues import mock_galah
from halotrace.mock.rvs import observe
from halotrace.mock.stars import draw_stars
from halotrace.mock.synthesis import build_lines
from halotrace.parallel import blocks
from halotrace.selection.training import apply_galah_cuts, keep_labelled, match_reference
from halotrace.surveys.galah import read_galah
from halotrace.tables.lines import known_lines, read_lines
from halotrace.user_tables.columns import UserTable

ROOT = Path(__file__).resolve().parents[2]
DEFAULTS = load_config(ROOT / "config/config.yaml", {}).model_dump()
BUILT_IN = [ROOT / f"resources/lines/{name}.csv" for name in ("neutron_capture", "strong_lines")]
LABELS = list(PAPER_LABELS)
ERRORS = [f"e_{name}" for name in LABELS]


def rvs_lines():
    return known_lines(BUILT_IN)


def mock_lines(**depths):
    return build_lines(*map(read_lines, BUILT_IN), DEFAULTS["mock"]["line_depths"] | depths)


def spectra_of(stars, seed=1, lines=None):
    lines = lines or mock_lines()
    groups = (stars.iloc[rows] for rows in blocks(len(stars), 64))
    parts = [observe(lines.synthesise(group), group, seed=seed) for group in groups]
    return tuple(map(np.vstack, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Survey:
    truth: pd.DataFrame
    flux: np.ndarray
    error: np.ndarray
    reference: pd.DataFrame
    trained_on: np.ndarray

    @property
    def training(self):
        return self.reference[LABELS], self.flux[self.trained_on], self.error[self.trained_on]

    @property
    def training_with_errors(self):
        return self.reference[[*LABELS, *ERRORS]], *self.training[1:]

    @property
    def unseen_giants(self):
        return np.setdiff1d(np.flatnonzero(self.truth["logg"] < 3.5), self.trained_on)


def mock_reference(truth, reference_stars, seed):
    """The training set's reference labels, and its rows in ``truth``."""
    galah = mock_galah(truth, size=reference_stars, seed=seed)
    table = UserTable(list(galah), lambda names: {name: galah[name].to_numpy() for name in names})
    flow = match_reference(read_galah(table, LABELS), truth)
    apply_galah_cuts(flow, None, DEFAULTS["cuts"], DEFAULTS["giants"]["max_logg"])
    keep_labelled(flow, LABELS)
    reference = flow.stars.reset_index(drop=True)
    return reference, truth["source_id"].searchsorted(reference["source_id"])


@cache
def mock_survey(reference_stars=7200):
    truth = draw_stars(12_000, seed=1)
    return Survey(truth, *spectra_of(truth), *mock_reference(truth, reference_stars, 1))
