"""Fit the GSE classifier, or take the paper's, and score its training stars out of fold."""

import pandas as pd

from halotrace.gse.classifier import fit_classifier, score_training_stars
from halotrace.gse.features import published_coefficients
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    stars, elements, seed = (
        job.read("stars"),
        job.metadata("stars")["elements"],
        job.settings["seed"],
    )
    training = stars[stars["role"] != ""]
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


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
