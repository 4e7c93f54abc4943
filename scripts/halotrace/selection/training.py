"""The training set: reference stars that have a spectrum and pass the cuts of section 3.2."""

import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from halotrace.selection.cut_flow import CutFlow, look_up
from halotrace.selection.ranges import Ranges, keep_in_range

_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def without_snr_cuts(cuts: Mapping[str, Any]) -> dict[str, Any]:
    """The same cuts, but for those on the S/N of the spectra to be labelled."""
    lifted = {"min_rvs_snr": None}
    return {**cuts, **lifted, "metal_rich": {**cuts["metal_rich"], **lifted}}


def match_reference(reference: pd.DataFrame, spectra: pd.DataFrame) -> CutFlow:
    """Reference rows, in their own order, with their spectrum's ``snr``."""
    stars = reference.assign(snr=look_up(reference, spectra[["source_id", "snr"]])["snr"])
    flow = CutFlow(stars, sample="training", start="reference rows")
    flow.keep(
        "has a selected spectrum",
        stars["source_id"].isin(spectra["source_id"]),
        "inputs.reference and the training spectra must use the same ids.",
    )
    flow.keep("spectrum has usable pixels", stars["snr"].notna(), "Check flux and flux_error.")
    return flow


def apply_ranges(flow: CutFlow, ranges: Ranges, labels: Sequence[str]) -> None:
    """The config's ``cuts.ranges``. A column that is no label is there as ``reference_<name>``."""
    for name, limits in ranges.items():
        values = flow.stars[name if name in labels else f"reference_{name}"]
        keep_in_range(flow, name, values, limits, "cuts.ranges")


def keep_labelled(flow: CutFlow, names: Sequence[str]) -> None:
    """The last cuts on any training set: every label known, and each star once."""
    stars = flow.stars
    finite = pd.Series(np.isfinite(stars[list(names)]).all(axis=1))
    flow.keep("every label is finite", finite, "List only well-filled columns in cannon.labels.")
    flow.keep_best_of_each("one reference row per star", stars.get("galah_snr", stars["snr"]))


def apply_galah_cuts(
    flow: CutFlow, astrometry: pd.DataFrame | None, cuts: Mapping[str, Any], max_logg: float | None
) -> None:
    """Sections 2.2 and 3.2, on the columns of ``surveys.galah``. A limit of None is no cut.

    RUWE and parallax come from ``astrometry``, or where it has none from GALAH's copies.
    """
    stars = flow.stars
    gaia = stars if astrometry is None else look_up(stars, astrometry)
    gaia = gaia if {"ruwe", "parallax"} <= {*gaia} else stars

    def limit(
        title: str, values: "pd.Series[Any]", sign: str, key: str, exempt: Any = False
    ) -> None:
        if (bound := settings[key]) is not None:
            passes = _COMPARE[sign](values, bound) | exempt
            flow.keep(f"{title} {sign} {bound:g}", passes, f"Loosen {key}.")

    settings = {
        "giants.max_logg": max_logg,
        **{f"cuts.{key}": value for key, value in cuts.items()},
        **{f"cuts.metal_rich.{key}": value for key, value in cuts["metal_rich"].items()},
    }
    limit("GALAH log g", stars["galah_logg"], "<", "giants.max_logg")
    for flag in (name for name in map(str, stars.columns) if name.startswith("flag_")):
        if flag != "flag_fe_h" or cuts["flag_fe_h"]:
            flow.keep(f"{flag} = 0", stars[flag] == 0, "Check that column, or drop its label.")
    limit("GALAH Teff", stars["galah_teff"], "<", "cuts.max_teff")
    limit("GALAH [Fe/H]", stars["galah_fe_h"], ">", "cuts.min_fe_h")
    limit("chi2_sp", stars["chi2_sp"], "<", "cuts.max_chi2_sp")
    limit("RUWE", gaia["ruwe"], "<", "cuts.max_ruwe")
    limit("parallax", gaia["parallax"], ">", "cuts.min_parallax")
    limit("RVS S/N", stars["snr"], ">=", "cuts.min_rvs_snr")
    limit("GALAH CCD 3 S/N", stars["galah_snr"], ">=", "cuts.min_galah_snr")

    poor = stars["galah_fe_h"] <= cuts["metal_rich"]["above_fe_h"]
    for title, column, sign, key in [
        ("RVS S/N", "snr", ">=", "min_rvs_snr"),
        ("GALAH S/N in every CCD", "galah_lowest_snr", ">=", "min_galah_snr"),
        ("abundance errors", "galah_abundance_error", "<=", "max_abundance_error"),
        ("Teff error", "galah_teff_error", "<=", "max_teff_error"),
        ("log g error", "galah_logg_error", "<=", "max_logg_error"),
    ]:
        limit(f"metal-rich: {title}", stars[column], sign, f"cuts.metal_rich.{key}", poor)
