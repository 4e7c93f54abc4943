"""Compare two nodes of the hierarchy in energy and in every abundance."""

import pandas as pd

from halotrace.creek.hierarchy import Hierarchy
from halotrace.creek.subgroups import binned_trends, compare_stars, find_pair
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    stars, about = job.read("stars"), job.metadata("stars")
    hierarchy = job.read_model("hierarchy", Hierarchy)
    pair = find_pair(stars, hierarchy, job.settings["compare"])
    parts = [stars.iloc[hierarchy.members(node)].assign(part=node) for node in pair or ()]
    first, second = parts or [stars[:0].assign(part=0)] * 2
    tests = compare_stars(first, second, about["abundances"])
    log.info("Nodes %s\n%s", pair, tests.to_string(index=False))
    job.write("stars", both := pd.concat([first, second]), about["units"])
    job.write("tests", tests, nodes=pair)
    job.write("trends", binned_trends(both, about["abundances"][0]))


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
