"""Pairs of stars that were born together, for the Siamese net to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from halotrace.arrays import Floats, Ints
from halotrace.creek.invariants import CENTRE, DEVIATES, TWINS, orbit_shape
from halotrace.creek.sample import Sample, features

KNOWN_PAIRS = 4000
TWIN_PAIRS = 12_000
_CLUSTER_KMS = 8.0
_SAME_ORBIT = 1 / 8
"""Roughly how far two members' orbit features differ, in units of the sample's spread."""


@dataclass(frozen=True)
class Pairs:
    """Features of the two stars. Pairs with the same ``origin`` come from one birthplace."""

    first: Floats
    second: Floats
    origin: Ints


def draw_pairs(
    sample: Sample,
    clusters: Sequence[Ints],
    names: Sequence[str],
    recipe: str,
    rng: np.random.Generator,
) -> Pairs:
    """Members of the ``clusters``, each of which counts equally, and stars with their twins.

    Twins cover every orbit in the sample, so that the net does not merely learn where the known
    clusters are. Their abundances differ as those of members do or, without clusters, by their
    errors. The published recipe uses twins only if there are no clusters.
    """
    along, chemistry = sample.tracks.along, sample.abundances(names)
    parts = []
    if clusters:
        origin = rng.integers(len(clusters), size=KNOWN_PAIRS)
        one, other = np.array([rng.choice(clusters[k], 2, replace=False) for k in origin]).T
        at = (CENTRE, CENTRE) if recipe == "published" else _closest(along, one, other)
        ends = (along[one, at[0]], chemistry[one]), (along[other, at[1]], chemistry[other])
        parts.append((*(features(*end, recipe) for end in ends), origin))
        offsets = rng.choice(chemistry[other] - chemistry[one], TWIN_PAIRS)
    else:
        offsets = np.sqrt(2) * sample.errors(names) * rng.standard_normal((TWIN_PAIRS, len(names)))
    if recipe != "published" or not clusters:
        star, twin = rng.integers([[len(along)], [TWINS]], size=(2, TWIN_PAIRS))
        # A heavier birthplace has faster stars, and more varied ones.
        offsets *= np.maximum(sample.tracks.kicks[star, twin] / _CLUSTER_KMS, 1)[:, None]
        sibling = features(sample.tracks.twins[star, twin], chemistry[star] + offsets, recipe)
        parts.append((features(along[star, CENTRE], chemistry[star], recipe), sibling, -1 - star))
    first, second, origin = (np.concatenate(column) for column in zip(*parts, strict=True))
    usable = rng.permutation(np.flatnonzero(np.isfinite(first + second).all(axis=1)))
    return Pairs(first[usable], second[usable], origin[usable])


def _closest(along: Floats, one: Ints, other: Ints) -> tuple[Ints, Ints]:
    """The likeliest points on two members' tracks, given that they share an orbit."""
    unit = _SAME_ORBIT * orbit_shape(along[:, CENTRE]).std(axis=0)
    first, second = orbit_shape(along[one]) / unit, orbit_shape(along[other]) / unit
    cost = np.linalg.norm(first[:, :, None] - second[:, None], axis=-1)
    cost += np.add.outer(DEVIATES**2, DEVIATES**2) / 2
    return np.divmod(np.nanargmin(cost.reshape(len(one), -1), axis=1), len(DEVIATES))
