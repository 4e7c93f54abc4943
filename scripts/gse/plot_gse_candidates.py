"""Draw the paper's Figures 6 to 10 and 14."""

from halotrace.figures import gse as draw
from halotrace.figures.canvas import save_figures
from halotrace.gse.samples import candidate_samples, comparison_samples
from halotrace.workflow.job import Job, run_job


def main(job: Job) -> None:
    stars = job.read("stars")
    labels = job.metadata("stars")["labels"]
    highlighted = job.metadata("ratios")["highlighted"]
    samples = comparison_samples(stars)
    others = {str(name): table for name, table in job.read("others").groupby("sample", sort=False)}
    figures = {
        "posterior": draw.posterior_corner(job.read("draws"), job.read("coefficients")),
        "highlighted": draw.ratio_corner(samples, highlighted),
        "densities": draw.ratio_densities(samples, job.read("ratios"), highlighted),
        "abundances": draw.abundance_histograms(candidate_samples(stars) | others, labels),
        "all_ratios": draw.ratio_corner(samples, job.metadata("ratios")["ratios"]),
        "orbits": draw.orbit_planes(stars, job.settings["box"]),
    }
    save_figures(figures, job)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
