"""What each download rule fetches."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePath
from typing import Any

from halotrace.archives.gaia_bulk import pixels_of, split_sky
from halotrace.workflow.plan import Plan
from halotrace.workflow.sources import bulk_folder, list_archive

SKY_CHUNKS = 48
AROUND_GAIA_ESO = "gaia_eso_astrometry"


class Downloads:
    """Each method that takes ``wildcards`` is an input or params function for a rule."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._config = plan.config
        self._archives = plan.config.archives
        self.file_names = _any_of(self._archives.files)
        self.table_names = _any_of(self._archives.queries)

    def file(self, wildcards: Any) -> dict[str, Any]:
        return self._archives.files[wildcards.name].model_dump()

    def bulk(self, wildcards: Any) -> dict[str, Any]:
        names = (PurePath(file).name for file in self.plan.files_of_part(wildcards))
        checksums = {name: self._checksums[name] for name in names}
        return {"folder": str(bulk_folder(self._config)), "checksums": checksums}

    def table(self, wildcards: Any) -> dict[str, Any]:
        """The query, and what splits it: a cut on Gaia-ESO's stars, or ranges of sky pixels."""
        if wildcards.name == AROUND_GAIA_ESO:
            limits = self._config.halo.cuts.get("gaia_eso", {}).get("FeH", (None, None))
            return self.query(wildcards.name) | {"max_fe_h": limits[1]}
        sky = self._archives.queries[wildcards.name].sky
        spans = []
        if sky == "spectra":
            spans = self._surveyed
        elif sky == "all":
            spans = split_sky(SKY_CHUNKS)
        return self.query(wildcards.name) | {"pixels": [list(span) for span in spans]}

    def stars_of_table(self, wildcards: Any) -> str | list[str]:
        return self.plan.source("gaia_eso") if wildcards.name == AROUND_GAIA_ESO else []

    def neighbours(self, wildcards: Any) -> dict[str, Any]:
        kind = self.plan.id_kind(wildcards.table)
        return self.query("neighbourhood", earlier=kind or "") | {"kind": kind}

    def ids_of_table(self, wildcards: Any) -> str | list[str]:
        listed = {"members": self._config.gse.members, "streams": self._config.halo.streams}
        name = wildcards.table
        return (listed[name] or []) if name in listed else self.plan.source(name)

    def query(self, name: str, earlier: str = "dr2") -> dict[str, Any]:
        entry = self._archives.queries[name]
        parts = entry.model_dump(include={"select", "tables", "where", "key"})
        filled = {
            part: text and self._config.with_release(text).replace("{earlier}", earlier)
            for part, text in parts.items()
        }
        return {
            "query": {"url": self._archives.services[entry.service], **filled},
            "login_url": self._archives.gaia_login_url if entry.service == "gaia" else None,
        }

    @cached_property
    def _checksums(self) -> dict[str, str]:
        return list_archive(self._config)

    @cached_property
    def _surveyed(self) -> list[tuple[int, int]]:
        """The whole sky, unless ``inputs.only`` leaves out some bulk files."""
        parts = self.plan.parts["survey"].by_number.values()
        spans = [pixels_of(file) for part in parts for file in part.files]
        if not self._config.inputs.only or None in spans:
            return split_sky(SKY_CHUNKS)
        merged: list[tuple[int, int]] = []
        for first, last in sorted(filter(None, spans)):
            if merged and first <= merged[-1][1] + 1:
                merged[-1] = (merged[-1][0], last)
            else:
                merged.append((first, last))
        return merged


def _any_of(names: Iterable[str]) -> str:
    """A regular expression for these names, which matches nothing if there are none."""
    return "|".join(map(re.escape, names)) or "(?!)"
