"""Join a sample's shards of orbits."""

from halotrace.tables.parquet import read_metadata, read_tables
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    shards = job.inputs["shards"]
    orbits = read_tables(shards)
    flagged = (orbits.filter(like="flag_") > 0).sum()
    log.info("%d stars, flagged:\n%s", len(orbits), flagged.to_string())
    job.write("orbits", orbits, read_metadata(shards[0])["units"])


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
