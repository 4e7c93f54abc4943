"""One star's arms and exposures, made into one spectrum."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from halotrace.arrays import Floats
from halotrace.lines import LIGHT_KMS, air_to_vacuum
from halotrace.preparation.continuum import smooth_continuum
from halotrace.preparation.grid import Grid, resample

MIN_PIXELS = 10


@dataclass(frozen=True)
class Arm:
    """One run of pixels as observed (Angstrom), with the star's radial velocity (km/s) in it."""

    wavelength: Floats
    flux: Floats
    error: Floats
    velocity: float


def prepare_star(
    arms: Iterable[Arm], grid: Grid, *, medium: str, continuum: float | None
) -> tuple[Floats, Floats]:
    """Flux and error on the grid, in vacuum and at rest, with NaN where no arm has data.

    Each arm is divided by its own continuum, of Gaussian width ``continuum`` (Angstrom), and
    overlaps are averaged by inverse variance. An arm without a velocity is left out.
    """
    sums = [np.zeros((2, len(centres))) for centres in grid.ranges]
    for arm in arms:
        if not abs(arm.velocity) < LIGHT_KMS or len(arm.wavelength) < MIN_PIXELS:
            continue
        vacuum = air_to_vacuum(arm.wavelength) if medium == "air" else arm.wavelength
        rest = vacuum * np.sqrt((LIGHT_KMS - arm.velocity) / (LIGHT_KMS + arm.velocity))
        for centres, total in zip(grid.ranges, sums, strict=True):
            if rest[0] < centres[-1] and rest[-1] > centres[0]:
                flux, error = resample(rest, arm.flux, arm.error, centres)
                if continuum:
                    level = smooth_continuum(flux, continuum / (centres[1] - centres[0]))
                    flux, error = flux / level, error / level
                total += np.nan_to_num([flux / error**2, 1 / error**2])
    weighted, weight = np.hstack(sums)
    weight[weight == 0] = np.nan
    return weighted / weight, weight**-0.5
