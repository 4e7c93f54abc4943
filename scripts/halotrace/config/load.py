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
    inputs = overrides.get("inputs")
    model = inputs.get("model") if isinstance(inputs, Mapping) else None
    saved = _saved_preparation(model)
    config = _validate(_merge(_merge(values, {"preparation": saved}), overrides))
    used = config.preparation.model_dump(mode="json")
    for key in (key for key in ("grid", "continuum") if saved and used[key] != saved[key]):
        raise ConfigError(
            f"{model} was trained with preparation.{key}: {saved[key]}, and would give wrong "
            "labels with another. Remove that key from your config."
        )
    return config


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
