"""The templates and lines that the config's ``detection`` section asks for."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from halotrace.arrays import Floats
from halotrace.detection.templates import Template, control, from_lines, from_spectrum
from halotrace.lines import Atmosphere
from halotrace.tables.line_lists import read_moog, read_synthetic
from halotrace.tables.lines import known_lines


def listed_lines(built_in: Sequence[str], settings: Mapping[str, Any]) -> pd.DataFrame:
    """The user's line list, or else ours."""
    known = known_lines(built_in)
    return read_moog(path, settings["medium"], known) if (path := settings["line_list"]) else known


def load_templates(
    built_in: Sequence[str], settings: Mapping[str, Any], grid: Floats
) -> list[Template]:
    """The control, if the grid holds it, and then each element."""
    star, lines = (
        Atmosphere(**settings["star"]),
        listed_lines(built_in, settings).dropna(subset="log_gf"),
    )
    templates = list(filter(None, [control(grid, star)]))
    for element in settings["elements"]:
        if path := settings["synthetic"].get(element):
            spectrum = read_synthetic(path, element, settings["medium"], known_lines(built_in))
            templates.append(from_spectrum(element, *spectrum, grid))
        else:
            templates.append(from_lines(element, lines, grid, star, settings["resolution"]))
    return templates
