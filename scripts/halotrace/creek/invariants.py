"""Orbit invariants, at each distance that a star could have, and the features made of them."""

from dataclasses import dataclass

import numpy as np

from halotrace.arrays import Floats

NAMES = ["E", "Lz", "Lperp", "Jr", "Jz"]
DEVIATES = np.linspace(-2.45, 2.45, 15)
"""The points of a track, in standard deviations of the distance."""
CENTRE = len(DEVIATES) // 2
TWINS = 2


@dataclass(frozen=True)
class Tracks:
    """The last axes hold ``NAMES``, with NaN for an unbound orbit.

    ``along`` is (stars, ``DEVIATES``, 5). ``twins`` is (stars, ``TWINS``, 5): each star with its
    velocity changed by a draw of dispersion ``kicks`` (km/s), like a sibling from its birthplace.
    """

    along: Floats
    twins: Floats
    kicks: Floats


def actions(invariants: Floats) -> Floats:
    """The thesis's features: Jr, Lz and Jz."""
    return invariants[..., [NAMES.index(name) for name in ("Jr", "Lz", "Jz")]]


def orbit_shape(invariants: Floats) -> Floats:
    """The energy, each action's share of their sum, and the tilt of the orbit's plane.

    Roots make a change of velocity move a feature about as far for any orbit.
    """
    energy, lz, lperp, jr, jz = np.moveaxis(invariants, -1, 0)
    jr, jz = np.maximum(jr, 0), np.maximum(jz, 0)
    total = jr + jz + np.abs(lz) + 1e-6
    scale = np.sqrt(np.hypot(lz, lperp) * total) + 1e-6
    shares = [lz / total, np.sqrt(jr / total), np.sqrt(jz / total)]
    return np.stack([energy, *shares, lz / scale, lperp / scale], axis=-1)
