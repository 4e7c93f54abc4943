"""Draw Figures 11 and 13."""

from halotrace.figures.canvas import save_figure
from halotrace.figures.errors import chi_square_histogram, errors_against_snr
from halotrace.job import Job, run_job


def main(job: Job) -> None:
    labels, mock = job.read("labels"), job.provenance["mock"]
    save_figure(chi_square_histogram(labels), job.output["chi_square"], mock=mock)
    save_figure(errors_against_snr(labels, job.read("curves")), job.output["errors"], mock=mock)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
