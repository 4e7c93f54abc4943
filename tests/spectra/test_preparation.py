import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.io import fits
from astropy.nddata import StdDevUncertainty
from astropy.table import Table
from specutils import Spectrum
from specutils.manipulation import FluxConservingResampler
from specutils.utils.wcs_utils import vac_to_air

from halotrace.cannon import train
from halotrace.errors import DataError
from halotrace.lines import LIGHT_KMS, air_to_vacuum
from halotrace.spectra.collection import concatenate
from halotrace.spectra.exposures import iter_prepared
from halotrace.spectra.preparation import resample, smooth_continuum
from tests.support.survey import DEFAULTS

SETTINGS = {"grid": [[5000, 5040, 0.1]], "medium": "air", "velocity": "VRAD", "continuum": 8}
AIR = np.arange(4980, 5060, 0.07)
VELOCITY = 200.0


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def prepared(files, astrometry=None, **settings):
    settings = DEFAULTS["preparation"] | SETTINGS | settings
    return concatenate(list(iter_prepared(list(map(str, files)), settings, astrometry)))


def observed(air=AIR):
    """One line at 5020 A (vacuum, at rest) on a slope."""
    centre = vac_to_air(5020 * (1 + VELOCITY / LIGHT_KMS) * u.AA).value
    flux = (300 + 2 * (air - 5000)) * (1 - 0.5 * np.exp(-(((air - centre) / 0.3) ** 2) / 2))
    return flux, np.full(len(air), 3.0)


def write(path, *hdus, data=None, **cards):
    header = fits.Header({"OBJECT": "HD 1", "VRAD": VELOCITY} | cards)
    fits.HDUList([fits.PrimaryHDU(data, header), *hdus]).writeto(path)
    return [path]


def table(**columns):
    return fits.table_to_hdu(Table(columns))


def linear(folder):
    flux, error = observed()
    return write(
        folder / "a.fits",
        fits.ImageHDU(error, name="ERR"),
        data=flux,
        CRVAL1=AIR[9],
        CRPIX1=10,
        CDELT1=0.07,
    )


def logarithmic(folder):
    flux, error = observed(10 ** (np.log10(4980) + 6e-6 * np.arange(1200)))
    cards = {"CRVAL1": np.log10(4980), "CD1_1": 6e-6, "DC-FLAG": 1}
    return write(folder / "a.fits.gz", fits.ImageHDU(error**-2, name="IVAR"), data=flux, **cards)


def one_row_in_nm(folder):
    flux, error = observed()
    return write(
        folder / "a.fits",
        table(WAVE=AIR[None, ::-1] / 10 * u.nm, FLUX=flux[None, ::-1], ERR=error[None]),
    )


def two_arms(folder):
    arms = (AIR[:750], AIR[350:])
    parts = (
        table(wave=air, flux=gain * observed(air)[0], var=(gain * observed(air)[1]) ** 2)
        for air, gain in zip(arms, (1, 50), strict=True)
    )
    return [
        file
        for name, part in zip("br", parts, strict=True)
        for file in write(folder / f"a_{name}.fits", part)
    ]


@pytest.mark.parametrize("layout", [linear, logarithmic, one_row_in_nm, two_arms])
def test_every_layout_puts_the_line_at_rest_in_vacuum(tmp_path, layout):
    spectra = prepared(layout(tmp_path))
    depth, near = 1 - spectra.flux[0], np.abs(spectra.wavelength - 5020) < 1
    assert spectra.source_id.tolist() == ["HD 1"]
    assert np.average(spectra.wavelength[near], weights=depth[near]) == pytest.approx(
        5020, abs=0.01
    )
    assert depth.max() == pytest.approx(0.49, abs=0.02)
    assert np.abs(depth[np.abs(spectra.wavelength - 5020) > 2]).max() < 0.04
    assert np.median(spectra.flux_error) == pytest.approx(3 / 340 * 0.73, rel=0.3)


def test_a_collection_takes_velocities_from_the_astrometry(tmp_path):
    grids = np.array([AIR, AIR + 0.03])
    flux, error = np.swapaxes([observed(grid) for grid in grids], 0, 1)
    np.savez(
        tmp_path / "a.npz", wavelength=grids, flux=flux, flux_error=error, source_id=[2**62 + 1, 7]
    )
    astrometry = pd.DataFrame({"source_id": [2**62 + 1], "radial_velocity": VELOCITY})
    spectra = prepared([tmp_path / "a.npz"], astrometry, velocity="astrometry")
    np.testing.assert_allclose(spectra.flux[0], prepared(linear(tmp_path)).flux[0], atol=1e-5)
    assert spectra.source_id.tolist() == [2**62 + 1, 7] and np.isnan(spectra.flux[1]).all()


