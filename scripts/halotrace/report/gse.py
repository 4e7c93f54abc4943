"""The report's section on GSE."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from halotrace.gse.features import TABLE_2
from halotrace.report.results import Results, Section

PUBLISHED_CANDIDATES = 3295
PUBLISHED_PRECISION = 0.69
SHOWN_THRESHOLDS = [0.1, 0.3, 0.55, 0.7, 0.9]


def gse(results: Results) -> Iterator[Section]:
    if not results.has("gse/verdict", "gse/purity"):
        return
    section = Section("Gaia-Sausage-Enceladus", results.about("gse/purity")["mock"])
    verdict = results.table("gse/verdict").iloc[0]
    section.findings.append(verdict["reason"])
    if verdict["warning"]:
        section.warnings.append(verdict["warning"])
    if verdict["cuts"]:
        section.findings.append(f"The model allows for a cut in the sample: {verdict['cuts']}.")
    if verdict["detected"]:
        _describe_gse(section, results, verdict)
    _describe_candidates(section, results, verdict["detected"])
    section.tables["The populations; speeds are in km/s"] = results.table("gse/populations")
    _describe_classifier(section, results)
    section.figures = results.drawn(
        "gse_chemistry", "gse_fit_check", "gse_purity",
        "gse_posterior", "gse_orbits", "gse_abundances", "gse_*ratio*",
    )  # fmt: skip
    yield section


def _with_interval(row: "pd.Series[Any]", name: str, form: str) -> str:
    value, lower, upper = (format(row[name + end], form) for end in ("", "_lower", "_upper"))
    return f"{value} ({lower} to {upper})"


def _describe_gse(section: Section, results: Results, verdict: "pd.Series[Any]") -> None:
    chemistry = results.table("gse/chemistry")
    section.findings.append(
        f"It has {_with_interval(verdict, 'members', ',.0f')} of the {verdict['stars']:,} stars, "
        f"with a median metallicity of {_with_interval(chemistry.iloc[0], 'median', '.2f')}. "
        "Intervals are 95%."
    )
    if results.about("gse/chemistry")["with_response"]:
        section.findings.append(
            "The intervals of its offsets include the uncertainty of how each measured abundance "
            "responds to the true one. A ratio that the spectra do not measure has no offset."
        )
    caption = "GSE's own chemistry, and its offsets from in-situ stars of the same [Fe/H] (dex)"
    section.tables[caption] = chemistry
    by_threshold = results.table("gse/purity_by_threshold")
    shown = by_threshold[by_threshold["threshold"].isin(SHOWN_THRESHOLDS)]
    section.tables["Purity and completeness above a threshold"] = shown


def _describe_candidates(section: Section, results: Results, detected: bool) -> None:
    purity = results.table("gse/purity")
    candidates = purity.iloc[0]
    count = f"{candidates['stars']:,}"
    section.beside.append(("GSE candidates", count, f"{PUBLISHED_CANDIDATES:,}"))
    if not candidates["stars"]:
        if detected:
            section.findings.append(
                "Chemistry alone makes no star likely enough to be a candidate."
            )
        return
    published = results.about("gse/purity")["probability"] == "published"
    means = "the paper's classifier" if published else "their chemistry"
    section.findings.append(f"{count} stars are GSE candidates by {means}.")
    if detected:
        estimate = _with_interval(candidates, "purity", ".0%")
        completeness = _with_interval(candidates, "completeness", ".0%")
        section.findings.append(
            f"Their purity is {estimate} and their completeness {completeness}."
        )
        in_sample = f"{PUBLISHED_PRECISION:.0%}, as precision in sample"
        section.beside.append(("Their purity", estimate, in_sample))
        section.tables["The candidates beside other selections"] = purity
    else:
        section.warnings.append(
            "The paper's classifier names candidates whether or not GSE is there, and it is not "
            "detected in this sample."
        )
    captions = {
        "gse/abundances": "Abundances of GSE and of the candidates (the paper's Table 3)",
        "gse/dynamics": "Orbits of the candidates (the paper's Table 4)",
    }
    for name, caption in captions.items():
        if results.has(name):
            section.tables[caption] = results.table(name)


def _describe_classifier(section: Section, results: Results) -> None:
    unavailable = results.about("gse/coefficients").get("unavailable")
    if unavailable:
        section.warnings.append(f"The paper's classifier is left out. {unavailable}")
        return
    about = results.about("gse/sample")
    section.findings.append(
        "The paper's classifier, its abundance ratios and its forest use the columns "
        f"{', '.join(about['feature_columns'])}."
    )
    if about["members_from_box"]:
        section.warnings.append(
            f"The classifier's reference members are {about['reference_members']}, and not the "
            "paper's list."
        )
    coefficients = results.table("gse/coefficients")
    beside_table_2 = coefficients.join(TABLE_2.add_prefix("published_"), on="term")
    section.tables["The classifier's coefficients, beside the paper's Table 2"] = beside_table_2
    caption = "The classifier at each threshold, as in the paper's Table 8 and out of fold"
    section.tables[caption] = results.table("gse/thresholds")
