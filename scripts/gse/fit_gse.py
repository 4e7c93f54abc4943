"""Fit the paper's classifier, or take its coefficients, and score its training stars."""

import pandas as pd

from halotrace.errors import DataError
from halotrace.gse.classifier import fit_classifier, require_both_roles, score_training_stars
from halotrace.gse.features import published_coefficients
from halotrace.workflow.job import Job, log, run_job


def fit(job: Job) -> None:
    stars = job.read("stars")
    elements = job.metadata("stars")["elements"]
    seed = job.settings["seed"]
    training = stars[stars["role"] != ""]
    require_both_roles(training)
    refit = job.settings["coefficients"] == "fit"
    if refit:
        summary, draws = fit_classifier(training, elements, seed=seed, **job.settings["sampler"])
    else:
        summary = published_coefficients(elements)
        draws = pd.DataFrame(columns=summary["term"], dtype=float)
    log.info("%s", summary.to_string(index=False))
    job.write("coefficients", summary)
    job.write("draws", draws)
    mean = summary["mean"].to_numpy()
    job.write("training", score_training_stars(training, elements, mean, refit=refit, seed=seed))


def main(job: Job) -> None:
    try:
        fit(job)
    except DataError as error:
        # Unless it chooses the candidates, the classifier is only shown for comparison.
        if job.settings["probability"] == "published":
            raise
        log.warning("The paper's classifier is left out. %s", error)
        for name in ("coefficients", "draws", "training"):
            job.write(name, pd.DataFrame({"term": pd.Series(dtype="str")}), unavailable=str(error))


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
