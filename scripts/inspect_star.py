"""Draw one star's spectrum, model, labels, flags and orbit."""

from halotrace.arrays import unflatten
from halotrace.cannon.flux_model import FluxModel
from halotrace.figures.canvas import save_figures
from halotrace.figures.star import star_sheet
from halotrace.job import Job, log, run_job
from halotrace.orbits.path import orbit_path
from halotrace.orbits.potential import Potential
from halotrace.spectra.store import read_stored
from halotrace.tables.arrays import read_arrays
from halotrace.tables.parquet import read_star


def main(job: Job) -> None:
    name, path = job.wildcards["star"], None
    spectrum = read_stored(job.inputs["stores"], read_star(job.path("index"), name))
    star = read_star(job.path("labels"), name)
    if job.inputs["orbits"]:
        star = star.merge(read_star(job.path("orbits"), name), on="source_id")
        if star["flag_orbit"].item() == 0:
            state = star[["x", "y", "z", "vx", "vy", "Vz"]].to_numpy()[0]
            path = orbit_path(
                unflatten(Potential, read_arrays(job.path("potential"))[0]), state, gyr=2
            )
    row = star.astype(object).iloc[0]
    log.info("%s", row.to_string())
    model = unflatten(FluxModel, read_arrays(job.path("model"))[0])
    save_figures(
        {"figure": star_sheet(row, spectrum, model, path)}, job.output, mock=job.provenance["mock"]
    )


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
