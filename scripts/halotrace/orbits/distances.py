"""Distances, from a column, from Bailer-Jones percentiles or from parallaxes."""

import numpy as np
import pandas as pd

from halotrace.errors import DataError

GAIA_ZERO_POINT_MAS = -0.017
_COLUMNS = {
    "column": ("distance",),
    "bailer-jones": ("r_med_photogeo", "r_med_geo"),
    "geometric": ("r_med_geo",),
    "parallax": ("parallax",),
}


def estimate_distances(
    stars: pd.DataFrame, *, source: str = "auto", zero_point: float = GAIA_ZERO_POINT_MAS
) -> pd.DataFrame:
    """``distance`` and its 16th and 84th percentiles, in kpc; NaN where there is none.

    ``auto`` takes the first source that has a column. ``bailer-jones`` prefers photogeometric
    distances, star by star. ``zero_point`` (mas) is subtracted from parallaxes.
    """
    options = list(_COLUMNS) if source == "auto" else [source]
    usable = [option for option in options if any(name in stars for name in _COLUMNS[option])]
    if not usable:
        names = sorted({name for option in options for name in _COLUMNS[option]})
        raise DataError(f"Orbits need a distance. Add one of the columns {', '.join(names)}.")

    def column(name: str) -> "pd.Series[float]":
        return stars[name].astype(float) if name in stars else pd.Series(np.nan, stars.index)

    def table(*values: "pd.Series[float]") -> pd.DataFrame:
        found = pd.concat(values, axis=1, keys=["distance", "distance_lo", "distance_hi"])
        return found.where(np.isfinite(values[0]) & (values[0] > 0), axis=0)

    if usable[0] == "column":
        middle, error = column("distance"), column("distance_error")
        ratio = np.exp(error / middle)
        return table(
            middle,
            column("distance_lo").fillna(middle / ratio),
            column("distance_hi").fillna(middle * ratio),
        )
    if usable[0] == "parallax":
        parallax, error = column("parallax") - zero_point, column("parallax_error")
        # A parallax within its error of zero sets no upper limit, so ten times is taken for one.
        return table(
            1 / parallax, 1 / (parallax + error), 1 / (parallax - error).clip(parallax / 10)
        )
    best, fallback = (
        table(*(column(name.replace("med", at)) / 1000 for at in ("med", "lo", "hi")))
        for name in (_COLUMNS[usable[0]][0], "r_med_geo")
    )
    return best.where(best["distance"].notna(), fallback, axis=0)
