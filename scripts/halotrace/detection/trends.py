"""What the other labels say about one label."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.labels import describe_label


def other_label_terms(labels: pd.DataFrame, names: Sequence[str], name: str) -> Floats:
    """A constant, the other labels in their order, then the stellar parameters' products."""
    others = [other for other in names if other != name]
    scaled = (labels[others] - labels[others].mean()) / labels[others].std()
    main = [n for n in others if describe_label(n).shapes_all_lines]
    products = [scaled[a] * scaled[b] for index, a in enumerate(main) for b in main[index:]]
    return np.column_stack([np.ones(len(labels)), scaled, *products]).astype(float)
