"""The files and settings of one run, in the form that rules take them."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise
from math import ceil
from typing import Any

from halotrace.config.models import ARCHIVE_SAMPLES, SURVEY_SAMPLE, Config
from halotrace.errors import ConfigError
from halotrace.labels import chemical_labels
from halotrace.tables.formats import find_spectra_files

MOCK_STARS_PER_FILE = 3000
SKY_PIXELS = 12 * 4**8
MOCK_TABLES = {
    "reference": "<results>/mock/galah_dr4_allstar.fits",
    "astrometry": "<results>/mock/gaia_source.fits",
    "parent": "<results>/mock/parent.csv",
}
MOCK_HALO = {
    "apogee": "<results>/mock/halo/allStar.fits",
    "gaia_eso": "<results>/mock/halo/gaia_eso.fits",
    "gaia": "<results>/mock/halo/gaia_source.fits",
    "clusters": "<results>/mock/halo/clusters.zip",
    "streams": "<results>/mock/halo/streams.csv",
}
_MOCKED = MOCK_TABLES | {name: MOCK_HALO[name] for name in ("apogee", "gaia_eso")}


class Plan:
    """A *collection* of spectra is ``survey`` or, if its files are other ones, ``training``."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self._values = config.model_dump(mode="json")
        inputs = config.inputs
        self._spectra = {"survey": inputs.spectra or []}
        if inputs.training_spectra and inputs.training_spectra != inputs.spectra:
            self._spectra["training"] = inputs.training_spectra
        self.training_collection = list(self._spectra)[-1]
        self._parts = {name: self._split(files) for name, files in self._spectra.items()}

    def settings(self, *keys: str) -> dict[str, Any]:
        """Plain values for dotted keys, under each key's last name."""
        return {
            key.rpartition(".")[2]: reduce(lambda at, name: at[name], key.split("."), self._values)
            for key in keys
        }

    def is_mock(self, table: str) -> bool:
        """Whether a table under ``inputs`` comes from the mock survey."""
        collection = self.training_collection if table == "reference" else "survey"
        unset = table in _MOCKED and self._values["inputs"][table] is None
        return unset and self._spectra[collection] == "mock"

    def source(self, table: str) -> str | list[str]:
        """The file that a table is read from; no file if the run has no such table."""
        return _MOCKED[table] if self.is_mock(table) else self._values["inputs"][table] or []

    def table(self, table: str) -> str | list[str]:
        """The same table once it has been read."""
        return f"<results>/inputs/{table}.parquet" if self.source(table) else []

    def training_astrometry(self) -> str | list[str]:
        """Astrometry describes the survey, so only stars from the survey are cut on it."""
        return self.table("astrometry") if self.training_collection == "survey" else []

    def stores(self, collection: str) -> list[str]:
        parts = range(len(self._parts[collection]))
        return [f"<results>/spectra/{collection}/{part}.parquet" for part in parts]

    def shards(self) -> list[str]:
        return [f"<results>/cannon/shards/{n}.parquet" for n in range(self.config.inference.shards)]

    def files_of_part(self, wildcards: Any) -> list[str]:
        return self._parts[wildcards.collection][int(wildcards.part)]

    def collection_is_mock(self, wildcards: Any) -> bool:
        return self._spectra[wildcards.collection] == "mock"

    def stores_of_collection(self, wildcards: Any) -> list[str]:
        return self.stores(wildcards.collection)

    def parent_of_collection(self, wildcards: Any) -> str | list[str]:
        return self.table("parent") if wildcards.collection == "survey" else []

    def samples(self) -> list[str]:
        """The samples that have what orbits need."""
        surveyed = self.config.inputs.spectra and self.source("astrometry")
        found = [SURVEY_SAMPLE] * bool(surveyed) + [*filter(self.source, ARCHIVE_SAMPLES)]
        return list(dict.fromkeys([*found, *self.config.samples]))

    def searched(self) -> list[str]:
        """The samples that CREEK runs on."""
        if self.config.creek.samples is not None:
            return self.config.creek.samples
        own = self.config.samples
        unfit = {name for name, sample in own.items() if not chemical_labels(sample.columns)}
        if self.config.inputs.spectra not in ("mock", "archive"):
            unfit.add(SURVEY_SAMPLE)
        return [name for name in self.samples() if name not in unfit]

    def template_files(self) -> list[str]:
        detection = self.config.detection
        return [*filter(None, [detection.line_list]), *detection.synthetic.values()]

    def lacking(self, stage: str) -> str:
        """Why a stage cannot run; empty if it can."""
        if stage in ("cannon", "clusters", "detection") and not self.config.inputs.spectra:
            return "inputs.spectra is not set"
        if stage == "clusters" and not self.config.inputs.clusters:
            return "inputs.clusters is not set"
        if stage == "detection" and not self.config.detection.elements:
            return "detection.elements is empty"
        if stage == "orbits" and not self.samples():
            return "there is neither inputs.astrometry for the spectra nor any of samples"
        if stage == "gse" and self.config.gse.sample not in self.samples():
            return "gse.sample does not name a sample that has astrometry"
        if stage == "creek" and not self.searched():
            return (
                "no halo sample has abundances; for your own spectra, set creek.samples: [cannon]"
            )
        return ""

    def if_possible(self, stage: str, *files: Any) -> list[Any]:
        """The files of a stage, for the default target: none if the stage cannot run."""
        return [] if self.lacking(stage) else list(files)

    def required(self, stage: str, *files: Any) -> Callable[[Any], list[str]]:
        """The same for the stage's own target, which fails with the reason."""

        def inputs(_wildcards: Any) -> list[str]:
            if reason := self.lacking(stage):
                raise ConfigError(f"This target cannot be made: {reason}.")
            return [file for group in files for file in group]

        return inputs

    def _split(self, where: str | list[str]) -> list[list[str]]:
        if where == "mock":
            count = ceil(self.config.mock.stars / MOCK_STARS_PER_FILE)
            edges = [SKY_PIXELS * part // count for part in range(count + 1)]
            return [
                [f"<results>/mock/rvs/RvsMeanSpectrum_{first:06d}-{stop - 1:06d}.csv.gz"]
                for first, stop in pairwise(edges)
            ]
        files = list(map(str, find_spectra_files(where)))
        if odd := [name for name in files if "{" in name or "}" in name]:
            raise ConfigError(f"{odd[0]}: Snakemake cannot track a name with braces. Rename it.")
        size = self.config.inputs.files_per_job
        return [files[start : start + size] for start in range(0, len(files), size)]
