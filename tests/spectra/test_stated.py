"""What a file states of its wavelengths, errors, masks and images is heeded."""

import os
import subprocess
import sys

import astropy.units as u
import h5py
import numpy as np
import pandas as pd
import pytest
from astropy.io import fits
from astropy.nddata import CCDData, InverseVariance, StdDevUncertainty, VarianceUncertainty
from astropy.table import Table
from astropy.wcs import WCS
from specutils import Spectrum
from specutils.utils.wcs_utils import vac_to_air

from halotrace.errors import DataError
from halotrace.lines import CALCIUM_TRIPLET
from halotrace.mock.rvs import write_bulk
from halotrace.spectra import read_spectra
from halotrace.spectra.exposures import iter_prepared
from halotrace.surveys.line_lists import read_synthetic
from tests.support.survey import DEFAULTS, ROOT

GRID = 6000 + 0.05 * np.arange(600)
LINEAR = {"CRVAL1": 6000.0, "CDELT1": 0.05, "CRPIX1": 1}
ERROR = np.full(600, 0.01)


def line(vacuum):
    return 1 - 0.5 * np.exp(-(((vacuum - 6015) / 0.3) ** 2) / 2)


def in_vacuum(air):
    """specutils's conversion, turned round."""
    return np.interp(air, vac_to_air(np.arange(5900, 6100) * u.AA).value, np.arange(5900, 6100))


def image(name, data, **cards):
    return fits.ImageHDU(data, fits.Header(cards), name=name)


def write(path, flux, cards, *hdus):
    fits.HDUList([fits.PrimaryHDU(flux, fits.Header(cards)), *hdus]).writeto(path)
    return path


def prepared(*paths, **settings):
    settings = DEFAULTS["preparation"] | {"grid": [[6005, 6025, 0.05]]} | settings
    (spectra,) = iter_prepared(list(map(str, paths)), settings, None)
    return spectra


def assert_is_the_line(spectra):
    np.testing.assert_allclose(spectra.flux[0], line(spectra.wavelength), atol=0.004)


def save_arrays(path, columns, unit):
    if path.suffix == ".npz":
        np.savez(path, **columns, wavelength_unit=unit)
        return
    with h5py.File(path, "w") as file:
        file.update(columns)
        file[next(name for name in columns if name.lower()[0] in "wl")].attrs["units"] = unit


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "name",
    [
        *(f"{layout}.{kind}" for layout in ("stars", "pixels") for kind in ("fits", "ecsv", "vot")),
        "stars.parquet", "pixels.parquet", "arrays.npz", "arrays.h5",
    ],
)  # fmt: skip
def test_any_format_unit_and_order_gives_the_same_spectra(tmp_path, name, seed):
    rng = np.random.default_rng([seed, *name.encode()])
    ids = rng.integers(2**60, 2**62, 3)
    flux, error = rng.uniform(0.1, 1, (2, 3, 30))
    bad = rng.random(flux.shape) < 0.1
    unit = str(rng.choice(["Angstrom", "nm", "um", "m"]))
    axis, medium = [("wavelength", ""), ("LAMBDA", ""), ("wave_air", "air")][rng.integers(3)]
    grid = vac_to_air(GRID[:30] * u.AA) if medium else GRID[:30] * u.AA
    kind, power = [("flux_error", 1), ("IVAR", -2), ("variance", 2)][rng.integers(3)]
    mask, marks = [("mask", bad), ("QUAL", bad * np.int16(4)), ("good", ~bad)][rng.integers(3)]
    order = str(rng.choice(["<f8", ">f8"])) if name.endswith(("fits", "npz", "h5")) else "f8"
    columns = {
        "source_id": ids,
        axis: np.tile(grid.to_value(unit), (3, 1)),
        "flux": np.where(bad, 50, flux).astype(order),
        kind: error**power,
        mask: marks,
    }
    if name.startswith("pixels"):
        rows = rng.permutation(flux.size)
        columns["source_id"] = np.repeat(ids, 30)
        columns = {key: values.ravel()[rows] for key, values in columns.items()}
    columns = {key: columns[key] for key in rng.permutation(list(columns)).tolist()}
    if name.startswith("arrays"):
        save_arrays(tmp_path / name, columns, unit)
    else:
        table = Table(columns, units={axis: unit})
        table.write(tmp_path / name, format="votable" if name.endswith("vot") else None)

    found = read_spectra(tmp_path / name)
    found = found.take(pd.Index(found.source_id).get_indexer(ids))
    assert found.source_id.tolist() == ids.tolist()
    np.testing.assert_allclose(found.wavelength, GRID[:30], atol=1e-3)
    np.testing.assert_allclose(found.flux, np.where(bad, np.nan, flux), rtol=1e-6)
    np.testing.assert_allclose(found.flux_error, error, rtol=1e-6)


