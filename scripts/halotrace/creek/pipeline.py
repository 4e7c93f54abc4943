"""The Python API for CREEK."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from halotrace.creek.autoencoder import train_autoencoder
from halotrace.creek.graph import link_stars, node_features
from halotrace.creek.groups import rank_groups
from halotrace.creek.hierarchy import Hierarchy
from halotrace.creek.optics import run_optics
from halotrace.creek.sample import (
    Sample,
    choose_abundances,
    hold_out,
    require_abundances,
    require_size,
)
from halotrace.creek.siamese import Net, embed, train_siamese
from halotrace.creek.smooth_halo import count_neighbours, draw_null
from halotrace.creek.tracing import trace_stars
from halotrace.orbits.compute import orbits_of
from halotrace.orbits.galaxy import Galaxy, galaxy_model

Options = Mapping[str, Any]


@dataclass(frozen=True)
class Found:
    """``stars`` are those with an orbit, each with its ``group``; -1 stands for none."""

    stars: pd.DataFrame
    groups: pd.DataFrame
    hierarchy: Hierarchy


def find_groups(
    stars: pd.DataFrame,
    abundances: Sequence[str] | None = None,
    *,
    potential: str = "McMillan17",
    seeds: int = 1,
    null_catalogues: int = 19,
    min_speed: float | None = None,
    seed: int = 0,
    **options: Any,
) -> Found:
    """Find and rank the groups among halo stars.

    ``stars`` has what ``compute_orbits`` needs and the ``abundances``. If it has a ``cluster``
    column the net learns from those members, and otherwise from simulated siblings alone. Stars
    slower than ``min_speed`` (km/s, from the LSR) are left out. ``options`` are ``recipe`` and the
    dicts ``siamese``, ``links``, ``autoencoder`` and ``optics``, as in the config.
    """
    galaxy = galaxy_model(potential, gyr=0)
    sample = prepare_sample(stars, abundances, galaxy, min_speed=min_speed, seed=seed)
    if "cluster" in stars:
        hold_out(list(sample.members()), 0, seed=seed)
    runs = [run_once(sample, seed=seed + number, **options) for number in range(seeds)]
    net, chemistry = runs[0][0], sample.abundances()
    null = draw_null(
        sample.stars, chemistry, galaxy, count=null_catalogues, min_speed=min_speed, seed=seed
    )
    balls = count_neighbours(net, sample, null)
    hierarchies = [hierarchy for _, hierarchy in runs]
    groups, group = rank_groups(sample.stars, sample.names, hierarchies, balls)
    return Found(sample.stars.assign(group=group), groups, hierarchies[0])


def prepare_sample(
    stars: pd.DataFrame,
    abundances: Sequence[str] | None,
    galaxy: Galaxy,
    *,
    min_speed: float | None = None,
    seed: int = 0,
) -> Sample:
    require_size(stars)
    stars = stars.assign(source_id=stars.get("source_id", stars.index))
    stars = stars.assign(**orbits_of(stars, galaxy))
    stars = stars[(stars["flag_orbit"] == 0) & (stars["v_lsr"] > (min_speed or 0))]
    require_size(stars)
    names = list(abundances or choose_abundances(stars))
    require_abundances(stars, names)
    return Sample(stars, names, trace_stars(stars, galaxy, seed=seed))


def run_once(
    sample: Sample,
    unseen: Sequence[str] = (),
    *,
    recipe: str = "creek",
    siamese: Options | None = None,
    links: Options | None = None,
    autoencoder: Options | None = None,
    optics: Options | None = None,
    seed: int = 0,
) -> tuple[Net, Hierarchy]:
    """One training, without the clusters ``unseen``, and one pass of OPTICS."""
    net = train_siamese(sample, sample.names, unseen, recipe=recipe, seed=seed, **(siamese or {}))
    graph = link_stars(embed(net, sample), net["reach"], **(links or {}))
    inputs = node_features(sample, graph, sample.names, recipe)
    latent = train_autoencoder(inputs, graph, seed=seed, **(autoencoder or {}))
    return net, run_optics(latent, **(optics or {}))
