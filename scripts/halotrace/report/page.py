"""The report as one page of HTML, with its figures inside it."""

import base64
import logging
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader

from halotrace import __version__
from halotrace.report import cannon, creek, gse, orbits
from halotrace.report.results import NotCurrentError, Results, Section

log = logging.getLogger("halotrace")

PACKAGES = ("snakemake", "numpy", "scipy", "numba", "astropy", "galpy", "numpyro", "torch")
MAX_ROWS = 200


def render_report(results: Results, run: Mapping[str, Any]) -> str:
    """``run`` is from ``describe_run``."""
    sections = _sections(results, run)
    environment = Environment(loader=PackageLoader("halotrace.report", "."), autoescape=True)
    environment.filters["table"] = _as_html
    environment.filters["inline"] = lambda path: base64.b64encode(path.read_bytes()).decode()
    environment.filters["caption"] = lambda path: results.captions[path].read_text("utf-8")
    beside = [
        (name, f"{ours} (mock)" if section.mock else ours, theirs)
        for section in sections
        for name, ours, theirs in section.beside
    ]
    return environment.get_template("page.html").render(
        sections=sections,
        beside=pd.DataFrame(beside, columns=["quantity", "this run", "published"]),
        differences=pd.DataFrame(run["differences"], columns=["setting", "this run", "published"]),
        left_out=run["left_out"],
        unfinished=not results.finished,
        times=run_times(results.folder / "benchmarks", results.benchmarks),
        versions={
            "halotrace": __version__,
            "Python": python_version(),
            **{p: version(p) for p in PACKAGES},
        },
        date=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
    )


def _sections(results: Results, run: Mapping[str, Any]) -> list[Section]:
    """A section that needs a file which this run has not yet made is left out."""
    stages = {
        "training": cannon.validation,
        "cannon": lambda found: cannon.labels(found, trained=run["trained"]),
        "detection": cannon.detection,
        "orbits": lambda found: orbits.orbits(found, run["samples"]),
        "gse": gse.gse,
    }
    parts = [
        describe(results) for stage, describe in stages.items() if stage not in run["left_out"]
    ]
    parts += [creek.creek(results, sample, run["recipe"]) for sample in run["searched"]]
    sections = []
    for part in parts:
        try:
            for section in part:
                sections.append(section)
        except NotCurrentError as error:
            log.warning("A section is left out, since this run has not made %s", error)
    return sections


def _as_html(table: pd.DataFrame) -> str:
    def number(value: float) -> str:
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"

    with pd.option_context("display.max_colwidth", None):
        return table.to_html(
            index=False, na_rep="", float_format=number, border=0, max_rows=MAX_ROWS
        )


def run_times(folder: Path, files: Iterable[Path] | None = None) -> pd.DataFrame:
    """Each rule's totals, from these benchmarks or else all that are in ``folder``."""
    rows = [
        (
            file.relative_to(folder).parts[0].removesuffix(".tsv"),
            *pd.read_csv(file, sep="\t").loc[0, ["s", "max_rss"]],
        )
        for file in (folder.rglob("*.tsv") if files is None else files)
    ]
    jobs = pd.DataFrame(rows, columns=["rule", "s", "mb"]).astype({"s": float, "mb": float})
    totals = jobs.groupby("rule").agg(
        jobs=("s", "size"), seconds=("s", "sum"), peak_MB=("mb", "max")
    )
    return totals.sort_values("seconds", ascending=False).reset_index()
