"""The classifier's inputs, [X/H], and the paper's own coefficients for them."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.errors import ConfigError, suggest
from halotrace.labels import describe_label, find_label, plain_column

CONSTANT = "const"
TABLE_2 = pd.DataFrame(
    {
        "mean": [-4.61, 9.61, -5.89, -1.26, 1.02, -10.61, 1.29, 0.89, -0.07],
        "std": [0.26, 2.49, 1.43, 1.59, 1.14, 2.51, 0.51, 0.49, 0.54],
    },
    index=[CONSTANT, "Fe", "Ti", "Si", "Ca", "Ni", "Zr", "Nd", "Ce"],
)


def abundance_labels(columns: Iterable[str], chosen: Sequence[str] | None) -> list[str]:
    """The metallicity, then the chosen labels or else every [X/Fe]."""
    columns = list(columns)
    metallicity = find_label(columns, "metallicity")
    if not metallicity:
        raise ConfigError("GSE membership needs [Fe/H]. Add a label or column named FeH.")
    ratios = [name for name in columns if describe_label(name).quantity == "abundance"]
    for name in chosen or ():
        if name not in (metallicity, *ratios):
            raise ConfigError(f"gse.features: the stars have no '{name}'. {suggest(name, ratios)}")
    return list(dict.fromkeys([metallicity, *(ratios if chosen is None else chosen)]))


def classifier_features(
    stars: pd.DataFrame, chosen: Sequence[str] | None, *, plain: bool
) -> tuple[pd.DataFrame, list[str]]:
    """[X/H] under each element's symbol, [Fe/H] first, and the columns that they come from.

    The paper's labels follow their trends where a spectrum says little, and none is missing. Our
    ``predicted_<label>`` do the same, so they are used where they exist. The paper's coefficients
    need the ``plain`` Cannon's.
    """
    labels = abundance_labels(stars.columns, chosen)
    if plain:
        columns = [plain_column(stars, label) for label in labels]
    else:
        columns = [f"predicted_{name}" if f"predicted_{name}" in stars else name for name in labels]
    iron = stars[columns[0]].astype(float)
    features = {"Fe": iron}
    for label, column in zip(labels[1:], columns[1:], strict=True):
        features[describe_label(label).element] = stars[column] + iron
    return pd.DataFrame(features), columns


def design_matrix(features: pd.DataFrame) -> Floats:
    """A column of ones, then the features."""
    return np.column_stack([np.ones(len(features)), features.to_numpy(dtype=float)])


def published_coefficients(elements: Sequence[str]) -> pd.DataFrame:
    """Table 2, in the order of ``design_matrix``."""
    if set(elements) != set(TABLE_2.index[1:]):
        raise ConfigError(
            f"The paper's coefficients are for {', '.join(TABLE_2.index[1:])}, and the features "
            f"are {', '.join(elements)}. Set gse.features to match, or gse.coefficients to 'fit'."
        )
    return TABLE_2.loc[[CONSTANT, *elements]].rename_axis("term").reset_index()
