"""Counting the sample's stars, and the smooth catalogues', around each star."""

from collections.abc import Iterable

import numpy as np

from halotrace.arrays import Floats, Ints
from halotrace.creek.beads import string_beads
from halotrace.creek.finder import Finder
from halotrace.creek.sample import Sample
from halotrace.creek.siamese import Net, embed
from halotrace.creek.significance import NEIGHBOURS, Balls
from halotrace.parallel import blocks, map_threads

_BEADS_SEARCHED = 160


def count_in_balls(net: Net, sample: Sample, catalogues: Iterable[Floats]) -> Balls:
    """The balls lie in the net's embedding, and a star is in one if its track enters it."""
    embedded = embed(net, sample)
    centres = embedded[:, embedded.shape[1] // 2]
    distance, neighbours, _ = _nearest_stars(centres, embedded)
    radii = distance[:, NEIGHBOURS - 1]
    smooth, count = np.zeros(radii.shape), 0
    for catalogue in catalogues:
        distance, _, searched = _nearest_stars(centres, embed(net, sample, catalogue))
        inside = (distance[:, None] <= radii[..., None]).sum(axis=2)
        # A ball that may hold stars which the search did not reach proves nothing.
        smooth += np.where(radii < np.minimum(searched, distance[:, -1])[:, None], inside, np.inf)
        count += 1
    return Balls(neighbours, smooth, float(count))


def _nearest_stars(centres: Floats, embedded: Floats) -> tuple[Floats, Ints, Floats]:
    """The distances and rows of the other stars nearest each centre, and how far the search went.

    An unlikely point on a track counts as further away, through one more axis.
    """
    beads = string_beads(embedded)
    likeliest = np.zeros(len(embedded))
    np.maximum.at(likeliest, beads.star, beads.weight)
    penalty = np.sqrt(2 * np.log(likeliest[beads.star] / beads.weight))
    finder, owner = Finder(np.column_stack([beads.points, penalty])), np.r_[beads.star, -1]

    def search(rows: slice) -> tuple[Floats, Ints, Floats]:
        distance, found = finder.nearest(np.pad(centres[rows], [(0, 0), (0, 1)]), _BEADS_SEARCHED)
        star = owner[found]
        by_star = np.argsort(star, axis=1, kind="stable")
        repeated = np.empty(star.shape, dtype=bool)
        again = np.diff(np.take_along_axis(star, by_star, 1), axis=1, prepend=-1) == 0
        np.put_along_axis(repeated, by_star, again, 1)
        repeated |= star == np.arange(rows.start, rows.stop)[:, None]
        kept = np.argsort(repeated, axis=1, kind="stable")[:, : NEIGHBOURS[-1]]
        return (
            np.take_along_axis(np.where(repeated, np.inf, distance), kept, 1),
            np.take_along_axis(np.where(repeated, -1, star), kept, 1),
            distance[:, -1],
        )

    distance, star, searched = zip(*map_threads(search, blocks(len(centres), 1000)), strict=True)
    return np.concatenate(distance), np.concatenate(star), np.concatenate(searched)
