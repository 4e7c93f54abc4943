import ast
import importlib.util

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from galpy.actionAngle import actionAngleStaeckel
from galpy.orbit import Orbit
from galpy.potential import MWPotential2014

from halotrace.errors import ConfigError, DataError
from halotrace.mock.catalogues import mock_astrometry
from halotrace.mock.stars import draw_stars
from halotrace.orbits import compute_orbits
from halotrace.orbits.compute import draw_sky
from halotrace.orbits.distances import estimate_distances
from halotrace.orbits.engines import get_engine
from halotrace.orbits.frames import SKY, solar_frame
from halotrace.orbits.tabulate import from_galpy, tabulate
from tests.support.survey import ROOT

FRAME = solar_frame(8.122, 0.0208, [12.9, 245.6, 7.78])
SUN = {"ra": 10.0, "dec": 10.0, "distance": 1e-7, "pmra": 0.0, "pmdec": 0.0, "radial_velocity": 0.0}
HAS_AGAMA = importlib.util.find_spec("agama") is not None


@pytest.fixture(scope="module")
def truth():
    return draw_stars(200, seed=5)


def test_published_orbits_of_real_clusters(real_data):
    columns = {"ra": 1, "dec": 2, "distance": 3, "radial_velocity": 5, "pmra": 9, "pmdec": 10}
    inputs = np.loadtxt(real_data / "cluster-orbits/clusters.txt", usecols=list(columns.values()))
    medians = np.loadtxt(real_data / "cluster-orbits/orbits.txt", usecols=range(2, 19, 3))
    published = pd.DataFrame(
        medians * [1, 1, 1, 1, -1, 1], columns=["peri", "apo", "Jr", "Jz", "Lz", "E"]
    )
    orbits = compute_orbits(pd.DataFrame(inputs, columns=list(columns)), frame=FRAME)
    assert orbits["flag_orbit"].value_counts()[1] == 9
    differences = (orbits[published.columns] / published - 1).abs().median()
    print(differences)
    assert (differences <= [0.05, 0.02, 0.05, 0.05, 0.02, 0.005]).all()


@pytest.mark.parametrize(
    ("potential", "radius", "speed", "depth"),
    [("MWPotential2014", 8, 220, -131_564), ("McMillan17", 8.21, 233.1, -183_692)],
)
def test_the_sun(potential, radius, speed, depth):
    sun = compute_orbits(pd.DataFrame([SUN]), potential).iloc[0]
    assert sun["Lz"] == pytest.approx(radius * (speed + 12.24), rel=1e-4)
    assert sun["E"] - (11.1**2 + (speed + 12.24) ** 2 + 7.25**2) / 2 == pytest.approx(depth, abs=3)
    assert sun["v_lsr"] == pytest.approx(np.linalg.norm([11.1, 12.24, 7.25]), abs=0.1)
    assert sun["Vr"] == pytest.approx(-11.1, abs=0.03)
    assert 0.99 < sun["circularity"] < 1


def test_agrees_with_galpys_own_orbits_and_actions(truth):
    ours = compute_orbits(truth, "MWPotential2014").query("apo < 40")
    sun = {"ro": 8, "vo": 220, "zo": 0.0208, "solarmotion": [-11.1, 12.24, 7.25]}
    theirs = Orbit(truth.loc[ours.index, SKY].to_numpy(), radec=True, **sun)
    np.testing.assert_allclose(ours[["Lx", "Ly", "Lz"]], theirs.L(), atol=0.1)
    np.testing.assert_allclose(ours["E"] + 65_094, theirs.E(pot=MWPotential2014), atol=1)
    jr, _, jz = actionAngleStaeckel(pot=MWPotential2014, delta=0.4, c=True, ro=8, vo=220)(theirs)
    np.testing.assert_allclose(ours[["Jr", "Jz"]], np.transpose([jr, jz]), rtol=2e-3, atol=0.02)
    theirs.integrate(
        np.linspace(0, 10, 40_001) * u.Gyr, MWPotential2014, "dop853_c", progressbar=False
    )
    for name, values in {
        "peri": theirs.rperi(),
        "apo": theirs.rap(),
        "zmax": theirs.zmax(),
    }.items():
        error = np.abs(ours[name] / values - 1)
        assert error.median() < 1e-4 and (error < 0.01).mean() > 0.97, name


def test_the_mocks_velocities_come_back(truth):
    orbits = compute_orbits(truth, "MWPotential2014", frame=FRAME, gyr=0)
    np.testing.assert_allclose(
        orbits[["Vr", "Vphi", "Vz"]], truth[["v_r", "v_phi", "v_z"]], atol=0.01
    )


def test_awkward_stars_get_a_value_or_a_flag():
    changes = [
        ({"radial_velocity": 2000}, 2),
        ({"radial_velocity": np.nan}, 1),
        ({"distance": -1.0}, 1),
        ({"dec": 95.0}, 1),
        ({"distance": 1e5}, 4),
        ({}, 0),
    ]
    stars = pd.DataFrame([SUN | change for change, _ in changes], index=list("abcdef"))
    orbits = compute_orbits(stars, "MWPotential2014")
    assert orbits["flag_orbit"].to_dict() == {
        n: f for n, (_, f) in zip("abcdef", changes, strict=True)
    }
    assert orbits.loc["a", "E"] > 0
    assert orbits.loc["a":"e", ["Jr", "Jz", "peri", "apo", "ecc"]].isna().all(axis=None)
    assert compute_orbits(stars[:0], "MWPotential2014").columns.equals(orbits.columns)


