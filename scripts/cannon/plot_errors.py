"""Draw Figures 11 and 13."""

from halotrace.figures.cannon import chi_square_histogram, errors_against_snr
from halotrace.figures.canvas import save_figures
from halotrace.workflow.job import Job, run_job


def main(job: Job) -> None:
    labels = job.read("labels")
    figures = {
        "chi_square": chi_square_histogram(labels),
        "errors": errors_against_snr(labels, job.read("curves")),
    }
    save_figures(figures, job)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
