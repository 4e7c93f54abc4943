"""Strengths and profiles of absorption lines in cool stars, in a one-layer LTE atmosphere.

A line list is a data frame of ``wavelength`` (vacuum Angstrom), ``element`` (symbol),
``ionisation`` (0 for neutral), ``excitation_ev`` and ``log_gf``.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.labels import RVS_BAND

LIGHT_KMS = 299_792.458
FWHM_PER_SIGMA = 2.354820045
RVS_RESOLUTION = 11_500
RVS_WAVELENGTH = np.linspace(RVS_BAND[0], RVS_BAND[1], 2401)
RVS_WAVELENGTH.flags.writeable = False

CALCIUM_TRIPLET = pd.DataFrame(
    {
        "wavelength": [8500.358, 8544.438, 8664.520],
        "element": "Ca",
        "ionisation": 1,
        "excitation_ev": [1.69, 1.70, 1.69],
        "log_gf": [-1.31, -0.36, -0.62],
    }
)

# First ionisation energy (eV), and the rough ratio of partition functions, ion over atom.
_IONISATION = {
    "Si": (8.15, 0.6),
    "S": (10.36, 0.5),
    "Ca": (6.11, 1.8),
    "Ti": (6.83, 1.9),
    "Cr": (6.77, 0.7),
    "Fe": (7.90, 1.6),
    "Ni": (7.64, 0.35),
    "Zr": (6.63, 1.3),
    "Ce": (5.54, 1.0),
    "Nd": (5.53, 1.5),
}
ATOMIC_NUMBERS = dict(zip([14, 16, 20, 22, 24, 26, 28, 40, 58, 60], _IONISATION, strict=True))


@dataclass(frozen=True)
class Atmosphere:
    """One star, or many as columns of shape (stars, 1)."""

    teff: Floats | float
    logg: Floats | float
    fe_h: Floats | float

    @property
    def theta(self) -> Floats:
        """5040 K over the temperature where lines form, a little below Teff."""
        return np.asarray(5040 / (0.93 * self.teff))

    @property
    def log_electron_pressure(self) -> Floats:
        """In dyn/cm2: a power law for electrons from metals, plus those from hydrogen."""
        gravity = 0.45 * (self.logg - 4.44)
        metals = 0.9 + gravity + 0.5 * self.fe_h + 4.5 * np.log10(self.teff / 5777)
        hydrogen = 0.6 + gravity - 5.0 * (self.theta - 0.94)
        return np.asarray(np.log10(10**metals + 10**hydrogen))


TEMPLATE_STAR = Atmosphere(teff=3954.0, logg=1.16, fe_h=-0.7)
"""The star of the paper's section 4.2."""
CLUMP_GIANT = Atmosphere(teff=4700.0, logg=2.5, fe_h=0.0)


def log_strength(lines: pd.DataFrame, star: Atmosphere) -> Floats:
    """log10 of line over continuous opacity at [X/Fe] = 0, up to one constant per element.

    The gf value times the Boltzmann and Saha fractions, over the H-minus opacity.
    """
    energy, partition_ratio = np.array([_IONISATION[name] for name in lines["element"]]).T
    theta = star.theta
    log_pe = star.log_electron_pressure
    log_ions_per_atom = (
        np.log10(partition_ratio) + 2.5 * np.log10(5040 / theta) - theta * energy - log_pe - 0.176
    )
    log_atoms = -np.log10(1 + 10**log_ions_per_atom)
    log_ions = log_atoms + log_ions_per_atom - np.log10(partition_ratio)
    log_absorbers = np.where(lines["ionisation"].to_numpy() == 0, log_atoms, log_ions)
    log_h_minus = log_pe + 2.5 * np.log10(theta) + 0.754 * theta
    boltzmann = -theta * lines["excitation_ev"].to_numpy()
    return np.asarray(
        lines["log_gf"].to_numpy() + star.fe_h + log_absorbers + boltzmann - log_h_minus
    )


def air_to_vacuum(wavelength: Floats) -> Floats:
    """In Angstrom, by the refractive index of Birch and Downs (1994), above 2000 A."""
    wavenumber2 = (1e4 / wavelength) ** 2
    excess = 8.34254e-5 + 2.406147e-2 / (130 - wavenumber2) + 1.5998e-4 / (38.9 - wavenumber2)
    return np.asarray(wavelength * (1 + excess))


def instrument_sigma(wavelength: Floats | float, resolution: float = RVS_RESOLUTION) -> Floats:
    """The Gaussian width of an unresolved line, in Angstrom."""
    return np.asarray(wavelength / resolution / FWHM_PER_SIGMA)


def calcium_triplet_flux(
    wavelength: Floats, star: Atmosphere, ca_fe: Floats | float = 0.0
) -> Floats:
    """Normalised flux of the three Ca II lines: damping wings around a saturated core.

    The wings' width goes as the root of opacity times damping, from 2.8 A for 8544 A in a
    clump giant. The core, already at the RVS's resolution, grows as gravity falls.
    """
    strongest = log_strength(CALCIUM_TRIPLET, CLUMP_GIANT).max()
    opacity = 10 ** (log_strength(CALCIUM_TRIPLET, star) + ca_fe - strongest)
    pressure = 10 ** (0.45 * (star.logg - 2.5))
    damping = (0.6 * pressure ** (1 / 3) + 0.4 * pressure) * 10 ** (0.25 * star.fe_h)
    widths = 2.8 * np.sqrt(opacity * damping)
    core_sigma = 0.52 * 10 ** (-0.06 * (star.logg - 2.5))
    flux = np.ones_like(wavelength)
    for index, centre in enumerate(CALCIUM_TRIPLET["wavelength"]):
        width = widths[..., [index]]
        offset2 = (wavelength - centre) ** 2
        wings = 0.48 * width**2 / (width**2 + offset2 + 0.15)
        core = (0.52 - 0.05 * (star.logg - 1.5)) * np.tanh(2 * np.sqrt(width))
        flux = (
            flux * (1 - wings) * (1 - core * np.exp(-np.minimum(offset2 / core_sigma**2, 99) / 2))
        )
    return flux
