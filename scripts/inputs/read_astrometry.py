"""Read the astrometry, under the spectra's ids."""

from halotrace.surveys.gaia import UNITS, read_astrometry
from halotrace.surveys.ids import join_as_configured
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    mapping = job.settings["astrometry"]
    options = {key: value for key, value in mapping.items() if key != "match_years"}
    stars = read_astrometry(job.path("table"), **options)
    stars = join_as_configured(stars, job.inputs["positions"], mapping)
    log.info("%d stars. Columns: %s", len(stars), ", ".join(stars.columns))
    job.write("table", stars, UNITS)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
