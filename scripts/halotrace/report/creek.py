"""The report's section on CREEK."""

from collections.abc import Iterator

import pandas as pd

from halotrace.report.results import Results, Section

PUBLISHED = {"apogee": (3548, 10, 4, 8), "gaia_eso": (2307, 6, 2, 5)}
"""The thesis's halo stars, clusters, and clusters recovered in sample at 0.5 and at 0.3."""
GROUPS_SHOWN = 25
_GROUP_COLUMNS = [
    "group",
    "stars",
    "significant",
    "p_value",
    "stability",
    "match",
    "E",
    "Lz",
    "ecc",
]


def creek(results: Results, sample: str, recipe: str) -> Iterator[Section]:
    folder = f"creek/{sample}"
    if not results.has(f"{folder}/groups", f"{folder}/recovery_summary"):
        return
    about = results.about(f"{folder}/stars")
    groups = results.table(f"{folder}/groups")
    summary = results.table(f"{folder}/recovery_summary")
    stars = results.table(f"{folder}/cuts")["remaining"].iloc[-1]
    significant = groups[groups["significant"]]
    clusters = summary[summary["kind"] == "cluster"]

    section = Section(f"CREEK: {sample}", about["mock"])
    section.findings.append(
        f"Among {stars:,} halo stars of {sample}, CREEK finds {len(significant)} significant "
        f"groups. {significant['match'].count()} of them match a known structure."
        + _held_out_recovery(clusters, recipe)
    )
    section.beside += _beside_the_thesis(sample, stars, clusters[clusters["method"] == recipe])
    if len(groups) and groups["stability"].isna().all():
        section.warnings.append(
            f"CREEK ran with one seed on {sample}, so no group's stability is known."
        )

    leading = groups.head(min(max(len(significant), 5), GROUPS_SHOWN))
    caption = "The leading groups, with family-wise p-values. E is in km²/s², Lz in kpc km/s"
    section.tables[caption] = leading[[*_GROUP_COLUMNS, *about["abundances"]]]
    caption = "Known structures with homogeneity and completeness of at least 0.5 and 0.3"
    section.tables[caption] = summary
    optional = {
        "The cut flow before orbits": f"samples/cuts/{sample}",
        "The cut flow to the halo": f"{folder}/cuts",
        "Known clusters and streams": f"{folder}/census",
        "How well each abundance parts the clusters: lower is better": f"{folder}/elements",
        "Two subgroups compared": f"{folder}/subgroup_tests",
    }
    for caption, name in optional.items():
        if results.has(name):
            table = results.table(name)
            section.tables[caption] = table.loc[:, ~table.columns.str.startswith("std_")]
    kinds = ("reachability", "planes", "abundances", "pairs", "subgroups")
    section.figures = results.drawn(*(f"creek_{kind}_{sample}" for kind in kinds))
    yield section


def _held_out_recovery(clusters: pd.DataFrame, recipe: str) -> str:
    """A sentence on the clusters that no training saw, if there were any."""
    ours = clusters[(clusters["method"] == recipe) & clusters["held_out"]]
    if ours.empty:
        return ""
    unseen = ours.iloc[0]
    best_baseline = clusters["recovered_50"][clusters["method"] != recipe].max()
    return (
        f" It recovers {unseen['recovered_50']:.0f} of {unseen['structures']:.0f} known "
        f"clusters without training on them; the best baseline recovers {best_baseline:.0f}."
    )


def _beside_the_thesis(sample: str, stars: int, ours: pd.DataFrame) -> list[tuple[str, str, str]]:
    """The thesis scores the clusters that it trained on, so the same is shown here."""
    trained_on = ours[~ours["held_out"]]
    if sample not in PUBLISHED or trained_on.empty:
        return []
    titles = ["halo stars", "clusters", "recovered in sample at 0.5", "recovered in sample at 0.3"]
    values = [stars, *trained_on.iloc[0][["structures", "recovered_50", "recovered_30"]]]
    return [
        (f"{sample}: {title}", f"{value:,.0f}", f"{published:,}")
        for title, value, published in zip(titles, values, PUBLISHED[sample], strict=True)
    ]
