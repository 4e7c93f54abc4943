"""Infer the labels of one shard of the survey."""

import pandas as pd

from halotrace.cannon.model import model_from_arrays
from halotrace.job import Job, log, run_job
from halotrace.spectra.store import iter_stored
from halotrace.tables.arrays import read_arrays
from halotrace.tables.parquet import iter_shard, table_writer


def main(job: Job) -> None:
    model = model_from_arrays(read_arrays(job.path("model"))[0])
    shard = int(job.wildcards["shard"])
    with table_writer(job.output["labels"], job.provenance) as append:
        for index in iter_shard(job.path("index"), shard, job.params["shards"]):
            fits = [
                model.infer(batch.flux, batch.flux_error, source_id=batch.source_id, **job.settings)
                for batch in iter_stored(job.inputs["stores"], index, model.wavelength)
            ]
            # A shard without stars still needs the columns.
            fits = fits or [model.infer(model.theta[:0], model.theta[:0])]
            labels = pd.concat(fits, ignore_index=True)
            append(pd.concat([index[["source_id", "snr"]], labels], axis=1))
            log.info("%d stars, %d of them not fitted", len(labels), labels["flag_fit"].sum())


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
