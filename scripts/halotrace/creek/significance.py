"""Growing a seed into the ellipsoid that holds the most significant excess of stars.

An ellipsoid's score is the Poisson log likelihood ratio of the stars inside it, against the smooth
copies inside it. How high the best score of a whole search gets by chance was measured on smooth
halos of several forms, and that turns a score into a p-value.
"""

from dataclasses import dataclass

import numpy as np

from halotrace.arrays import Floats, Ints
from halotrace.compiled import compiled
from halotrace.creek.smooth_halo import Copies
from halotrace.creek.space import VIEWS, Space

MIN_STARS = 7
MAX_SHARE = 0.3
"""The largest share of a sample that one ellipsoid may hold."""
TOLERANCE = 1.5
"""The smooth halo may be too thin by this factor without any group becoming significant."""
MAX_P_VALUE = 0.01

# The Gumbel distribution of a smooth halo's best score, for a sample of this many stars.
_CHANCE_MODE = 8.0
_CHANCE_SCALE = 1.5
_CHANCE_STARS = 3000

MIN_WIDTH_KMS = 3.0
_PRIOR_STARS = 4.0
"""A small group's shape is drawn towards a round one, with the weight of this many stars."""
_STEPS = 12
_LEVELS = np.arange(-40, 16.1, 0.25)
"""The contours that are tried, in squared widths. Likely abundances count below zero."""


@dataclass(frozen=True)
class Excess:
    """The ``rows`` of the stars in an ellipsoid, where the smooth halo has ``expected`` stars."""

    view: str
    rows: Ints
    expected: float
    score: float

    @property
    def purity(self) -> float:
        return 1 - self.expected / len(self.rows)


@dataclass(frozen=True)
class Scene:
    """The real ``points`` of a ``space`` in one ``view``, and their ``copies`` and ``donors``.

    ``field_variance`` is that of each abundance, and ``field_misfit`` says how unusual each star's
    abundances are in the whole sample.
    """

    space: Space
    view: str
    points: Floats
    copies: Floats
    donors: Ints
    field_variance: Floats
    field_misfit: Floats


def scene_of(space: Space, copies: Copies, view: str) -> Scene:
    axes = VIEWS[view]
    # A star's copies lie side by side in memory, so that the loop which counts them vectorises.
    stored = np.ascontiguousarray(copies.orbits[..., axes].swapaxes(1, 2)).swapaxes(1, 2)
    variance = np.nanvar(space.chemistry, axis=0)
    misfit = _misfit(space.chemistry, np.nanmean(space.chemistry, axis=0), variance)
    return Scene(space, view, space.orbits[:, axes], stored, copies.donors, variance, misfit)


def p_value(score: Floats, stars: int) -> Floats:
    """The chance that a smooth halo of so many ``stars`` has any group with this score or more."""
    trials = max(stars / _CHANCE_STARS, 1)
    return np.asarray(-np.expm1(-trials * np.exp((_CHANCE_MODE - score) / _CHANCE_SCALE)))


def least_score(stars: int) -> float:
    """The score above which ``p_value`` is under ``MAX_P_VALUE``."""
    trials = max(stars / _CHANCE_STARS, 1)
    return float(_CHANCE_MODE + _CHANCE_SCALE * np.log(trials / MAX_P_VALUE))


def grow(scene: Scene, rows: Ints, *, give_up_below: float = 0.0) -> Excess:
    """Fit an ellipsoid to the stars, take those inside its best contour, and repeat."""
    best = Excess(scene.view, rows, np.nan, -np.inf)
    stale = 0
    for step in range(_STEPS):
        found = best_contour(scene, rows)
        stale = 0 if found.score > best.score else stale + 1
        if not stale:
            best = found
        if stale > 1 or len(found.rows) < 4 or np.array_equal(found.rows, rows):
            break
        if step >= 2 and best.score < give_up_below:
            break
        rows = found.rows
    return best


def best_contour(scene: Scene, rows: Ints) -> Excess:
    """The contour, of the ellipsoid of ``rows``, with the highest score."""
    centre, whitening, distance = _orbital_distances(scene.points, rows)
    chemical, left_out = _chemical_distances(scene, rows)
    distance += chemical
    distance[rows] += left_out - chemical[rows]
    level = np.searchsorted(_LEVELS, distance)
    real = np.bincount(level, minlength=len(_LEVELS))[: len(_LEVELS)].cumsum()

    copies = scene.copies.swapaxes(1, 2)
    smooth = _count_copies(copies, scene.donors, centre, whitening, chemical, _LEVELS)
    # One copy more than was seen keeps an empty region from proving too much.
    expected = (smooth.cumsum() + 1) / copies.shape[2]
    score = excess_score(real, TOLERANCE * expected)
    score[real > max(MAX_SHARE * len(level), 50)] = 0
    best = score.argmax()
    return Excess(scene.view, np.flatnonzero(level <= best), expected[best], score[best])