@pytest.mark.parametrize("name", ["MWPotential2014", "McMillan17"])
def test_circular_radial_and_very_long_orbits(name):
    potential = tabulate(name)
    (speed,) = potential.circular_speed(np.array([8.0]))
    escape = np.sqrt(2 * (potential(900.0, 0.0) - potential(8.0, 0.0)))
    states = np.array(
        [[8, 0, 0, 0, speed, 0], [8, 0, 0, 0, 0, 0], [0, 0, 8, 0, 0, 0], [8, 0, 0, escape, 0, 0.0]]
    )
    engine = get_engine("galpy", potential)
    expected = [[8, 8, 0], [0, 8, 0], [0, 8, 8], [0, 900, 0]]
    np.testing.assert_allclose(engine.extremes(states, 10), expected, rtol=0.03, atol=1e-3)
    actions = engine.actions(states)
    np.testing.assert_allclose(actions[0], 0, atol=0.01)
    assert np.all(np.isnan(actions) | ((actions >= 0) & (actions < 1e5)))


def test_no_orbit_depends_on_its_neighbours(truth):
    whole = compute_orbits(truth, "MWPotential2014")
    pd.testing.assert_frame_equal(compute_orbits(truth[::-7], "MWPotential2014"), whole[::-7])


def test_distances_from_each_source():
    stars = pd.DataFrame(
        {
            **{"parallax": [0.483, -0.2, 0.003], "parallax_error": 0.1},
            **{"r_med_geo": 1000.0, "r_lo_geo": 900.0, "r_hi_geo": 1200.0},
            **{f"r_{at}_photogeo": [3000, np.nan, 3000] for at in ("med", "lo", "hi")},
        }
    )
    np.testing.assert_allclose(estimate_distances(stars)[:2], [[3, 3, 3], [1, 0.9, 1.2]])
    assert estimate_distances(stars, source="geometric")["distance"].tolist() == [1, 1, 1]
    expected = [[2, 1 / 0.6, 2.5], [np.nan] * 3, [50, 1 / 0.12, 500]]
    np.testing.assert_allclose(estimate_distances(stars, source="parallax"), expected)
    stars = stars.assign(**SUN, ruwe=[1, 1.5, np.nan])
    flags = compute_orbits(stars, "MWPotential2014", distance="parallax", max_distance_error=0.25)
    assert flags[["flag_distance", "flag_ruwe"]].T.to_numpy().tolist() == [[0, 1, 1], [0, 1, 0]]
    with pytest.raises(DataError, match="need a distance"):
        estimate_distances(stars[["ra"]])


def test_monte_carlo_errors_use_the_correlation_and_cover_the_truth():
    truth = draw_stars(1500, seed=6)
    seen = mock_astrometry(truth, seed=6)
    draws = draw_sky(seen[:1].assign(pmra_pmdec_corr=-0.8), 20_000, 0)[0]
    assert np.corrcoef(draws[:, 3], draws[:, 4])[0, 1] == pytest.approx(-0.8, abs=0.01)
    orbits = compute_orbits(seen, "MWPotential2014", gyr=0, realisations=60)
    exact = compute_orbits(truth, "MWPotential2014", gyr=0)
    for name in ("Lz", "E", "Vr", "Jz"):
        pulls = ((orbits[name] - exact[name]) / orbits[f"e_{name}"]).dropna()
        assert (pulls.abs() < 1).mean() == pytest.approx(0.68, abs=0.04), name
    part = compute_orbits(seen[700:720], "MWPotential2014", gyr=0, realisations=60)
    pd.testing.assert_frame_equal(part, orbits[700:720])


@pytest.mark.skipif(HAS_AGAMA, reason="agama is installed")
def test_a_missing_agama_is_explained(truth):
    with pytest.raises(ConfigError, match="pip install agama"):
        compute_orbits(truth, "MWPotential2014", engine="agama")


@pytest.mark.skipif(not HAS_AGAMA, reason="agama is not installed")
@pytest.mark.parametrize("potential", ["MWPotential2014", "McMillan17"])
def test_the_engines_agree(truth, potential):
    ours, theirs = (compute_orbits(truth, potential, engine=name) for name in ("galpy", "agama"))
    differences = (ours / theirs - 1).abs().median()
    print(differences[["peri", "apo", "zmax", "Jr", "Jz"]])
    assert (differences[["peri", "apo", "zmax"]] < 1e-3).all()
    assert (differences[["Jr", "Jz"]] < 0.05).all()


@pytest.mark.parametrize("name", ["MWPotential2014", "McMillan17"])
def test_the_stored_tables_are_galpys(name):
    stored, fresh = tabulate(name), from_galpy(name)
    np.testing.assert_allclose(stored.values, fresh.values, rtol=1e-7, atol=1e-3)
    assert stored.galpy_offset == pytest.approx(fresh.galpy_offset)


@pytest.mark.parametrize("option", [{"distance": "gaia"}, {"engine": "Agama"}, {"gyr": -1}])
def test_a_wrong_option_is_a_config_error(option):
    star = dict(zip(SKY, [6.02, -72.08, 4.52, 5.25, -2.55, -17.45], strict=True))
    with pytest.raises(ConfigError, match=str(*option.values())):
        compute_orbits(pd.DataFrame([star]), **option)


def test_no_compiled_function_uses_a_constant_of_another_file():
    """numba freezes constants into its cached code, and watches only the function's own file."""
    for path in (ROOT / "scripts/halotrace").rglob("*.py"):
        tree = ast.parse(path.read_text())
        imported = {
            alias.name
            for statement in tree.body
            if isinstance(statement, ast.ImportFrom)
            for alias in statement.names
            if alias.name.isupper()
        }
        for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
            if "compiled" in map(ast.unparse, function.decorator_list):
                used = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
                assert not used & imported, (path.name, function.name)
