"""Fetch one file."""

from pathlib import Path

from halotrace.archives.client import Client
from halotrace.archives.files import download
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    download(Client.of_run(), job.settings["url"], Path(job.output["file"]), job.settings["sha256"])
    log.info("Fetched %s", job.settings["url"])


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
