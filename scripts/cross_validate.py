"""Label each training star with the model that never saw it, and score the result."""

from halotrace.cannon.flux_model import FluxModel
from halotrace.cannon.validation import label_held_out, score_labels, with_reference
from halotrace.job import Job, log, run_job
from halotrace.spectra.store import read_store
from halotrace.tables.arrays import read_arrays


def main(job: Job) -> None:
    training, names = job.read("stars"), job.metadata("stars")["labels"]
    spectra = read_store(job.path("spectra"))
    folds = [
        (FluxModel.from_arrays(row), row["held_out"]) for row in read_arrays(job.path("models"))
    ]
    fits = label_held_out(
        folds, spectra.flux, spectra.flux_error, spectra.source_id, **job.settings
    )
    scores = score_labels(fits, training, names)
    log.info("%s", scores.to_string(index=False))
    job.write("stars", with_reference(fits, training, names), labels=names)
    job.write("scores", scores)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
