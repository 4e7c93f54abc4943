"""Join the shards, and flag labels that lie far from the training set."""

import pandas as pd

from halotrace.cannon.flags import flag_labels
from halotrace.job import Job, log, run_job
from halotrace.tables.parquet import read_tables


def main(job: Job) -> None:
    labels = read_tables(job.inputs["shards"])
    rmse = job.read("scores").set_index("label")["plain_rmse"]
    flags = flag_labels(labels, job.read("training"), rmse, **job.settings["flags"])
    log.info("Of %d stars, flagged:\n%s", len(labels), flags.filter(like="flag_").sum().to_string())
    job.write("labels", pd.concat([labels, flags], axis=1), labels=list(rmse.index))


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
