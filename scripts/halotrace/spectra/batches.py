"""What every reader does with the arrays that it finds."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from halotrace.arrays import Floats, Ids
from halotrace.errors import DataError
from halotrace.lines import RVS_WAVELENGTH
from halotrace.parallel import blocks
from halotrace.spectra.collection import Spectra
from halotrace.tables.formats import MAX_PIXELS
from halotrace.user_tables.cells import to_ids
from halotrace.user_tables.table import as_arrow

ERROR_NAMES = ("flux_error", "flux_err", "err_flux", "e_flux", "err")
WAVELENGTH_NAMES = ("wavelength", "wavelength_nm", "wave")
PIXELS_PER_BATCH = 2**20


def stars_per_batch(pixels: int) -> int:
    if not 0 < pixels <= MAX_PIXELS:
        raise DataError(
            f"a spectrum has {pixels} pixels, and the limit is 1 to {MAX_PIXELS}. "
            "Give arrays as stars x pixels, and cut or bin longer spectra."
        )
    return PIXELS_PER_BATCH // pixels


def default_grid(pixels: int) -> Floats:
    """Gaia's files leave out the grid, so spectra of the RVS's length are taken to be on it."""
    return RVS_WAVELENGTH.copy() if pixels == RVS_WAVELENGTH.size else np.full(pixels, np.nan)


def in_angstrom(values: Any, name: str, unit: str = "") -> Floats:
    """Without a unit, values are Angstrom, unless the name or the RVS's band says nanometres."""
    grid = np.array(values, dtype=float)
    if not np.isfinite(grid).all():
        raise DataError(f"'{name}' has missing values. Give every pixel its wavelength.")
    if not unit:
        in_rvs_band = np.all((grid > 840) & (grid < 880))
        unit = "nm" if in_rvs_band or name.lower().endswith("nm") else "angstrom"
    factors = {"angstrom": 1, "aa": 1, "a": 1, "0.1nm": 1, "nm": 10, "um": 1e4, "micron": 1e4}
    if (factor := factors.get(unit.lower().replace(" ", "").removesuffix("s"))) is None:
        raise DataError(f"'{name}' is in '{unit}'. Give wavelengths in Angstrom, nm or um.")
    return np.asarray(grid * factor)


def require_ids(cells: Any, name: str = "source_id") -> Ids:
    """int64 or text ids for spectra, none of which may lack one."""
    ids = to_ids(as_arrow(cells), name)
    if ids.isna().any():
        raise DataError(f"{ids.isna().sum()} rows have no '{name}'. Fill it in, or remove them.")
    return ids.to_numpy(dtype=np.int64 if ids.dtype == "Int64" else object)


def as_float32(values: Any) -> Floats:
    with np.errstate(over="ignore"):
        return np.ma.filled(np.ma.asarray(values).astype(np.float32, order="C"), np.nan).view(
            np.ndarray
        )


def iter_rows(flux: Any, error: Any, ids: Ids | None, grid: Floats | None) -> Iterator[Spectra]:
    """Batches from two (stars, pixels) arrays, which are only ever sliced in order."""
    if len(flux.shape) != 2 or flux.shape != error.shape:
        raise DataError(
            f"flux has shape {flux.shape} and its error {error.shape}. Give both as stars x pixels."
        )
    stars, pixels = flux.shape
    size = stars_per_batch(pixels)
    labels = np.arange(stars) if ids is None else ids
    grid = default_grid(pixels) if grid is None else grid
    if grid.ndim == 2 and np.allclose(grid, grid[0], rtol=1e-7):
        grid = grid[0]
    if grid.shape not in ((pixels,), flux.shape) or len(labels) != stars:
        raise DataError(
            f"flux has {stars} stars of {pixels} pixels, which is not the number of ids or of "
            f"wavelengths ({grid.size}). Give flux as stars x pixels."
        )
    for rows in blocks(stars, size if grid.ndim == 1 else 1):
        own = grid if grid.ndim == 1 else grid[rows.start]
        yield Spectra(
            labels[rows], own, as_float32(flux[rows]), as_float32(error[rows]), ids is None
        )
