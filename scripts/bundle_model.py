"""Save the model with what labelling other spectra needs: their preparation, and flags' scales."""

from halotrace.job import Job, run_job
from halotrace.tables.arrays import read_arrays, write_arrays


def main(job: Job) -> None:
    scales = job.read("scores").set_index("label")["plain_rmse"].to_dict()
    about = {"preparation": job.settings["preparation"], "flag_scales": scales}
    write_arrays(read_arrays(job.path("trained")), job.output["model"], job.provenance | about)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
