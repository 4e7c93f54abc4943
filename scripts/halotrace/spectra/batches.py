"""What every reader does with the arrays that it finds."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from halotrace.arrays import Floats, Ids
from halotrace.errors import DataError
from halotrace.lines import RVS_WAVELENGTH
from halotrace.parallel import blocks
from halotrace.spectra.collection import Spectra
from halotrace.spectra.roles import Roles, find_wavelength
from halotrace.spectra.wavelengths import Axis, Header, axis_from_header, read_axis
from halotrace.tables.formats import MAX_PIXELS

log = logging.getLogger("halotrace")

PIXELS_PER_BATCH = 2**20


def stars_per_batch(pixels: int) -> int:
    if not 0 < pixels <= MAX_PIXELS:
        raise DataError(
            f"a spectrum has {pixels} pixels, and the limit is 1 to {MAX_PIXELS}. "
            "Give arrays as stars x pixels, and cut or bin longer spectra."
        )
    return PIXELS_PER_BATCH // pixels


def axis_without_column(header: Header, others: Mapping[str, Any], pixels: int) -> Axis:
    """The wavelengths of a file that has no column of them: those of its header, or unknown.

    Gaia's files leave out the grid, so spectra of the RVS's length are taken to be on it, unless
    one of the ``others``, the file's remaining arrays, could be its grid.
    """
    name = find_wavelength(key for key in header if np.ndim(header[key]) == 1)
    if name:
        return read_axis(header[name], name, header)
    if "CRVAL1" in header:
        return axis_from_header(header, pixels)
    for name, values in others.items():
        if np.shape(values) == (pixels,) and _could_be_wavelengths(np.asarray(values)):
            raise DataError(
                f"there is no 'wavelength', but '{name}' could be it. Rename it so, or remove it."
            )
    is_rvs = pixels == RVS_WAVELENGTH.size
    return Axis(RVS_WAVELENGTH.copy() if is_rvs else np.full(pixels, np.nan))


def _could_be_wavelengths(values: Any) -> bool:
    """Pixel numbers rise steadily too, but start at 0 or 1."""
    if values.dtype.kind not in "fi" or len(values) < 10 or values[0] in (0, 1):
        return False
    steps = np.diff(values)
    return bool(np.all(steps > 0) or np.all(steps < 0))


def as_float32(values: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return values.astype(np.float32, order="C")


def iter_rows(
    arrays: Mapping[str, Any], roles: Roles, ids: Ids | None, axis: Axis
) -> Iterator[Spectra]:
    """Batches from (stars, pixels) arrays, which are only ever sliced in order.

    A mask may also have one row, which serves every star.
    """
    shape = arrays[roles.flux].shape
    if len(shape) != 2 or (roles.error and arrays[roles.error].shape != shape):
        found = " and ".join(f"{name} {arrays[name].shape}" for name in roles.pixels)
        raise DataError(f"the arrays have the shapes {found}. Give them as stars x pixels.")
    stars, pixels = shape
    size = stars_per_batch(pixels)
    grid = axis.wavelength
    if grid.ndim == 2 and np.allclose(grid, grid[0], rtol=1e-7, atol=0):
        grid = grid[0]
    labels = np.arange(stars) if ids is None else ids
    if grid.shape not in ((pixels,), shape) or len(labels) != stars:
        raise DataError(
            f"flux has {stars} stars of {pixels} pixels, which is not the number of ids or of "
            f"wavelengths ({grid.size}). Give flux as stars x pixels."
        )
    roles = replace(
        roles, masks=[name for name in roles.masks if _masks_pixels(arrays, name, shape)]
    )
    shared = {name: arrays[name][:] for name in roles.masks if arrays[name].shape != shape}
    for rows in blocks(stars, size if grid.ndim == 1 else 1):
        cells = {name: arrays[name][rows] for name in roles.pixels if name not in shared}
        flux, error = roles.measure(cells | shared)
        if roles.masks and len(flux) >= 5 and np.median(np.isnan(flux).mean(axis=1)) > 0.8:
            raise DataError(
                f"'{roles.masks[0]}' leaves most stars under a fifth of their pixels. If it marks "
                "the pixels to use, rename it 'good'. If its flags are harmless, remove it."
            )
        yield Spectra(
            labels[rows],
            grid if grid.ndim == 1 else grid[rows.start],
            as_float32(flux),
            as_float32(error),
            numbered=ids is None,
            medium=axis.medium,
        )


def _masks_pixels(arrays: Mapping[str, Any], name: str, shape: tuple[int, ...]) -> bool:
    """A flag with one value for each star is no mask of pixels."""
    found = arrays[name].shape
    if found == shape or (found == shape[1:] and found != shape[:1]):
        return True
    if found != shape[:1] and "mask" in name.lower():
        raise DataError(f"'{name}' has shape {found}, and flux {shape}. Give them one shape.")
    return False


def log_reading(roles: Roles, axis: Axis, ids: str | None) -> None:
    origin = f"'{roles.wavelength}'" if roles.wavelength else "the header or the RVS's grid"
    if np.isnan(axis.wavelength).all():
        origin = "nowhere"
    log.info(
        "Ids from %s; %s; wavelengths from %s (unit: %s, medium: %s)",
        ids or "the row numbers", roles.describe(), origin,
        axis.unit or "not stated", axis.medium or "not stated",
    )  # fmt: skip
