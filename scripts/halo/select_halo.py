"""Choose a sample's halo stars and abundances, and mark the members of known clusters."""

import pandas as pd

from halotrace.creek.sample import choose_abundances, require_abundances, require_size
from halotrace.selection.cut_flow import CutFlow, look_up
from halotrace.selection.halo import keep_halo, keep_measured, named_by_list, without_small
from halotrace.selection.ranges import keep_in_ranges
from halotrace.surveys.members import read_clusters
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    settings, sample, stars = job.settings, job.wildcards["sample"], job.read("stars")
    for table in (job.read_if_given("labels"), job.read("orbits")):
        stars = stars if table is None else stars.assign(**look_up(stars, table))
    flow = CutFlow(stars.sort_values("source_id"), sample=sample, start="stars in the sample")
    if settings["cuts"]:
        keep_in_ranges(flow, settings["cuts"], f"halo.cuts.{sample}")
    keep_halo(flow, min_speed=settings["min_speed"], max_error=settings["max_abundance_error"])
    names = settings["abundances"] or choose_abundances(flow.stars)
    require_abundances(flow.stars, names)
    keep_measured(flow, names if settings["require_all_abundances"] else names[:1])
    log.info("%s\nAbundances: %s", flow.table().to_string(index=False), ", ".join(names))
    require_size(stars := flow.stars)
    cluster = stars.get("cluster", pd.Series(None, stars.index, dtype="str"))
    if job.inputs["members"]:
        members = read_clusters(job.path("members"), min_membership=settings["min_membership"])
        cluster = named_by_list(stars, members, "cluster")
    stars = stars.assign(cluster=without_small(cluster, settings["min_cluster_stars"]))
    units = job.metadata("stars")["units"] | job.metadata("orbits")["units"]
    job.write("halo", stars, units, abundances=names)
    job.write("cuts", flow.table())


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
