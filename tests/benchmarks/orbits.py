"""Orbits per CPU second beside agama, if it is installed, and their accuracy against it.

agama runs in its own files of the two potentials, from the folder given. For the comparison of
integrators our table is filled from those; the row "galpy's" shows what users get, which adds
the difference between galpy's and agama's versions of a potential.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from halotrace.mock.stars import draw_stars
from halotrace.orbits import compute_orbits
from halotrace.orbits.engines import TableEngine, path_extremes
from halotrace.orbits.frames import MODELS
from halotrace.orbits.potential import GYR, NODES_KPC, Potential
from halotrace.orbits.tabulate import tabulate
from tests.benchmarks.timing import cpu_seconds


def ours(potential, states):
    engine = TableEngine(potential)
    engine.extremes(states[:1], 1)
    return cpu_seconds(engine.extremes, states, 10)


def compare(name, states, folder):
    runs = {"halotrace, galpy's potential": ours(tabulate(name), states)}
    if folder is None:
        return pd.DataFrame({"ms": {run: 1000 * s / len(states) for run, (_, s) in runs.items()}})
    import agama

    agama.setUnits(length=1, velocity=1, mass=1)
    theirs = agama.Potential(str(folder / f"{name}.ini"))
    radius, height = (grid.ravel() for grid in np.meshgrid(NODES_KPC, NODES_KPC, indexing="ij"))
    values = theirs.potential(np.column_stack([radius, 0 * radius, height]))
    runs["halotrace, agama's potential"] = ours(
        Potential(name, values.reshape(NODES_KPC.size, -1), 0), states
    )
    for run, options in {"agama, defaults": {}, "agama, 1e-11": {"accuracy": 1e-11}}.items():
        options |= {"trajsize": 0, "dtype": "float64", "separateTime": True, "verbose": False}
        paths, seconds = cpu_seconds(
            agama.orbit, potential=theirs, ic=states, time=10 * GYR, **options
        )
        runs[run] = np.array(list(map(path_extremes, *paths))), seconds
    rows = {}
    for run, (extremes, seconds) in runs.items():
        error = np.abs(extremes / runs["agama, 1e-11"][0] - 1)[:, :2]
        speed = [1000 * seconds / len(states), runs["agama, defaults"][1] / seconds]
        rows[run] = [*speed, *np.median(error, axis=0), *np.mean(error < 0.01, axis=0)]
    columns = ["ms", "x_agama", "peri_error", "apo_error", "peri_in_1%", "apo_in_1%"]
    return pd.DataFrame.from_dict(rows, "index", columns=columns)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agama_data", nargs="?", type=Path, help="agama's data folder")
    parser.add_argument("--stars", type=int, default=1000)
    options = parser.parse_args()
    stars = draw_stars(8 * options.stars, seed=2).query("population in ['halo', 'gse']")
    for name in MODELS:
        orbits = compute_orbits(stars, name, gyr=0).query("E < -10_000")
        states = orbits[["x", "y", "z", "vx", "vy", "Vz"]].to_numpy()[: options.stars]
        with threadpool_limits(1):
            table = compare(name, states, options.agama_data)
        print(f"\n{name}: {len(states)} mock halo and GSE stars, 10 Gyr")
        print(table.to_string(float_format="{:.3g}".format))


if __name__ == "__main__":
    main()
