"""A user's lines and synthetic responses, put in terms of the pixels and the labels."""

import logging
import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.errors import DataError, suggest
from halotrace.labels import describe_label

ALPHA_ELEMENTS = ["O", "Mg", "Si", "S", "Ca", "Ti"]

log = logging.getLogger("halotrace")


def lines_in_pixels(lines: pd.DataFrame, names: Sequence[str], wavelength: Floats) -> list[Floats]:
    """For each abundance in ``names``, where its element's ``lines`` fall among the pixels."""
    if np.isnan(wavelength).any():
        raise DataError("A line list needs the spectra's wavelengths. Give wavelength as well.")
    inside = lines["wavelength"].between(wavelength.min(), wavelength.max())
    if len(lines) and not inside.any():
        raise DataError(
            f"The listed lines run from {lines['wavelength'].min():g} to "
            f"{lines['wavelength'].max():g}, and the spectra from {wavelength.min():g} to "
            f"{wavelength.max():g}. Give both in vacuum Angstrom."
        )
    lines = lines[inside]
    order = np.argsort(wavelength)
    places = np.interp(lines["wavelength"].to_numpy(dtype=float), wavelength[order], order)
    symbols = np.array([_symbol(species) for species in lines["element"]], dtype=str)
    listed = []
    for name in names:
        element = describe_label(name).element
        listed.append(places[np.isin(symbols, ALPHA_ELEMENTS if element == "Alpha" else element)])
        if not listed[-1].size:
            log.warning("The line list has no line of %s in these spectra.", element)
    return listed


def responses_by_column(
    responses: Mapping[str, Floats], names: Sequence[str], pixels: int
) -> dict[int, Floats]:
    """The responses, whose keys are elements or labels, by their place in ``names``."""
    columns = {describe_label(name).element: place for place, name in enumerate(names)}
    columns |= {name: place for place, name in enumerate(names)}
    found = {}
    for key, values in responses.items():
        if key not in columns:
            raise DataError(
                f"There is a response for '{key}', which has no abundance label. "
                f"{suggest(key, list(columns))}"
            )
        response = np.nan_to_num(np.asarray(values, dtype=float), posinf=0, neginf=0)
        if response.shape != (pixels,) or not response.any():
            raise DataError(
                f"The response of '{key}' is empty, or does not have {pixels} pixels. Give the "
                "change in normalised flux, at each pixel of the spectra, as the element is raised."
            )
        found[columns[key]] = response
    return found


def _symbol(species: object) -> str:
    """Ca from ``Ca``, ``CA``, ``Ca II``, ``CaII`` or ``ca_2``; but Si from ``SI``."""
    word = re.split(r"[^A-Za-z]", str(species).strip())[0]
    return word[:2].capitalize() if len(word) <= 2 else word[:2].rstrip("I").capitalize()
