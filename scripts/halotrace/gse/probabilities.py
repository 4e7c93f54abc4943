"""Each star's probability of belonging to GSE, over the draws from the posterior."""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
from jax.scipy.special import logsumexp
from scipy.special import expit

from halotrace.arrays import Floats
from halotrace.gse.membership import PROBABILITY_COLUMNS, Membership
from halotrace.gse.model import Stars, log_chemistry, log_motion
from halotrace.gse.observations import BLOCK, Observations
from halotrace.gse.posterior import Draw
from halotrace.parallel import blocks, map_threads

SLICES = 8
"""A star without [Fe/H] is tried in this many slices of the sample's range."""


@jax.jit
def _block_joint(draw: Draw, stars: Stars) -> Any:
    """(2, 2, stars): without and with the velocity, the log densities of GSE and of the rest."""
    chemistry = log_chemistry(draw[0], stars)
    joint = jnp.stack([chemistry, chemistry + log_motion(*draw, stars)])
    return jnp.stack([joint[:, 0], logsumexp(joint[:, 1:], axis=1)], axis=1)


def assign_members(
    observed: Observations, draws: Sequence[Draw], rng: np.random.Generator
) -> tuple[pd.DataFrame, Membership]:
    """``PROBABILITY_COLUMNS`` for every star. The first of the ``draws`` is the peak."""
    table = observed.table
    has_fe_h = table[observed.labels[0]].notna().to_numpy()
    known = np.flatnonzero(has_fe_h)
    unknown = np.flatnonzero(~has_fe_h)
    batches = [known[rows] for rows in blocks(len(known), BLOCK)]
    batches += [unknown[rows] for rows in blocks(len(unknown), BLOCK // SLICES)]
    columns = np.empty((len(table), 2, 3))
    drawn = np.empty((len(draws) - 1, len(table)), dtype=bool)

    def assign(batch: tuple[Any, np.random.Generator]) -> None:
        rows, generator = batch
        log_odds = _log_odds if has_fe_h[rows[0]] else _log_odds_without_fe_h
        chances = expit(log_odds(observed, table.iloc[rows], draws))
        ranked = np.sort(chances[1:], axis=0)
        lower = np.minimum(ranked[round(0.16 * (len(ranked) - 1))], chances[0])
        upper = np.maximum(ranked[round(0.84 * (len(ranked) - 1))], chances[0])
        columns[rows] = np.array([chances[0], lower, upper]).T
        drawn[:, rows] = generator.random((len(drawn), len(rows))) < chances[1:, 1]

    map_threads(assign, list(zip(batches, rng.spawn(len(batches)), strict=True)))
    probabilities = pd.DataFrame(columns.reshape(-1, 6), table.index, PROBABILITY_COLUMNS)
    return probabilities, Membership(columns[:, 1, 0], drawn)


def _joint(observed: Observations, table: pd.DataFrame, draws: Sequence[Draw]) -> Floats:
    (block,) = jax.device_put(observed.blocks(table))
    return np.array([_block_joint(draw, block) for draw in draws])[..., : len(table)]


def _log_odds(observed: Observations, table: pd.DataFrame, draws: Sequence[Draw]) -> Floats:
    joint = _joint(observed, table, draws)
    return np.asarray(joint[:, :, 0] - joint[:, :, 1])


def _log_odds_without_fe_h(
    observed: Observations, table: pd.DataFrame, draws: Sequence[Draw]
) -> Floats:
    points = observed.grid.points.reshape(SLICES, -1)
    density = observed.grid.density.reshape(SLICES, -1)
    tried = table.iloc[np.repeat(np.arange(len(table)), SLICES)].copy()
    tried[observed.labels[0]] = np.tile(np.average(points, 1, density), len(table))
    tried[f"e_{observed.labels[0]}"] = points[0].std()
    joint = _joint(observed, tried, draws).reshape(len(draws), 2, 2, len(table), SLICES)
    joint = np.logaddexp.reduce(joint + np.log(density.sum(axis=1)), axis=-1)
    return np.asarray(joint[:, :, 0] - joint[:, :, 1])
