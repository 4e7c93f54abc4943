"""Draw a sample's sky, orbits, abundances and subgroups, and what any nets made of it."""

from halotrace.figures.canvas import save_figures
from halotrace.figures.creek import (
    halo_abundances,
    halo_planes,
    pair_distances,
    reachability_plots,
    subgroup_comparison,
)
from halotrace.labels import chemical_labels
from halotrace.workflow.job import Job, run_job


def main(job: Job) -> None:
    stars = job.read("stars")
    against = next(iter(job.metadata("stars")["abundances"]), None)
    stars["significant group"] = stars["group"].astype("Int64").where(stars["significant"])
    others = [name for name in chemical_labels(stars) if name != against and stars[name].count()]
    mg_line = job.settings["mg_line"]
    figures = {
        "planes": halo_planes(stars),
        "abundances": halo_abundances(stars, against, others, mg_line),
        "subgroups": subgroup_comparison(
            job.read("parts"), job.read("trends"), job.read("tests"), against
        ),
    }
    if job.inputs["nets"]:
        figures["reachability"] = reachability_plots(stars)
        figures["pairs"] = pair_distances(job.read_arrays("nets")[0])
    save_figures(figures, job)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
