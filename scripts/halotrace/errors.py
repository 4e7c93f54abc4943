"""The errors that a user can fix. Each message names the cause and the remedy."""

from collections.abc import Sequence
from difflib import get_close_matches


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
