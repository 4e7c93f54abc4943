"""Draw the mock's halo, and write its APOGEE, Gaia-ESO and Gaia tables and its member lists."""

import halotrace.orbits.import_galpy_without_jax  # noqa: F401
from halotrace.mock.halo import draw_halo
from halotrace.mock.halo_surveys import (
    halo_astrometry,
    mock_apogee,
    mock_gaia_eso,
    write_cluster_zip,
)
from halotrace.mock.stars import UNITS
from halotrace.tables.files import writing
from halotrace.tables.fits import write_fits
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    seed = job.settings["seed"]
    truth = draw_halo(job.settings["halo_stars"], seed=seed)
    log.info("%s", truth["kind"].value_counts().to_string())
    job.write("truth", truth, UNITS)
    tables = {"apogee": mock_apogee, "gaia_eso": mock_gaia_eso, "gaia": halo_astrometry}
    for name, observe in tables.items():
        write_fits(observe(truth, seed=seed), job.output[name], job.provenance)
    write_cluster_zip(truth, job.output["clusters"], seed=seed)
    debris = truth[truth["kind"].isin(["disrupted", "stream"])].rename(
        columns={"structure": "stream"}
    )
    with writing(job.output["streams"]) as scratch:
        scratch.write_text("# MOCK data\n" + debris[["source_id", "stream"]].to_csv(index=False))


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
