"""Infer the labels of one shard of one store.

It makes the cuts on its own stars, so that no other store's arrival can make it run again.
"""

import pandas as pd

from halotrace.cannon.model import model_from_arrays
from halotrace.selection.giants import select_giants
from halotrace.spectra.store import index_stores, iter_stored, shard_of
from halotrace.surveys.lists import read_ids
from halotrace.tables.parquet import read_rows_of
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    settings = job.settings
    store = job.path("store")
    if "wavelength" not in job.metadata("store"):
        job.write("labels", pd.DataFrame({"row": []}), store=store)
        return
    index, _ = index_stores([store])
    parent = read_rows_of(job.path("parent"), index["source_id"]) if job.inputs["parent"] else None
    listed = read_ids(job.path("listed")) if job.inputs["listed"] else None
    index = select_giants(index, parent, listed, sample=None, **settings.pop("giants")).stars
    index = shard_of(store, index, int(job.wildcards["shard"]), job.params["shards"])
    model = model_from_arrays(job.read_arrays("model")[0])
    fits = [
        model.infer(batch.flux, batch.flux_error, source_id=batch.source_id, **settings)
        for batch in iter_stored([store], index, model.wavelength)
    ]
    stars = index[["source_id", "row", "snr"]].reset_index(drop=True)
    job.write(
        "labels", stars.join(pd.concat(fits, ignore_index=True)) if fits else stars, store=store
    )
    log.info("%d stars, %d not fitted", len(stars), sum(part["flag_fit"].sum() for part in fits))


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
