"""Infer the labels of one shard of the survey."""

import pandas as pd

from halotrace.cannon.flux_model import FluxModel
from halotrace.cannon.inference import Inference
from halotrace.job import Job, log, run_job
from halotrace.spectra.store import iter_stored
from halotrace.tables.arrays import read_arrays
from halotrace.tables.parquet import iter_shard, table_writer


def main(job: Job) -> None:
    model = FluxModel.from_arrays(read_arrays(job.path("model"))[0])
    stores, inference = job.inputs["stores"], Inference(model)
    with table_writer(job.output["labels"], job.provenance) as append:
        for index in iter_shard(
            job.path("index"), int(job.wildcards["shard"]), job.params["shards"]
        ):
            fits = [
                inference.infer(
                    batch.flux, batch.flux_error, source_id=batch.source_id, **job.settings
                )
                for batch in iter_stored(stores, index, model.wavelength)
            ]
            labels = pd.concat(fits or [inference.no_fits()], ignore_index=True)
            append(pd.concat([index[["source_id", "snr"]], labels], axis=1))
            log.info(
                "%d stars, of which %d could not be fitted", len(labels), labels["flag_fit"].sum()
            )


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
