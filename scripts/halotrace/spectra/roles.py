"""Which column or array holds the flux, its error, its masks and its wavelengths."""

import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from halotrace.arrays import Floats
from halotrace.cleaning.names import find_name, require_name
from halotrace.cleaning.spectra import error_scale, plain_pixels
from halotrace.cleaning.units import tidy_unit
from halotrace.errors import DataError
from halotrace.labels import plain_name

FLUX_NAMES = ("flux", "fluxes", "spectrum")
_DEVIATIONS = (
    "flux_error", "flux_err", "err_flux", "e_flux", "flux_errors", "flux_unc", "err", "error",
    "errs", "errors", "sigma", "noise", "uncertainty", "uncert", "std", "stddev",
)  # fmt: skip
ERROR_POWERS = {
    **dict.fromkeys(_DEVIATIONS, 1.0),
    **dict.fromkeys(["ivar", "flux_ivar", "invvar", "inverse_variance"], -0.5),
    **dict.fromkeys(["var", "variance", "flux_var", "stat"], 0.5),
}
"""The power that makes a standard deviation of each kind of error."""
# These patterns match a name without its case and punctuation. The masks that they pass over mark
# the continuum, lines, or for SDSS a fault in any one exposure.
_BAD_PIXELS = re.compile(
    r"(?!cont|line|window|fit|ormask).*mask(s|ed)?|(is)?bad(pix(els?)?)?|(pix(el)?)?flags?|"
    r"qual(ity)?|dq|bpm"
)
_GOOD_PIXELS = re.compile(r"(is)?(good|valid)(pix(els?)?)?(mask)?|weights?")
WAVELENGTH_NAMES = (
    "wavelength", "wavelength_nm", "wave", "lambda", "loglam", "wavelengths", "waves", "wl", "wav",
    "lam", "awav", "dispersion", "spectral_axis", "frequency",
)  # fmt: skip
_WAVELENGTH = re.compile(
    r"(log(10)?|air|vac(uum)?|rest|obs)?(wave(length)?s?|wl|lam(bda)?)"
    r"(air|vac(uum)?|rest|obs|grid)?(nm|um|microns?|a|aa|angstroms?)?"
)


@dataclass(frozen=True)
class Roles:
    """The names in one file. Without an ``error``, each pixel's is ``relative_error`` times the
    star's median flux. ``scale`` puts the errors in the flux's unit."""

    flux: str
    error: str | None
    power: float
    masks: list[str]
    wavelength: str | None
    relative_error: float | None
    scale: float = 1.0

    @property
    def pixels(self) -> list[str]:
        """The names that ``measure`` needs."""
        return [name for name in (self.flux, self.error, *self.masks) if name]

    def measure(self, cells: Mapping[str, Any]) -> tuple[Floats, Floats]:
        """Flux and error of one star or many, with NaN for the flux of a masked pixel."""
        flux = plain_pixels(cells[self.flux], self.flux)
        for name in self.masks:
            marked = np.nan_to_num(plain_pixels(cells[name], name)) != 0
            is_good = _GOOD_PIXELS.fullmatch(plain_name(name))
            flux = np.where(~marked if is_good else marked, np.nan, flux)
        if self.error is None:
            # A star that is masked throughout has no median.
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                level = np.nanmedian(np.abs(flux), axis=-1, keepdims=True)
            return flux, np.ones_like(flux) * level * (self.relative_error or 0)
        error = plain_pixels(cells[self.error], self.error)
        if self.power != 1:
            with np.errstate(all="ignore"):
                error = error.astype(float) ** self.power
        return flux, error if self.scale == 1 else error * self.scale

    def describe(self) -> str:
        error = f"'{self.error}'" if self.error else "preparation.relative_error"
        masks = "".join(f", masks from '{name}'" for name in self.masks)
        return f"flux from '{self.flux}', errors from {error}{masks}"


def find_roles(
    names: Iterable[str], units: Mapping[str, str], relative_error: float | None
) -> Roles:
    names = list(names)
    flux = require_name(names, *FLUX_NAMES)
    error = find_name(names, *ERROR_POWERS)
    if error is None and relative_error is None:
        raise DataError(
            "there is no column 'flux_error', nor ERR, IVAR or VAR. Add the errors, or set "
            "preparation.relative_error."
        )
    powers = (power for name, power in ERROR_POWERS.items() if find_name([error or ""], name))
    power = next(powers, 1.0)
    scale = 1.0
    if error and power == 1:
        scale = error_scale(tidy_unit(units.get(flux)), tidy_unit(units.get(error)))
    masks = list(filter(is_mask, names))
    return Roles(flux, error, power, masks, find_wavelength(names), relative_error, scale)


def is_mask(name: str) -> bool:
    return any(pattern.fullmatch(plain_name(name)) for pattern in (_BAD_PIXELS, _GOOD_PIXELS))


def find_wavelength(names: Iterable[str]) -> str | None:
    names = list(names)
    spelt_otherwise = (name for name in names if _WAVELENGTH.fullmatch(plain_name(name)))
    return find_name(names, *WAVELENGTH_NAMES) or next(spelt_otherwise, None)
