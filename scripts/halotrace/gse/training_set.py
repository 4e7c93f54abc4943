"""The reference members and the random comparison sample (the paper's section 5.1)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from halotrace.arrays import Bools, Ints
from halotrace.errors import ConfigError, DataError
from halotrace.random import stream

MIN_MEMBERS = 10


@dataclass(frozen=True)
class ReferenceMembers:
    """``origin`` says how they were chosen, and ``from_box`` whether by the kinematic box."""

    is_member: Bools
    origin: str
    from_box: bool


def choose_members(
    stars: pd.DataFrame,
    in_box: Bools,
    *,
    listed: pd.DataFrame | None = None,
    where: Mapping[str, str] | None = None,
    observed: pd.DataFrame | None = None,
    size: int,
    seed: int,
) -> ReferenceMembers:
    """The reference members, by the first of ``listed``, ``where`` and ``observed`` that is given.

    Without any, they are ``size`` random stars of the kinematic box.
    """
    ids = stars["source_id"]
    if listed is not None:
        return ReferenceMembers(ids.isin(listed["source_id"]).to_numpy(), "the user's list", False)
    if where:
        unknown = [name for name in where if name not in stars]
        if unknown:
            raise ConfigError(f"gse.members_where: add '{unknown[0]}' to text_columns.")
        matches = [stars[name].str.lower() == value.lower() for name, value in where.items()]
        origin = ", ".join(f"{name} = {value}" for name, value in where.items())
        return ReferenceMembers(np.asarray(np.all(matches, axis=0)), origin, False)
    if observed is not None:
        both = in_box & ids.isin(observed["source_id"]).to_numpy()
        return ReferenceMembers(both, "stars in the kinematic box that APOGEE observed", True)
    # At most half, so that others are left to check the result.
    part = _draw(ids, in_box, min(size, int(in_box.sum()) // 2), seed, "gse_members")
    return ReferenceMembers(part, "a random part of the kinematic box", True)


def assign_roles(
    ids: "pd.Series[Any]", members: ReferenceMembers, *, comparison_stars: int, seed: int
) -> "pd.Series[str]":
    """``member``, ``comparison`` (at most half of the other stars), or an empty role.

    A galaxy without GSE may leave the box empty, so only a user's own list must be long enough.
    """
    is_member = members.is_member
    if not members.from_box and is_member.sum() < MIN_MEMBERS:
        raise DataError(
            f"{is_member.sum()} of {len(ids)} usable stars are reference members "
            f"({members.origin}), and {MIN_MEMBERS} are needed. Check that gse.members uses the "
            "sample's ids, or leave the list out."
        )
    size = min(comparison_stars, int(np.sum(~is_member)) // 2)
    comparison = _draw(ids, ~is_member, size, seed, "gse_comparison")
    return pd.Series(np.select([is_member, comparison], ["member", "comparison"], ""), ids.index)


def draw_lots(ids: "pd.Series[Any]", seed: int, step: str) -> Ints:
    """Each star's lot follows from its id, so a change to other stars barely moves a draw."""
    salt = stream(seed, step).integers(2**63, dtype=np.uint64)
    return pd.util.hash_array(pd.util.hash_array(ids.to_numpy()) ^ salt)


def _draw(ids: "pd.Series[Any]", among: Bools, size: int, seed: int, step: str) -> Bools:
    lots = draw_lots(ids, seed, step)
    rows = np.flatnonzero(among)
    chosen = np.zeros(len(ids), dtype=bool)
    chosen[rows[np.argsort(lots[rows])[:size]]] = True
    return chosen
