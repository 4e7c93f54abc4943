"""The reference members and the random comparison sample (the paper's section 5.1)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from halotrace.arrays import Bools, Ints
from halotrace.errors import ConfigError, DataError
from halotrace.random import stream

MIN_MEMBERS = 10


def in_kinematic_box(orbits: pd.DataFrame, box: Mapping[str, Any]) -> Bools:
    """Feuillet et al.'s (2021) selection in Lz and the root of Jr."""
    root = orbits["Jr"].clip(lower=0) ** 0.5
    return np.asarray((orbits["Lz"].abs() <= box["max_lz"]) & root.between(*box["sqrt_jr"]))


def choose_members(
    stars: pd.DataFrame,
    in_box: Bools,
    *,
    listed: pd.DataFrame | None = None,
    where: Mapping[str, str] | None = None,
    observed: pd.DataFrame | None = None,
    size: int,
    seed: int,
) -> tuple[Bools, str]:
    """The reference members by the first means given, and words that say which that was."""
    ids = stars["source_id"]
    if listed is not None:
        return ids.isin(listed["source_id"]).to_numpy(), "the user's list"
    if where:
        for name in where.keys() - set(stars.columns):
            raise ConfigError(f"gse.members_where: add '{name}' to the sample's text_columns.")
        marked = np.all(
            [stars[n].str.lower() == value.lower() for n, value in where.items()], axis=0
        )
        return np.asarray(marked), ", ".join(f"{name} = {value}" for name, value in where.items())
    if observed is not None:
        both = in_box & ids.isin(observed["source_id"]).to_numpy()
        return both, "stars in the kinematic box that APOGEE observed, not the paper's list"
    # At most half, so that others are left to check the result.
    part = _draw(ids, in_box, min(size, int(in_box.sum()) // 2), seed, "gse_members")
    return part, "a random part of the kinematic box, not the paper's list"


def assign_roles(
    ids: "pd.Series[Any]", members: Bools, *, comparison_stars: int, origin: str, seed: int
) -> "pd.Series[str]":
    """``member``, ``comparison`` (at most half of the other stars), or an empty role."""
    if not MIN_MEMBERS <= members.sum() <= len(ids) - 2 * MIN_MEMBERS:
        raise DataError(
            f"{members.sum()} of {len(ids)} usable stars are reference members ({origin}), and "
            f"the fit needs {MIN_MEMBERS} members and {2 * MIN_MEMBERS} other stars. Check that "
            "gse.members uses the sample's ids. If the sample is too small, set gse.sample to null."
        )
    size = min(comparison_stars, int(np.sum(~members)) // 2)
    comparison = _draw(ids, ~members, size, seed, "gse_comparison")
    return pd.Series(np.select([members, comparison], ["member", "comparison"], ""), ids.index)


def _draw(ids: "pd.Series[Any]", among: Bools, size: int, seed: int, step: str) -> Bools:
    """Each star's lot follows from its id, so a change to other stars barely moves the draw."""
    salt = stream(seed, step).integers(2**63, dtype=np.uint64)
    lots = pd.util.hash_array(pd.util.hash_array(ids.to_numpy()) ^ salt)
    rows: Ints = np.flatnonzero(among)
    chosen = np.zeros(len(ids), dtype=bool)
    chosen[rows[np.argsort(lots[rows])[:size]]] = True
    return chosen
