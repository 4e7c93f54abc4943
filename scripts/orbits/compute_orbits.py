"""Compute the orbits of one shard of a sample."""

import halotrace.orbits.import_galpy_without_jax  # noqa: F401
from halotrace.orbits.compute import UNITS, orbits_of
from halotrace.orbits.frames import milky_way
from halotrace.orbits.galaxy import galaxy_of_settings
from halotrace.tables.parquet import iter_shard, table_writer
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    settings = job.settings
    chosen = settings.pop("galaxy")
    galaxy = galaxy_of_settings(chosen, gyr=settings.pop("gyr"))
    potential = galaxy.potential
    about = {
        "potential": potential.name,
        "sun": chosen["frame"] or milky_way(potential.name).sun,
        "energy_zero_point": f"0 at infinity; galpy's is {potential.galpy_offset:.0f} km2/s2",
    }
    shard = int(job.wildcards["shard"])
    with table_writer(job.output["orbits"], job.provenance | {"orbits": about}, UNITS) as append:
        for stars in iter_shard(job.path("stars"), shard, job.params["shards"]):
            orbits = orbits_of(stars, galaxy, **settings)
            append(orbits)
            log.info("Stars by flag_orbit: %s", orbits["flag_orbit"].value_counts().to_dict())


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
