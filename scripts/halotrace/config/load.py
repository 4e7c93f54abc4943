"""Merging a user's settings over the defaults, and checking the result."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from halotrace.config.models import Config
from halotrace.errors import ConfigError


def load_config(defaults: Path, overrides: Mapping[str, Any]) -> Config:
    """The settings, or an error that lists everything wrong with them.

    A saved model's preparation takes the place of the default one.
    """
    values = yaml.safe_load(defaults.read_text())
    config = _validate(_merge(values, overrides))
    if not (config.inputs.model and Path(config.inputs.model).is_file()):
        return config
    from halotrace.tables.parquet import read_metadata

    if not (saved := read_metadata(config.inputs.model).get("preparation", {})).get("grid"):
        return config
    config = _validate(_merge(values | {"preparation": saved}, overrides))
    used = config.preparation.model_dump(mode="json")
    for key in (key for key in ("grid", "continuum") if used[key] != saved[key]):
        raise ConfigError(
            f"{config.inputs.model} was trained with preparation.{key}: {saved[key]}, and would "
            "give wrong labels with another. Remove that key from your config."
        )
    return config


def _validate(values: Any) -> Config:
    try:
        return Config.model_validate(values)
    except ValidationError as error:
        problems = [
            f"  {'.'.join(map(str, problem['loc'])) or 'top level'}: "
            + (
                problem["msg"].removeprefix("Value error, ")
                if problem["type"] in ("value_error", "missing")
                else f"{problem['msg']}, not {_without_login(problem['input'])}."
            )
            for problem in error.errors()
        ]
        raise ConfigError("\n".join(["The config is not valid:", *problems])) from None


def _without_login(value: Any) -> str:
    return re.sub(r"//.*@", "//...@", repr(value))


def _merge(base: Any, override: Any) -> Any:
    if isinstance(base, Mapping) and isinstance(override, Mapping):
        return {**base, **{key: _merge(base.get(key), value) for key, value in override.items()}}
    # Snakemake's --config hands over nested values as text.
    return None if override in ("null", "None") else override
