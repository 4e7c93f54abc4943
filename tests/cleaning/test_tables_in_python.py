"""Tables and arrays as pandas, astropy, NumPy and Arrow hand them over."""

import astropy.units as u
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from astropy.coordinates import SkyCoord
from astropy.io import fits
from astropy.table import QTable, Table
from astropy.utils.masked import Masked

from halotrace.cleaning.quantities import clean_column
from halotrace.cleaning.spectra import clean_pixels, clean_wavelength
from halotrace.cleaning.tables import clean_labels, clean_table, one_row_per_star
from halotrace.errors import DataError

BIG = 6_000_000_000_000_000_001
STARS = pd.DataFrame(
    {
        "source_id": [BIG, BIG + 2, BIG + 4],
        "ra": [15.0, 150.0, 300.0],
        "dec": [-30.0, 0.5, 60.0],
        "distance": [1.0, 2.0, 4.0],
        "pmra": [1.0, -2.0, 3.0],
        "pmdec": [4.0, 5.0, -6.0],
        "radial_velocity": [10.0, np.nan, -250.0],
        "FeH": [-1.5, -0.5, np.nan],
        "cluster": ["M 4", None, None],
    }
)
UNITS = {
    "ra": "deg", "dec": "deg", "distance": "kpc", "pmra": "mas/yr", "pmdec": "mas/yr",
    "radial_velocity": "km/s",
}  # fmt: skip


def with_other_units():
    table = QTable.from_pandas(STARS, units=UNITS)
    for name, unit in {"ra": "hourangle", "distance": "pc", "radial_velocity": "m/s"}.items():
        table[name] = table[name].to(unit)
    return table


def with_numbers_under_the_mask():
    table = Table.from_pandas(STARS.fillna({"radial_velocity": 77, "FeH": 0}))
    table = Table(table, masked=True)
    table["radial_velocity"].mask[1] = table["FeH"].mask[2] = True
    return table


def with_coordinates():
    table = QTable.from_pandas(STARS, units=UNITS)
    motion = {"pm_ra_cosdec": table["pmra"], "pm_dec": table["pmdec"]}
    table["where"] = SkyCoord(table["ra"], table["dec"], table["distance"], **motion).galactic
    table.remove_columns(["ra", "dec", "distance", "pmra", "pmdec"])
    return table


def from_fits(folder):
    Table.from_pandas(STARS).write(folder / "stars.fits")
    return fits.getdata(folder / "stars.fits")


