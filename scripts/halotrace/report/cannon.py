"""The report's sections on the labels and the lines."""

from collections.abc import Iterator, Mapping

import pandas as pd

from halotrace.cannon.verdicts import INFERRED, PREDICTED
from halotrace.labels import PAPER_LABELS, describe_label, find_label
from halotrace.report.results import Results, Section

MAX_FLAGGED = 0.3
PUBLISHED_RMSE = dict(
    zip(PAPER_LABELS, [70, 0.14, 1.93, 0.09, 0.08, 0.06, 0.04, 0.05, 0.15, 0.18, 0.15], strict=True)
)
"""The paper's Table 1."""
PUBLISHED_TRAINING_STARS = 2747
PUBLISHED_GIANTS = 357_415
PUBLISHED_UNFLAGGED = 314_010
SHOWN_SCORES = [
    "label", "unit", "rmse", "bias", "coverage_68", "unflagged_rmse", "predicted_rmse",
    "plain_rmse", "ridge_rmse",
]  # fmt: skip
SHOWN_SLOPES = ["label", "verdict", "slope", "e_slope", "slope_predicted", "signal_from"]
VERDICT_WARNINGS = {
    INFERRED: "inferred from other labels, not measured.",
    PREDICTED: "predicted by a model that is not tied to the elements' lines, so that differences "
    "between populations may be lost. Train the default estimator to measure them.",
}


def validation(results: Results) -> Iterator[Section]:
    name = "cannon/cross_validation"
    if not results.has(name):
        return
    scores = results.table(name)
    stars = scores["stars"].max()
    section = Section("Training and cross-validation", results.about(name)["mock"])
    headline = find_label(scores["label"], "metallicity") or scores["label"][0]
    row = scores.set_index("label").loc[headline]
    section.findings.append(
        f"On {stars:,} training stars, each held out in turn, "
        f"{describe_label(headline).symbol} has an RMSE of {row['rmse']:.3g} {row['unit']}. "
        f"One-sigma errors hold {scores['coverage_68'].mean():.0%} of all labels' residuals."
    )
    section.beside.append(("Training stars", f"{stars:,}", f"{PUBLISHED_TRAINING_STARS:,}"))
    miscalibrated = scores["label"][(scores["coverage_68"] - 0.68).abs() > 0.1]
    if len(miscalibrated):
        section.warnings.append(
            f"The errors of {', '.join(miscalibrated)} do not cover 58% to 78% of residuals."
        )
    caption = (
        "Out-of-fold residuals, beside the plain Cannon, ridge regression and the Cannon paper's "
        "Table 1. A measured abundance has a larger RMSE than one that follows its trend"
    )
    published = scores["label"].map(PUBLISHED_RMSE)
    section.tables[caption] = scores.filter(SHOWN_SCORES).assign(published_rmse=published)
    section.tables["The cut flow"] = results.table("cannon/cut_flow")
    if results.has("checks/low_snr"):
        caption = "Reference stars that only the S/N cuts kept out of training"
        section.tables[caption] = results.table("checks/low_snr").filter([*SHOWN_SCORES, "stars"])
    section.figures = results.drawn("kiel_diagram", "one_to_one", "residuals", "coefficients")
    yield section


def labels(results: Results, *, trained: bool) -> Iterator[Section]:
    """``trained`` says that this run trained the model, and so has tested its abundances."""
    name = "cannon/labels"
    if not results.has(name):
        return
    about = results.about(name)
    flags = results.table(name, ["flag_cannon", "flag_fit"])
    sound = (flags["flag_cannon"] == 0).sum()
    unfitted = flags["flag_fit"].sum()
    section = Section("The stellar catalogue", about["mock"])
    section.findings.append(
        f"{len(flags):,} stars have been given {len(about['labels'])} labels. "
        f"{sound:,} are like the training set."
    )
    section.beside.append(("Stars labelled", f"{len(flags):,}", f"{PUBLISHED_GIANTS:,}"))
    section.beside.append(("With flag_cannon = 0", f"{sound:,}", f"{PUBLISHED_UNFLAGGED:,}"))
    if sound < (1 - MAX_FLAGGED) * len(flags):
        section.warnings.append(
            f"{1 - sound / len(flags):.0%} of the stars are unlike the training set."
        )
    if unfitted:
        section.warnings.append(f"{unfitted:,} spectra could not be fitted, and have empty labels.")
    section.tables["The choice of stars"] = results.table("selection/survey_cuts")
    if about["verdicts"]:
        _add_verdicts(section, results, about["verdicts"])
    if results.has("detection/information") and trained:
        caption = "How each abundance follows the reference at fixed other labels"
        section.tables[caption] = results.table("detection/information").filter(SHOWN_SLOPES)
    if results.has("checks/clusters"):
        section.tables["Scatter inside known clusters"] = results.table("checks/clusters")
    section.figures = results.drawn("chi_square", "errors_against_snr")
    yield section


def _add_verdicts(section: Section, results: Results, verdicts: Mapping[str, str]) -> None:
    flags = results.table("cannon/labels", [f"flag_{name}" for name in verdicts])
    section.tables["Whether each abundance is measured from its own lines"] = pd.DataFrame(
        {
            "label": list(verdicts),
            "verdict": list(verdicts.values()),
            "share_unflagged": (flags == 0).mean().to_numpy(),
        }
    )
    for verdict, meaning in VERDICT_WARNINGS.items():
        names = [name for name in verdicts if verdicts[name] == verdict]
        if names:
            section.warnings.append(f"{', '.join(names)}: {meaning}")


def detection(results: Results) -> Iterator[Section]:
    name = "detection/significance"
    if not results.has(name):
        return
    table = results.table(name)
    section = Section("Line detection", results.about(name)["mock"])
    found = ", ".join(table["species"][table["detected"]])
    missed = ", ".join(table["species"][~table["detected"]])
    section.findings.append(f"Lines detected: {found or 'none'}. Not detected: {missed or 'none'}.")
    too_weak = ", ".join(table["species"][table["significant"] & ~table["detected"]])
    if too_weak:
        section.findings.append(
            f"The training spectra together show lines of {too_weak}, but too weakly to measure "
            "the abundance of a star."
        )
    section.tables["Each species against its null, in standard deviations"] = table
    section.figures = results.drawn("ccf", "pair_*")
    yield section
