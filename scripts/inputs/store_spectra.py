"""Read files of spectra into a Parquet store, preparing them if the config says so."""

from pathlib import Path

from halotrace.spectra.read import iter_spectra
from halotrace.spectra.store import write_store
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    files = job.inputs["files"] or Path(job.path("receipt")).read_text().splitlines()
    preparation, band = job.settings["preparation"], job.settings["band"]
    if preparation["grid"]:
        # It imports astropy and SciPy, which Gaia's files are spared.
        from halotrace.spectra.exposures import iter_prepared

        batches = iter_prepared(files, preparation, job.read_if_given("astrometry"))
    else:
        batches = (batch.in_band(band) for batch in iter_spectra(files))
    metadata = {**job.provenance, "first_file": files[0], "prepared": bool(preparation["grid"])}
    log.info(
        "%d spectra from %d files", write_store(batches, job.output["store"], metadata), len(files)
    )


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
