"""A mock of another instrument: three arms, in air, as observed, with names for ids.

``python -m halotrace.mock.other_survey FOLDER`` writes what ``examples/own-survey.yaml`` reads.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from astropy.io import fits
from scipy.ndimage import gaussian_filter1d
from scipy.sparse import csr_array

from halotrace.arrays import Floats
from halotrace.lines import CLUMP_GIANT, LIGHT_KMS, Atmosphere, air_to_vacuum, log_strength
from halotrace.mock.catalogues import mock_astrometry
from halotrace.mock.stars import draw_stars
from halotrace.mock.synthesis import SATURATION_A, log_cyanogen
from halotrace.random import stream
from halotrace.tables.fits import write_fits

ARMS = {"BLUE": (4000, 4240, 0.06), "GREEN": (5200, 5520, 0.08), "RED": (6200, 6600, 0.1)}
"""The range at rest, and the pixel (Angstrom). The detector adds a margin for velocities."""
LINES_PER_ARM = {
    "Fe": 150, "Ti": 30, "Ca": 15, "Si": 12, "Ni": 25, "Cr": 20, "S": 4, "Zr": 5, "Ce": 6, "Nd": 8,
}  # fmt: skip
REFERENCE_ERRORS = {"Teff": 40, "logg": 0.06, "vsini": 0.6, "vmic": 0.05, "FeH": 0.03, "NFe": 0.05}
REFERENCE_ERRORS |= {f"{element}Fe": 0.03 for element in LINES_PER_ARM if element != "Fe"}
RESOLUTION = 20_000
_MARGIN_KMS = 700
_FINE_KMS = 1.5
_CYANOGEN_LINES = 40


@dataclass(frozen=True)
class MockArm:
    """Lines, and the matrix that puts their equivalent widths on a ``fine`` logarithmic grid."""

    fine: Floats
    lines: pd.DataFrame
    places: csr_array

    def line_list(self) -> pd.DataFrame:
        """Each line's ``element`` and vacuum ``wavelength``. Those of CN count as nitrogen's."""
        elements = [*self.lines["element"], *["N"] * _CYANOGEN_LINES]
        pixels = self.places.toarray().argmax(axis=0)
        return pd.DataFrame({"element": elements, "wavelength": self.fine[pixels].round(3)})

    def synthesise(self, star: Any) -> Floats:
        """The flux over the continuum, at rest, for a row of the truth table."""
        atmosphere = Atmosphere(star.Teff, star.logg, star.FeH)
        ratios = {name: getattr(star, f"{name}Fe", 0.0) for name in LINES_PER_ARM}
        atomic = log_strength(self.lines, atmosphere) + self.lines["element"].map(ratios).to_numpy()
        molecular = np.full(_CYANOGEN_LINES, log_cyanogen(atmosphere, star.NFe) - 1.8)
        saturation = SATURATION_A * np.hypot(star.vmic, 1.0) / np.hypot(1.45, 1.0)
        widths = saturation * np.log1p(10 ** np.r_[atomic, molecular] / saturation)
        sigma = np.hypot(LIGHT_KMS / RESOLUTION / 2.355, 0.55 * star.vsini) / _FINE_KMS
        return np.asarray(np.exp(-gaussian_filter1d(self.places @ widths, sigma)))


def build_arm(name: str) -> MockArm:
    rng = stream(0, "other_lines", name)
    first, last, _ = ARMS[name]
    margin = 2 * _MARGIN_KMS / LIGHT_KMS
    step = _FINE_KMS / LIGHT_KMS
    fine = np.exp(np.arange(np.log(first) - margin, np.log(last) + margin, step))
    element = np.repeat(list(LINES_PER_ARM), list(LINES_PER_ARM.values()))
    count = len(element)
    heavy = np.isin(element, ["Zr", "Ce", "Nd"])
    pixel = rng.integers(len(fine), size=count + _CYANOGEN_LINES)
    lines = pd.DataFrame(
        {
            "wavelength": fine[pixel[:count]],
            "element": element,
            "ionisation": (heavy | (rng.random(count) < 0.12)).astype(int),
            "excitation_ev": rng.uniform(0, np.where(heavy, 1, 4.5)),
            "log_gf": 0.0,
        }
    )
    lines["log_gf"] = rng.normal(-1.5, 0.5, count) - log_strength(lines, CLUMP_GIANT)
    entries = 1 / (step * fine[pixel]), (pixel, np.arange(len(pixel)))
    return MockArm(fine, lines, csr_array(entries, shape=(len(fine), len(pixel))))


def draw_giants(count: int, seed: int) -> pd.DataFrame:
    """The truth, with a ``NAME`` for each star."""
    stars = draw_stars(2 * count, seed=seed).query("logg < 3.5").sample(count, random_state=seed)
    names = [f"MOCK-{number:06d}" for number in range(count)]
    return stars.assign(NAME=names, snr=stars["snr"].clip(upper=150)).reset_index(drop=True)


def observe(
    arm: MockArm, at_rest: Floats, star: Any, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Normalised flux and its error in pixels centred on the vacuum wavelengths ``at_rest``."""
    half = np.gradient(at_rest) / 2
    # The running integral gives each pixel the mean over its width.
    integral = np.cumsum(arm.synthesise(star) * np.gradient(arm.fine))
    ends = arm.fine + np.gradient(arm.fine) / 2
    flux = np.diff(np.interp([at_rest - half, at_rest + half], ends, integral), axis=0)[0] / (
        2 * half
    )
    error = np.sqrt(0.3 + 0.7 * flux) / star.snr
    return rng.normal(flux, error), error


