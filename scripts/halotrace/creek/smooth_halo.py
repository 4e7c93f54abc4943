"""A smooth halo of the sample's own stars, and the number of them around each real star."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from halotrace.arrays import Bools, Floats, Ints
from halotrace.creek.neighbours import NeighbourIndex, thin_tracks
from halotrace.creek.sample import Sample, standardised
from halotrace.creek.siamese import Net, embed
from halotrace.creek.significance import NEIGHBOURS, NeighbourCounts
from halotrace.creek.tracing import along_distance
from halotrace.orbits.frames import SKY, to_galactocentric, to_sky
from halotrace.orbits.galaxy import Galaxy
from halotrace.parallel import blocks, map_threads
from halotrace.random import stream

MIN_DISPERSION_KMS = 30.0
"""What is colder than this in any direction counts as structure."""
_STARS_PER_COMPONENT = 300
_MAX_COMPONENTS = 24
_MAX_FITTED = 30_000
_UNIT_KMS = 100.0
_ATTEMPTS = 50

_POINTS_SEARCHED = 160


@dataclass(frozen=True)
class _Velocities:
    """Each star's mixture: ``shares`` (stars, k), ``means`` (stars, k, 3), ``roots`` (k, 3, 3)."""

    shares: Floats
    means: Floats
    roots: Floats

    def draw(self, rows: Ints, rng: np.random.Generator) -> Floats:
        which = rng.multinomial(1, self.shares[rows]).argmax(axis=1)
        noise = np.einsum("sab,sb->sa", self.roots[which], rng.standard_normal((len(rows), 3)))
        return np.asarray(self.means[rows, which] + noise)


def draw_null(
    stars: pd.DataFrame,
    abundances: Floats,
    galaxy: Galaxy,
    *,
    count: int,
    min_speed: float | None = None,
    seed: int = 0,
) -> Iterator[pd.DataFrame]:
    """``count`` smooth catalogues, each with the stars' ``SKY`` and the limits of their distances.

    A star keeps its position, distance error and abundances, and so the survey's selection. Its
    velocity follows a smooth model of the velocities of stars in such places and with such
    abundances, and is drawn again until it is bound and passes the cut on speed.
    """
    rng = stream(seed, "creek_null")
    sky = stars[SKY].to_numpy(dtype=float)
    position, velocity = np.hsplit(to_galactocentric(sky, galaxy.frame), 2)
    axes = _spherical_axes(position)
    radius = np.linalg.norm(position, axis=1)
    given = np.column_stack([np.log(radius), np.abs(position[:, 2]) / radius, abundances])
    model = _fit(np.einsum("skc,sc->sk", axes, velocity), standardised(given), rng)
    for _ in range(count):
        # A star whose every draw fails keeps its own velocity.
        states = np.hstack([position, velocity])
        waiting = np.arange(len(sky))
        for _ in range(_ATTEMPTS):
            drawn = np.einsum("skc,sk->sc", axes[waiting], model.draw(waiting, rng))
            now = galaxy.instantaneous(np.hstack([position[waiting], drawn]))
            passes = ((now["E"] < 0) & (now["v_lsr"] > (min_speed or 0))).to_numpy()
            states[waiting[passes], 3:] = drawn[passes]
            waiting = waiting[~passes]
            if not waiting.size:
                break
        moved = pd.DataFrame(to_sky(states, galaxy.frame), stars.index, SKY)
        yield moved.join(stars[["distance_lo", "distance_hi"]])


def _spherical_axes(position: Floats) -> Floats:
    """(stars, 3, 3): outward, prograde, and away from the plane."""
    outward = position / np.linalg.norm(position, axis=1, keepdims=True)
    forward = np.cross([0, 0, 1], outward)
    forward /= np.linalg.norm(forward, axis=1, keepdims=True)
    upward = np.cross(outward, forward) * np.where(position[:, 2:] < 0, -1, 1)
    return np.stack([outward, forward, upward], axis=1)


