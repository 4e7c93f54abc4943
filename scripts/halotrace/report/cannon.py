"""The report's sections on the labels and the lines."""

from collections.abc import Iterator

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


def validation(results: Results) -> Iterator[Section]:
    if not results.has(name := "cannon/cross_validation"):
        return
    scores = results.table(name)
    section = Section("Training and cross-validation", results.about(name)["mock"])
    row = scores.set_index("label").loc[
        find_label(scores["label"], "metallicity") or scores["label"][0]
    ]
    section.findings.append(
        f"On {scores['stars'].max():,} training stars, each held out in turn, "
        f"{describe_label(str(row.name)).symbol} has an RMSE of {row['rmse']:.3g} {row['unit']}. "
        f"One-sigma errors hold {scores['coverage_68'].mean():.0%} of all labels' residuals."
    )
    section.beside.append(
        ("Training stars", f"{scores['stars'].max():,}", f"{PUBLISHED_TRAINING_STARS:,}")
    )
    if len(off := scores["label"][(scores["coverage_68"] - 0.68).abs() > 0.1]):
        section.warnings.append(
            f"The errors of {', '.join(off)} do not cover 58% to 78% of residuals."
        )
    shown = scores.filter(
        ["label", "unit", "rmse", "bias", "coverage_68", "plain_rmse", "ridge_rmse"]
    )
    caption = (
        "Out-of-fold residuals, beside the plain Cannon, ridge regression and the paper's Table 1"
    )
    section.tables[caption] = shown.assign(published_rmse=scores["label"].map(PUBLISHED_RMSE))
    section.tables["The cut flow"] = results.table("cannon/cut_flow")
    if results.has("checks/low_snr"):
        caption = "Reference stars that only the S/N cuts kept out of training"
        section.tables[caption] = results.table("checks/low_snr").filter([*shown, "stars"])
    section.figures = results.drawn("kiel_diagram", "one_to_one", "residuals", "coefficients")
    yield section


def labels(results: Results, *, trained: bool) -> Iterator[Section]:
    """``trained`` says that this run trained the model, and so has judged its abundances."""
    if not results.has(name := "cannon/labels"):
        return
    about = results.about(name)
    flags = results.table(name, ["flag_cannon", "flag_fit"])
    section, sound = (
        Section("The stellar catalogue", about["mock"]),
        (flags["flag_cannon"] == 0).sum(),
    )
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
    if unfitted := flags["flag_fit"].sum():
        section.warnings.append(f"{unfitted:,} spectra could not be fitted, and have empty labels.")
    section.tables["The choice of stars"] = results.table("selection/survey_cuts")
    if results.has(name := "detection/information") and trained:
        verdicts = results.table(name)
        caption = "Whether each abundance is measured. A slope of 1 follows the reference in full"
        section.tables[caption] = verdicts[["label", "verdict", "signal_from", "slope", "e_slope"]]
        if len(inferred := verdicts["label"][verdicts["verdict"].str.startswith("inferred")]):
            section.warnings.append(
                f"{', '.join(inferred)}: inferred from other labels, not measured."
            )
    if results.has("checks/clusters"):
        section.tables["Scatter inside known clusters"] = results.table("checks/clusters")
    section.figures = results.drawn("chi_square", "errors_against_snr")
    yield section


def detection(results: Results) -> Iterator[Section]:
    if not results.has(name := "detection/significance"):
        return
    table, section = results.table(name), Section("Line detection", results.about(name)["mock"])
    found, missed = (
        ", ".join(table["species"][table["detected"] == seen]) for seen in (True, False)
    )
    section.findings.append(f"Lines detected: {found or 'none'}. Not detected: {missed or 'none'}.")
    section.tables["Each species against its null, in standard deviations"] = table
    section.figures = results.drawn("ccf", "pair_*")
    yield section