def test_masked_pixels_and_gaps_stay_empty(tmp_path):
    air = AIR[(AIR < 5030) | (AIR > 5033)]
    flux, error = observed(air)
    bad = np.abs(air - 5012) < 0.5
    (found,) = prepared(
        write(tmp_path / "a.fits", table(WAVE=air, FLUX=flux + 1e6 * bad, ERR=error, QUAL=bad * 4))
    ).flux
    assert np.isnan(found).sum() == pytest.approx(41, abs=4) and np.nanmax(found) < 1.04


@pytest.mark.parametrize(
    ("cards", "settings", "cause"),
    [
        ({}, {"relative_error": 0.01}, "CRVAL1"),
        ({"CRVAL1": 4980, "CDELT1": 0.07}, {}, "preparation.relative_error"),
        ({"CRVAL1": 4980, "CDELT1": 0.07}, {"relative_error": 0.01, "velocity": "RV"}, "no RV"),
        ({"CRVAL1": 4980, "CDELT1": 0.07, "OBJECT": 4.2e18}, {"relative_error": 0.01}, "rounded"),
    ],
)
def test_a_file_that_cannot_be_prepared_says_why(tmp_path, cards, settings, cause):
    with pytest.raises(DataError, match=f"a.fits: .*{cause}"):
        prepared(write(tmp_path / "a.fits", data=observed()[0], **cards), **settings)


def test_resampling_is_specutils_and_its_errors_are_the_scatter(rng):
    onto, error = np.arange(4990, 5050, 0.23), rng.uniform(0.5, 2, len(AIR))
    draws = np.array([resample(AIR, rng.normal(0, error), error, onto) for _ in range(400)])
    assert np.mean(draws[:, 0].std(axis=0) / draws[0, 1]) == pytest.approx(1, abs=0.01)
    # Over whole old pixels, any way of conserving flux gives the same.
    flux, onto = rng.normal(10, error), AIR[100:1000:3]
    spectrum = Spectrum(flux * u.Jy, AIR * u.AA, uncertainty=StdDevUncertainty(error))
    theirs = FluxConservingResampler()(spectrum, onto * u.AA).flux.value
    np.testing.assert_allclose(resample(AIR, flux, error, onto)[0], theirs, rtol=1e-9)


@pytest.mark.parametrize("shift", [0.1, 0.3, 0.5])
def test_resampling_keeps_a_lines_area_and_width_at_any_phase(shift):
    old = np.arange(-30.0, 31)
    line, onto = np.exp(-((old / 1.5) ** 2) / 2), old[5:-5] + shift
    moved, _ = resample(old, line, np.ones(len(old)), onto)
    assert moved.sum() == pytest.approx(line.sum())
    assert np.average(onto**2, weights=moved) == pytest.approx(1.5**2, abs=0.005)


def test_the_continuum_follows_a_slope_to_the_ends_whatever_the_noise(rng):
    slope = np.linspace(1, 3, 2000)
    np.testing.assert_allclose(smooth_continuum(slope, 80), slope, rtol=1e-5)
    noisy = np.mean([smooth_continuum(rng.normal(slope, 0.5), 80) for _ in range(100)], axis=0)
    assert np.mean(noisy / slope) == pytest.approx(1, abs=0.002)


@pytest.mark.parametrize("seeds", [1, pytest.param(5, marks=pytest.mark.acceptance)])
def test_real_miles_spectra_as_single_files_keep_their_rmse(real_data, tmp_path, rng, seeds):
    miles = np.load(real_data / "labelled-spectra/miles_giants.npz")
    air, labels = (
        miles["wavelength"].astype(float),
        pd.DataFrame(miles["labels"], columns=miles["label_names"]),
    )
    files = []
    for star, flux in enumerate(miles["flux"]):
        velocity, step = rng.normal(0, 150), rng.uniform(0.6, 0.9)
        own = np.arange(air[0] - 10 + rng.random(), air[-1] + 10, step)
        moved = np.interp(own / (1 + velocity / LIGHT_KMS), air, flux, np.nan, np.nan)
        files += write(
            tmp_path / f"{star}.fits",
            data=moved,
            OBJECT=f"M{star}",
            VRAD=velocity,
            CRVAL1=own[0],
            CDELT1=step,
        )
    grid = [[*air_to_vacuum(air[[1, -2]]), 0.9]]
    spectra = prepared(files, grid=grid, continuum=None, relative_error=0.005)

    def rmse(flux, error, seed):
        folds = np.random.default_rng(seed).permutation(len(flux)) % 12
        fits = [
            train(labels[folds != k], flux[folds != k], error[folds != k]).infer(
                flux[folds == k], error[folds == k]
            )[labels.columns]
            - labels[folds == k].to_numpy()
            for k in range(12)
        ]
        return (pd.concat(fits) ** 2).mean() ** 0.5

    ratios = [
        rmse(spectra.flux, spectra.flux_error, s) / rmse(miles["flux"], miles["flux_error"], s)
        for s in range(seeds)
    ]
    print(pd.DataFrame(ratios).round(3))
    assert (pd.DataFrame(ratios).median() < 1.1).all()
