"""The report's section on orbits."""

from collections.abc import Iterator, Sequence

import pandas as pd

from halotrace.report.results import Results, Section


def orbits(results: Results, samples: Sequence[str]) -> Iterator[Section]:
    rows = []
    for sample in samples:
        name = f"orbits/{sample}"
        if not results.has(name):
            continue
        about = results.about(name)
        flags = results.table(name, ["flag_orbit", "flag_distance", "flag_ruwe"])
        row = {"sample": sample, "mock": about["mock"], "potential": about["orbits"]["potential"]}
        rows.append({**row, "stars": len(flags), **(flags > 0).sum()})
    if rows:
        section = Section("Orbits", any(row["mock"] for row in rows))
        section.tables["Stars with each flag. Energies vanish at infinity"] = pd.DataFrame(rows)
        yield section
