"""The halo stars of a sample, their usable abundances and their clusters (thesis, chapter 3)."""

from collections.abc import Sequence

import pandas as pd

from halotrace.errors import DataError
from halotrace.integrals import INTEGRALS
from halotrace.labels import chemical_labels
from halotrace.selection.cut_flow import CutFlow, look_up


def keep_halo(flow: CutFlow, *, min_speed: float | None, max_error: float | None) -> None:
    """Keep fast stars with an orbit, and blank each abundance whose error is too large."""
    if "flag_orbit" in flow.stars:
        flow.keep("a bound orbit", flow.stars["flag_orbit"] == 0, "Check the astrometry's units.")
    else:
        usable = flow.stars[INTEGRALS].notna().all(axis=1) & (flow.stars["Lperp"] >= 0)
        flow.keep("E, Lz and Lperp", usable, "Check those columns.")
    if min_speed is not None:
        if "v_lsr" not in flow.stars:
            raise DataError(
                f"A table of integrals has no speeds to cut on. Unset halo.min_speed.{flow.sample}."
            )
        cut = f"faster than {min_speed:g} km/s from the LSR"
        flow.keep(cut, flow.stars["v_lsr"] > min_speed, f"Lower halo.min_speed.{flow.sample}.")
    if max_error is None:
        return
    stars = flow.stars.copy()
    for name in chemical_labels(stars):
        if f"e_{name}" in stars:
            stars[name] = stars[name].mask(stars[f"e_{name}"] > max_error)
    flow.stars = stars


def keep_measured(flow: CutFlow, names: Sequence[str]) -> None:
    for name in names:
        remedy = f"Leave it out of halo.abundances.{flow.sample}."
        flow.keep(f"{name} measured", flow.stars[name].notna(), remedy)


def named_by_list(stars: pd.DataFrame, members: pd.DataFrame, column: str) -> "pd.Series[str]":
    """Each star's ``column`` in a list of members, whose ids are Gaia's or else APOGEE's."""
    by_name = "apogee_id" in stars and members["source_id"].dtype == "str"
    ids = stars["apogee_id" if by_name else "source_id"].to_frame("source_id")
    return look_up(ids, members.drop_duplicates("source_id"))[column].astype("str")


def without_small(labels: "pd.Series[str]", least: int) -> "pd.Series[str]":
    """The labels, less those that fewer than ``least`` stars share."""
    return labels.where(labels.groupby(labels).transform("size") >= least)
