"""Read files of spectra into a Parquet store, preparing them if the config says so."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from halotrace.pixels import usable_pixels
from halotrace.spectra.collection import Spectra
from halotrace.spectra.read import iter_spectra
from halotrace.spectra.store import write_store
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    files = job.inputs["files"] or Path(job.path("receipt")).read_text().splitlines()
    preparation = job.settings["preparation"]
    if preparation["grid"]:
        # It imports SciPy, which Gaia's files are spared.
        from halotrace.spectra.exposures import iter_prepared

        batches = iter_prepared(files, preparation, job.read_if_given("astrometry"))
    else:
        batches = (batch.in_band(job.settings["band"]) for batch in iter_spectra(files))
    notes = {"first_file": files[0], "files": len(files), "prepared": bool(preparation["grid"])}
    stars = write_store(_counted(batches), job.output["store"], {**job.provenance, **notes})
    log.info("%d spectra from %d files", stars, len(files))


def _counted(batches: Iterable[Spectra]) -> Iterator[Spectra]:
    pixels = 0
    usable = 0
    for batch in batches:
        pixels += batch.flux.size
        usable += int(np.count_nonzero(usable_pixels(batch.flux, batch.flux_error)))
        yield batch
    log.info("%d of %d pixels are missing or masked", pixels - usable, pixels)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
