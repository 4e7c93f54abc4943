"""Draw Figure 12."""

from halotrace.arrays import unflatten
from halotrace.cannon.flux_model import FluxModel
from halotrace.figures.canvas import save_figures
from halotrace.figures.coefficients import linear_coefficients
from halotrace.job import Job, run_job
from halotrace.random import stream
from halotrace.spectra.store import read_store
from halotrace.tables.arrays import read_arrays
from halotrace.tables.lines import known_lines


def main(job: Job) -> None:
    model = unflatten(FluxModel, read_arrays(job.path("model"))[0])
    example = stream(job.settings["seed"], "example").choice(read_store(job.path("spectra")).flux)
    lines = known_lines(job.inputs["lines"])
    figure = linear_coefficients(model, example, lines)
    save_figures({"figure": figure}, job.output, mock=job.provenance["mock"])


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
