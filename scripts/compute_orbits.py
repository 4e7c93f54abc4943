"""Compute the orbits of one shard of a sample."""

import halotrace.quick_galpy  # noqa: F401
from halotrace.arrays import unflatten
from halotrace.job import Job, log, run_job
from halotrace.orbits.frames import milky_way, solar_frame
from halotrace.orbits.potential import Potential
from halotrace.orbits.quantities import Galaxy
from halotrace.orbits.stage import UNITS, orbits_of
from halotrace.tables.arrays import read_arrays
from halotrace.tables.parquet import iter_shard, table_writer


def main(job: Job) -> None:
    potential, settings = unflatten(Potential, read_arrays(job.path("potential"))[0]), job.settings
    sun = settings.pop("frame") or milky_way(potential.name).sun
    galaxy = Galaxy(potential, solar_frame(**sun), settings.pop("engine"), settings.pop("gyr"))
    about = {
        "potential": potential.name,
        "sun": sun,
        "energy_zero_point": f"0 at infinity; galpy's is {potential.galpy_offset:.0f} km2/s2",
    }
    shard = int(job.wildcards["shard"])
    with table_writer(job.output["orbits"], job.provenance | {"orbits": about}, UNITS) as append:
        for stars in iter_shard(job.path("stars"), shard, job.params["shards"]):
            append(orbits := orbits_of(stars, galaxy, **settings))
            log.info("Stars by flag_orbit: %s", orbits["flag_orbit"].value_counts().to_dict())


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
