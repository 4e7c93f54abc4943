"""Whether a species' lines are in the spectra, against a null of displaced line lists.

A dip in the mean spectrum may be any blend. So each element is tested on a contrast: how the
spectra of stars that the *reference* survey calls rich differ from those of poor ones, with all
else equal. The reference's noise is not the spectra's, and a blend does not follow the element.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import median_abs_deviation, norm

from halotrace.arrays import Floats
from halotrace.cannon.abundances.templates import line_depths
from halotrace.cannon.calibrated.cleaning import Cleaner, star_weights
from halotrace.cannon.verdicts import INFERRED
from halotrace.detection.templates import CONTROL, Template
from halotrace.detection.trends import other_label_terms
from halotrace.errors import ConfigError
from halotrace.labels import describe_label
from halotrace.lines import instrument_sigma
from halotrace.random import stream

MAX_P = 0.003
NULL_LISTS = 20_000
BLEND_DEPTH = 0.03
_PARAMETER_COMPONENTS = 4


@dataclass(frozen=True, eq=False)
class Contrast:
    """At each pixel, for a line there: its depth per dex, and that depth over its error."""

    depth: Floats
    pull: Floats


class ReferenceSpectra:
    """The training stars' spectra, filtered for unresolved lines."""

    def __init__(
        self,
        wavelength: Floats,
        flux: Floats,
        flux_error: Floats,
        cleaner: Cleaner,
        resolution: float,
    ) -> None:
        spectra, variance, _ = cleaner.clean(flux, flux_error)
        self.wavelength = wavelength
        self.usable = np.isfinite(variance)
        self.mean_flux = cleaner.flux + cleaner.centre * cleaner.error
        self.sigma = float(np.median(instrument_sigma(wavelength, resolution)))
        self._pixels = self.sigma / float(np.median(np.abs(np.diff(wavelength))))
        self._weight = star_weights(variance[self.usable]).astype(float)
        self._scores = spectra[self.usable] @ cleaner.components[:_PARAMETER_COMPONENTS].T
        self._depths = line_depths(spectra[self.usable] * cleaner.error, self._pixels)

    def contrast(self, labels: pd.DataFrame, names: Sequence[str], name: str) -> Contrast:
        """The regression on one reference label, at fixed other labels and leading components."""
        labels = labels[self.usable]
        weight = self._weight
        terms = np.hstack([other_label_terms(labels, names, name), self._scores])
        solver = np.linalg.pinv(terms * np.sqrt(weight)[:, None]) * np.sqrt(weight)
        excess = labels[name].to_numpy(dtype=float)
        excess = excess - terms @ (solver @ excess)
        lever = weight * excess / (weight @ excess**2)
        depth = lever @ self._depths
        residual = self._depths - terms @ (solver @ self._depths) - np.outer(excess, depth)
        # The stars' own scatter gives the error, so correlated noise is allowed for.
        return Contrast(depth, depth / np.sqrt(lever**2 @ residual**2 + 1e-30))

    def mean_dips(self) -> Contrast:
        """For lines that every star has: the mean spectrum's dips, over the usual ones."""
        depth = line_depths(self.mean_flux, self._pixels)
        return Contrast(depth, depth / median_abs_deviation(depth, scale="normal"))


def line_significance(
    template: Template, contrast: Contrast, spectra: ReferenceSpectra, rng: np.random.Generator
) -> tuple[dict[str, object], pd.DataFrame]:
    """The species' row of the significance table, and the table of its lines.

    The statistic is the strength-weighted sum of the pulls at the lines. In the null each line
    moves by itself to somewhere 5 to 80 line widths away, which samples the blends around it.
    """
    grid = spectra.wavelength
    centres = template.centres
    weights = template.strengths / np.linalg.norm(template.strengths)
    pulls = np.interp(centres, grid, contrast.pull)
    apart = np.abs(grid - centres[:, None]) / spectra.sigma
    clear = apart.min(axis=0) > 5
    pools = [contrast.pull[clear & (distance < 80)] for distance in apart]
    null = weights @ [
        rng.choice(pool if pool.size else contrast.pull, NULL_LISTS) for pool in pools
    ]
    statistic = weights @ pulls
    in_sigmas = (statistic - max(null.mean(), 0)) / max(null.std(), 1)
    significance = min(in_sigmas, norm.isf(np.mean(null >= statistic).clip(max=1 - 1 / NULL_LISTS)))
    p_value = norm.sf(significance)

    depth = np.interp(centres, grid, contrast.depth)
    absorbed = 1 - np.interp(centres, grid, spectra.mean_flux) / np.quantile(spectra.mean_flux, 0.9)
    # A weak line's depth is its change per dex over ln 10.
    blend = absorbed - np.maximum(depth, 0) / np.log(10)
    lines = pd.DataFrame(
        {
            "species": template.species,
            "wavelength": centres,
            "strength": template.strengths,
            "depth_per_dex": depth,
            "significance": pulls,
            "carries_signal": pulls > 3,
            "blend_depth": blend,
            "blended": blend > BLEND_DEPTH,
        }
    )
    row = {"species": template.species, "significance": significance, "p_value": p_value}
    return row | {"detected": bool(p_value < MAX_P), "stars": int(spectra.usable.sum())}, lines


def label_of(element: str, names: Sequence[str]) -> str:
    for name in names:
        if describe_label(name).element == element:
            return name
    raise ConfigError(f"There is no label for {element}. Add one, or change detection.elements.")


def search(
    templates: Sequence[Template],
    spectra: ReferenceSpectra,
    reference: pd.DataFrame,
    names: Sequence[str],
    *,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row per species, and a row per line. The control is tested on the mean spectrum."""
    rows = []
    tables = []
    for template in templates:
        is_control = template.species == CONTROL
        if is_control:
            contrast = spectra.mean_dips()
        else:
            contrast = spectra.contrast(reference, names, label_of(template.species, names))
        rng = stream(seed, "null", template.species)
        row, lines = line_significance(template, contrast, spectra, rng)
        if is_control:
            lines = lines.assign(depth_per_dex=np.nan, blend_depth=np.nan, blended=False)
        rows.append(row | {"test": "mean dip" if is_control else "contrast"})
        tables.append(lines)
    return pd.DataFrame(rows), pd.concat(tables, ignore_index=True)


def with_verdicts(significance: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """The table of ``search`` with the model's ``verdict`` on each element.

    Thousands of spectra together can show lines that are too weak to measure in any one. Such an
    element is ``significant`` but not ``detected``, as its abundances are flagged in every star.
    """
    elements = [describe_label(name).element for name in verdicts["label"]]
    verdict = significance["species"].map(dict(zip(elements, verdicts["verdict"], strict=True)))
    return significance.assign(
        significant=significance["detected"],
        detected=significance["detected"] & (verdict != INFERRED),
        verdict=verdict.fillna(""),
    )
