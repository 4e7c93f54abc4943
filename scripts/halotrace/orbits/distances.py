"""Distances, from a column, from Bailer-Jones percentiles or from parallaxes."""

from typing import Literal, get_args

import numpy as np
import pandas as pd

from halotrace.errors import DataError, require_choice

DistanceSource = Literal["auto", "column", "bailer-jones", "geometric", "parallax"]
GAIA_ZERO_POINT_MAS = -0.017
_COLUMNS = {
    "column": ("distance",),
    "bailer-jones": ("r_med_photogeo", "r_med_geo"),
    "geometric": ("r_med_geo",),
    "parallax": ("parallax",),
}
"""Each source needs one of its columns. ``auto`` tries the sources in this order."""


def estimate_distances(
    stars: pd.DataFrame, *, source: str = "auto", zero_point: float = GAIA_ZERO_POINT_MAS
) -> pd.DataFrame:
    """``distance`` and its 16th and 84th percentiles, in kpc; NaN where there is none.

    ``auto`` takes the first source that has a column. ``bailer-jones`` prefers photogeometric
    distances, star by star. ``zero_point`` (mas) is subtracted from parallaxes.
    """
    require_choice("source of distances", source, get_args(DistanceSource))
    allowed = list(_COLUMNS) if source == "auto" else [source]
    usable = [option for option in allowed if any(name in stars for name in _COLUMNS[option])]
    if not usable:
        names = sorted({name for option in allowed for name in _COLUMNS[option]})
        raise DataError(f"Orbits need a distance. Add one of the columns {', '.join(names)}.")
    if usable[0] == "column":
        return _from_column(stars)
    if usable[0] == "parallax":
        return _from_parallax(stars, zero_point)
    geometric = _from_bailer_jones(stars, "geo")
    if usable[0] == "geometric":
        return geometric
    photogeometric = _from_bailer_jones(stars, "photogeo")
    return photogeometric.where(photogeometric["distance"].notna(), geometric, axis=0)


def _from_column(stars: pd.DataFrame) -> pd.DataFrame:
    """A symmetric error is taken to be that of the logarithm, so that no limit is negative."""
    distance = _column(stars, "distance")
    ratio = np.exp(_column(stars, "distance_error") / distance)
    low = _column(stars, "distance_lo").fillna(distance / ratio)
    high = _column(stars, "distance_hi").fillna(distance * ratio)
    return _table(distance, low, high)


def _from_parallax(stars: pd.DataFrame, zero_point: float) -> pd.DataFrame:
    parallax = _column(stars, "parallax") - zero_point
    error = _column(stars, "parallax_error")
    # A parallax within its error of zero sets no upper limit, so ten times is taken for one.
    least = (parallax - error).clip(lower=parallax / 10)
    return _table(1 / parallax, 1 / (parallax + error), 1 / least)


def _from_bailer_jones(stars: pd.DataFrame, kind: str) -> pd.DataFrame:
    parsecs = [_column(stars, f"r_{percentile}_{kind}") for percentile in ("med", "lo", "hi")]
    return _table(*(values / 1000 for values in parsecs))


def _column(stars: pd.DataFrame, name: str) -> "pd.Series[float]":
    return stars[name].astype(float) if name in stars else pd.Series(np.nan, stars.index)


def _table(
    distance: "pd.Series[float]", low: "pd.Series[float]", high: "pd.Series[float]"
) -> pd.DataFrame:
    table = pd.DataFrame({"distance": distance, "distance_lo": low, "distance_hi": high})
    return table.where(np.isfinite(distance) & (distance > 0), axis=0)
