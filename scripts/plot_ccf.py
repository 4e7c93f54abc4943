"""Draw Figure 5."""

from halotrace.figures.canvas import save_figure
from halotrace.figures.detection import ccf_panels
from halotrace.job import Job, run_job


def main(job: Job) -> None:
    figure = ccf_panels(job.read("ccf"), job.read("significance"))
    save_figure(figure, job.output["figure"], mock=job.provenance["mock"])


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
