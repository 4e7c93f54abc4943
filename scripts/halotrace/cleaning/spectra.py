"""Fluxes, errors and wavelengths as plain arrays."""

from typing import Any

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.cleaning.quantities import SENTINELS
from halotrace.cleaning.units import convert, tidy_unit
from halotrace.errors import DataError

_FLUX_SENTINELS = SENTINELS[np.isfinite(SENTINELS) & (np.abs(SENTINELS) >= 999)]


def clean_pixels(flux: Any, flux_error: Any) -> tuple[Floats, Floats]:
    """Flux and its error as plain arrays of floats, with NaN for masked pixels and sentinels.

    They may be masked arrays, quantities, data frames or columns of arrays, in either byte order.
    The error is put in the flux's unit. Arrays that need no change are not copied.
    """
    scale = error_scale(_unit(flux), _unit(flux_error))
    error = plain_pixels(flux_error, "flux_error")
    return plain_pixels(flux, "flux"), error if scale == 1 else error * scale


def plain_pixels(pixels: Any, name: str = "flux") -> Floats:
    """One of the two arrays of ``clean_pixels``."""
    try:
        values = _filled(pixels)
    except (TypeError, ValueError):
        raise DataError(f"{name} is not an array of numbers. Give it as stars x pixels.") from None
    if not values.size:
        return values
    # The extremes are far quicker to find than the sentinels.
    if np.fmin.reduce(values, axis=None) > -999 and np.fmax.reduce(values, axis=None) < 9e19:
        return values
    with np.errstate(over="ignore"):
        null = np.isin(values.astype(np.float32), _FLUX_SENTINELS)
    return np.where(null, np.nan, values) if null.any() else values


def _filled(pixels: Any) -> Floats:
    if isinstance(pixels, pd.DataFrame):
        return pixels.to_numpy(dtype=float, na_value=np.nan)
    if isinstance(pixels, pd.Series):
        pixels = pixels.to_numpy(na_value=np.nan)
    is_sequence = isinstance(pixels, list | tuple) or np.asarray(pixels).dtype == object
    if is_sequence and len(pixels) and np.ndim(pixels[0]):
        return np.stack([_filled(row) for row in pixels])
    values = np.asarray(pixels)
    single = values.dtype.kind == "f" and values.dtype.itemsize <= 4
    values = values.astype(np.float32 if single else np.float64, copy=False)
    mask = getattr(pixels, "mask", None)
    return np.where(mask, np.nan, values) if mask is not None and np.any(mask) else values


def error_scale(flux_unit: str, error_unit: str) -> float:
    """The factor that puts errors in the flux's unit."""
    if not error_unit or flux_unit.lower() == error_unit.lower():
        return 1.0
    if not flux_unit and error_unit not in ("%", "percent"):
        return 1.0
    from astropy.units import Unit

    try:
        return float(Unit(error_unit).to(Unit(flux_unit or "Jy")))
    except ValueError:
        raise DataError(
            f"the flux's error is in '{error_unit}', and the flux in '{flux_unit}'. Give both in "
            "one unit."
        ) from None


def clean_wavelength(values: Any, name: str = "wavelength", unit: str = "") -> Floats:
    """In Angstrom. Values without a unit are Angstrom, unless they are the RVS band in nm."""
    unit = tidy_unit(unit) or _unit(values)
    grid = plain_pixels(values, name).astype(float)
    if not np.isfinite(grid).all():
        raise DataError(f"'{name}' has missing values. Give every pixel its wavelength.")
    if not unit and np.all((grid > 840) & (grid < 880)):
        unit = "nm"
    return grid * 10 if unit == "nm" else convert(grid, unit, "Angstrom", name)


def _unit(pixels: Any) -> str:
    if isinstance(pixels, pd.DataFrame | pd.Series):
        return ""
    return tidy_unit(getattr(pixels, "unit", None))
