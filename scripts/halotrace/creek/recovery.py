"""How well a hierarchy of groups recovers known structures (equations 20 and 21)."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from halotrace.arrays import Ints
from halotrace.creek.hierarchy import Hierarchy, overlaps
from halotrace.creek.sample import rows_of_each
from halotrace.creek.streams import MIN_STREAM_STARS

_COLUMNS = {
    "name": "str",
    "stars": "int64",
    "node": "int64",
    "homogeneity": "float64",
    "completeness": "float64",
    "score": "float64",
    "nodes": "int64",
}
_RUN = ["kind", "method", "held_out"]


def score_structures(
    hierarchy: Hierarchy, members: Mapping[str, Ints], *, first_node: int = 0
) -> pd.DataFrame:
    """Each structure's best node from ``first_node`` on, or -1 if none holds any of its stars.

    The ``score`` is the lesser of homogeneity and completeness.
    """
    sizes = hierarchy.sizes
    rows = []
    for name, stars in members.items():
        shared = overlaps(hierarchy, stars)
        shared[:first_node] = 0
        score = shared / np.maximum(sizes, len(stars))
        best = int(score.argmax())
        shares = shared[best] / sizes[best], shared[best] / len(stars), score[best]
        node = best if shared[best] else -1
        rows.append((name, len(stars), node, *shares, len(sizes) - first_node))
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)


def score_methods(
    stars: pd.DataFrame,
    groups: Sequence[Hierarchy],
    baselines: Iterable[tuple[str, Hierarchy]],
    *,
    recipe: str = "creek",
    nets: Sequence[Sequence[tuple[Hierarchy, Sequence[str]]]] = (),
    trained: bool = False,
) -> pd.DataFrame:
    """Score each seed's significant ``groups`` as ``creek``, and the others at their best nodes.

    For each seed of a ``recipe`` with ``nets``, each run comes with the clusters that it never saw.
    ``trained`` says that a seed's first run learnt from these clusters. No run learns from streams.
    """
    clusters = rows_of_each(stars, "cluster")
    streams = {
        name: rows
        for name, rows in rows_of_each(stars, "stream").items()
        if len(rows) >= MIN_STREAM_STARS
    }
    tables = []

    def add(name: str, seed: int, held_out: bool, kind: str, scores: pd.DataFrame) -> None:
        tables.append(scores.assign(method=name, held_out=held_out, kind=kind, seed=seed))

    for seed, nested in enumerate(groups):
        # Node 0 is the whole sample, which is no group.
        add("creek", seed, not trained, "cluster", score_structures(nested, clusters, first_node=1))
        add("creek", seed, True, "stream", score_structures(nested, streams, first_node=1))
    for seed, runs in enumerate(nets):
        whole, _ = runs[0]
        add(recipe, seed, not trained, "cluster", score_structures(whole, clusters))
        add(recipe, seed, True, "stream", score_structures(whole, streams))
        for hierarchy, unseen in runs[1:]:
            own = {name: clusters[name] for name in unseen}
            add(recipe, seed, True, "cluster", score_structures(hierarchy, own))
    # Each baseline is run only as it is asked for, which is never if there is nothing to score.
    if clusters or streams:
        for name, hierarchy in baselines:
            add(name, 0, True, "cluster", score_structures(hierarchy, clusters))
            add(name, 0, True, "stream", score_structures(hierarchy, streams))
    return pd.concat(tables, ignore_index=True)[[*_RUN, "seed", *_COLUMNS]]


def median_seed(scores: pd.DataFrame) -> pd.DataFrame:
    """For each method and structure, the row of the seed with the (lower) median score."""
    ranked = scores.sort_values("score", kind="stable")
    each = ranked.groupby([*_RUN, "name"])["score"]
    return ranked[each.cumcount() == (each.transform("size") - 1) // 2].sort_index()


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """For each method, the median over seeds of the numbers recovered and of the mean score."""
    each = scores.assign(half=scores["score"] >= 0.5, third=scores["score"] >= 0.3)
    totals = each.groupby([*_RUN, "seed"], sort=False).agg(
        structures=("score", "size"),
        recovered_50=("half", "sum"),
        recovered_30=("third", "sum"),
        mean_score=("score", "mean"),
        nodes=("nodes", "mean"),
    )
    medians = totals.groupby(_RUN, sort=False).median().reset_index()
    return medians.sort_values("kind", kind="stable")
