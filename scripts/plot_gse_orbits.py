"""Draw Figure 10, and the purity and completeness."""

from halotrace.figures.canvas import save_figure
from halotrace.figures.gse_orbits import orbit_planes, purity_and_completeness
from halotrace.job import Job, run_job


def main(job: Job) -> None:
    mock = job.provenance["mock"]
    save_figure(
        orbit_planes(job.read("stars"), job.settings["box"]), job.output["orbits"], mock=mock
    )
    figure = purity_and_completeness(job.read("purity"), job.read("completeness"))
    save_figure(figure, job.output["purity"], mock=mock)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
