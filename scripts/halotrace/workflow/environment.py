"""Environment variables that the jobs inherit."""

import os
from pathlib import Path


def export_paths(root: Path) -> None:
    """Make jobs import the library beside the Snakefile, even where another copy is installed."""
    folders = [str(root / "scripts"), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    os.environ["PYTHONPATH"] = os.pathsep.join(dict.fromkeys(filter(None, folders)))
    os.environ["HALOTRACE_PINS"] = str(root / "envs" / "requirements.txt")
