"""APOGEE DR17's allStar and allStarLite."""

from collections.abc import Mapping

import pandas as pd

from halotrace.cleaning.names import require_name
from halotrace.selection.cut_flow import CutFlow
from halotrace.selection.positions import in_magellanic_clouds
from halotrace.tables.files import Source, reading
from halotrace.tables.formats import PathLike
from halotrace.user_tables.columns import UserTable
from halotrace.user_tables.table import open_table

_ELEMENTS = (
    "C", "N", "O", "Na", "Mg", "Al", "Si", "S", "K", "Ca", "Ti", "V", "Cr", "Mn", "Co", "Ni", "Ce",
)  # fmt: skip
_LABELS = {
    "FeH": "FE_H",
    "MH": "M_H",
    "AlphaM": "ALPHA_M",
    **{f"{element}Fe": f"{element.upper()}_FE" for element in _ELEMENTS},
}
_SAME_NAMES = ("ra", "dec", "snr", "Teff", "logg", "starflag", "aspcapflag", "extratarg")
_MOTIONS = ("pmra", "pmra_error", "pmdec", "pmdec_error")
_DISTANCES = [f"r_{at}_{kind}" for at in ("med", "lo", "hi") for kind in ("geo", "photogeo")]
_REQUIRED = {
    **{name: name.upper() for name in _SAME_NAMES},
    **{name: f"GAIAEDR3_{name.upper()}" for name in _MOTIONS},
    "radial_velocity": "VHELIO_AVG",
    "radial_velocity_error": "VERR",
    "FeH": "FE_H",
}
_OPTIONAL = {
    **{name: f"GAIAEDR3_{name.upper()}" for name in ["parallax", "parallax_error", *_DISTANCES]},
    **_LABELS,
    **{f"e_{ours}": f"{theirs}_ERR" for ours, theirs in _LABELS.items()},
    **{f"flag_{ours}": f"{theirs}_FLAG" for ours, theirs in _LABELS.items()},
}
_DUPLICATE = 16


def read_with_ids(table: UserTable, columns: Mapping[str, str]) -> pd.DataFrame:
    """These columns of allStar, with Gaia's id as ``source_id`` and its own as ``apogee_id``."""
    texts = {"apogee_id": require_name(table.names, "APOGEE_ID", "APOGEE_ID_1")}
    return table.read(columns, require_name(table.names, "GAIAEDR3_SOURCE_ID"), texts)


def read_apogee(path: PathLike) -> pd.DataFrame:
    """Every row, with Gaia's id (0 for none) and ``apogee_id``. Flagged abundances are blank."""
    with reading(path):
        table = open_table(Source(str(path)))
        columns = {ours: name for ours, name in _OPTIONAL.items() if table.find(name)} | _REQUIRED
        stars = read_with_ids(table, columns)
    for name in _LABELS:
        if f"flag_{name}" in stars:
            stars[name] = stars[name].mask(stars.pop(f"flag_{name}") > 0)
    return stars.assign(source_id=stars["source_id"].fillna(0).astype("int64"))


def select_apogee(path: PathLike) -> CutFlow:
    """One row for each star that Gaia knows, outside the Magellanic Clouds."""
    flow = CutFlow(read_apogee(path), sample="apogee", start="rows of allStar")
    stars = flow.stars
    remedy = "Use DR17's whole allStar."
    flow.keep("not a repeat", stars["extratarg"].fillna(0) // _DUPLICATE % 2 == 0, remedy)
    flow.keep("matched to Gaia", stars["source_id"] > 0, remedy)
    flow.keep("outside the Magellanic Clouds", ~in_magellanic_clouds(stars), remedy)
    return flow
