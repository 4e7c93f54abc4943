"""The stellar catalogue: the paper's Table 5."""

from collections.abc import Sequence

import pandas as pd

from halotrace.labels import describe_label
from halotrace.selection.cut_flow import look_up
from halotrace.selection.positions import MAS_PER_DEGREE

_GAIA_COLUMNS = ["source_id", "ra", "ra_error", "dec", "dec_error", "parallax", "parallax_error"]
UNITS = {
    **dict.fromkeys(["RA", "e_RA", "DEC", "e_DEC"], "deg"),
    **dict.fromkeys(["plx", "e_plx"], "mas"),
}


def build_catalogue(
    labels: pd.DataFrame,
    astrometry: pd.DataFrame | None,
    names: Sequence[str],
    release: str = "dr3",
) -> pd.DataFrame:
    """Table 5's columns in its order, then the other columns of ``labels`` but the correlations.

    Without ``astrometry`` the stars need not be Gaia's, so its columns are left out.
    """
    front = labels[["source_id"]]
    if astrometry is not None:
        gaia = look_up(labels, astrometry.reindex(columns=_GAIA_COLUMNS))
        if labels["source_id"].dtype == "int64":
            front = front.assign(**{f"Gaia_{release}_id": labels["source_id"]})
        front = front.assign(
            RA=gaia["ra"],
            e_RA=gaia["ra_error"] / MAS_PER_DEGREE,
            DEC=gaia["dec"],
            e_DEC=gaia["dec_error"] / MAS_PER_DEGREE,
            plx=gaia["parallax"],
            e_plx=gaia["parallax_error"],
        )
    correlations = [name for name in labels.columns if name.startswith("corr_")]
    rest = labels.drop(columns=["source_id", *correlations]).rename(columns={"snr": "rvs_snr"})
    by_label = [prefix + name for name in names for prefix in ("", "e_", "flag_")]
    table_5 = [name for name in ["rvs_snr", "flag_cannon", *by_label, "r_chi_sq"] if name in rest]
    return pd.concat([front, rest[table_5], rest.drop(columns=table_5)], axis=1)


def without_unmeasured(labels: pd.DataFrame) -> pd.DataFrame:
    """The labels with each flagged abundance blank, and without one that is flagged in every star.

    Such a value only repeats the stellar parameters, or is mostly noise.
    """
    labels = labels.copy()
    for name in list(labels.columns):
        if describe_label(name).quantity == "abundance" and f"flag_{name}" in labels:
            labels[name] = labels[name].where(labels[f"flag_{name}"] == 0)
            if labels[name].isna().all():
                del labels[name]
    return labels
