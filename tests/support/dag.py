"""The jobs that a config asks for, built in this process and without running any."""

import contextlib
import io
import os
from copy import deepcopy
from dataclasses import dataclass
from unittest import mock

from snakemake.api import SnakemakeApi
from snakemake.settings.enums import Quietness
from snakemake.settings.types import ConfigSettings, OutputSettings, ResourceSettings
from snakemake.utils import update_config

from tests.support.survey import ROOT


@dataclass(frozen=True)
class PlannedJob:
    """``recorded`` is what Snakemake compares with the last run: the inputs and the params."""

    rule: str
    recorded: str
    needs: frozenset


def plan_jobs(folder, config):
    """Each job of the default target, by its log."""
    quiet = OutputSettings(quiet={Quietness.ALL}, dryrun=True)
    # The Snakefile sets environment variables, and the rule graph is printed.
    with mock.patch.dict(os.environ), SnakemakeApi(quiet) as api:
        workflow = api.workflow(
            resource_settings=ResourceSettings(cores=2),
            config_settings=ConfigSettings(config=config),
            snakefile=ROOT / "Snakefile",
            workdir=folder,
        )
        with contextlib.redirect_stdout(io.StringIO()):
            workflow.dag().printrulegraph()
        dag = workflow._workflow.dag
        return {
            str(job.log): PlannedJob(
                job.name,
                repr([sorted(job.input), list(job.non_derived_params)]),
                frozenset(str(other.log) for other in dag.dependencies[job]),
            )
            for job in dag.jobs
            if job.log
        }


class Planned:
    """The jobs of one config, and what a change to it would run again."""

    def __init__(self, folder, config):
        self.folder = folder
        self.config = config
        self.jobs = plan_jobs(folder, config)

    def reruns(self, settings):
        """The rules at which the rerun starts, and all the rules that it reaches."""
        config = deepcopy(self.config)
        update_config(config, settings)
        jobs = plan_jobs(self.folder, config)
        changed = {log for log, job in jobs.items() if job != self.jobs.get(log)}
        following = set()
        while True:
            reached = {log for log, job in jobs.items() if job.needs & (changed | following)}
            if reached == following:
                break
            following = reached
        first = {jobs[log].rule for log in changed - following}
        return first, first | {jobs[log].rule for log in following}
