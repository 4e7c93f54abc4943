"""Read the reference labels."""

from halotrace.job import Job, log, run_job
from halotrace.surveys.reference import read_reference


def main(job: Job) -> None:
    found = read_reference(
        job.path("table"), job.settings["labels"], format=job.settings["reference_format"]
    )
    log.info("%d rows with an id. Labels: %s", len(found.stars), ", ".join(found.names))
    job.write(
        "table", found.stars, labels=found.names, galah=found.is_galah, numbered=found.numbered
    )


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
