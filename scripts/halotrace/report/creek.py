"""The report's section on CREEK."""

from collections.abc import Iterator

import pandas as pd

from halotrace.report.results import Results, Section

PUBLISHED = {"apogee": (3548, 10, 4, 8), "gaia_eso": (2307, 6, 2, 5)}
"""The thesis's halo stars, clusters, and clusters recovered in sample at 0.5 and at 0.3."""
GROUPS_SHOWN = 40
_GROUP_COLUMNS = [
    "group",
    "parent",
    "stars",
    "p_value",
    "stability",
    "known",
    "match",
    "sky_radius",
    "E",
    "Lz",
    "Lperp",
]


def creek(results: Results, sample: str, recipe: str) -> Iterator[Section]:
    folder = f"creek/{sample}"
    if not results.has(f"{folder}/groups", f"{folder}/recovery_summary"):
        return
    about = results.about(f"{folder}/stars")
    groups = results.table(f"{folder}/groups")
    summary = results.table(f"{folder}/recovery_summary")
    stars = results.table(f"{folder}/cuts")["remaining"].iloc[-1]
    clusters = summary[summary["kind"] == "cluster"]

    section = Section(f"CREEK: {sample}", about["mock"])
    section.findings.append(_finding(sample, stars, groups) + _recovery(clusters))
    section.beside += _beside_the_thesis(sample, stars, clusters[clusters["method"] == recipe])
    if len(groups) and groups["stability"].isna().all():
        section.warnings.append(
            f"CREEK ran with one seed on {sample}, so no group's stability is known."
        )

    if len(groups):
        caption = (
            "The significant groups, each followed by those inside it. "
            "The radius on the sky is in degrees, E in km²/s², and Lz and Lperp in kpc km/s"
        )
        section.tables[caption] = groups.head(GROUPS_SHOWN)[[*_GROUP_COLUMNS, *about["abundances"]]]
    caption = (
        "Known structures with homogeneity and completeness of at least 0.5 and 0.3. creek is "
        "scored on its significant groups, and every other method at the node that suits it best"
    )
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
    kinds = ("planes", "abundances", "subgroups", "reachability", "pairs")
    section.figures = results.drawn(*(f"creek_{kind}_{sample}" for kind in kinds))
    yield section


def _finding(sample: str, stars: int, groups: pd.DataFrame) -> str:
    start = f"Among {stars:,} halo stars of {sample}, CREEK finds"
    if groups.empty:
        return f"{start} no significant group."
    return (
        f"{start} {len(groups)} significant groups, {(groups['parent'] > 0).sum()} of them inside "
        f"another. {groups['known'].sum()} match a known structure."
    )


def _recovery(clusters: pd.DataFrame) -> str:
    """A sentence on the known clusters, if there are any."""
    ours = clusters[clusters["method"] == "creek"]
    if ours.empty:
        return ""
    row = ours.iloc[0]
    how = "without being told of them" if row["held_out"] else "after training on them"
    return (
        f" The significant groups recover {row['recovered_50']:.0f} of {row['structures']:.0f} "
        f"known clusters, {how}."
    )


def _beside_the_thesis(sample: str, stars: int, ours: pd.DataFrame) -> list[tuple[str, str, str]]:
    """The thesis scores the clusters that it trained on, so the same is shown if any net did."""
    if sample not in PUBLISHED or ours.empty:
        return []
    row = ours.sort_values("held_out").iloc[0]
    how = "recovered blind (thesis: in sample)" if row["held_out"] else "recovered in sample"
    titles = ["halo stars", "clusters", f"{how} at 0.5", f"{how} at 0.3"]
    values = [stars, *row[["structures", "recovered_50", "recovered_30"]]]
    return [
        (f"{sample}: {title}", f"{value:,.0f}", f"{published:,}")
        for title, value, published in zip(titles, values, PUBLISHED[sample], strict=True)
    ]
