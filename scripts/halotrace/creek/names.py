"""Naming groups after the published structures whose limits hold their median orbit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

_THESIS = "Horta et al. (2023), in Table 5 of the CREEK thesis"
_JOHNSON = "After Johnson et al. (2020)"
BOUND_DEGREES = 2.0
"""A group this small on the sky is a cluster or a satellite, whichever debris shares its orbit."""


@dataclass(frozen=True)
class Structure:
    """``limits`` is a condition on a group's medians, in km/s and kpc. Prograde Lz is positive."""

    name: str
    limits: str
    source: str


# A group takes the first that it passes. Energies are those of McMillan17.
STRUCTURES = [
    # The published cut is open towards prograde orbits, where it takes in the Orphan stream. The
    # second condition is ours, and keeps to polar orbits. Ly has the opposite sign to astropy's.
    Structure("Sagittarius", "Ly > 2500 - 0.3 * Lz and Lperp > 2 * abs(Lz)", _JOHNSON),
    Structure("Helmi", "750 < Lz < 1700 and 1600 < Lperp < 3200", _THESIS),
    Structure("GSE", "-500 < Lz < 500 and -160000 < E < -110000", _THESIS),
    Structure("Sequoia, Arjuna or I'itoi", "Lz < -700 and E > -160000", _THESIS),
    Structure("Icarus", "1540 < Lz < 2210 and Lperp < 450 and FeH < -1.45 and MgFe < 0.2", _THESIS),
]


def published_names(medians: pd.DataFrame, *, trust_energy: bool) -> pd.DataFrame:
    """``match`` and ``match_source`` for each row of groups' ``medians``; empty for none.

    Limits in energy are used only with ``trust_energy``. No limit is passed by a missing value.
    """
    medians = medians.reindex(columns=["E", "Lz", "Lperp", "Ly", "FeH", "MgFe", "sky_radius"])
    if not trust_energy:
        medians["E"] = np.nan
    named = pd.DataFrame(index=medians.index, columns=["match", "match_source"], dtype="str")
    is_debris = ~(medians["sky_radius"] < BOUND_DEGREES)
    for structure in STRUCTURES:
        inside = np.asarray(medians.eval(structure.limits), dtype=bool)
        named.loc[is_debris & named["match"].isna() & inside] = [structure.name, structure.source]
    return named
