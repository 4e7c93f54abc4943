"""The report's section on orbits."""

from collections.abc import Iterator, Sequence

import pandas as pd

from halotrace.report.results import Results, Section


def orbits(results: Results, samples: Sequence[str]) -> Iterator[Section]:
    rows = []
    for sample in (name for name in samples if results.has(f"orbits/{name}")):
        about = results.about(f"orbits/{sample}")
        flags = results.table(f"orbits/{sample}", ["flag_orbit", "flag_distance", "flag_ruwe"])
        named = {"sample": sample, "mock": about["mock"], "potential": about["orbits"]["potential"]}
        rows.append({**named, "stars": len(flags), **(flags > 0).sum()})
    if rows:
        section = Section("Orbits", any(row["mock"] for row in rows))
        section.tables["Stars with each flag. Energies vanish at infinity"] = pd.DataFrame(rows)
        yield section