@pytest.mark.parametrize("kind", ["fits", "ecsv", "parquet"])
@pytest.mark.parametrize("stars", [0, 2])
def test_masked_cells_and_sentinels_are_no_flux(tmp_path, kind, stars):
    flux = np.ma.array([1.0, 50, -9999, 1], mask=[0, 1, 0, 0])
    columns = {"wavelength": GRID[:4], "flux": flux, "flux_error": ERROR[:4]}
    if stars:
        columns = {name: np.ma.stack([values] * stars) for name, values in columns.items()}
    Table(columns).write(tmp_path / f"a.{kind}")
    found = read_spectra(tmp_path / f"a.{kind}")
    np.testing.assert_array_equal(found.flux[0], [1, np.nan, np.nan, 1])


@pytest.mark.parametrize(
    ("kind", "power"), [(StdDevUncertainty, 1), (VarianceUncertainty, 2), (InverseVariance, -2)]
)
@pytest.mark.parametrize("writer", ["tabular-fits", "wcs1d-fits", "astropy"])
def test_what_specutils_and_astropy_write(tmp_path, writer, kind, power):
    parts = {"wcs": WCS(standard("WAVE")), "uncertainty": kind(ERROR**power), "mask": GRID < 6001}
    if writer == "astropy":
        CCDData(line(GRID) * u.Jy, **parts).write(tmp_path / "a.fits")
    else:
        Spectrum(line(GRID) * u.Jy, **parts).write(tmp_path / "a.fits", format=writer)
    found = read_spectra(tmp_path / "a.fits")
    np.testing.assert_allclose(found.wavelength, GRID)
    np.testing.assert_allclose(found.flux[0], np.where(GRID < 6001, np.nan, line(GRID)), rtol=1e-6)
    np.testing.assert_allclose(found.flux_error, 0.01, rtol=1e-6)


def test_a_text_files_comments_may_say_air(tmp_path):
    pixels = np.column_stack([GRID / 10, line(in_vacuum(GRID)), ERROR])
    np.savetxt(tmp_path / "a.txt", pixels, header="Wavelengths are in air\nwave flux err\nnm - -")
    assert_is_the_line(read_spectra(tmp_path / "a.txt"))


def test_a_synthetic_spectrum_in_air_and_nm(tmp_path):
    columns = {"wave_air": GRID[::-1] / 10 * u.nm, "flux": line(in_vacuum(GRID[::-1]))}
    Table(columns).write(tmp_path / "model.ecsv")
    wavelength, flux = read_synthetic(tmp_path / "model.ecsv", "Nd", "vacuum", CALCIUM_TRIPLET)
    np.testing.assert_allclose(wavelength, in_vacuum(GRID), atol=1e-3)
    np.testing.assert_allclose(flux, line(wavelength), atol=1e-3)


