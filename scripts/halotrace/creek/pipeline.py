"""CREEK from a table of stars to ranked groups, in one process."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from inspect import Parameter, signature
from typing import Any, Literal, get_args

import pandas as pd

from halotrace.cleaning.tables import TableLike, index_of, one_row_per_star
from halotrace.creek.autoencoder import train_autoencoder
from halotrace.creek.graph import link_stars, node_features
from halotrace.creek.groups import rank_groups
from halotrace.creek.hierarchy import Hierarchy
from halotrace.creek.optics import run_optics
from halotrace.creek.sample import Sample, hold_out, require_size, select_halo
from halotrace.creek.siamese import Net, embed, train_siamese
from halotrace.creek.smooth_halo import count_neighbours
from halotrace.creek.tracing import trace_stars
from halotrace.errors import ConfigError, require_choice
from halotrace.orbits.compute import orbits_of
from halotrace.orbits.frames import PotentialName
from halotrace.orbits.galaxy import Galaxy, galaxy_model

Recipe = Literal["creek", "published"]
Options = Mapping[str, Any]


@dataclass(frozen=True)
class Found:
    """What ``find_groups`` returns.

    Attributes
    ----------
    stars
        The stars that were searched, in the order of their ids. Each has its orbit and its
        ``group``, which is -1 for none. They keep their index or, if that has repeats, are indexed
        by their row numbers.
    groups
        A row for each group, with the columns of the workflow's ``groups.parquet``.
    hierarchy
        Every node that OPTICS found. Its ``order`` holds row numbers of ``stars``.
    """

    stars: pd.DataFrame
    groups: pd.DataFrame
    hierarchy: Hierarchy


def find_groups(
    stars: TableLike,
    abundances: Sequence[str] | None = None,
    *,
    potential: PotentialName = "McMillan17",
    min_speed: float | None = None,
    max_abundance_error: float | None = 0.3,
    require_all_abundances: bool = False,
    min_cluster_stars: int = 10,
    recipe: Recipe = "creek",
    siamese: Options | None = None,
    links: Options | None = None,
    autoencoder: Options | None = None,
    optics: Options | None = None,
    seeds: int = 1,
    null_catalogues: int = 19,
    seed: int = 0,
) -> Found:
    """Find and rank the groups among halo stars.

    Parameters
    ----------
    stars
        What ``compute_orbits`` needs, and the abundances with any ``e_<abundance>``. With a
        ``cluster`` column the net learns from those members too, and otherwise from simulated
        siblings alone. A star with several rows counts once. Without ``source_id``, the index
        serves as the ids or, if it has repeats, the row numbers.
    abundances
        The columns to cluster on, metallicity first. A star that lacks the first is left out.
        By default, the metallicity and the four most precise ratios that 90% of the stars have.
    potential
        ``McMillan17`` or ``MWPotential2014``.
    min_speed
        Stars that are slower than this (km/s, from the local standard of rest) are left out.
    max_abundance_error
        An abundance with a larger error (dex) counts as not measured.
    require_all_abundances
        Leave out a star that lacks any of the abundances.
    min_cluster_stars
        The members of a smaller cluster count as field stars.
    recipe
        ``creek``, or ``published`` for the thesis's features, pairs and loss.
    siamese, links, autoencoder, optics
        Any keys of the config's section of the same name under ``creek``, but for ``xi_of``.
    seeds
        The number of trainings. The first gives the groups, and the others their stability.
    null_catalogues
        The number of smooth halos behind the p-values.
    seed
        The seed of every random draw.

    Returns
    -------
    Found
        The ``stars`` that were searched, their ``groups`` and the whole ``hierarchy``.
    """
    require_choice("recipe", recipe, get_args(Recipe))
    _require_known_options("siamese", siamese, train_siamese)
    _require_known_options("links", links, link_stars)
    _require_known_options("autoencoder", autoencoder, train_autoencoder)
    _require_known_options("optics", optics, run_optics)
    if min(seeds, null_catalogues) < 1:
        raise ConfigError("seeds and null_catalogues must each be at least 1. Raise them.")

    index = index_of(stars)
    stars = one_row_per_star(stars)
    if index.is_unique:
        stars = stars.set_axis(index[stars.index])
    galaxy = galaxy_model(potential, gyr=0)
    sample = prepare_sample(
        stars,
        abundances,
        galaxy,
        min_speed=min_speed,
        max_abundance_error=max_abundance_error,
        require_all_abundances=require_all_abundances,
        min_cluster_stars=min_cluster_stars,
        seed=seed,
    )
    if "cluster" in stars:
        # This refuses a column that names too few clusters to learn from.
        hold_out(list(sample.members()), 0, seed=seed)

    runs = [
        run_once(
            sample,
            recipe=recipe,
            siamese=siamese,
            links=links,
            autoencoder=autoencoder,
            optics=optics,
            seed=seed + number,
        )
        for number in range(seeds)
    ]
    first_net, _ = runs[0]
    counts = count_neighbours(
        first_net, sample, galaxy, null_catalogues=null_catalogues, min_speed=min_speed, seed=seed
    )
    hierarchies = [hierarchy for _, hierarchy in runs]
    groups, group = rank_groups(sample.stars, sample.names, hierarchies, counts)
    return Found(sample.stars.assign(group=group), groups, hierarchies[0])


def prepare_sample(
    stars: pd.DataFrame,
    abundances: Sequence[str] | None,
    galaxy: Galaxy,
    *,
    seed: int = 0,
    **selection: Any,
) -> Sample:
    """The workflow's steps from orbits to tracks. ``selection`` is passed to ``select_halo``."""
    require_size(stars)
    stars = stars.assign(source_id=stars.get("source_id", stars.index))
    stars = stars.assign(**orbits_of(stars, galaxy))
    halo = select_halo(stars, abundances, **selection)
    return Sample(halo.stars, halo.abundances, trace_stars(halo.stars, galaxy, seed=seed))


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


def _require_known_options(section: str, options: Options | None, step: Callable[..., Any]) -> None:
    """A step's options are its keyword-only arguments, but for those that all steps share."""
    known = [
        name
        for name, argument in signature(step).parameters.items()
        if argument.kind is Parameter.KEYWORD_ONLY and name not in ("recipe", "seed")
    ]
    for name in options or ():
        require_choice(f"{section} option", name, known)
