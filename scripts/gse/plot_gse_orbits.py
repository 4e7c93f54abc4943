"""Draw Figure 10, and the purity and completeness."""

from halotrace.figures.canvas import save_figures
from halotrace.figures.gse import orbit_planes, purity_and_completeness
from halotrace.workflow.job import Job, run_job


def main(job: Job) -> None:
    figures = {
        "orbits": orbit_planes(job.read("stars"), job.settings["box"]),
        "purity": purity_and_completeness(job.read("purity"), job.read("completeness")),
    }
    save_figures(figures, job)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
