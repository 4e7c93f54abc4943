"""Rank the groups by their significance, and write each star's place among them."""

import numpy as np

from halotrace.arrays import unflatten
from halotrace.creek.groups import describe_nodes, rank_groups
from halotrace.creek.hierarchy import Hierarchy
from halotrace.creek.significance import NeighbourCounts
from halotrace.tables.arrays import read_arrays
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    stars = job.read("halo").assign(**job.read("labels"))
    about = job.metadata("halo")
    hierarchies = [unflatten(Hierarchy, read_arrays(path)[0]) for path in job.inputs["hierarchies"]]
    counts = job.read_model("counts", NeighbourCounts)
    groups, stars["group"] = rank_groups(stars, about["abundances"], hierarchies, counts)
    stars["significant"] = stars["group"].isin(groups["group"][groups["significant"]])
    stars["order"] = np.argsort(hierarchies[0].order)
    stars["reachability"] = hierarchies[0].reachability[stars["order"]]
    log.info("%s", groups[groups["significant"]].drop(columns="members").to_string(index=False))
    job.write("stars", stars, about["units"], abundances=about["abundances"])
    job.write("groups", groups, about["units"])
    job.write("hierarchy", describe_nodes(hierarchies[0]).rename_axis("node").reset_index())


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
