import numpy as np
import pandas as pd

from halotrace.creek.names import published_names
from halotrace.orbits import compute_orbits


def test_the_sagittarius_dwarfs_own_orbit_is_named_unless_it_is_a_compact_group():
    dwarf = {
        "ra": [283.76],
        "dec": [-30.48],
        "distance": [26.5],
        "pmra": [-2.69],
        "pmdec": [-1.39],
        "radial_velocity": [141.0],
    }
    orbit = compute_orbits(pd.DataFrame(dwarf), gyr=0)
    medians = pd.concat([orbit, orbit], ignore_index=True).assign(sky_radius=[40, 0.5])
    names = published_names(medians, trust_energy=True)["match"]
    assert names[0] == "Sagittarius"
    assert pd.isna(names[1])


def test_limits_in_energy_need_the_potential_that_they_were_set_in():
    medians = pd.DataFrame({"E": -1.3e5, "Lz": [0, 1200], "Lperp": [500, 2200], "Ly": np.nan})
    assert published_names(medians, trust_energy=True)["match"].tolist() == ["GSE", "Helmi"]
    assert published_names(medians, trust_energy=False)["match"].isna().tolist() == [True, False]
