"""Reading spectra that are not yet on one grid."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import Any

import numpy as np
import pandas as pd

from halotrace.errors import DataError
from halotrace.preparation.grid import Grid
from halotrace.preparation.star import Arm, prepare_star
from halotrace.spectra.batches import require_ids, stars_per_batch
from halotrace.spectra.collection import Spectra
from halotrace.spectra.exposures import iter_exposures


def iter_prepared(
    files: Sequence[str], settings: Mapping[str, Any], astrometry: pd.DataFrame | None
) -> Iterator[Spectra]:
    """``settings`` are the config's ``preparation``.

    Consecutive exposures of a star are joined. One without a velocity comes out wholly masked.
    """
    velocities = {}
    if astrometry is not None:
        if "radial_velocity" not in astrometry:
            raise DataError("The astrometry has no radial_velocity. Map it in tables.astrometry.")
        velocities = dict(
            zip(astrometry["source_id"].astype(str), astrometry["radial_velocity"], strict=True)
        )
    grid = Grid.from_ranges(settings["grid"])
    size, options = (
        stars_per_batch(grid.wavelength.size),
        {k: settings[k] for k in ("medium", "continuum")},
    )

    def iter_stars() -> Iterator[tuple[Any, ...]]:
        for star, grouped in groupby(iter_exposures(files, settings), lambda found: found.star):
            exposures = list(grouped)
            given = {
                None: 0.0,
                "astrometry": velocities.get(star.removeprefix("Gaia DR3 "), np.nan),
            }
            arms = [
                Arm(*pixels, given.get(settings["velocity"], exposure.velocity))
                for exposure in exposures
                for pixels in exposure.arms
            ]
            yield star, *prepare_star(arms, grid, **options), exposures[0].position

    stars = iter_stars()
    while batch := list(islice(stars, size)):
        names, flux, error, position = map(np.array, zip(*batch, strict=True))
        pixels = flux.astype(np.float32), error.astype(np.float32)
        yield Spectra(require_ids(names), grid.wavelength, *pixels, position=position)
