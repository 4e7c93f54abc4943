"""The GSE catalogue: the paper's Table 6."""

import pandas as pd

_TABLE_6 = ["Prob_GSE", "E", "Lx", "Ly", "Lz", "sqrt_Jr", "Vr", "Vphi", "Vz", "e"]
_OURS = [
    "Prob_GSE_lower", "Prob_GSE_upper",
    "Prob_GSE_chemodynamic", "Prob_GSE_chemodynamic_lower", "Prob_GSE_chemodynamic_upper",
    "Prob_GSE_logistic", "candidate", "top_candidate", "dynamical", "in_box", "sound_orbit", "role",
]  # fmt: skip


def build_gse_catalogue(stars: pd.DataFrame, *, release: str | None) -> pd.DataFrame:
    """Table 6's columns in its order, then ours. ``release`` is Gaia's, if the ids are."""
    table = stars.rename(columns={"ecc": "e"})[["source_id", *_TABLE_6, *_OURS]]
    if release and table["source_id"].dtype == "int64":
        table.insert(1, f"Gaia_{release}_id", table["source_id"])
    return table
