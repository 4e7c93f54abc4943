"""The files and settings of each sample of stars, in the form that rules take them."""

from typing import Any

from halotrace.config.models import SURVEY_SAMPLE
from halotrace.workflow.plan import Plan


class Samples:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.config = plan.config

    def sample_file(self, wildcards: Any) -> str:
        return self.config.samples[wildcards.sample].file

    def sample_settings(self, wildcards: Any) -> dict[str, Any]:
        keys = ("id", "columns", "text_columns", "cuts")
        return self.plan.settings(*(f"samples.{wildcards.sample}.{key}" for key in keys))

    def potential_of_sample(self, wildcards: Any) -> str:
        name = self.config.samples.get(wildcards.sample, self.config.orbits).potential
        return f"<results>/potentials/{name}.parquet"

    def orbit_shards(self, wildcards: Any) -> list[str]:
        shards = range(self.config.orbits.shards)
        return [f"<results>/orbits/shards/{wildcards.sample}/{n}.parquet" for n in shards]

    def gse_inputs(self) -> dict[str, str | list[str]]:
        gse = self.config.gse
        chemistry = "cannon/labels" if gse.sample == SURVEY_SAMPLE else f"samples/{gse.sample}"
        return {
            "chemistry": f"<results>/{chemistry}.parquet",
            "orbits": f"<results>/orbits/{gse.sample}.parquet",
            "members": gse.members or [],
            "apogee": gse.apogee or [],
        }
