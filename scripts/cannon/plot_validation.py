"""Draw Figures 1 to 3."""

from halotrace.figures.cannon import kiel_diagram, one_to_one, residuals
from halotrace.figures.canvas import save_figures
from halotrace.workflow.job import Job, run_job


def main(job: Job) -> None:
    stars = job.read("stars")
    names = job.metadata("stars")["labels"]
    figures = {
        "kiel": kiel_diagram(job.read("training"), names),
        "one_to_one": one_to_one(stars, names),
        "residuals": residuals(stars, names),
    }
    save_figures(figures, job)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
