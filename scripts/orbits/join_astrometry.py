"""Give the survey's selected stars their astrometry, as the sample 'cannon'."""

from halotrace.selection.cut_flow import look_up
from halotrace.selection.pairing import require_row_numbers
from halotrace.surveys.gaia import UNITS
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    stars = job.read("stars")[["source_id"]]
    astrometry = job.read("astrometry")
    about = job.metadata("stars")
    if about["numbered"]:
        require_row_numbers(astrometry, about["spectra"], "inputs.astrometry")
    stars = stars.join(look_up(stars, astrometry))
    log.info("%d stars, of which %d have no astrometry", len(stars), stars["ra"].isna().sum())
    job.write("stars", stars, UNITS)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
