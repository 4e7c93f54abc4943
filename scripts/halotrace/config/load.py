"""Merging a user's settings over the defaults, and checking the result."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from snakemake.utils import update_config

from halotrace.config.models import Config
from halotrace.config.section import Section
from halotrace.errors import ConfigError

FIXED_BY_A_MODEL = ("grid", "target_resolution", "continuum")


def load_config(defaults: Path, overrides: Mapping[str, Any]) -> Config:
    """The settings, or an error that lists everything wrong with them.

    A saved model's preparation takes the place of the default one.
    """
    values = yaml.safe_load(defaults.read_text())
    # Snakemake reads its own key, pathvars, from the same files.
    overrides = {key: value for key, value in overrides.items() if key != "pathvars"}
    inputs = overrides.get("inputs")
    model = inputs.get("model") if isinstance(inputs, Mapping) else None
    saved = _saved_preparation(model)
    update_config(values, {"preparation": saved})
    update_config(values, _with_nulls(overrides, values, Config))
    config = _validate(values)

    used = config.preparation.model_dump(mode="json")
    for key in FIXED_BY_A_MODEL:
        if saved and used[key] != saved.get(key):
            raise ConfigError(
                f"{model} was trained with preparation.{key}: {saved.get(key)}, and would give "
                "wrong labels with another. Remove that key from your config."
            )
    return config


def require_unique_keys(files: Iterable[str | Path]) -> None:
    """YAML keeps only the last of a repeated key, and would drop a section in silence."""
    for file in files:
        # JSON may be indented with tabs, which YAML does not allow.
        waiting = [yaml.compose(Path(file).read_text(encoding="utf-8-sig").expandtabs(1))]
        seen = set()
        while waiting:
            node = waiting.pop()
            if not isinstance(node, yaml.MappingNode) or node in seen:
                continue
            seen.add(node)
            lines: dict[str, int] = {}
            for key, value in node.value:
                name = str(key.value)
                if name in lines and name != "<<":
                    raise ConfigError(
                        f"{file}: '{name}' is set on line {lines[name]} and again on line "
                        f"{key.start_mark.line + 1}, which would drop the first. Merge the two."
                    )
                lines[name] = key.start_mark.line + 1
                waiting.append(value)


def _saved_preparation(model: object) -> dict[str, Any]:
    if not (isinstance(model, str) and Path(model).is_file()):
        return {}
    from halotrace.tables.parquet import read_metadata

    saved: dict[str, Any] = read_metadata(model).get("preparation", {})
    return saved if saved.get("grid") else {}


def _validate(values: Any) -> Config:
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        problems = [f"  {_describe(problem)}" for problem in error.errors()]
        raise ConfigError("\n".join(["The config is not valid:", *problems])) from None


def _describe(problem: Mapping[str, Any]) -> str:
    key = ".".join(map(str, problem["loc"])) or "top level"
    if problem["type"] in ("value_error", "missing"):
        return f"{key}: {problem['msg'].removeprefix('Value error, ')}"
    return f"{key}: {problem['msg']}, not {_without_login(problem['input'])}."


def _without_login(value: Any) -> str:
    return re.sub(r"//.*@", "//...@", repr(value))


def _with_nulls(override: Any, default: Any, section: type[Section] | None) -> Any:
    """The user's values, with None for each other way of asking for nothing.

    ``section`` is what these values are to become, and None inside a single setting.
    """
    if not isinstance(override, Mapping):
        # Snakemake's --config hands over nested values as text.
        return None if override in ("null", "None") else override
    if not override and default and section is None:
        # Merging an empty mapping would keep every default entry.
        return None
    defaults = default if isinstance(default, Mapping) else {}
    below = section.subsections() if section else {}
    return {
        key: _with_nulls(value, defaults.get(key), below.get(key))
        for key, value in override.items()
    }
