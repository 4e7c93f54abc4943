"""The report's section on CREEK."""

from collections.abc import Iterator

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
    groups, about = results.table(f"{folder}/groups"), results.about(f"{folder}/stars")
    section, cuts = Section(f"CREEK: {sample}", about["mock"]), results.table(f"{folder}/cuts")
    significant, stars = groups[groups["significant"]], cuts["remaining"].iloc[-1]
    finding = (
        f"Among {stars:,} halo stars of {sample}, CREEK finds {len(significant)} significant "
        f"groups. {significant['match'].count()} of them match a known structure."
    )
    summary = results.table(f"{folder}/recovery_summary")
    clusters = summary[summary["kind"] == "cluster"]
    ours = clusters[clusters["method"] == recipe]
    if ours["held_out"].any():
        unseen, others = ours[ours["held_out"]].iloc[0], clusters[clusters["method"] != recipe]
        finding += (
            f" It recovers {unseen['recovered_50']:.0f} of {unseen['structures']:.0f} known "
            "clusters without training on them; the best baseline recovers "
            f"{others['recovered_50'].max():.0f}."
        )
    section.findings.append(finding)
    if (thesis := PUBLISHED.get(sample)) and not ours["held_out"].all():
        seen = ours[~ours["held_out"]].iloc[0]
        titles = [
            "halo stars",
            "clusters",
            "recovered in sample at 0.5",
            "recovered in sample at 0.3",
        ]
        values = [stars, *seen[["structures", "recovered_50", "recovered_30"]]]
        rows = zip(titles, values, thesis, strict=True)
        section.beside += [(f"{sample}: {title}", f"{a:,.0f}", f"{b:,}") for title, a, b in rows]
    if len(groups) and groups["stability"].isna().all():
        section.warnings.append(
            f"CREEK ran with one seed on {sample}, so no group's stability is known."
        )
    shown = groups[: max(len(significant), 5)][:GROUPS_SHOWN]
    section.tables = {
        "The leading groups, with family-wise p-values. E is in km²/s², Lz in kpc km/s": shown[
            [*_GROUP_COLUMNS, *about["abundances"]]
        ],
        "Known structures with homogeneity and completeness of at least 0.5 and 0.3": summary,
    }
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
