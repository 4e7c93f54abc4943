"""What the RVS and its pipeline do to a spectrum, and the bulk files that Gaia writes."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from isal import igzip
from scipy.ndimage import convolve1d

from halotrace.arrays import Floats
from halotrace.lines import LIGHT_KMS, RVS_WAVELENGTH
from halotrace.random import stream
from halotrace.tables.files import writing
from halotrace.tables.formats import PathLike

NOISE_KERNEL = np.exp(-0.5 * (np.arange(-4, 5) / 1.03) ** 2)
NOISE_KERNEL /= np.linalg.norm(NOISE_KERNEL)
"""Gives the autocorrelation of real RVS noise: 0.79, 0.39 and 0.12 at lags of 1 to 3 pixels."""
SPIKE_SHARE = 0.004
_SHAPES = np.polynomial.legendre.legvander(np.linspace(-1, 1, RVS_WAVELENGTH.size), 4).T

_COLUMNS = {
    "source_id": "int64",
    "solution_id": "int64",
    "ra": "float64",
    "dec": "float64",
    "flux": "string, subtype: 'float32[null]'",
    "flux_error": "string, subtype: 'float32[null]'",
    "combined_transits": "int32",
    "combined_ccds": "int32",
    "deblended_ccds": "int32",
}
_HEADER = "\n".join(
    [
        "# %ECSV 1.0\n# ---\n# delimiter: ','\n# datatype:",
        *(f"# - {{name: {name}, datatype: {kind}}}" for name, kind in _COLUMNS.items()),
        "# meta: {origin: MOCK spectra from halotrace}",
        ",".join(_COLUMNS) + "\n",
    ]
)


def observe(clean: Floats, stars: pd.DataFrame, *, seed: int) -> tuple[Floats, Floats]:
    """Flux and error, float32 with NaN where missing, for the stars' ``snr`` and ``grvs_mag``.

    A star's noise depends on the seed and its ``source_id`` alone.
    """
    flux, error = np.empty((2, *clean.shape), dtype=np.float32)
    columns = (stars[name] for name in ("source_id", "snr", "grvs_mag", "radial_velocity"))
    for row, (source_id, snr, magnitude, velocity) in enumerate(zip(*columns, strict=True)):
        rng = stream(seed, "mock_spectrum", source_id)
        flux[row], error[row] = _add_noise(_miscalibrate(clean[row], rng), snr, rng)
        # Gaia sets a faint star's median to one, and a bright star's upper envelope.
        level = np.median(flux[row]) if magnitude > 12 else np.quantile(clean[row], 0.8) + 0.004
        flux[row] /= level
        error[row] /= level
        _spoil_edges(flux[row], error[row], velocity, rng)
    return flux, error


def _miscalibrate(clean: Floats, rng: np.random.Generator) -> Floats:
    """A wavy continuum, leftover background, and an error in the shift to the rest frame."""
    shift = rng.normal(0, 0.4) / LIGHT_KMS * RVS_WAVELENGTH
    shifted = clean - shift * np.gradient(clean, RVS_WAVELENGTH[1] - RVS_WAVELENGTH[0])
    background = rng.normal(0, 0.005)
    continuum = 1 + rng.normal(0, [0.002, 0.002, 0.001, 0.001, 0.001]) @ _SHAPES
    return np.asarray((shifted + background) / (1 + background) * continuum)


def _add_noise(flux: Floats, snr: float, rng: np.random.Generator) -> tuple[Floats, Floats]:
    level = np.median(flux)
    sigma = level / snr * np.sqrt(0.4 + 0.6 * np.maximum(flux, 0) / level)
    noise, wobble = convolve1d(rng.standard_normal((2, flux.size)), NOISE_KERNEL, mode="wrap")
    # The quoted error is a scatter over a few CCD spectra, so it is noisy itself.
    ccds = rng.integers(12, 90)
    return flux + sigma * noise, sigma * np.exp(wobble / np.sqrt(2 * ccds))


def _spoil_edges(flux: Floats, error: Floats, velocity: float, rng: np.random.Generator) -> None:
    """Blank the pixels that the shift to the rest frame leaves uncovered; rarely, add a spike."""
    uncovered = velocity / LIGHT_KMS * RVS_WAVELENGTH.mean() / 0.1
    blue = int(max(-uncovered + rng.integers(-6, 4), 0))
    red = flux.size - int(max(uncovered + rng.integers(-6, 4), 0))
    if rng.random() < SPIKE_SHARE:
        flux[red - 3 : red] += rng.normal(0, 0.3)
    for values in (flux, error):
        values[:blue] = values[red:] = np.nan


def write_bulk(batches: Iterable[tuple[pd.DataFrame, Floats, Floats]], path: PathLike) -> None:
    """Each batch is stars (``source_id``, ``ra``, ``dec``), their flux and its error."""
    with writing(path) as scratch, igzip.IGzipFile(scratch, "wb", 1, mtime=0) as file:
        file.write(_HEADER.encode())
        for stars, flux, error in batches:
            cells = (stars["source_id"], stars["ra"], stars["dec"], _cells(flux), _cells(error))
            for source_id, ra, dec, fluxes, errors in zip(*cells, strict=True):
                row = f'{source_id},1,{ra},{dec},"[{fluxes}]","[{errors}]",12,36,null\n'
                file.write(row.encode())


def _cells(values: Floats) -> list[str]:
    offsets = np.arange(len(values) + 1, dtype=np.int32) * values.shape[1]
    numbers = pa.array(values.ravel(), from_pandas=True).cast(pa.string()).fill_null("NaN")
    return list(pc.binary_join(pa.ListArray.from_arrays(offsets, numbers), ",").to_pylist())
