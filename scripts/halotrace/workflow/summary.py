"""What the report says about the config."""

import json
from pathlib import Path
from typing import Any

import yaml

from halotrace.config.load import load_config
from halotrace.config.reference import iter_settings
from halotrace.workflow.plan import Plan

STAGES = ("training", "cannon", "detection", "orbits", "gse", "creek")
_METHOD = (
    "giants", "cuts", "cannon", "validation", "inference", "flags",
    "detection", "orbits", "gse", "halo", "creek",
)  # fmt: skip
"""The sections of the config that the papers have a say in."""


def describe_run(plan: Plan, configs: Path) -> dict[str, Any]:
    """The samples, the stages left out and why, and the settings that are not the papers'."""
    left_out = {stage: plan.why_unavailable(stage) for stage in STAGES}
    if not left_out["creek"] and not plan.default_creek_samples():
        left_out["creek"] = "no sample is known to be of the halo; name one in creek.samples"
    return {
        "samples": plan.samples(),
        "searched": plan.default_creek_samples(),
        "recipe": plan.config.creek.recipe,
        "trained": not plan.config.inputs.model,
        "left_out": {stage: reason for stage, reason in left_out.items() if reason},
        "differences": _differences(plan, configs),
    }


def _differences(plan: Plan, configs: Path) -> list[list[str]]:
    """Each key of the method that is not as published, with this run's value and the papers'."""
    overrides = yaml.safe_load((configs / "as-published.yaml").read_text())
    papers = load_config(configs / "config.yaml", overrides)
    published = {key: value for key, value, _ in iter_settings(papers)}
    return [
        [key, json.dumps(value), json.dumps(published.get(key))]
        for key, value, _ in iter_settings(plan.config)
        if key.split(".")[0] in _METHOD
        and not key.endswith("shards")
        and value != published.get(key)
    ]
