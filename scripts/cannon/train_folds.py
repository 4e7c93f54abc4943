"""Train one model for each fold of the cross-validation."""

from halotrace.arrays import flatten
from halotrace.cannon.folds import assign_folds, train_folds
from halotrace.parallel import thread_count
from halotrace.spectra.store import read_store
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    names = job.metadata("stars")["labels"]
    labels = job.read("stars").filter([*names, *(f"e_{name}" for name in names)])
    spectra, settings = read_store(job.path("spectra")), job.settings
    folds = assign_folds(len(labels), settings.pop("folds"), seed=settings["seed"])
    models = train_folds(
        labels, spectra.flux, spectra.flux_error, folds, wavelength=spectra.wavelength, **settings
    )
    log.info("%d models from %d stars, on %d threads", len(models), len(labels), thread_count())
    rows = [flatten(model) | {"held_out": folds == fold} for fold, model in enumerate(models)]
    job.write_models("models", rows)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
