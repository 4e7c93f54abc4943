"""Gaia-ESO DR5.1, matched to Gaia by position."""

from collections.abc import Mapping

import pandas as pd

from halotrace.cleaning.names import require_name
from halotrace.cleaning.quantities import clean_column
from halotrace.errors import DataError
from halotrace.selection.cut_flow import CutFlow
from halotrace.selection.positions import match_positions
from halotrace.tables.files import Source, reading
from halotrace.tables.formats import PathLike
from halotrace.user_tables.table import open_table

EPOCH = 2000.0
COLUMNS = {
    "ra": "RA",
    "dec": "DECLINATION",
    "radial_velocity": "VRAD",
    "radial_velocity_error": "E_VRAD",
    **{name: name.upper() for name in ("Teff", "e_Teff", "logg", "e_logg", "FeH", "e_FeH")},
}
_LEAST_ABSOLUTE_MG = 4.0


def read_solar_scale(path: PathLike) -> dict[str, float]:
    """Each element's abundance in the Sun, with hydrogen at 12."""
    with reading(path):
        table = open_table(Source(str(path))).read({"log_eps": "log_eps"}, None, {"X": "element"})
    return dict(zip(table["X"].str.capitalize(), table["log_eps"], strict=True))


def read_gaia_eso(path: PathLike, solar: Mapping[str, float]) -> pd.DataFrame:
    """Parameters, and [X/Fe] for each element of ``solar``: from the neutral lines, if measured."""
    with reading(path):
        table = open_table(Source(str(path)))
        columns = COLUMNS | {"dec": require_name(table.names, "DECLINATION", "dec")}
        # Magnesium shows the table's scale, whether or not the solar one has it.
        columns["log_eps_Mg"] = require_name(table.names, "MG1")
        elements = []
        for element in solar:
            name = table.find(f"{element}1", f"{element}2")
            if name and element != "Fe":
                elements.append(element)
                columns |= {f"log_eps_{element}": name, f"e_{element}Fe": f"E_{name}"}
        stars = table.read(columns)
        magnesium = stars["log_eps_Mg"].median()
        if magnesium < _LEAST_ABSOLUTE_MG:
            raise DataError(
                f"MG1 has a median of {magnesium:.2f}, so it is not on the survey's "
                "absolute scale. Use the archive's table, or map this one under 'samples'."
            )
    for element in elements:
        ratio = stars.pop(f"log_eps_{element}") - solar[element] - stars["FeH"]
        place = list(stars.columns).index(f"e_{element}Fe")
        stars.insert(place, f"{element}Fe", clean_column(ratio, f"{element}Fe", any_scale=True))
    return stars.drop(columns="log_eps_Mg", errors="ignore")


def select_gaia_eso(
    stars: pd.DataFrame, gaia: pd.DataFrame, *, arcsec: float, gaia_epoch: float
) -> CutFlow:
    """The stars that Gaia has, with its id and astrometry and their own radial velocity."""
    flow = CutFlow(stars, sample="gaia_eso", start="rows of Gaia-ESO")
    row = match_positions(stars, gaia, arcsec=arcsec, years=EPOCH - gaia_epoch)
    remedy = "inputs.gaia_eso_astrometry must cover these stars."
    flow.keep(f"a Gaia source within {arcsec:g} arcsec", row >= 0, remedy)
    matched = gaia.iloc[row[row >= 0].to_numpy()].set_axis(flow.stars.index)
    flow.stars = matched.assign(**flow.stars.drop(columns=["ra", "dec"]))
    return flow