FORMS = {
    "nullable": lambda _: STARS.convert_dtypes(),
    "arrow types": lambda _: STARS.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda _: STARS.astype(object),
    "categories": lambda _: STARS.astype({"cluster": "category"}),
    "big-endian": lambda _: STARS.astype({"ra": ">f8", "source_id": ">i8"}),
    "repeated index": lambda _: STARS.set_axis([0, 1, 0]),
    "ids as index": lambda _: STARS.set_index("source_id"),
    "capitals": lambda _: STARS.rename(columns={"ra": "RA", "source_id": "SOURCE_ID"}),
    "sentinels": lambda _: STARS.fillna({"radial_velocity": -9999, "FeH": 99.99, "cluster": " "}),
    "dict": lambda _: STARS.to_dict("list"),
    "arrow": lambda _: pa.Table.from_pandas(STARS),
    "quantities": lambda _: with_other_units(),
    "masked": lambda _: with_numbers_under_the_mask(),
    "masked records": lambda _: with_numbers_under_the_mask().as_array(),
    "coordinates": lambda _: with_coordinates(),
    "FITS records": from_fits,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_gives_the_same_stars(tmp_path, form):
    found = clean_table(FORMS[form](tmp_path))
    pd.testing.assert_frame_equal(found, STARS, check_like=True)


def test_a_star_counts_once_whatever_its_rows():
    twice = pd.concat([STARS.assign(snr=10), STARS[:2].assign(snr=[50, 5], FeH=-2)])
    assert one_row_per_star(twice)["FeH"].fillna(0).to_dict() == {1: -0.5, 2: 0, 3: -2}
    nameless = pd.concat([STARS, STARS[:1]]).drop(columns="source_id")
    assert one_row_per_star(nameless)["source_id"].tolist() == [0, 1, 2]


def test_labels_lose_what_is_no_label_and_keep_their_errors():
    table = QTable(
        {
            "source_id": [BIG, BIG + 2, BIG + 4],
            "n": [1, 2, 3],
            "RAJ2000": [1.5, 2.5, 9.5],
            "S/N": [20, 30, 25],
            "name": ["a", "b", "c"],
            "Teff": [4.5, 4.6, 4.7] * u.kK,
            "TEFF_ERR": [50, 60, 70] * u.K,
            "FeH": [-1.0, -9999, 0.1],
            "age": Masked([1.0, 2.5, 9.0], mask=[False, False, True]),
        }
    )
    expected = {
        "Teff": [4500.0, 4600, 4700],
        "FeH": [-1, np.nan, 0.1],
        "age": [1, 2.5, np.nan],
        "e_Teff": [50.0, 60, 70],
    }
    pd.testing.assert_frame_equal(clean_labels(table), pd.DataFrame(expected))


def test_labels_in_python_may_be_on_the_users_own_scale():
    scaled = pd.DataFrame({"Teff": [-1.0, 0.2, 1.4]})
    pd.testing.assert_frame_equal(clean_labels(scaled), scaled)


@pytest.mark.parametrize(
    ("name", "value", "unit", "right"),
    [
        ("ra", 10, "h", 150),
        ("ra", np.pi, "RADIANS", 180),
        ("ra", "10 30 00.0", '"h:m:s"', 157.5),
        ("dec", "-00:30:36", "", -0.51),
        ("distance", 2000, "PC", 2),
        ("distance", 2000, "parsecs", 2),
        ("distance", 2000, "[pc]", 2),
        ("distance", 0.02, "MPC", 20),
        ("distance", 15, "mag", 10),
        ("parallax", 500, "\N{MICRO SIGN}as", 0.5),
        ("pmra", 0.002, "ARCSEC/YEAR", 2),
        ("pmra", 2, "mas.yr**-1", 2),
        ("pmra", 2, "mas/a", 2),
        ("pmra", 2, "Angular Velocity[mas/year]", 2),
        ("radial_velocity", 1e5, "m/sec", 100),
        ("radial_velocity", 1e5, "M S-1", 100),
        ("radial_velocity", 100, "kms^-1", 100),
        ("Teff", 3.69897, "[K]", 5000),
        ("Teff", 3.69897, "log(K)", 5000),
        ("logg", 2.5, "log(cm.s**-2)", 2.5),
        ("logg", 0.5, "[m/s2]", 2.5),
        ("FeH", -1, "[Sun]", -1),
    ],
)
def test_a_stated_unit_is_converted(name, value, unit, right):
    assert clean_column([value], name, unit=unit)[0] == pytest.approx(right)


@pytest.mark.parametrize(
    ("name", "unit"), [("distance", "furlongs"), ("pmra", "s/yr"), ("e_Teff", "[K]"), ("FeH", "K")]
)
def test_a_unit_that_does_not_fit_is_refused(name, unit):
    with pytest.raises(DataError, match=f"is no unit for '{name}'"):
        clean_column([1.0], name, unit=unit)


@pytest.mark.parametrize("value", [99.99, -9.99, -99.9, -999.9, 9999, 1e20, -100, 99])
def test_no_star_has_such_a_metallicity(value):
    np.testing.assert_array_equal(clean_column([value] * 5 + [0.1], "FeH"), [np.nan] * 5 + [0.1])


def test_nines_that_can_be_measurements_are_kept_unless_they_are_heaped():
    speeds = [99.9, -99.9, -9.99, 12.0]
    assert clean_column(speeds, "radial_velocity").tolist() == speeds
    np.testing.assert_array_equal(clean_column([999.99, 9.99], "distance"), [np.nan, 9.99])
    assert clean_column([999], "distance", unit="pc") == 0.999
    assert np.isnan(clean_column([*speeds, -99.9, -99.9], "radial_velocity")).sum() == 3


def halo(count=60):
    rng = np.random.default_rng(0)
    sky = {"ra": rng.uniform(0, 360, count), "dec": rng.uniform(-70, 70, count)}
    motion = {name: rng.normal(0, 8, count) for name in ("pmra", "pmdec")}
    return pd.DataFrame(sky | motion).assign(
        distance=rng.uniform(0.2, 0.9, count), radial_velocity=rng.normal(0, 100, count)
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda s: s.assign(ra=s["ra"] / 15), "'ra' .* hours"),
        (lambda s: s.assign(ra=np.radians(s["ra"]), dec=np.radians(s["dec"])), "radians"),
        (lambda s: s.assign(ra=s["dec"], dec=s["ra"]), "'dec' cannot be"),
        (lambda s: s.assign(distance=s["distance"] * 1000), "'distance' or 'pmra'"),
        (lambda s: s.assign(distance=s["distance"] * 10_000), "'distance' cannot be"),
        (lambda s: s.rename(columns={"distance": "r_med_geo"}), "'r_med_geo'"),
        (lambda s: s.assign(pmra=s["pmra"] / 1000, pmdec=s["pmdec"] / 1000), "'pmra'"),
        (lambda s: s.assign(radial_velocity=s["radial_velocity"] * 1000), "'radial_velocity'"),
        (lambda s: s.assign(parallax=0.001 / s["distance"]), "'parallax' .* arcsec"),
        (lambda s: s.assign(FeH=s["distance"] + 6), "'FeH' cannot be"),
    ],
)
def test_values_that_cannot_be_right_name_their_column(change, cause):
    with pytest.raises(DataError, match=cause):
        clean_table(change(halo()))


def test_a_field_at_small_right_ascension_passes():
    cluster = halo().assign(ra=lambda s: 6 + s["ra"] / 200, dec=lambda s: -72 + s["dec"] / 100)
    pd.testing.assert_frame_equal(clean_table(cluster), cluster)
    stripe = QTable.from_pandas(halo().assign(ra=lambda s: s["ra"] / 15), units={"ra": "deg"})
    assert clean_table(stripe)["ra"].max() < 24


def test_pixels_lose_their_masks_units_and_sentinels():
    flux = np.ma.array([[1, 50, -9999], [2, 3, 4]], mask=[[0, 1, 0], [0, 0, 0]], dtype=">f4")
    expected = [[1, np.nan, np.nan], [2, 3, 4]]
    for given in (flux, list(flux), pd.DataFrame(flux.astype(float)).convert_dtypes()):
        np.testing.assert_array_equal(clean_pixels(given, flux)[0], expected)
    found, error = clean_pixels(Masked(flux.data * u.Jy, flux.mask), np.ones((2, 3)) * u.mJy)
    np.testing.assert_array_equal(found, expected)
    assert type(found) is np.ndarray and error[0, 0] == pytest.approx(0.001)
    plain = np.ones((2, 3), dtype=np.float32)
    assert clean_pixels(plain, plain)[0] is plain
    assert clean_wavelength([500, 501] * u.nm).tolist() == [5000, 5010]
