"""Fetch one part of Gaia's bulk files, and list them in a receipt."""

from pathlib import Path

from halotrace.archives.client import Client
from halotrace.archives.files import download_all
from halotrace.tables.files import writing
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    folder, checksums = Path(job.settings["folder"]), job.settings["checksums"]
    download_all(Client.of_run(), job.params["url"], checksums, folder)
    with writing(job.output["receipt"]) as scratch:
        scratch.write_text("".join(f"{folder / name}\n" for name in checksums))
    log.info("%d files have their checksums", len(checksums))


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
