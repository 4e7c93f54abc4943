"""Measure the scatter and trends of abundances inside known clusters."""

from halotrace.cannon.cluster_scatter import cluster_scatter
from halotrace.surveys.members import read_clusters
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    members = read_clusters(job.path("members"), **job.settings)
    stars = (
        job.read("labels")
        .query("flag_cannon == 0")
        .merge(members.drop_duplicates("source_id"), on="source_id")
    )
    table = cluster_scatter(stars, job.metadata("labels")["labels"])
    log.info(
        "%d of %d members have unflagged labels\n%s", len(stars), len(members), table.to_string()
    )
    job.write("scatter", table)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
