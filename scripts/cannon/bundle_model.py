"""Save the model with what labelling other spectra needs: their preparation, and flags' scales."""

from halotrace.workflow.job import Job, run_job


def main(job: Job) -> None:
    scales = job.read("scores").set_index("label")["plain_rmse"].to_dict()
    # A later run has no training spectra to read.
    preparation = job.settings["preparation"] | {"training": None}
    about = {"preparation": preparation, "flag_scales": scales}
    job.write_models("model", job.read_arrays("trained"), **about)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
