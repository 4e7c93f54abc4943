"""Write the report on this run's results, as far as they exist."""

from pathlib import Path

from halotrace.report.page import render_report
from halotrace.report.results import Results
from halotrace.tables.files import writing
from halotrace.workflow.job import Job, log, run_job
from halotrace.workflow.lineage import up_to_date


def main(job: Job) -> None:
    jobs = job.params["jobs"]
    # As an input of the rule 'write_report', every result has just been brought up to date.
    current = up_to_date(**job.params["ask"]) if "ask" in job.params else None
    results = Results.of_jobs(Path(job.params["folder"]), jobs, current)
    page = render_report(results, job.params["run"])
    # The rule 'report' has no output, so that it always runs.
    with writing(results.folder / "report.html") as scratch:
        scratch.write_text(page, encoding="utf-8")
    log.info("%.1f MB", len(page) / 1e6)


if __name__ == "__main__":
    run_job(main, globals()["snakemake"])
