"""Draw the mock's stars."""

from halotrace.mock.stars import UNITS, draw_stars
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    truth = draw_stars(job.settings["stars"], seed=job.settings["seed"])
    log.info("%s", truth["population"].value_counts().to_string())
    job.write("truth", truth, UNITS)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
