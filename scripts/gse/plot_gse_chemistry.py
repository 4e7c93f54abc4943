"""Draw Figures 6 to 9 and 14."""

from halotrace.figures import gse as draw
from halotrace.figures.canvas import save_figures
from halotrace.gse.samples import chemical_samples, comparison_samples
from halotrace.workflow.job import Job, run_job


def main(job: Job) -> None:
    stars, about = job.read("stars"), job.metadata("ratios")
    samples, highlighted = comparison_samples(stars), about["highlighted"]
    others = {str(name): table for name, table in job.read("others").groupby("sample", sort=False)}
    figures = {
        "posterior": draw.posterior_corner(job.read("draws"), job.read("coefficients")),
        "highlighted": draw.ratio_corner(samples, highlighted),
        "densities": draw.ratio_densities(samples, job.read("ratios"), highlighted),
        "abundances": draw.abundance_histograms(
            chemical_samples(stars) | others, job.metadata("stars")["labels"]
        ),
        "all_ratios": draw.ratio_corner(samples, about["ratios"]),
    }
    save_figures(figures, job)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
