"""Give every star its GSE probabilities, choose the candidates and judge them."""

from halotrace.gse.candidates import classify
from halotrace.gse.membership import Membership
from halotrace.gse.scores import Classifier
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    about = job.metadata("stars")
    classifier = None
    if "unavailable" not in job.metadata("coefficients"):
        classifier = Classifier(
            about["elements"],
            job.read("coefficients")["mean"].to_numpy(),
            job.read("draws").to_numpy(),
            job.read("training"),
        )
    stars = job.read("stars").merge(job.read("probabilities"), on="source_id")
    found = classify(stars, job.read_model("membership", Membership), classifier, **job.settings)
    log.info("%s", found.purity.to_string(index=False))
    verdict = job.read("verdict")[["detected", "reason", "warning"]].to_dict("records")[0]
    notes = {"verdict": verdict, "probability": job.settings["probability"]}
    job.write("stars", found.stars, about["units"], labels=about["labels"], **notes)
    job.write("thresholds", found.thresholds)
    job.write("purity", found.purity, **notes)
    job.write("completeness", found.completeness)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
