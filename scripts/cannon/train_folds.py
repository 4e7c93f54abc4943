"""Train one model for each fold of the cross-validation."""

from halotrace.arrays import flatten
from halotrace.cannon.folds import assign_folds, train_folds
from halotrace.labels import with_errors
from halotrace.parallel import thread_count
from halotrace.spectra.store import read_store
from halotrace.surveys.line_lists import with_abundance_lines
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    labels = job.read("stars").filter(with_errors(job.metadata("stars")["labels"]))
    spectra = read_store(job.path("spectra"))
    options = with_abundance_lines(job.inputs["lines"], job.settings, spectra.wavelength)
    folds = assign_folds(len(labels), options.pop("folds"), seed=options["seed"])
    models = train_folds(labels, spectra.flux, spectra.flux_error, folds, **options)
    log.info("%d models from %d stars, on %d threads", len(models), len(labels), thread_count())
    rows = [flatten(model) | {"held_out": folds == fold} for fold, model in enumerate(models)]
    job.write_models("models", rows)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