def test_errors_are_put_in_the_unit_of_the_flux(tmp_path):
    columns = {"wave": GRID * u.AA, "flux": line(GRID) * u.Jy, "err": 1000 * ERROR * u.mJy}
    Table(columns).write(tmp_path / "a.fits")
    np.testing.assert_allclose(read_spectra(tmp_path / "a.fits").flux_error, 0.01)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"x": np.linspace(5000, 5240, 2401)}, "'x' could be it"),
        ({"wavelength": np.linspace(0.5, 0.52, 2401)}, "cannot be a stellar spectrum"),
        ({"wave": np.linspace(5000, 5240, 2401), "wave_unit": "km/s"}, "no unit for 'wave'"),
        ({"mask": np.arange(6 * 2401).reshape(6, -1) % 50 > 0}, "rename it 'good'"),
        ({"mask": np.zeros((6, 7))}, "'mask' has shape"),
    ],
)
def test_arrays_that_would_be_misread_are_refused(tmp_path, arrays, cause):
    np.savez(tmp_path / "a.npz", flux=np.ones((6, 2401)), err=np.ones((6, 2401)), **arrays)
    with pytest.raises(DataError, match=f"a.npz: .*{cause}"):
        read_spectra(tmp_path / "a.npz")


def test_a_table_of_stars_with_its_grid_in_another_hdu(tmp_path):
    stars = fits.table_to_hdu(
        Table({"id": ["a", "b"], "flux": [line(GRID)] * 2, "err": [ERROR] * 2})
    )
    write(tmp_path / "a.fits", None, {}, stars, image("WAVE", GRID / 10, BUNIT="nm"))
    assert_is_the_line(read_spectra(tmp_path / "a.fits"))


def standard(kind, unit="Angstrom", scale=1):
    cards = {"CRVAL1": 6000 * scale, "CDELT1": 0.05 * scale, "CRPIX1": 1}
    return dict(WCS(cards | {"CTYPE1": kind, "CUNIT1": unit}).to_header())


LOGARITHMIC = 6000 * np.exp(0.05 * np.arange(600) / 6000)
HERTZ = 4.9965e14 - 4e9 * np.arange(600)
HEADERS = {
    "metres": (standard("WAVE"), GRID),
    "air in metres": (standard("AWAV", "nm", 0.1), in_vacuum(GRID)),
    "logarithmic air": (standard("AWAV-LOG"), in_vacuum(LOGARITHMIC)),
    "capitals": ({"CRVAL1": 0.6, "CD1_1": 5e-6, "CUNIT1": "MICRONS"}, GRID),
    "IRAF's unit": ({"CRVAL1": 600, "CDELT1": 0.005, "WAT1_001": "units=nanometers"}, GRID),
    "a keyword": (LINEAR | {"CTYPE1": "WAVE", "VACUUM": False}, in_vacuum(GRID)),
    "frequency": (
        {"CRVAL1": HERTZ[0], "CDELT1": -4e9, "CTYPE1": "FREQ", "CUNIT1": "Hz"},
        2.99792458e18 / HERTZ,
    ),
}


@pytest.mark.parametrize("name", HEADERS)
def test_an_images_header_gives_vacuum_angstrom(tmp_path, name):
    cards, vacuum = HEADERS[name]
    path = write(tmp_path / "a.fits", line(vacuum), cards, image("ERR", ERROR))
    assert_is_the_line(prepared(path))
    assert_is_the_line(read_spectra(path))


def test_the_setting_for_air_converts_once_and_never_against_the_file(tmp_path):
    paths = {
        kind: write(tmp_path / f"{kind}.fits", line(in_vacuum(GRID)), LINEAR | {"CTYPE1": kind})
        for kind in ("AWAV", "LINEAR", "WAVE")
    }
    for kind, medium in {"AWAV": "air", "LINEAR": "air", "WAVE": "always-air"}.items():
        assert_is_the_line(prepared(paths[kind], medium=medium, relative_error=0.01))
    with pytest.raises(DataError, match=r"WAVE.fits: .* preparation.medium is 'air'"):
        prepared(paths["WAVE"], medium="air", relative_error=0.01)


