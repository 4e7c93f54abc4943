"""Noise-free RVS spectra of the mock's stars."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import fft

from halotrace.arrays import Floats
from halotrace.lines import (
    CLUMP_GIANT,
    LIGHT_KMS,
    RVS_WAVELENGTH,
    TEMPLATE_STAR,
    Atmosphere,
    calcium_triplet_flux,
    instrument_sigma,
    log_strength,
)
from halotrace.random import stream

SATURATION_A = 0.045
"""The equivalent width at which a line leaves the linear part of its curve of growth."""
PASCHEN_A = (8469.6, 8504.8, 8547.7, 8600.8, 8667.4)
FOREST = {"Fe": 110, "Ti": 30, "Si": 20, "Ni": 16, "Ca": 12, "Cr": 20}
CYANOGEN_LINES = 160
_CENTRE_A = float(RVS_WAVELENGTH.mean())
_STEP_A = 0.1
_PADDED = 2560


@dataclass(frozen=True)
class MockLines:
    """Atomic lines with ``log_gf`` rescaled to give optical depths, and CN lines."""

    atomic: pd.DataFrame
    cyanogen: pd.DataFrame
    phases: Floats

    def synthesise(self, stars: pd.DataFrame) -> Floats:
        """Flux over the true continuum, (stars, pixels), for rows of the truth table."""

        def column(name: str) -> Floats:
            return stars[[name]].to_numpy(dtype=float)

        star = Atmosphere(column("Teff"), column("logg"), column("FeH"))
        ratios = stars.assign(FeFe=0.0)[self.atomic["element"] + "Fe"].to_numpy(dtype=float)
        # Alpha elements give up electrons too, which raises the continuous opacity.
        donors = 0.3 * column("SiFe")
        alpha_rich = replace(star, fe_h=star.fe_h + donors)
        atomic = log_strength(self.atomic, alpha_rich) + ratios - donors
        molecular = self.cyanogen["log_depth"].to_numpy() + log_cyanogen(star, column("NFe"))
        saturation = SATURATION_A * np.hypot(column("vmic"), 1.0) / np.hypot(1.45, 1.0)
        widths = saturation * np.log1p(10 ** np.hstack([atomic, molecular]) / saturation)
        narrow = np.exp(-self._broaden(widths, column("vsini")))
        calcium = calcium_triplet_flux(RVS_WAVELENGTH, alpha_rich, column("CaFe") - donors)
        return np.asarray(narrow * calcium * _paschen_flux(star))

    def _broaden(self, widths: Floats, vsini: Floats) -> Floats:
        """Sum the lines in Fourier space, where each star's own broadening is one product."""
        variance = instrument_sigma(_CENTRE_A) ** 2 + (0.55 * vsini / LIGHT_KMS * _CENTRE_A) ** 2
        taper = np.exp(-2 * np.pi**2 * variance * fft.rfftfreq(_PADDED, _STEP_A) ** 2)
        transform = (widths @ self.phases).view(complex) * taper
        return np.asarray(fft.irfft(transform, _PADDED)[:, : RVS_WAVELENGTH.size] / _STEP_A)


def build_lines(
    neutron_capture: pd.DataFrame, blends: pd.DataFrame, depths: Mapping[str, float]
) -> MockLines:
    """Join Table 7, the named blends and a fixed forest of weak lines.

    ``depths`` gives, for each neutron-capture element, the depth of its strongest line in the
    paper's template star at [X/Fe] = 0. A depth of zero takes the element's lines out.
    """
    rng = stream(0, "mock_forest")
    known = pd.concat(
        [blends.dropna(subset="width_ma"), _draw_forest(rng)], ignore_index=True
    ).assign(log_gf=0.0)
    linear_width = SATURATION_A * np.expm1(known["width_ma"] / 1000 / SATURATION_A)
    known["log_gf"] = np.log10(linear_width) - log_strength(known, CLUMP_GIANT)
    parts = [known]
    for element, depth in depths.items():
        if depth > 0:
            lines = neutron_capture[neutron_capture["element"] == element]
            width = -np.log1p(-depth) * np.sqrt(2 * np.pi) * instrument_sigma(_CENTRE_A)
            linear = SATURATION_A * np.expm1(width / SATURATION_A)
            shift = np.log10(linear) - log_strength(lines, TEMPLATE_STAR).max()
            parts.append(lines.assign(log_gf=lines["log_gf"] + shift))
    atomic = pd.concat(parts, ignore_index=True)
    cyanogen = pd.DataFrame(
        {
            "wavelength": rng.uniform(RVS_WAVELENGTH[0], RVS_WAVELENGTH[-1], CYANOGEN_LINES),
            "log_depth": rng.normal(np.log10(0.008), 0.35, CYANOGEN_LINES),
        }
    )
    offsets = np.concatenate([atomic["wavelength"], cyanogen["wavelength"]]) - RVS_WAVELENGTH[0]
    phases = np.exp(-2j * np.pi * np.outer(offsets, fft.rfftfreq(_PADDED, _STEP_A)))
    return MockLines(atomic, cyanogen, phases.view(float))


def _draw_forest(rng: np.random.Generator) -> pd.DataFrame:
    element = np.repeat(list(FOREST), list(FOREST.values()))
    size = len(element)
    return pd.DataFrame(
        {
            "wavelength": rng.uniform(RVS_WAVELENGTH[0], RVS_WAVELENGTH[-1], size),
            "element": element,
            "ionisation": (np.isin(element, ["Fe", "Ti"]) & (rng.random(size) < 0.1)).astype(int),
            "excitation_ev": rng.uniform(1, 3.5, size) + np.where(element == "Ti", 0, 2),
            "width_ma": rng.lognormal(np.log(6), 0.8, size).clip(max=30),
        }
    )


def log_cyanogen(star: Atmosphere, n_fe: Floats) -> Floats:
    """CN against a clump giant's: it peaks near 4300 K, where CO starts to take the carbon."""
    cooling = star.theta - CLUMP_GIANT.theta
    return np.asarray(
        n_fe - 0.25 + 1.2 * star.fe_h - 0.15 * (star.logg - 2.5) + 2.2 * cooling - 9 * cooling**2
    )


def _paschen_flux(star: Atmosphere) -> Floats:
    depth = 0.25 * np.tanh(10 ** (-6 * (star.theta - 0.74) - 0.15 * (star.logg - 4)))
    profile = sum(
        (0.3 + 0.175 * rank) / (1 + ((RVS_WAVELENGTH - centre) / 3.5) ** 2)
        for rank, centre in enumerate(PASCHEN_A)
    )
    return np.asarray(1 - depth * profile)
