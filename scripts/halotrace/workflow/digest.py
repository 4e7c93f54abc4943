"""Fingerprints of the code and tables behind a rule, so that a change reruns what uses it."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[2]
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
"""The fields of a statement that hold other statements."""


def code(script: str) -> str:
    """A digest of the script and of every library module that it imports, however indirectly.

    Comments, docstrings and the layout of the text play no part.
    """
    digest = hashlib.sha256()
    for path in sorted(dependencies(SCRIPTS / script)):
        digest.update(path.relative_to(SCRIPTS).as_posix().encode())
        digest.update(_bare_code(path))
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
        new = _imports(waiting.pop()) - found
        found |= new
        waiting += new
    return found


@cache
def _syntax_tree(path: Path) -> ast.Module:
    """The file's syntax, without docstrings or other strings that stand alone."""
    tree = ast.parse(path.read_bytes())
    for block in _blocks(tree):
        block[:] = [statement for statement in block if not _is_bare_string(statement)]
    return tree


@cache
def _bare_code(path: Path) -> bytes:
    return ast.unparse(_syntax_tree(path)).encode()


def _blocks(node: ast.AST) -> Iterator[list[ast.AST]]:
    """Every list of statements. ``ast.walk`` would visit each expression too, which is slow."""
    for field in _BLOCKS:
        if block := getattr(node, field, None):
            yield block
            for statement in block:
                yield from _blocks(statement)


def _is_bare_string(statement: ast.AST) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


@cache
def _imports(path: Path) -> frozenset[Path]:
    names = []
    for block in _blocks(_syntax_tree(path)):
        for statement in block:
            if isinstance(statement, ast.Import):
                names += [alias.name for alias in statement.names]
            elif isinstance(statement, ast.ImportFrom):
                module = _absolute_name(statement, path)
                names += [module, *(f"{module}.{alias.name}" for alias in statement.names)]
    files = []
    for name in names:
        if name.partition(".")[0] == "halotrace":
            place = SCRIPTS.joinpath(*name.split("."))
            # A package that loads its names lazily lists them in its stub.
            files += [place.with_suffix(".py"), place / "__init__.py", place / "__init__.pyi"]
    return frozenset(filter(Path.is_file, files))


def _absolute_name(statement: ast.ImportFrom, path: Path) -> str:
    package = (
        path.parents[statement.level - 1].relative_to(SCRIPTS).parts if statement.level else ()
    )
    return ".".join(filter(None, [*package, statement.module]))