@pytest.mark.parametrize("name", ["SKY", "CONTINUUM", "MODEL_FLUX", "TELLURIC"])
def test_other_images_are_not_averaged_into_the_star(tmp_path, name):
    others = image(name, np.full(600, 0.1), **LINEAR), image(f"{name}_ERR", 100 * ERROR)
    path = write(tmp_path / "a.fits", line(GRID), LINEAR, *others, image("ERR", ERROR))
    spectra = prepared(path)
    assert_is_the_line(spectra)
    np.testing.assert_allclose(spectra.flux_error, 0.01, rtol=1e-3)


@pytest.mark.parametrize("name", ["", "STELLAR"])
def test_an_unknown_image_of_the_same_wavelengths_is_refused(tmp_path, name):
    path = write(tmp_path / "a.fits", line(GRID), LINEAR, image(name, ERROR, **LINEAR))
    with pytest.raises(DataError, match=r"a.fits: the HDUs 'PRIMARY' and .* same wavelengths"):
        prepared(path, relative_error=0.01)


def test_arms_whose_wavelengths_come_before_their_flux(tmp_path):
    hdus = [
        image(f"{arm}_{name}", values)
        for arm, part in {"B": GRID[:350], "R": GRID[300:]}.items()
        for name, values in {"WAVELENGTH": part, "FLUX": line(part), "IVAR": part * 0 + 1}.items()
    ]
    assert_is_the_line(prepared(write(tmp_path / "a.fits", None, {}, *hdus)))


def test_a_headers_velocity_is_read_in_its_own_unit(tmp_path):
    flux = line(GRID / (1 + 50 / 299_792.458))
    path = write(tmp_path / "a.fits", flux, LINEAR | {"RV": 50_000.0}, image("ERR", ERROR))
    with pytest.raises(DataError, match="cannot be a velocity in km/s"):
        prepared(path, velocity="RV")
    fits.setval(path, "RV", value=50_000.0, comment="[m/s] barycentric")
    assert_is_the_line(prepared(path, velocity="RV"))
    fits.setval(path, "RV", value=-9999.0, comment="")
    assert np.isnan(prepared(path, velocity="RV").flux).all()


def test_different_stars_of_one_name_are_not_joined(tmp_path):
    paths = [
        write(tmp_path / f"{ra}.fits", line(GRID), LINEAR | {"OBJECT": "star", "RA": ra, "DEC": 5})
        for ra in (10, 80)
    ]
    with pytest.raises(DataError, match=r"different stars.* preparation.id_keyword"):
        prepared(*paths, relative_error=0.01)


def test_gaias_bulk_files_are_read_without_astropy(tmp_path):
    stars = pd.DataFrame({"source_id": [1, 2], "ra": 1.0, "dec": 2.0})
    write_bulk([(stars, *np.ones((2, 2, 2401), dtype=np.float32))], tmp_path / "a.csv.gz")
    code = (
        "import sys; from halotrace.spectra import read_spectra; read_spectra(sys.argv[1]); "
        "sys.exit(bool({'astropy', 'scipy', 'h5py'} & set(sys.modules)))"
    )
    environment = os.environ | {"PYTHONPATH": str(ROOT / "scripts")}
    subprocess.run([sys.executable, "-c", code, tmp_path / "a.csv.gz"], check=True, env=environment)


def test_a_real_librarys_text_and_image_agree(real_data):
    folder = real_data / "indo-us/original"
    settings = {"grid": [[8460, 8700, 0.4]], "medium": "air", "continuum": 30}
    text, picture = (
        prepared(folder / name, relative_error=0.005, **settings)
        for name in ("122563.txt", "indo-us_HD122563.fits")
    )
    np.testing.assert_allclose(text.flux, picture.flux, atol=5e-4)
