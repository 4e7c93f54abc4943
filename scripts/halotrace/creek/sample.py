"""A sample as CREEK sees it, and the clusters that each of its runs may learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from halotrace.arrays import Floats, Ints
from halotrace.errors import DataError, suggest
from halotrace.labels import chemical_labels, describe_label, find_label
from halotrace.random import stream

NAMES = ["E", "Lz", "Lperp", "Jr", "Jz"]
DEVIATES = np.linspace(-2.45, 2.45, 15)
"""The points of a track, in standard deviations of the distance."""
CENTRE = len(DEVIATES) // 2
SIBLINGS = 2

LIGHT_ELEMENTS = ("Li", "C", "N", "O", "Na", "Al")
"""These differ among the stars of one globular cluster, or change as a star climbs the branch."""
MAX_RATIOS = 4
MIN_MEASURED = 0.9
USUAL_ERROR_DEX = 0.05

MAX_STARS = 1_000_000
MIN_STARS = 50
MIN_CLUSTERS = 2


@dataclass(frozen=True)
class Tracks:
    """The last axes hold ``NAMES``, with NaN for an unbound orbit.

    ``along`` is (stars, ``DEVIATES``, 5). ``twins`` is (stars, ``SIBLINGS``, 5): each star with its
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


def choose_abundances(stars: pd.DataFrame) -> list[str]:
    """The metallicity, and the most precise ratios among those that nearly all stars have."""
    names = [name for name in chemical_labels(stars) if stars[name].nunique() > 1]
    ratios = [
        name
        for name in names
        if describe_label(name).quantity == "abundance"
        and describe_label(name).element not in LIGHT_ELEMENTS
        and stars[name].notna().mean() >= MIN_MEASURED
    ]
    ratios.sort(key=lambda name: typical_errors(stars, [name])[0])
    chosen = [*filter(None, [find_label(names, "metallicity")]), *ratios[:MAX_RATIOS]]
    if not chosen:
        raise DataError("No abundance is measured and varies. Give the sample FeH, or MgFe.")
    return chosen


def require_abundances(stars: pd.DataFrame, names: Sequence[str]) -> None:
    for name in names:
        if name not in stars:
            hint = suggest(name, chemical_labels(stars))
            raise DataError(f"halo.abundances names '{name}', which the sample lacks. {hint}")
        if (count := stars[name].nunique()) < 2:
            fault = "constant" if count else "empty, or flagged or imprecise for every star"
            raise DataError(f"The abundance '{name}' is {fault}. Leave it out of halo.abundances.")


def filled_abundances(stars: pd.DataFrame, names: Sequence[str]) -> Floats:
    """(stars, names). A gap takes the value of the star that is next in the first abundance.

    Any one value for all gaps would make a false group of the stars that have them.
    """
    ranked = stars[list(names)].reset_index(drop=True).sort_values(names[0], kind="stable")
    return ranked.ffill().bfill().sort_index().to_numpy(dtype=float)


def typical_errors(stars: pd.DataFrame, names: Sequence[str]) -> Floats:
    errors = stars.reindex(columns=[f"e_{name}" for name in names])
    return errors.median().fillna(USUAL_ERROR_DEX).to_numpy(dtype=float)


def rank_elements(stars: pd.DataFrame) -> pd.DataFrame:
    """Equation 19: ``p`` is the mean difference inside a ``cluster`` over that between two."""
    rows = []
    for name in chemical_labels(stars):
        members = stars.dropna(subset=["cluster", name])
        everyone = _pair_sums(members[name])
        inside = sum((_pair_sums(own) for _, own in members.groupby("cluster")[name]), np.zeros(2))
        with np.errstate(invalid="ignore", divide="ignore"):
            ratio = np.divide(*inside) / np.divide(*(everyone - inside))
        rows.append((name, float(ratio), int(stars[name].count())))
    table = pd.DataFrame(rows, columns=["label", "p", "stars"])
    return table.sort_values("p", ignore_index=True)


def _pair_sums(values: "pd.Series[float]") -> Floats:
    """The sum of absolute differences over all pairs, and the number of pairs."""
    count = len(values)
    total = np.sort(values.to_numpy()) @ (2 * np.arange(count) - count + 1)
    return np.array([total, count * (count - 1) / 2])


@dataclass(frozen=True)
class Sample:
    """``stars`` has the abundances ``names``, and ``cluster`` where a star's is known."""

    stars: pd.DataFrame
    names: Sequence[str]
    tracks: Tracks

    def abundances(self, names: Sequence[str] | None = None) -> Floats:
        chosen = filled_abundances(self.stars, self.names)
        return chosen if names is None else chosen[:, [*map(list(self.names).index, names)]]

    def errors(self, names: Sequence[str]) -> Floats:
        return typical_errors(self.stars, names)

    def members(self) -> dict[str, Ints]:
        return rows_of_each(self.stars, "cluster")


def rows_of_each(stars: pd.DataFrame, column: str) -> dict[str, Ints]:
    found = stars.groupby(column).indices if column in stars else {}
    return {str(name): np.asarray(found[name]) for name in sorted(found, key=str)}


def require_size(stars: pd.DataFrame) -> None:
    if not MIN_STARS <= len(stars) <= MAX_STARS:
        raise DataError(
            f"CREEK takes {MIN_STARS} to {MAX_STARS:,} stars, and this sample has {len(stars):,}. "
            "Change its cuts, or leave it out of creek.samples."
        )


def features(invariants: Floats, abundances: Floats, recipe: str) -> Floats:
    """The Siamese net's input, for (stars, ..., 5) invariants and (stars, labels) abundances."""
    if recipe == "published":
        return actions(invariants)
    chemistry = np.expand_dims(abundances, tuple(range(1, invariants.ndim - 1)))
    chemistry = np.broadcast_to(chemistry, (*invariants.shape[:-1], abundances.shape[1]))
    return np.concatenate([orbit_shape(invariants), chemistry], axis=-1, dtype=np.float32)


def standardised(values: Floats) -> Floats:
    spread = values.std(axis=0)
    return np.asarray((values - values.mean(axis=0)) / np.where(spread > 0, spread, 1))


def hold_out(clusters: Sequence[str], folds: int, *, seed: int) -> list[list[str]]:
    """The clusters that each run must not see: none for the first, then each fold's."""
    largest_fold = -(-len(clusters) // folds) if folds else 0
    if len(clusters) - largest_fold < MIN_CLUSTERS:
        raise DataError(
            f"Too few known clusters: {len(clusters)} have enough members, and each training "
            f"needs {MIN_CLUSTERS} besides those held out. Lower halo.min_cluster_stars, set "
            "creek.folds to 0, or set creek.train_on to another sample or to 'simulated'."
        )
    shuffled = stream(seed, "creek_folds").permutation(clusters).tolist()
    return [[], *(shuffled[fold::folds] for fold in range(min(folds, len(clusters))))]
