"""The units in which the default estimator works."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from halotrace.arrays import Bools, Floats
from halotrace.labels import describe_label

GROWTH = 0.7 * np.log(10)
"""A line's depth goes as exp(GROWTH [X/Fe]): a weak line's, a little saturated."""
LOWEST_DEX = -1.5


@dataclass(frozen=True, eq=False)
class Scaling:
    """Labels with zero mean and unit variance. Abundance ratios first become line depths, in
    which spectra are nearly linear, so that a very rich star needs no extrapolated curve."""

    is_ratio: Bools
    origin: Floats
    pivots: Floats
    scales: Floats

    def to_points(self, labels: Floats) -> Floats:
        depths = np.exp(GROWTH * np.where(self.is_ratio, labels - self.origin, 0))
        return np.asarray((np.where(self.is_ratio, depths, labels) - self.pivots) / self.scales)

    def to_labels(self, points: Floats) -> tuple[Floats, Floats]:
        """The labels, and their slopes with respect to the points."""
        values = self.pivots + self.scales * points
        depths = np.maximum(values, np.exp(GROWTH * LOWEST_DEX))
        labels = np.where(self.is_ratio, self.origin + np.log(depths) / GROWTH, values)
        return labels, self.scales / np.where(self.is_ratio, GROWTH * depths, 1)

    def one_dex(self, points: Floats) -> Floats:
        """How far each ratio's point would move for a star one dex richer."""
        return np.asarray((points + self.pivots / self.scales) * np.expm1(GROWTH))


def fit_scaling(names: Sequence[str], labels: Floats) -> Scaling:
    is_ratio = np.array([describe_label(name).quantity == "abundance" for name in names])
    is_ratio &= np.ptp(labels, axis=0) < 6
    origin = np.median(labels, axis=0)
    values = Scaling(is_ratio, origin, 0 * origin, 1 + 0 * origin).to_points(labels)
    return Scaling(is_ratio, origin, values.mean(axis=0), values.std(axis=0))
