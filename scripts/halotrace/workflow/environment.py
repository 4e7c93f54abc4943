"""Environment variables that the jobs inherit."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

PATIENCE = "HALOTRACE_ARCHIVE_CLIENT"


def export_patience(client: Mapping[str, Any]) -> None:
    """As a rule's params, a change of ``archives.client`` would fetch every download again."""
    os.environ[PATIENCE] = json.dumps(client)


def export_paths(root: Path) -> None:
    """Make jobs import the library beside the Snakefile, even where another copy is installed."""
    folders = [str(root / "scripts"), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    os.environ["PYTHONPATH"] = os.pathsep.join(dict.fromkeys(filter(None, folders)))
    os.environ["HALOTRACE_PINS"] = str(root / "envs" / "requirements.txt")
