"""The posterior of the model with GSE, and that of the same model without it.

A mixture can have several peaks, above all for a small sample. So each fit starts from several
places, and draws come from every peak that is nearly as high as the highest.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import jax
import numpy as np
import pandas as pd
from scipy.special import softmax

from halotrace.arrays import Floats
from halotrace.gse.model import Stars
from halotrace.gse.observations import Observations
from halotrace.gse.posterior import (
    Draw,
    Peak,
    draw_around,
    find_peak,
    populations_at,
    prior_centre,
)
from halotrace.gse.priors import Survey

SMALL_SAMPLE_BLOCKS = 3
DEBRIS_EVIDENCE = 25.0
"""Where there is no other debris, its parameters raise the log posterior by about ten."""
RANDOM_STARTS_IF_SMALL = 4
START_SCATTER = 0.6
"""Of the random starts, in widths of the prior."""
SAME_PEAK = 0.3
"""Two fits whose log posteriors differ by less have found the same peak."""
RIVAL_PEAK = 6.0
"""A peak that is lower than the highest by more than this is dropped."""


@dataclass(frozen=True)
class Posterior:
    """``peaks`` are those that count, the highest first."""

    survey: Survey
    stars: Sequence[Stars]
    peaks: list[Peak]

    def draws(self, count: int, rng: np.random.Generator) -> list[Draw]:
        """The highest peak, and then ``count`` draws, which the peaks share by their heights."""
        counts = rng.multinomial(count, softmax([peak.log_posterior for peak in self.peaks]))
        points = [self.peaks[0].point]
        for peak, share in zip(self.peaks, counts, strict=True):
            points.extend(draw_around(peak.point, self.survey, self.stars, share, rng))
        return [populations_at(point, self.survey) for point in points]


@dataclass(frozen=True)
class Comparison:
    """In ``without_gse``, a second ordinary halo takes GSE's place.

    Any extra population improves a fit to real abundances. With as many populations on each
    side, only a very radial one counts as evidence.
    """

    with_gse: Posterior
    without_gse: Posterior

    @property
    def evidence(self) -> float:
        """How far GSE raises the peak of the log posterior."""
        return self.with_gse.peaks[0].log_posterior - self.without_gse.peaks[0].log_posterior

    @property
    def converged(self) -> bool:
        return self.with_gse.peaks[0].converged and self.without_gse.peaks[0].converged


def compare_models(
    observed: Observations, fitted: pd.DataFrame, rng: np.random.Generator
) -> Comparison:
    """Fit both models to ``fitted``, which holds rows of ``observed.table`` in random order."""
    stars = jax.device_put(observed.blocks(fitted.assign(listed=False)))
    survey, rough = _rough_fits(jax.device_put(observed.survey), stars, rng)
    if fitted["listed"].any():
        # Listed members are held in GSE for this start alone. Most lists are chosen by orbit, and
        # would give GSE the shape of that choice.
        listed_first = observed.blocks(fitted.sort_values("listed", ascending=False, kind="stable"))
        rough.append(_rough_fit(prior_centre(survey), survey, listed_first))
    peaks = _distinct([find_peak(start.point, survey, stars, tolerance=0.05) for start in rough])
    without = survey._replace(with_gse=jax.device_put(np.False_))
    others = _distinct([find_peak(peak.point, without, stars, tolerance=0.2) for peak in peaks])
    return Comparison(Posterior(survey, stars, peaks), Posterior(without, stars, others))


def _rough_fit(start: Floats, survey: Survey, stars: Sequence[Stars]) -> Peak:
    return find_peak(start, survey, stars[:SMALL_SAMPLE_BLOCKS], tolerance=2)


def _rough_fits(
    survey: Survey, stars: Sequence[Stars], rng: np.random.Generator
) -> tuple[Survey, list[Peak]]:
    """Quick fits to a few blocks of stars settle whether there is other debris, and where to start.

    Debris that is not there would only take stars from GSE's fringe, so it must earn its place.
    """
    is_small = len(stars) <= SMALL_SAMPLE_BLOCKS
    centre = prior_centre(survey)
    count = RANDOM_STARTS_IF_SMALL if is_small else 0
    starts = [centre, *rng.normal(centre, START_SCATTER, (count, len(centre)))]
    fits = _distinct([_rough_fit(start, survey, stars) for start in starts])
    with_debris = survey._replace(with_debris=jax.device_put(np.True_))
    starts.append(fits[0].point)
    richer = _distinct([_rough_fit(start, with_debris, stars) for start in starts])
    if richer[0].log_posterior > fits[0].log_posterior + DEBRIS_EVIDENCE:
        return with_debris, richer
    return survey, fits


def _distinct(peaks: Sequence[Peak]) -> list[Peak]:
    """The highest peak and its rivals, each once."""
    highest, *others = sorted(peaks, key=lambda peak: -peak.log_posterior)
    kept = [highest]
    for peak in others:
        is_rival = peak.log_posterior > highest.log_posterior - RIVAL_PEAK
        if is_rival and peak.log_posterior < kept[-1].log_posterior - SAME_PEAK:
            kept.append(peak)
    return kept
