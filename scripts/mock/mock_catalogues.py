"""Write the mock's GALAH, Gaia and parent catalogues."""

from halotrace.mock.catalogues import mock_astrometry, mock_galah, mock_parent
from halotrace.tables.files import writing
from halotrace.tables.fits import write_fits
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    truth, seed = job.read("truth"), job.settings["seed"]
    galah = mock_galah(truth, size=job.settings["reference_stars"], seed=seed)
    write_fits(galah, job.output["reference"], job.provenance)
    write_fits(mock_astrometry(truth, seed=seed), job.output["astrometry"], job.provenance)
    with writing(job.output["parent"]) as scratch:
        scratch.write_text("# MOCK data\n" + mock_parent(truth, seed=seed).to_csv(index=False))
    log.info("%d GALAH rows for %d stars", len(galah), len(truth))


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
