"""Draw Figures 1 to 3."""

from halotrace.figures.canvas import save_figure
from halotrace.figures.validation import kiel_diagram, one_to_one, residuals
from halotrace.job import Job, run_job


def main(job: Job) -> None:
    stars, names, mock = job.read("stars"), job.metadata("stars")["labels"], job.provenance["mock"]
    save_figure(kiel_diagram(job.read("training"), names), job.output["kiel"], mock=mock)
    save_figure(one_to_one(stars, names), job.output["one_to_one"], mock=mock)
    save_figure(residuals(stars, names), job.output["residuals"], mock=mock)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
