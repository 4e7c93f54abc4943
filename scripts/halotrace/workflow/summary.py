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
    *("giants", "cuts", "cannon", "validation", "inference", "flags"),
    *("detection", "orbits", "gse", "halo", "creek"),
)


def describe_run(plan: Plan, configs: Path) -> dict[str, Any]:
    """The samples, the stages left out and why, and the settings that are not the papers'."""
    papers = load_config(
        configs / "config.yaml", yaml.safe_load((configs / "as-published.yaml").read_text())
    )
    theirs = {key: value for key, value, _ in iter_settings(papers)}
    left_out = {stage: reason for stage in STAGES if (reason := plan.why_unavailable(stage))}
    if not plan.default_creek_samples():
        left_out.setdefault(
            "creek", "no sample is known to be of the halo; name one in creek.samples"
        )
    return {
        "samples": plan.samples(),
        "searched": plan.default_creek_samples(),
        "recipe": plan.config.creek.recipe,
        "trained": not plan.config.inputs.model,
        "left_out": left_out,
        "differences": [
            [key, json.dumps(ours), json.dumps(theirs.get(key))]
            for key, ours, _ in iter_settings(plan.config)
            if ours != theirs.get(key)
            and key.split(".")[0] in _METHOD
            and not key.endswith("shards")
        ],
    }
