"""Join the shards, and flag labels that lie far from the training set."""

import pandas as pd

from halotrace.cannon.flags import flag_labels, scales_from_spread
from halotrace.tables.parquet import read_metadata, read_table, table_writer
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    (model,), options = job.read_arrays("model"), job.settings["flags"]
    training = pd.DataFrame(model["training_labels"], columns=list(model["label_names"]))
    if not (scales := job.metadata("model").get("flag_scales")):
        log.warning(
            "Warning: the model has no cross-validation, so flags go by its labels' spread."
        )
        scales = scales_from_spread(training, **options)
    stores = job.metadata("index")["stores"]
    chosen = {stores[int(str(n))]: rows for n, rows in job.read("index").groupby("store")["row"]}
    with table_writer(job.output["labels"], job.provenance | {"labels": list(scales)}) as append:
        for shard in job.inputs["shards"]:
            labels = read_table(shard)
            labels = labels[labels.pop("row").isin(chosen.get(read_metadata(shard)["store"], []))]
            if len(labels):
                flags = flag_labels(labels, training, pd.Series(scales), **options)
                append(labels.join(flags))
                log.info("%d stars, %d with flag_cannon", len(labels), flags["flag_cannon"].sum())


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
