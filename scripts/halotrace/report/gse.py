"""The report's section on GSE."""

from collections.abc import Iterator

from halotrace.gse.features import TABLE_2
from halotrace.report.results import Results, Section

PUBLISHED_CANDIDATES = 3295
PUBLISHED_PRECISION = 0.69


def gse(results: Results) -> Iterator[Section]:
    if not results.has(name := "gse/purity"):
        return
    about, purity = results.about(name), results.table(name)
    section, first = Section("Gaia-Sausage-Enceladus", about["mock"]), purity.iloc[0]
    estimate = f"{first['purity']:.0%} ({first['purity_lower']:.0%} to {first['purity_upper']:.0%})"
    estimate = estimate if first.notna()["purity"] else "not measurable here"
    section.findings.append(
        f"{first['stars']:,} stars are GSE candidates by their chemistry. By their orbits, the "
        f"share of true members is {estimate}."
    )
    section.beside.append(("GSE candidates", f"{first['stars']:,}", f"{PUBLISHED_CANDIDATES:,}"))
    section.beside.append(
        ("Their purity", estimate, f"{PUBLISHED_PRECISION:.0%}, as precision in sample")
    )
    if "not the paper" in about["reference_members"]:
        section.warnings.append(f"The reference members of GSE are {about['reference_members']}.")
    coefficients = results.table("gse/coefficients")
    section.tables["Purity, with its 95% interval"] = purity
    section.tables["Coefficients, beside the paper's Table 2"] = coefficients.join(
        TABLE_2.add_prefix("published_"), on="term"
    )
    section.tables["Each threshold, as in the paper's Table 8 and out of fold"] = results.table(
        "gse/thresholds"
    )
    for caption, name in (
        ("Abundances (Table 3)", "gse/abundances"),
        ("Orbits (Table 4)", "gse/dynamics"),
    ):
        if results.has(name):
            section.tables[caption] = results.table(name)
    section.figures = results.drawn(
        "gse_purity", "gse_posterior", "gse_orbits", "gse_abundances", "gse_*ratio*"
    )
    yield section
