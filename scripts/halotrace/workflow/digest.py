"""A fingerprint of the code behind a rule, so that editing a module reruns what imports it."""

import ast
import hashlib
from functools import cache
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[2]


def code(script: str) -> str:
    """A digest of the script and of every library module that it imports, however indirectly."""
    digest = hashlib.sha256()
    for path in sorted(dependencies(SCRIPTS / script)):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def dependencies(path: Path) -> set[Path]:
    found, waiting = {path}, [path]
    while waiting:
        new = _imports(waiting.pop()) - found
        found |= new
        waiting += new
    return found


@cache
def _imports(path: Path) -> frozenset[Path]:
    names = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    modules = [SCRIPTS.joinpath(*name.split(".")) for name in names if name.startswith("halotrace")]
    files = (file for m in modules for file in (m.with_suffix(".py"), m / "__init__.py"))
    return frozenset(filter(Path.is_file, files))
