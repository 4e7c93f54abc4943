"""The files and settings of one run, in the form that rules take them."""

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from operator import getitem
from pathlib import Path
from typing import Any

from halotrace.config.models import ARCHIVE_SAMPLES, SURVEY_SAMPLE, Config
from halotrace.errors import ConfigError
from halotrace.integrals import has_only_integrals
from halotrace.labels import (
    PAPER_LABELS,
    RVS_BAND,
    chemical_labels,
    describe_label,
    find_label,
    label_names,
)
from halotrace.workflow.file_groups import FileGroups
from halotrace.workflow.sources import DOWNLOADS, limit_files, list_files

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
Files = dict[str, str | list[str]]


class Plan:
    """A *collection* of spectra is ``survey`` or, if its files are other ones, ``training``.

    Each method that takes ``wildcards`` is an input or params function for a rule.
    """

    def __init__(self, config: Config, results: Path) -> None:
        self.config = config
        self.results = results
        self._values = config.model_dump(mode="json")
        inputs = config.inputs
        self.spectra = {"survey": inputs.spectra or []}
        if inputs.training_spectra not in (None, inputs.spectra) and not inputs.model:
            self.spectra["training"] = inputs.training_spectra or []
        self.training_collection = list(self.spectra)[-1]

    @cached_property
    def parts(self) -> dict[str, FileGroups]:
        return {name: self._split(name) for name in self.spectra}

    def settings(self, *keys: str) -> dict[str, Any]:
        """Plain values for dotted keys, under each key's last name."""
        return {
            key.rpartition(".")[2]: reduce(getitem, key.split("."), self._values) for key in keys
        }

    def is_mock(self, table: str) -> bool:
        """Whether a table under ``inputs`` comes from the mock survey."""
        collection = self.training_collection if table == "reference" else "survey"
        unset = table in _MOCKED and self._values["inputs"][table] is None
        return unset and self.spectra[collection] == "mock"

    def source(self, table: str) -> str | list[str]:
        """The file that a table is read from; no file if the run has no such table."""
        return _MOCKED[table] if self.is_mock(table) else self._values["inputs"][table] or []

    def table(self, table: str) -> str | list[str]:
        """The same table once it has been read."""
        return f"<results>/inputs/{table}.parquet" if self.source(table) else []

    def positions(self, table: str) -> str | list[str]:
        """Where the spectra's positions are, if this table is joined to them by position."""
        collection = self.training_collection if table == "reference" else "survey"
        own = self.config.inputs.positions or f"<results>/selection/{collection}_stars.parquet"
        return own if self._values["tables"][table]["match_arcsec"] else []

    def id_lookup(self, table: str) -> str | list[str]:
        """The file that translates a table's ids, if they are not those of ``gaia.release``."""
        kind = self.id_kind(table)
        if not kind:
            return []
        if kind == "apogee":
            return self.source("apogee")
        return self.config.gaia.neighbourhoods.get(kind, f"{DOWNLOADS}/neighbours/{table}.parquet")

    def id_kind(self, table: str) -> str | None:
        kind: str | None = self._values["gaia"]["ids"].get(table)
        return None if kind == self.config.gaia.release else kind

    def id_settings(self, table: str) -> dict[str, Any]:
        """The kind of a table's ids and the kind that they become; None if these are the same."""
        kind = self.id_kind(table)
        return {"ids": [kind, self.config.gaia.release] if kind else None}

    def training_astrometry(self) -> str | list[str]:
        """Astrometry describes the survey, so only stars from the survey are cut on it."""
        return self.table("astrometry") if self.training_collection == "survey" else []

    def model(self, name: str) -> str:
        """``trained``, or the ``model`` that also holds what flags need; a saved model is both."""
        return self.config.inputs.model or f"<results>/cannon/{name}.parquet"

    def stores(self, collection: str) -> list[str]:
        parts = self.parts[collection].by_number
        return [f"<results>/spectra/{collection}/{part}.parquet" for part in parts]

    def shards(self) -> list[str]:
        return [
            f"<results>/cannon/shards/{number}-{shard}.parquet"
            for number, part in self.parts["survey"].by_number.items()
            for shard in range(part.shards)
        ]

    def shards_of_part(self, wildcards: Any) -> int:
        return self.parts["survey"].by_number[int(wildcards.part)].shards

    def files_of_part(self, wildcards: Any) -> list[str]:
        return self.parts[wildcards.collection].by_number[int(wildcards.part)].files

    def inputs_of_part(self, wildcards: Any) -> Files:
        """Bulk files come by a receipt: as outputs, Snakemake would delete them before a rerun."""
        preparation = self.config.preparation.of_collection(wildcards.collection)
        velocities = preparation["velocity"] == "astrometry"
        fetched = self.spectra[wildcards.collection] == "archive"
        receipt = f"<results>/downloads/{wildcards.collection}-{wildcards.part}.txt"
        return {
            "files": [] if fetched else self.files_of_part(wildcards),
            "receipt": receipt if fetched else [],
            "astrometry": self.table("astrometry") if velocities else [],
        }

    def storing_settings(self, wildcards: Any) -> dict[str, Any]:
        preparation = self.config.preparation.of_collection(wildcards.collection)
        return {"preparation": preparation, **self.settings("gaia.band")}

    def reference_settings(self) -> dict[str, Any]:
        return {
            **self.settings("cannon.labels", "inputs.reference_format", "tables.reference"),
            **self.id_settings("reference"),
            "cut_columns": list(self.config.cuts.ranges),
        }

    def collection_is_mock(self, wildcards: Any) -> bool:
        return self.spectra[wildcards.collection] == "mock"

    def selection_inputs(self, collection: str = "survey") -> Files:
        only = self.config.inputs.only
        surveyed = collection == "survey"
        return {
            "parent": self.table("parent") if surveyed else [],
            "listed": only if surveyed and isinstance(only, str) else [],
        }

    def inputs_of_collection(self, wildcards: Any) -> Files:
        name = wildcards.collection
        return {"stores": self.stores(name), **self.selection_inputs(name)}

    def samples(self) -> list[str]:
        """The samples that have what orbits need."""
        found = [name for name in ARCHIVE_SAMPLES if self.source(name)]
        if self.config.inputs.spectra and self.source("astrometry"):
            found.insert(0, SURVEY_SAMPLE)
        own = [name for name in self.config.samples if name not in self.tables_of_integrals()]
        return list(dict.fromkeys([*found, *own]))

    def tables_of_integrals(self) -> list[str]:
        """The user's samples that have E, Lz and Lperp in place of motions, for CREEK alone."""
        own = self.config.samples
        return [name for name in own if has_only_integrals(own[name].columns)]

    def has_cluster_column(self, sample: str) -> bool:
        own = self.config.samples
        return sample in own and "cluster" in own[sample].text_columns

    def creek_samples(self) -> list[str]:
        """The samples that the target ``creek`` runs on."""
        if self.config.creek.samples is not None:
            return self.config.creek.samples
        own = self.config.samples
        found = [
            name for name in self.samples() if name not in own or chemical_labels(own[name].columns)
        ]
        found += self.tables_of_integrals()
        # Stars without abundances serve if there are no others.
        found = found or self.samples()
        # A user's labelled stars need not be of the halo, so they serve only if no others do.
        likely = [name for name in found if name != SURVEY_SAMPLE or self._is_halo(name)]
        return likely or found

    def default_creek_samples(self) -> list[str]:
        """The samples that ``all`` runs CREEK on, since not every table is of the halo."""
        named = bool(self.config.creek.samples)
        return [name for name in self.creek_samples() if named or self._is_halo(name)]

    def template_files(self) -> list[str]:
        detection = self.config.detection
        return [*filter(None, [detection.line_list]), *detection.synthetic.values()]

    def why_unavailable(self, stage: str) -> str:
        """Why a stage cannot run; empty if it can."""
        inputs = self.config.inputs
        if stage in ("cannon", "training", "clusters", "detection") and not inputs.spectra:
            return "inputs.spectra is not set"
        if stage in ("training", "detection") and inputs.model:
            return "inputs.model is a saved model, so there is no training set"
        if stage == "clusters" and not inputs.clusters:
            return "inputs.clusters is not set"
        if stage == "detection" and not self.config.detection.elements:
            return "detection.elements is empty"
        if stage == "detection" and (reason := self._undetectable()):
            return reason
        if (
            stage == "gse"
            and self.config.gse.sample == SURVEY_SAMPLE
            and not find_label(self._labels(), "metallicity")
        ):
            return "the labels have no metallicity"
        if stage == "orbits" and not self.samples():
            return "there is neither inputs.astrometry for the spectra nor any of samples"
        if stage == "gse" and self.config.gse.sample not in self.samples():
            return "gse.sample does not name a sample that has astrometry"
        if stage == "creek" and not self.creek_samples():
            return "creek.samples is empty, or no sample has astrometry or integrals of motion"
        return ""

    def if_possible(self, stage: str, *files: str) -> list[str]:
        """The files of a stage, for the default target: none if the stage cannot run."""
        return [] if self.why_unavailable(stage) else list(files)

    def required(self, stage: str, *files: str) -> Callable[[Any], list[str]]:
        """The files of a stage, for its own target, which fails if the stage cannot run."""

        def inputs(_wildcards: Any) -> list[str]:
            if reason := self.why_unavailable(stage):
                raise ConfigError(f"This target cannot be made: {reason}.")
            return list(files)

        return inputs

    def _is_halo(self, sample: str) -> bool:
        config = self.config
        if sample in config.samples:
            named = sample in config.halo.abundances or sample in self.tables_of_integrals()
            return named or self.has_cluster_column(sample)
        whole_survey = config.inputs.spectra in ("mock", "archive") and not config.inputs.only
        return sample != SURVEY_SAMPLE or whole_survey

    def _labels(self) -> Sequence[str]:
        """As far as the config tells; the paper's if it does not."""
        mapped = label_names(self.config.tables.reference.columns)
        return self.config.cannon.labels or mapped or PAPER_LABELS

    def _undetectable(self) -> str:
        detection = self.config.detection
        grid = self.config.preparation.grid
        labelled = {describe_label(name).element for name in self._labels()}
        if not labelled.intersection(detection.elements) and self._labels() != PAPER_LABELS:
            return "none of detection.elements has a label"
        outside = grid and not any(
            first < RVS_BAND[1] and last > RVS_BAND[0] for first, last, _ in grid
        )
        if outside and not self.template_files():
            return "preparation.grid misses the built-in lines, and detection.line_list is unset"
        return ""

    def _split(self, collection: str) -> FileGroups:
        config = self.config
        files = list_files(self.spectra[collection], config)
        return FileGroups(
            limit_files(files, config.inputs.only) if collection == "survey" else files,
            self.results / "spectra" / f"{collection}.json",
            size=config.inputs.files_per_job,
            shards=config.inference.shards,
            arms=config.preparation.grid is not None,
        )
