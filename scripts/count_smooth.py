"""Count the stars of smooth catalogues around each star, with the first seed's net."""

import halotrace.quick_galpy  # noqa: F401
from halotrace.arrays import flatten
from halotrace.creek.balls import count_in_balls
from halotrace.creek.null import draw_null
from halotrace.job import Job, log, run_job
from halotrace.tables.arrays import read_arrays, write_arrays
from halotrace.tables.galaxy import read_galaxy
from halotrace.tables.halo import read_sample


def main(job: Job) -> None:
    sample, settings = read_sample(job.path("halo"), job.path("tracks")), job.settings
    catalogues = draw_null(
        sample.stars,
        sample.abundances(),
        read_galaxy(job.path("potential"), job.path("halo")),
        count=settings["null_catalogues"],
        min_speed=job.provenance["settings"]["select_halo"]["min_speed"],
        seed=settings["seed"],
    )
    balls = count_in_balls(read_arrays(job.path("nets"))[0], sample, catalogues)
    log.info("%d tests against %d smooth catalogues", balls.smooth.size, balls.catalogues)
    write_arrays([flatten(balls)], job.output["balls"], job.provenance)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
