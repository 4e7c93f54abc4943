"""Fit each label's error as a function of S/N."""

from halotrace.cannon.error_curves import fit_error_curves
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    curves = fit_error_curves(job.read("labels"), job.metadata("labels")["labels"])
    log.info("%s", curves.to_string(index=False))
    job.write("curves", curves)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
