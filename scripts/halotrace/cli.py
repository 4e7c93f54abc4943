"""``halotrace ARGS`` is ``snakemake ARGS`` on the workflow that comes with the package."""

import os
import sys
from pathlib import Path


def workflow_root() -> Path:
    """The folder of the Snakefile: inside an installed package, or else the checkout."""
    bundled = Path(__file__).with_name("bundle")
    return bundled if bundled.exists() else Path(__file__).parents[2]


def main() -> None:
    root = workflow_root()

    def located(argument: str) -> str:
        """The shipped configs keep the names that the manual gives them."""
        shipped = argument.startswith("config/") and not Path(argument).exists()
        return str(root / argument) if shipped and (root / argument).exists() else argument

    command = [sys.executable, "-m", "snakemake", "--snakefile", str(root / "Snakefile")]
    os.execv(sys.executable, [*command, *map(located, sys.argv[1:])])
