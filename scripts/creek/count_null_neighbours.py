"""Count the stars of smooth catalogues around each star, with the first seed's net."""

import halotrace.orbits.import_galpy_without_jax  # noqa: F401
from halotrace.creek.smooth_halo import count_neighbours
from halotrace.orbits.galaxy import galaxy_of_settings
from halotrace.tables.creek import read_sample
from halotrace.workflow.job import Job, log, run_job


def main(job: Job) -> None:
    settings = job.settings
    galaxy = galaxy_of_settings(settings.pop("galaxy"))
    sample = read_sample(job.path("halo"), job.path("tracks"))
    counts = count_neighbours(job.read_arrays("nets")[0], sample, galaxy, **settings)
    log.info("%d tests against %d smooth catalogues", counts.smooth.size, counts.catalogues)
    job.write_models("counts", [counts])


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
