"""The search for each species, from templates and training stars to the two tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from halotrace.detection.significance import ReferenceSpectra, judge_lines
from halotrace.detection.templates import CONTROL, Template
from halotrace.errors import ConfigError
from halotrace.labels import describe_label
from halotrace.random import stream


def label_of(element: str, names: Sequence[str]) -> str:
    for name in names:
        if describe_label(name).element == element:
            return name
    raise ConfigError(f"There is no label for {element}. Add one, or change detection.elements.")


def search(
    templates: Sequence[Template],
    spectra: ReferenceSpectra,
    reference: pd.DataFrame,
    names: Sequence[str],
    *,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row per species, and a row per line. The control is tested on the mean spectrum."""
    rows, tables = [], []
    for template in templates:
        if is_control := template.species == CONTROL:
            contrast = spectra.mean_dips()
        else:
            contrast = spectra.contrast(reference, names, label_of(template.species, names))
        row, lines = judge_lines(
            template, contrast, spectra, stream(seed, "null", template.species)
        )
        rows.append(row | {"test": "mean dip" if is_control else "contrast"})
        tables.append(
            lines.assign(depth_per_dex=np.nan, blend_depth=np.nan, blended=False)
            if is_control
            else lines
        )
    return pd.DataFrame(rows), pd.concat(tables, ignore_index=True)
