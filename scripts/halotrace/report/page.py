"""The report as one page of HTML, with its figures inside it."""

import base64
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from platform import python_version
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader

from halotrace import __version__
from halotrace.report import cannon, creek, gse, orbits
from halotrace.report.results import Results, Section

PACKAGES = ("snakemake", "numpy", "scipy", "numba", "astropy", "galpy", "numpyro", "torch")
MAX_ROWS = 200


def render_report(results: Results, captions: Sequence[str], run: Mapping[str, Any]) -> str:
    """``captions`` are files named as their figures begin. ``run`` is from ``describe_run``."""
    sections = _sections(results, run)
    texts = {Path(file).stem: Path(file).read_text() for file in captions}
    environment = Environment(loader=PackageLoader("halotrace.report", "."), autoescape=True)
    environment.filters["table"] = _as_html
    environment.filters["inline"] = lambda path: base64.b64encode(path.read_bytes()).decode()
    environment.filters["caption"] = lambda path: texts[
        max(filter(path.stem.startswith, texts), key=len)
    ]
    beside = [
        (name, ours + " (mock)" * section.mock, theirs)
        for section in sections
        for name, ours, theirs in section.beside
    ]
    return environment.get_template("page.html").render(
        sections=sections,
        beside=pd.DataFrame(beside, columns=["quantity", "this run", "published"]),
        differences=pd.DataFrame(run["differences"], columns=["setting", "this run", "published"]),
        left_out=run["left_out"],
        unfinished=sum(not Path(figure).exists() for figure in results.figures),
        times=run_times(results.folder / "benchmarks"),
        versions={
            "halotrace": __version__,
            "Python": python_version(),
            **{p: version(p) for p in PACKAGES},
        },
        date=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
    )


def _sections(results: Results, run: Mapping[str, Any]) -> list[Section]:
    """Files of a stage that the config leaves out are from an earlier run, and are not shown."""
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
    return [section for part in parts for section in part]


def _as_html(table: pd.DataFrame) -> str:
    def number(value: float) -> str:
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"

    with pd.option_context("display.max_colwidth", None):
        return table.to_html(
            index=False, na_rep="", float_format=number, border=0, max_rows=MAX_ROWS
        )


def run_times(folder: Path) -> pd.DataFrame:
    rows = [
        (
            file.relative_to(folder).parts[0].removesuffix(".tsv"),
            *pd.read_csv(file, sep="\t").loc[0, ["s", "max_rss"]],
        )
        for file in folder.rglob("*.tsv")
    ]
    jobs = pd.DataFrame(rows, columns=["rule", "s", "mb"]).astype({"s": float, "mb": float})
    totals = jobs.groupby("rule").agg(
        jobs=("s", "size"), seconds=("s", "sum"), peak_MB=("mb", "max")
    )
    return totals.sort_values("seconds", ascending=False).reset_index()
