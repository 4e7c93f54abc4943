"""The files and settings of each sample of stars, in the form that rules take them."""

from pathlib import Path
from typing import Any

from halotrace.config.models import ARCHIVE_SAMPLES, SIMULATED, SURVEY_SAMPLE
from halotrace.errors import ConfigError, suggest
from halotrace.workflow.digest import SCRIPTS, table_digest
from halotrace.workflow.plan import MOCK_HALO, Files, Plan

POTENTIALS = SCRIPTS / "halotrace" / "orbits" / "tables"
SOLAR_SCALE = "solar/grevesse2007.csv"
BOXES = "substructure/boxes.csv"
_ORBIT_KEYS = (
    "gyr",
    "distance",
    "parallax_zero_point",
    "max_ruwe",
    "max_distance_error",
    "realisations",
)


class Samples:
    """Each method that takes ``wildcards`` is an input or params function for a rule."""

    def __init__(self, plan: Plan, resources: Path) -> None:
        self.plan, self.config, self._resources = plan, plan.config, resources
        creek, halo = self.config.creek, self.config.halo
        known = [SURVEY_SAMPLE, *ARCHIVE_SAMPLES, *self.config.samples]
        keyed = [*halo.min_speed, *halo.abundances, *creek.train_on, *creek.compare]
        for name in {*keyed, *creek.optics.xi_of}.difference(known):
            raise ConfigError(f"halo or creek names the sample '{name}'. {suggest(name, known)}")
        for name in {*plan.creek_samples(), *map(self._teacher, plan.creek_samples())} - {
            *plan.samples()
        }:
            raise ConfigError(
                f"creek needs the sample '{name}', which this config does not have. Give it its "
                f"inputs, or change creek.samples or creek.train_on. It has: {plan.samples()}."
            )

    def sources(self, wildcards: Any) -> Files:
        name = wildcards.sample
        if name in self.config.samples:
            return {"table": self.config.samples[name].file}
        if name != "gaia_eso":
            return {"table": self.plan.source(name)}
        solar = self.config.halo.solar_scale or str(self._resources / SOLAR_SCALE)
        gaia = MOCK_HALO["gaia"] if self._is_mock(name) else self.plan.source(f"{name}_astrometry")
        return {"table": self.plan.source(name), "gaia": gaia, "solar": solar}

    def reading(self, wildcards: Any) -> dict[str, Any]:
        name = wildcards.sample
        if name in self.config.samples:
            keys = ("id", "columns", "text_columns", "units", "cuts")
            return self.plan.settings(*(f"samples.{name}.{key}" for key in keys))
        matching = (
            self.plan.settings("halo.match_arcsec", "gaia.epoch") if name == "gaia_eso" else {}
        )
        return {"survey": name, "cuts": self._own("halo.cuts", name), **matching}

    def is_mock(self, wildcards: Any) -> bool:
        return self._is_mock(wildcards.sample)

    def potential_digest(self, wildcards: Any) -> str:
        """Making a packaged potential again reruns the samples that lie in it, and no others."""
        return table_digest(POTENTIALS / f"{self._potential(wildcards.sample)}.npz")

    def solar_scale_digest(self, wildcards: Any) -> str | None:
        packaged = wildcards.sample == "gaia_eso" and not self.config.halo.solar_scale
        return table_digest(self._resources / SOLAR_SCALE) if packaged else None

    def orbit_settings(self, wildcards: Any) -> dict[str, Any]:
        keys = (f"orbits.{key}" for key in _ORBIT_KEYS)
        return {"galaxy": self._galaxy(wildcards.sample), **self.plan.settings(*keys, "seed")}

    def shard_count(self, wildcards: Any) -> int:
        """A few thousand stars take less time than starting another job would."""
        small = wildcards.sample in {"apogee", "gaia_eso"} - self.config.samples.keys()
        return 1 if small and not self.config.orbits.realisations else self.config.orbits.shards

    def orbit_shards(self, wildcards: Any) -> list[str]:
        shards = range(self.shard_count(wildcards))
        return [f"<results>/orbits/shards/{wildcards.sample}/{n}.parquet" for n in shards]

    def gse_inputs(self) -> Files:
        gse = self.config.gse
        chemistry = "cannon/labels" if gse.sample == SURVEY_SAMPLE else f"samples/{gse.sample}"
        return {
            "chemistry": f"<results>/{chemistry}.parquet",
            "orbits": f"<results>/orbits/{gse.sample}.parquet",
            "members": gse.members or [],
            "apogee": gse.apogee or [],
            "lookup": self.plan.id_lookup("members"),
        }

    def halo_inputs(self, wildcards: Any) -> Files:
        surveyed = wildcards.sample == SURVEY_SAMPLE
        return {
            "labels": "<results>/cannon/labels.parquet" if surveyed else [],
            "members": self._members(wildcards.sample),
        }

    def halo_settings(self, wildcards: Any) -> dict[str, Any]:
        name = wildcards.sample
        keys = ("max_abundance_error", "require_all_abundances", "min_membership")
        return {
            **self.plan.settings(*(f"halo.{key}" for key in keys), "halo.min_cluster_stars"),
            "cuts": self._own("halo.cuts", name) if name == SURVEY_SAMPLE else None,
            "min_speed": self._own("halo.min_speed", name),
            "abundances": self._own("halo.abundances", name),
        }

    def stream_inputs(self, wildcards: Any) -> Files:
        halo = self.config.halo
        mock = MOCK_HALO["streams"] if self._is_mock(wildcards.sample) else None
        boxes = halo.boxes or str(self._resources / BOXES)
        return {
            "members": mock or halo.streams or [],
            "boxes": boxes,
            "lookup": [] if mock else self.plan.id_lookup("streams"),
        }

    def stream_settings(self, wildcards: Any) -> dict[str, Any]:
        name = wildcards.sample
        ids = {"ids": None} if self._is_mock(name) else self.plan.id_settings("streams")
        return {**self.plan.settings("halo.mg_line"), **ids, "potential": self._potential(name)}

    def tracing_settings(self, wildcards: Any) -> dict[str, Any]:
        return {"galaxy": self._galaxy(wildcards.sample), **self.plan.settings("seed")}

    def null_settings(self, wildcards: Any) -> dict[str, Any]:
        return {
            **self.tracing_settings(wildcards),
            **self.plan.settings("creek.null_catalogues"),
            "min_speed": self._own("halo.min_speed", wildcards.sample),
        }

    def teacher_inputs(self, wildcards: Any) -> Files:
        folder = f"<results>/creek/{self._teacher(wildcards.sample)}"
        return {"teacher": f"{folder}/halo.parquet", "tracks": f"{folder}/tracks.parquet"}

    def siamese_settings(self, wildcards: Any) -> dict[str, Any]:
        settings = self.plan.settings("creek.recipe", "creek.siamese", "seed")
        if (teacher := self._train_on(wildcards.sample)) != wildcards.sample:
            return settings | {"train_on": teacher, "folds": 0}
        return settings | {"train_on": teacher, **self.plan.settings("creek.folds")}

    def optics_settings(self, wildcards: Any) -> dict[str, Any]:
        optics = self.config.creek.optics
        xi = optics.xi_of.get(wildcards.sample, optics.xi)
        return {"min_samples": optics.min_samples, "xi": xi}

    def recovery_settings(self, wildcards: Any) -> dict[str, Any]:
        return {
            **self.optics_settings(wildcards),
            **self.plan.settings("creek.recipe"),
            "train_on": self._train_on(wildcards.sample),
        }

    def comparison(self, wildcards: Any) -> dict[str, Any]:
        return {"compare": self._own("creek.compare", wildcards.sample)}

    def of_each_seed(self, file: str) -> list[str]:
        seeds = range(self.config.creek.seeds)
        return [f"<results>/creek/{{sample}}/seeds/{seed}/{file}.parquet" for seed in seeds]

    def _own(self, key: str, name: str) -> Any:
        (values,) = self.plan.settings(key).values()
        return values.get(name)

    def _potential(self, name: str) -> str:
        if name in self.config.samples:
            return self.config.samples[name].potential
        return self.config.orbits.potential if name == SURVEY_SAMPLE else "McMillan17"

    def _galaxy(self, name: str) -> dict[str, Any]:
        """What ``galaxy_of_settings`` takes."""
        common = self.plan.settings("orbits.frame", "orbits.engine")
        return {"potential": self._potential(name), **common}

    def _is_mock(self, name: str) -> bool:
        return (
            name in ARCHIVE_SAMPLES and name not in self.config.samples and self.plan.is_mock(name)
        )

    def _members(self, name: str) -> str | list[str]:
        if self._is_mock(name):
            return MOCK_HALO["clusters"]
        return [] if self.plan.has_cluster_column(name) else self.plan.source("clusters")

    def _train_on(self, name: str) -> str:
        own = name if self.plan.has_cluster_column(name) or self._members(name) else SIMULATED
        return self.config.creek.train_on.get(name, own)

    def _teacher(self, name: str) -> str:
        return name if self._train_on(name) == SIMULATED else self._train_on(name)
