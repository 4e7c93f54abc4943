"""Write the GSE catalogue as Parquet and FITS."""

from halotrace.gse.catalogue import build_gse_catalogue
from halotrace.tables.columns import describe_columns
from halotrace.tables.fits import write_fits
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    release = job.settings["release"] if job.settings["sample"] == "cannon" else None
    stars = build_gse_catalogue(job.read("stars"), release=release)
    log.info("%d stars, %d candidates", len(stars), stars["candidate"].sum())
    about = job.metadata("stars")
    notes = {key: about[key] for key in ("verdict", "probability")}
    job.write("parquet", stars, about["units"], **notes)
    metadata = job.provenance | notes
    write_fits(stars, job.output["fits"], metadata, about["units"], describe_columns(stars))


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
