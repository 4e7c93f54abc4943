"""A user's line list or synthetic spectrum, and the templates that the config asks for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from halotrace.arrays import Floats
from halotrace.cleaning.names import require_name
from halotrace.detection.templates import Template, control, from_lines, from_spectrum
from halotrace.errors import DataError
from halotrace.labels import RVS_BAND
from halotrace.lines import ATOMIC_NUMBERS, Atmosphere, air_to_vacuum
from halotrace.spectra.roles import find_wavelength
from halotrace.spectra.wavelengths import Axis, read_axis
from halotrace.tables.files import Source, reading
from halotrace.tables.formats import PathLike
from halotrace.tables.lines import known_lines
from halotrace.user_tables.table import open_table

SAME_LINE_A = 0.1


def read_moog(path: PathLike, medium: str, known: pd.DataFrame) -> pd.DataFrame:
    """The lines of elements whose strengths we can work out. ``known`` lines check the medium."""
    with reading(path):
        rows: list[tuple[object, ...]] = []
        for number, line in enumerate(Path(path).read_text(encoding="utf-8-sig").splitlines(), 1):
            fields = re.split(r"[\s,;]+", line.strip())[:4]
            try:
                wavelength, species, excitation, log_gf = map(float, fields)
            except ValueError:
                if rows and any(fields) and not line.startswith("#"):
                    raise DataError(
                        f"line {number} does not start with a wavelength, a species, an excitation "
                        "and log gf. Correct or remove it."
                    ) from None
                continue
            rows.append(
                (
                    wavelength,
                    ATOMIC_NUMBERS.get(int(species)),
                    int(species % 1 * 10 + 0.01),
                    excitation,
                    log_gf,
                )
            )
        lines = pd.DataFrame(
            rows, columns=["wavelength", "element", "ionisation", "excitation_ev", "log_gf"]
        )
        if (lines := lines[lines["element"].notna() & (lines["ionisation"] < 2)]).empty:
            raise DataError(
                f"it has no line of {', '.join(ATOMIC_NUMBERS.values())} in MOOG's format."
            )
        return lines.assign(
            wavelength=_in_vacuum(
                lines["wavelength"].to_numpy(), lines["element"].to_numpy(), medium, known
            )
        )


def read_synthetic(
    path: PathLike, element: str, medium: str, known: pd.DataFrame
) -> tuple[Floats, Floats]:
    """Vacuum wavelengths and flux, from a table with those two columns.

    ``medium`` serves if the file does not state its own.
    """
    with reading(path):
        axis, flux = _read_curve(path, "flux")
        wavelength = axis.wavelength
        if axis.medium:
            return wavelength, flux
        dips = wavelength[1:-1][(flux[1:-1] < flux[:-2]) & (flux[1:-1] < flux[2:])]
        _in_vacuum(dips, np.full(len(dips), element), medium, known)
        return air_to_vacuum(wavelength) if medium == "air" else wavelength, flux


def _in_vacuum(
    wavelength: Floats, elements: np.typing.NDArray[np.str_], medium: str, known: pd.DataFrame
) -> Floats:
    readings = {"air": air_to_vacuum(wavelength), "vacuum": wavelength}
    same_element = elements[:, None] == known["element"].to_numpy()
    matches = {
        name: int(
            np.any(
                same_element
                & (np.abs(values[:, None] - known["wavelength"].to_numpy()) < SAME_LINE_A),
                axis=0,
            ).sum()
        )
        for name, values in readings.items()
    }
    if matches[better := max(matches, key=matches.__getitem__)] > matches[medium]:
        raise DataError(
            f"{matches[better]} known lines match if its wavelengths are in {better}, and "
            f"{matches[medium]} in {medium}. Set detection.medium to '{better}'."
        )
    return readings[medium]


def listed_lines(built_in: Sequence[str], settings: Mapping[str, Any]) -> pd.DataFrame:
    """The user's line list, or else ours."""
    known = known_lines(built_in)
    return read_moog(path, settings["medium"], known) if (path := settings["line_list"]) else known


def with_abundance_lines(
    built_in: Sequence[str], settings: Mapping[str, Any], grid: Floats
) -> dict[str, Any]:
    """The training's settings, with the ``lines`` and ``responses`` that its files hold."""
    options = dict(settings)
    path = options.pop("line_list")
    lines = None
    if path:
        with reading(path):
            table = open_table(Source(path))
            lines = table.read({"wavelength": "wavelength"}, texts={"element": "element"}).dropna()
    elif np.mean((grid >= RVS_BAND[0]) & (grid <= RVS_BAND[1])) > 0.5:
        lines = known_lines(built_in)
    responses = {name: _read_response(file, grid) for name, file in settings["responses"].items()}
    return options | {"lines": lines, "responses": responses, "wavelength": grid}


def _read_response(path: str, grid: Floats) -> Floats:
    with reading(path):
        axis, response = _read_curve(path, "response")
        return np.asarray(np.interp(grid, axis.wavelength, response, left=0, right=0))


def _read_curve(path: PathLike, column: str) -> tuple[Axis, Floats]:
    """A column by rising wavelength, which is put in vacuum if the file says that it is in air."""
    table = open_table(Source(str(path)))
    name = find_wavelength(table.names) or require_name(table.names, "wavelength")
    rows = table.read({"axis": name, column: column}).dropna()
    if rows.empty:
        raise DataError(f"no row has both a wavelength and a {column}. Fill them in.")
    axis = read_axis(rows["axis"], name, table.header, table.unit(name), table.notes.get(name, ""))
    order = np.argsort(axis.wavelength)
    return replace(axis, wavelength=axis.wavelength[order]), rows[column].to_numpy()[order]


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