def _fit(velocity: Floats, given: Floats, rng: np.random.Generator) -> _Velocities:
    """A Gaussian mixture of both, as a distribution of ``velocity`` for each row of ``given``."""
    fitted = rng.permutation(np.hstack([velocity / _UNIT_KMS, given]))[:_MAX_FITTED]
    components = min(2 + len(fitted) // _STARS_PER_COMPONENT, _MAX_COMPONENTS)
    mixture = GaussianMixture(components, reg_covar=0.02, random_state=int(rng.integers(2**31)))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        mixture.fit(fitted)
    log_shares = []
    means = []
    roots = []
    for weight, mean, covariance in zip(
        mixture.weights_, mixture.means_, mixture.covariances_, strict=True
    ):
        # The first three axes are the velocity, and the others are given.
        slope = np.linalg.solve(covariance[3:, 3:], covariance[3:, :3])
        variances, rotation = np.linalg.eigh(covariance[:3, :3] - covariance[:3, 3:] @ slope)
        roots.append(rotation * np.maximum(np.sqrt(variances) * _UNIT_KMS, MIN_DISPERSION_KMS))
        means.append((mean[:3] + (given - mean[3:]) @ slope) * _UNIT_KMS)
        density = multivariate_normal(mean[3:], covariance[3:, 3:])
        log_shares.append(np.log(weight) + density.logpdf(given))
    shares = softmax(np.transpose(log_shares), axis=1)
    return _Velocities(shares, np.stack(means, axis=1), np.array(roots))


def count_neighbours(
    net: Net,
    sample: Sample,
    galaxy: Galaxy,
    *,
    null_catalogues: int,
    min_speed: float | None,
    seed: int,
) -> NeighbourCounts:
    """Count the stars of smooth catalogues in the neighbourhoods of each real star.

    A neighbourhood is a sphere in the net's embedding, and a star is in it if its track enters it.
    """
    embedded = embed(net, sample)
    centres = embedded[:, embedded.shape[1] // 2]
    distance, neighbours, _ = _nearest_stars(centres, embedded)
    radii = distance[:, NEIGHBOURS - 1]

    catalogues = draw_null(
        sample.stars,
        sample.abundances(),
        galaxy,
        count=null_catalogues,
        min_speed=min_speed,
        seed=seed,
    )
    smooth = np.zeros(radii.shape)
    for catalogue in catalogues:
        tracks = embed(net, sample, along_distance(catalogue, galaxy))
        distance, _, searched = _nearest_stars(centres, tracks)
        inside = (distance[:, None] <= radii[..., None]).sum(axis=2)
        # A sphere that may hold stars which the search did not reach proves nothing.
        complete = radii < np.minimum(searched, distance[:, -1])[:, None]
        smooth += np.where(complete, inside, np.inf)
    return NeighbourCounts(neighbours, smooth, float(null_catalogues))


def _nearest_stars(centres: Floats, embedded: Floats) -> tuple[Floats, Ints, Floats]:
    """The distances and rows of the other stars nearest each centre, and how far the search went.

    An unlikely point on a track counts as further away, through one more axis.
    """
    tracks = thin_tracks(embedded)
    likeliest = np.zeros(len(embedded))
    np.maximum.at(likeliest, tracks.star, tracks.weight)
    penalty = np.sqrt(2 * np.log(likeliest[tracks.star] / tracks.weight))
    index = NeighbourIndex(np.column_stack([tracks.points, penalty]))
    star_of_point = np.append(tracks.star, -1)

    def search(rows: slice) -> tuple[Floats, Ints, Floats]:
        without_penalty = np.pad(centres[rows], [(0, 0), (0, 1)])
        distance, found = index.nearest(without_penalty, _POINTS_SEARCHED)
        star = star_of_point[found]
        itself = star == np.arange(rows.start, rows.stop)[:, None]
        skipped = _repeats(star) | itself
        kept = np.argsort(skipped, axis=1, kind="stable")[:, : NEIGHBOURS[-1]]
        return (
            np.take_along_axis(np.where(skipped, np.inf, distance), kept, 1),
            np.take_along_axis(np.where(skipped, -1, star), kept, 1),
            distance[:, -1],
        )

    distance, star, searched = zip(*map_threads(search, blocks(len(centres), 1000)), strict=True)
    return np.concatenate(distance), np.concatenate(star), np.concatenate(searched)


def _repeats(star: Ints) -> Bools:
    """Where a row names a star that it has named before, or -1."""
    by_star = np.argsort(star, axis=1, kind="stable")
    same_as_last = np.diff(np.take_along_axis(star, by_star, 1), axis=1, prepend=-1) == 0
    repeated = np.empty(star.shape, dtype=bool)
    np.put_along_axis(repeated, by_star, same_as_last, 1)
    return repeated
