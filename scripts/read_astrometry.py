"""Read Gaia's astrometry."""

from halotrace.job import Job, log, run_job
from halotrace.surveys.gaia import UNITS, read_astrometry


def main(job: Job) -> None:
    stars = read_astrometry(job.path("table"))
    log.info("%d stars. Columns: %s", len(stars), ", ".join(stars.columns))
    job.write("table", stars, UNITS)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
