"""Gaia's own spectroscopic parameters (GSP-Spec), with its astrometry (thesis, section 6.3)."""

import pandas as pd

from halotrace.selection.cut_flow import CutFlow
from halotrace.surveys.gaia import astrometry_columns
from halotrace.tables.files import Source, reading
from halotrace.tables.formats import PathLike
from halotrace.user_tables.table import id_column, open_table, with_ids

LABELS = {"Teff": "teff", "logg": "logg", "MH": "mh", "AlphaFe": "alphafe"}
LIMITS = [f"{name}_gspspec_{end}" for name in ("mh", "alphafe") for end in ("lower", "upper")]
EXCLUDED = {"in_qso_candidates": "not a quasar", "in_andromeda_survey": "not towards Andromeda"}


def read_gspspec(path: PathLike) -> pd.DataFrame:
    with reading(path):
        table = open_table(Source(str(path)))
        columns = astrometry_columns(table) | {n: n for n in LIMITS if table.find(n)}
        columns |= {ours: f"{theirs}_gspspec" for ours, theirs in LABELS.items()}
        marks = {name: name for name in EXCLUDED if table.find(name)}
        stars = with_ids(table.read(columns, id_column(table), marks))
    for ours, theirs in LABELS.items():
        low = f"{theirs}_gspspec_lower"
        high = f"{theirs}_gspspec_upper"
        if low in stars and high in stars:
            stars[f"e_{ours}"] = (stars.pop(high) - stars.pop(low)) / 2
    return stars


def select_gspspec(path: PathLike) -> CutFlow:
    """The stars with a metallicity, less quasar candidates and Andromeda's field."""
    stars = read_gspspec(path)
    marks = [name for name in EXCLUDED if name in stars]
    flow = CutFlow(stars.drop(columns=marks), sample="gspspec", start="rows with an id")
    for name in marks:
        marked = stars[name].str.lower().isin(["true", "t", "1"])
        flow.keep(EXCLUDED[name], ~marked, f"Check the column {name}.")
    flow.keep("MH measured", stars["MH"].notna(), "Export stars that GSP-Spec has analysed.")
    return flow
