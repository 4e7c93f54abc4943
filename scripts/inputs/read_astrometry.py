"""Read the astrometry, under the spectra's ids."""

from halotrace.surveys.gaia import UNITS, read_astrometry, read_positions
from halotrace.surveys.ids import join_by_position
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    mapping = dict(job.settings["astrometry"])
    years = mapping.pop("match_years")
    stars = read_astrometry(job.path("table"), **mapping)
    if arcsec := mapping["match_arcsec"]:
        stars = join_by_position(
            stars, read_positions(job.path("positions")), arcsec=arcsec, years=years
        )
    log.info("%d stars. Columns: %s", len(stars), ", ".join(stars.columns))
    job.write("table", stars, UNITS)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
