"""Merging a user's settings over the defaults, and checking the result."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from halotrace.config.models import Config
from halotrace.errors import ConfigError


def load_config(defaults: Path, overrides: Mapping[str, Any]) -> Config:
    """The settings, or an error that lists everything wrong with them."""
    try:
        return Config.model_validate(_merge(yaml.safe_load(defaults.read_text()), overrides))
    except ValidationError as error:
        problems = [
            f"  {'.'.join(map(str, problem['loc'])) or 'top level'}: "
            + (
                problem["msg"].removeprefix("Value error, ")
                if problem["type"] in ("value_error", "missing")
                else f"{problem['msg']}, not {problem['input']!r}."
            )
            for problem in error.errors()
        ]
        raise ConfigError("\n".join(["The config is not valid:", *problems])) from None


def _merge(base: Any, override: Any) -> Any:
    if isinstance(base, Mapping) and isinstance(override, Mapping):
        return {**base, **{key: _merge(base.get(key), value) for key, value in override.items()}}
    # Snakemake's --config hands over nested values as text.
    return None if override in ("null", "None") else override
