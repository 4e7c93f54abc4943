"""Spectra in memory, and their wavelength grid."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from halotrace.arrays import Bools, Floats, Ids, Ints
from halotrace.errors import DataError
from halotrace.pixels import usable_pixels

GRID_TOLERANCE = 0.02
"""The share of a pixel by which two grids may differ and still be the same."""


@dataclass(frozen=True, eq=False)
class Spectra:
    """``flux`` and ``flux_error`` are float32 (stars, pixels), with NaN at missing pixels.

    ``wavelength`` is in vacuum Angstrom, and NaN if the file does not tell. ``numbered`` says
    that the file has no ids, so that ``source_id`` holds row numbers. ``position`` is each
    star's RA and Dec (deg), where its FITS header has been read. ``medium`` is what the file
    says that its wavelengths were measured in, if it does.
    """

    source_id: Ids
    wavelength: Floats
    flux: Floats
    flux_error: Floats
    numbered: bool = False
    position: Floats | None = None
    medium: str = ""

    def __len__(self) -> int:
        return len(self.source_id)

    def take(self, rows: Ints | Bools | slice) -> "Spectra":
        return replace(
            self,
            source_id=self.source_id[rows],
            flux=self.flux[rows],
            flux_error=self.flux_error[rows],
            position=None if self.position is None else self.position[rows],
        )

    def in_band(self, band: Sequence[float] | None) -> "Spectra":
        """With wavelengths evenly spaced over ``band``, if none are known."""
        if band is None or np.isfinite(self.wavelength).any():
            return self
        return replace(self, wavelength=np.linspace(band[0], band[1], self.wavelength.size))

    def snr(self) -> Floats:
        """The median of flux over error, as Gaia defines it; NaN without a usable pixel."""
        with np.errstate(all="ignore"):
            ratio = self.flux / self.flux_error
        usable = usable_pixels(ratio, self.flux_error)
        # Sorting puts NaN last, and is several times faster than nanmedian.
        ordered = np.sort(np.where(usable, ratio, np.nan), axis=1)
        count = usable.sum(axis=1, keepdims=True)
        middle = np.take_along_axis(ordered, np.hstack([(count - 1) // 2, count // 2]), axis=1)
        return np.asarray(middle.mean(axis=1, dtype=float))


def concatenate(batches: Sequence[Spectra]) -> Spectra:
    """Join batches that share a grid."""
    if len(batches) == 1:
        return batches[0]
    positions = [batch.position for batch in batches if batch.position is not None]
    if len({batch.source_id.dtype for batch in batches}) > 1:
        raise DataError("Some spectra's ids are numbers and others text. Use one kind.")
    return replace(
        batches[0],
        position=np.concatenate(positions) if positions else None,
        source_id=np.concatenate([batch.source_id for batch in batches]),
        flux=np.concatenate([batch.flux for batch in batches]),
        flux_error=np.concatenate([batch.flux_error for batch in batches]),
    )


def require_same_grid(grid: Floats, expected: Floats, whose: str) -> None:
    """Refuse a grid that is not ``whose``. An unknown grid only has to be as long."""
    if grid.size == expected.size:
        step = np.abs(np.gradient(expected)) if grid.size > 1 else 1.0
        if not np.any(np.abs(grid - expected) > GRID_TOLERANCE * step):
            return
    raise DataError(
        f"the wavelength grid ({_describe(grid)}) is not that of {whose} ({_describe(expected)}). "
        "Put all spectra on one grid, in vacuum Angstrom and at rest, or set preparation.grid."
    )


def _describe(grid: Floats) -> str:
    span = f" from {grid[0]:.3f} to {grid[-1]:.3f} A" if np.isfinite(grid).any() else ""
    return f"{grid.size} pixels{span}"
