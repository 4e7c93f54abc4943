"""The config reference, as Markdown: ``python -m halotrace.config.reference``."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from halotrace.config.load import load_config
from halotrace.config.section import Section

INTRODUCTION = """\
# Configuration

`config/config.yaml` holds the defaults. Put the keys that you change in a file of your own, and
pass it with `--configfile`. Later files override earlier ones. Paths are relative to the working
directory (`-d`). For a limit, `null` means no cut. An unknown key is refused before any job runs.

This page is the output of `./run python -m halotrace.config.reference`.

| Key | Default | Meaning |
|---|---|---|
"""


def config_reference(defaults: Path) -> str:
    rows = (
        f"| `{key}` | {_shown(value)} | {' '.join(meaning.split())} |\n"
        for key, value, meaning in iter_settings(load_config(defaults, {}))
    )
    return INTRODUCTION + "".join(rows)


def _shown(value: Any) -> str:
    return f"`{text}`" if len(text := json.dumps(value)) < 120 else "see `config/config.yaml`"


def iter_settings(section: Section, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """Each dotted key, with its value and its description."""
    values = section.model_dump(mode="json")
    for name, field in type(section).model_fields.items():
        if isinstance(inner := getattr(section, name), Section):
            yield from iter_settings(inner, f"{prefix}{name}.")
        else:
            yield prefix + name, values[name], field.description or ""


if __name__ == "__main__":
    print(config_reference(Path("config/config.yaml")), end="")
