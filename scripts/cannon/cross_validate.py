"""Label each training star with the model that never saw it, and score the result."""

from halotrace.cannon.model import model_from_arrays
from halotrace.cannon.scores import score_labels
from halotrace.cannon.validation import label_held_out, ridge_out_of_fold, with_reference
from halotrace.spectra.store import read_store
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    training = job.read("stars")
    names = job.metadata("stars")["labels"]
    spectra = read_store(job.path("spectra"))
    folds = [(model_from_arrays(row), row["held_out"]) for row in job.read_arrays("models")]
    fits = label_held_out(
        folds, spectra.flux, spectra.flux_error, spectra.source_id, **job.settings
    )
    scores = score_labels(fits, training, names)
    known = training[names].to_numpy(dtype=float)
    ridge = ridge_out_of_fold(known, spectra.flux, spectra.flux_error, fits["fold"].to_numpy())
    scores["ridge_rmse"] = ((ridge - known) ** 2).mean(axis=0) ** 0.5
    log.info("%s", scores.to_string(index=False))
    job.write("stars", with_reference(fits, training, names), labels=names)
    job.write("scores", scores)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