def write_survey(
    folder: Path, *, stars: int = 3000, reference_stars: int = 1000, seed: int = 0
) -> None:
    """``spectra/``, ``labels.csv``, ``lines.csv``, ``astrometry.fits``, and ``truth.csv``."""
    truth = draw_giants(stars, seed)
    rng = stream(seed, "other_survey")
    (folder / "spectra").mkdir(parents=True, exist_ok=True)
    arms = {name: build_arm(name) for name in ARMS}
    for star in truth.itertuples():
        _exposure(star, arms, rng).writeto(folder / f"spectra/{star.NAME!s}.fits", overwrite=True)
    labels = truth[["NAME"]][:reference_stars].copy()
    for name, error in REFERENCE_ERRORS.items():
        labels[name] = rng.normal(truth[name][:reference_stars], error)
        labels[f"e_{name}"] = error
    lines = pd.concat(arm.line_list() for arm in arms.values())
    tables = {"labels": labels, "lines": lines, "truth": truth.drop(columns="source_id")}
    for name, table in tables.items():
        (folder / f"{name}.csv").write_text("# MOCK data\n" + table.to_csv(index=False))
    gaia = mock_astrometry(truth, seed=seed).sample(frac=1, random_state=seed)
    names = {"ra": "RAJ", "dec": "DEJ", "pmra": "MU_RA", "pmdec": "MU_DE", "r_med_geo": "DIST"}
    motions = (
        gaia[list(names)]
        .rename(columns=names)
        .assign(
            VLOS=1000 * gaia["radial_velocity"], DIST_SIG=(gaia["r_hi_geo"] - gaia["r_lo_geo"]) / 2
        )
    )
    write_fits(motions, folder / "astrometry.fits", {"mock": True})


def _exposure(star: Any, arms: dict[str, MockArm], rng: np.random.Generator) -> fits.HDUList:
    place = {"RA": star.ra, "DEC": rng.normal(star.dec, 0.1 / 3600)}
    cards = {
        "OBJECT": star.NAME,
        **place,
        "VRAD": rng.normal(star.radial_velocity, 0.2),
        "MOCK": True,
    }
    hdus = [fits.PrimaryHDU(header=fits.Header(cards))]
    for name, (first, last, step) in ARMS.items():
        margin = last * _MARGIN_KMS / LIGHT_KMS
        air = np.arange(first - margin + rng.uniform(0, step), last + margin, step)
        at_rest = air_to_vacuum(air) / (1 + star.radial_velocity / LIGHT_KMS)
        flux, error = observe(arms[name], at_rest, star, rng)
        across = np.linspace(-1, 1, len(air))
        shape = rng.normal([0, 0.1, -0.25, 0], [0.5, 0.1, 0.03, 0.02])
        counts = 1e4 * np.exp(np.polynomial.polynomial.polyval(across, shape))
        hit = rng.random(len(air)) < 0.002
        columns = {"WAVE": air, "FLUX": counts * (flux + 5 * hit), "IVAR": (counts * error) ** -2}
        table = [
            fits.Column(key, "D" if key == "WAVE" else "E", array=v) for key, v in columns.items()
        ]
        hdus.append(
            fits.BinTableHDU.from_columns([*table, fits.Column("QUAL", "B", array=hit)], name=name)
        )
    return fits.HDUList(hdus)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--stars", type=int, default=3000)
    parser.add_argument("--reference-stars", type=int, default=1000)
    write_survey(**vars(parser.parse_args()))
