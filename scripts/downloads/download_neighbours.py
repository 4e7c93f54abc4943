"""Fetch the counterparts, in this Gaia release, of a table's ids from an earlier one."""

from pathlib import Path

from halotrace.archives.tap import download_table, id_chunks, open_query
from halotrace.surveys.lists import read_ids
from halotrace.tables.files import reading
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    client, query = open_query(job.settings)
    with reading(job.path("stars")):
        chunks = id_chunks(
            query.key, read_ids(job.path("stars"), job.settings["kind"])["source_id"]
        )
    log.info("%d rows", download_table(client, query, chunks, Path(job.output["table"])))


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
