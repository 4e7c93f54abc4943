"""The errors that a user can fix. Each message names the cause and the remedy."""

from collections.abc import Sequence
from difflib import get_close_matches

MAX_REALISATIONS = 10_000


class HalotraceError(ValueError):
    """Shown to the user without a traceback."""


class ConfigError(HalotraceError):
    """A setting is unknown, out of range or at odds with another."""


class DataError(HalotraceError):
    """An input cannot be read, or cannot support the step that was asked for."""


class ArchiveError(HalotraceError):
    """An archive cannot be reached, or does not give what was asked for."""


def suggest(name: str, known: Sequence[str], elsewhere: Sequence[str] = ()) -> str:
    """Offer the nearest name in ``known`` or the dotted keys ``elsewhere``, or list ``known``."""
    by_lower_case = {key.rpartition(".")[2].lower(): key for key in reversed(elsewhere)}
    by_lower_case |= {option.lower(): option for option in [*elsewhere, *known]}
    if nearest := get_close_matches(name.lower(), by_lower_case, n=1):
        return f"Did you mean '{by_lower_case[nearest[0]]}'?"
    return f"Choose from: {', '.join(known)}."


def require_choice(what: str, value: str, choices: Sequence[str]) -> None:
    """Refuse a ``value`` that is not one of ``choices``. ``what`` names the argument."""
    if value not in choices:
        raise ConfigError(f"There is no {what} '{value}'. {suggest(str(value), choices)}")


def require_none_or_several(count: int, what: str = "realisations") -> int:
    """Refuse a number of repeats that can give no scatter, or that is past the limit."""
    if count == 1:
        raise ConfigError(f"one is too few. Use 0 {what}, or 2 or more.")
    if not 0 <= count <= MAX_REALISATIONS:
        raise ConfigError(f"{count} is out of range. Use 0 {what}, or 2 to {MAX_REALISATIONS}.")
    return count
