"""Finding a column however its name is spelt."""

from collections.abc import Iterable

from halotrace.cleaning.units import split_unit
from halotrace.errors import DataError, suggest
from halotrace.labels import plain_name


def find_name(names: Iterable[str], *options: str) -> str | None:
    """The name that matches the earliest option: exactly, or else without case, punctuation and
    a unit in brackets."""
    names = list(names)
    spellings: dict[str, list[str]] = {}
    for name in names:
        for spelling in {plain_name(name), plain_name(split_unit(name)[0])}:
            spellings.setdefault(spelling, []).append(name)
    for option in options:
        exact = [name for name in names if name == option]
        matches = exact or spellings.get(plain_name(option), [])
        if len(matches) > 1:
            raise DataError(f"the columns {matches} could each be '{option}'. Rename all but one.")
        if matches:
            return matches[0]
    return None


def require_name(names: Iterable[str], *options: str) -> str:
    names = list(names)
    name = find_name(names, *options)
    if name is not None:
        return name
    hint = suggest(options[0], names[:400])[:300]
    raise DataError(f"there is no column '{options[0]}'. Add it, or rename the one meant. {hint}")
