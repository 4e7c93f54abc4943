"""Fingerprints of the code and tables behind a rule, so that a change reruns what uses it."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

SCRIPTS = Path(__file__).resolve().parents[2]
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
"""The fields of a statement that hold other statements."""


class _Module(NamedTuple):
    fingerprint: bytes
    imports: frozenset[Path]


def code(script: str) -> str:
    """A digest of the script and of every library module that it imports, however indirectly.

    Comments, docstrings and the layout of the text play no part.
    """
    digest = hashlib.sha256()
    for fingerprint in sorted(_read(path).fingerprint for path in dependencies(SCRIPTS / script)):
        digest.update(fingerprint)
    return digest.hexdigest()[:16]


@cache
def table_digest(path: Path) -> str:
    """A digest of a table that comes with the package. Lines that start with # play no part."""
    content = path.read_bytes()
    if path.suffix == ".csv":
        content = b"\n".join(line for line in content.splitlines() if not line.startswith(b"#"))
    return hashlib.sha256(content).hexdigest()[:16]


def dependencies(path: Path) -> set[Path]:
    """The file itself, and the library's modules that it imports, however indirectly."""
    found = {path}
    waiting = [path]
    while waiting:
        new = _read(waiting.pop()).imports - found
        found |= new
        waiting += new
    return found


@cache
def _read(path: Path) -> _Module:
    """Only the summary is kept: holding every syntax tree would slow the garbage collector."""
    tree = ast.parse(path.read_bytes())
    for block in _blocks(tree):
        block[:] = [statement for statement in block if not _is_bare_string(statement)]
    bare_code = f"{path.relative_to(SCRIPTS).as_posix()}\n{ast.unparse(tree)}"
    return _Module(hashlib.sha256(bare_code.encode()).digest(), _imports(tree, path))


def _blocks(node: ast.AST) -> Iterator[list[ast.AST]]:
    """Every list of statements. ``ast.walk`` would visit each expression too, which is slow."""
    for field in _BLOCKS:
        if block := getattr(node, field, None):
            yield block
            for statement in block:
                yield from _blocks(statement)


def _is_bare_string(statement: ast.AST) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _imports(tree: ast.Module, path: Path) -> frozenset[Path]:
    names = []
    for block in _blocks(tree):
        for statement in block:
            if isinstance(statement, ast.Import):
                names += [alias.name for alias in statement.names]
            elif isinstance(statement, ast.ImportFrom):
                module = _absolute_name(statement, path)
                names += [module, *(f"{module}.{alias.name}" for alias in statement.names)]
    ours = (name for name in names if name.partition(".")[0] == "halotrace")
    return frozenset(file for name in ours for file in _files_of(name))


@cache
def _files_of(name: str) -> list[Path]:
    """Those of a module or package; none for any other name that is imported from one."""
    place = SCRIPTS.joinpath(*name.split("."))
    # A package that loads its names lazily lists them in its stub.
    files = [place.with_suffix(".py"), place / "__init__.py", place / "__init__.pyi"]
    return [file for file in files if file.is_file()]


def _absolute_name(statement: ast.ImportFrom, path: Path) -> str:
    package = (
        path.parents[statement.level - 1].relative_to(SCRIPTS).parts if statement.level else ()
    )
    return ".".join(filter(None, [*package, statement.module]))
