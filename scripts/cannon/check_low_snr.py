"""Score the labels of the reference stars that only the S/N cuts kept out of training."""

from halotrace.cannon.scores import score_labels
from halotrace.selection.cut_flow import look_up
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    reference = job.read("reference")
    scores = score_labels(
        look_up(reference, job.read("labels")), reference, job.metadata("labels")["labels"]
    )
    log.info("%s", scores.to_string(index=False))
    job.write("scores", scores)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