def _orbital_distances(points: Floats, rows: Ints) -> tuple[Floats, Floats, Floats]:
    """The ellipsoid's centre and triangular whitening, and every point's squared distance."""
    count = len(rows)
    centre = points[rows].mean(axis=0)
    offsets = points - centre
    floor = MIN_WIDTH_KMS**2 * np.eye(len(centre))
    scatter = offsets[rows].T @ offsets[rows] + count * floor
    round_variance = np.linalg.det(scatter / count) ** (1 / len(centre))
    scatter += _PRIOR_STARS * round_variance * np.eye(len(centre))
    weight = count - 1 + _PRIOR_STARS
    whitening = np.linalg.inv(np.linalg.cholesky(scatter / weight))
    whitened = offsets @ whitening.T
    distance = np.einsum("sa,sa->s", whitened, whitened)

    # Each star that shaped the ellipsoid is measured against the one that the others would give.
    inflation = count / (count - 1)
    leverage = inflation * distance[rows] / weight
    distance[rows] = (weight - 1) * inflation * leverage / np.maximum(1 - leverage, 1e-3)
    return centre, whitening, distance


def excess_score(real: Floats | Ints, expected: Floats) -> Floats:
    """The Poisson log likelihood ratio of an excess, and 0 for a deficit."""
    real = np.maximum(real, expected)
    return np.asarray(real * np.log(real / expected) - (real - expected))


def _chemical_distances(scene: Scene, rows: Ints) -> tuple[Floats, Floats]:
    """Twice the log odds against each star's abundances being the group's and not the field's.

    The second array has them for the ``rows``, each against the others alone. A missing abundance
    adds nothing, and nor does one that under three of the rows have.
    """
    measured = np.isfinite(scene.space.chemistry[rows]).sum(axis=0)
    usable = measured >= 3
    measured = measured[usable]
    chemistry = scene.space.chemistry[:, usable]
    field_misfit = scene.field_misfit[:, usable]
    own = chemistry[rows]
    mean = np.nanmean(own, axis=0)
    # The errors and a little of the field's variance keep a few stars from seeming too alike.
    prior = 2 * np.square(scene.space.chemistry_errors[rows]).mean(axis=0)
    prior += 0.1 * scene.field_variance
    squares = np.nansum(np.square(own - mean), axis=0) + prior[usable]
    misfit = _misfit(chemistry, mean, squares / (measured + 1)) - field_misfit

    others_mean = (mean * measured - own) / (measured - 1)
    others_variance = (squares - (own - mean) * (own - others_mean)) / measured
    left_out = _misfit(own, others_mean, others_variance) - field_misfit[rows]
    return np.nansum(misfit, axis=1), np.nansum(left_out, axis=1)


def _misfit(values: Floats, mean: Floats, variance: Floats) -> Floats:
    """Minus twice the log of a Student's t density with 7 degrees of freedom, less a constant."""
    return np.asarray(8 * np.log1p(np.square(values - mean) / (7 * variance)) + np.log(variance))


@compiled
def _count_copies(
    copies: Floats,
    donors: Ints,
    centre: Floats,
    whitening: Floats,
    chemical: Floats,
    levels: Floats,
) -> Ints:
    """How many of the (stars, axes, copies) lie between each contour and the one before."""
    counts = np.zeros(len(levels), np.int64)
    step = levels[1] - levels[0]
    furthest = levels[-1] - chemical.min()
    offset = (whitening @ centre).astype(np.float32)
    weights = whitening.astype(np.float32)
    distance = np.empty(copies.shape[2], np.float32)
    along = np.empty_like(distance)
    for star in range(len(copies)):
        # The first axis is the energy, which all of a star's copies share.
        energy = copies[star, 0, 0]
        shared = (weights[0, 0] * energy - offset[0]) ** 2
        if shared > furthest:
            continue
        distance[:] = shared
        for axis in range(1, len(centre)):
            along[:] = weights[axis, 0] * energy - offset[axis]
            for other in range(1, axis + 1):
                weight = weights[axis, other]
                for copy in range(len(along)):
                    along[copy] += weight * copies[star, other, copy]
            for copy in range(len(along)):
                distance[copy] += along[copy] * along[copy]
        for copy in range(len(along)):
            if distance[copy] < furthest:
                total = distance[copy] + chemical[donors[star, copy]]
                if total <= levels[-1]:
                    counts[max(int(np.ceil((total - levels[0]) / step)), 0)] += 1
    return counts
