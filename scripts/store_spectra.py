"""Read files of spectra into a Parquet store."""

from halotrace.job import Job, log, run_job
from halotrace.spectra.read import iter_spectra
from halotrace.spectra.store import write_store


def main(job: Job) -> None:
    files = job.inputs["files"]
    metadata = {**job.provenance, "first_file": files[0]}
    stars = write_store(iter_spectra(files), job.output["store"], metadata)
    log.info("%d spectra from %d files", stars, len(files))


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
