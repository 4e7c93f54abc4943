"""Run one of the config's queries: whole, by parts of the sky, or around Gaia-ESO's stars."""

from pathlib import Path

from halotrace.archives.tap import cone_chunks, download_table, open_query, sky_chunks
from halotrace.surveys.gaia_eso import read_gaia_eso
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    client, query = open_query(job.settings)
    if job.inputs["stars"]:
        stars, limit = read_gaia_eso(job.path("stars"), {"Mg": 0.0}), job.settings["max_fe_h"]
        chunks = cone_chunks(stars if limit is None else stars[stars["FeH"] < limit])
    else:
        chunks = sky_chunks(query.key, job.settings["pixels"]) or [None]
    log.info("%d rows", download_table(client, query, chunks, Path(job.output["table"])))


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
