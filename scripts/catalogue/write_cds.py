"""Write a catalogue as the CDS takes it."""

from pathlib import Path

from halotrace.tables.cds import write_cds
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    title = {"stars": "Stellar labels", "gse": "GSE membership"}[job.wildcards["catalogue"]]
    stars = job.read("catalogue")
    data = Path(job.output["data"])
    readme = Path(job.output["readme"])
    write_cds(stars, data, readme, title, job.metadata("catalogue"))
    log.info("%d rows of %d columns", *stars.shape)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
