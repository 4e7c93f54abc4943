"""Reading the first rows of each input with its own reader, for the check before a run."""

from collections.abc import Callable, Collection, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from halotrace.arrays import Floats
from halotrace.cannon.chi_square import require_tractable
from halotrace.cannon.polynomial import choose_powers
from halotrace.errors import DataError
from halotrace.spectra.collection import require_same_grid
from halotrace.spectra.exposures import iter_exposures
from halotrace.spectra.preparation import Grid
from halotrace.spectra.read import iter_spectra
from halotrace.surveys.apogee import read_apogee
from halotrace.surveys.gaia import read_astrometry, read_parent, read_positions
from halotrace.surveys.gaia_eso import read_gaia_eso, read_solar_scale
from halotrace.surveys.gspspec import read_gspspec
from halotrace.surveys.lists import read_ids
from halotrace.surveys.mapped import read_mapped
from halotrace.surveys.members import read_boxes, read_clusters, read_streams
from halotrace.surveys.reference import Reference, read_reference
from halotrace.tables.arrays import read_arrays
from halotrace.tables.files import reading
from halotrace.user_tables.columns import first_rows_only
from halotrace.workflow.plan import Plan
from halotrace.workflow.sources import named_files

Trial = Callable[[], object]
WHOLE_BYTES = 5 * 10**6


def table_trials(plan: Plan, files: Collection[str]) -> Iterator[Trial]:
    """For those of the config's tables that are among ``files``, and exist."""
    config = plan.config
    readers: dict[str, Callable[[str], object]] = {
        "inputs.reference": partial(_reference, plan),
        "inputs.astrometry": partial(
            read_astrometry, **config.tables.astrometry.model_dump(exclude={"match_years"})
        ),
        "inputs.parent": read_parent,
        "inputs.positions": read_positions,
        "inputs.model": read_arrays,
        "inputs.clusters": partial(read_clusters, min_membership=0),
        "inputs.apogee": read_apogee,
        "inputs.gaia_eso": partial(read_gaia_eso, solar={"Mg": 0.0}),
        "inputs.gaia_eso_astrometry": read_astrometry,
        "inputs.gspspec": read_gspspec,
        "gse.members": partial(read_ids, kind=plan.id_kind("members")),
        "gse.apogee": read_ids,
        "halo.streams": partial(read_streams, kind=plan.id_kind("streams")),
        "halo.boxes": read_boxes,
        "halo.solar_scale": read_solar_scale,
    }
    for name, sample in config.samples.items():
        mapping = sample.model_dump(include={"id", "columns", "text_columns", "units"})
        readers[f"samples.{name}.file"] = partial(read_mapped, **mapping)
    for key, file in named_files(config).items():
        if key in readers and file in files and Path(file).exists():
            yield partial(_briefly, readers[key], file)


def spectra_trials(plan: Plan, files: Collection[str]) -> Iterator[Trial]:
    """The first spectrum of each collection that has any of ``files``: its grid, and the limits."""
    grids: dict[str, Floats] = {}
    inputs = plan.config.inputs

    def read_first(collection: str, file: str) -> None:
        preparation = plan.config.preparation
        if preparation.grid:
            list(islice(iter_exposures([file], preparation.of_collection(collection)), 1))
            grids[file] = Grid.from_ranges(preparation.grid).wavelength
        else:
            grids.update((file, batch.wavelength) for batch in islice(iter_spectra(file), 1))

    def compare() -> None:
        if inputs.model:
            grids[inputs.model] = read_arrays(inputs.model)[0]["wavelength"]
        for file in list(grids)[:-1]:
            last = list(grids)[-1]
            with reading(file):
                require_same_grid(grids[file], grids[last], last)

    def fit_limits() -> None:
        if grids and inputs.reference and not inputs.model and Path(inputs.reference).exists():
            try:
                with first_rows_only():
                    names = _reference(plan, inputs.reference).names
            except DataError:
                return  # The table's own trial reports it.
            powers = choose_powers(names, plan.config.cannon.order, plan.config.cannon.terms)
            require_tractable(powers, max(map(np.size, grids.values())))

    for collection, parts in plan.parts.items():
        every = (file for part in parts.by_number.values() for file in part.files)
        if first := next((file for file in every if file in files), None):
            yield partial(read_first, collection, first)
    yield from (compare, fit_limits)


def _reference(plan: Plan, file: str) -> Reference:
    config = plan.config
    mapping = config.tables.reference.model_dump(exclude={"match_years"})
    return read_reference(
        file,
        config.cannon.labels,
        format=config.inputs.reference_format,
        cut_columns=list(config.cuts.ranges),
        **mapping,
    )


def _briefly(read: Callable[[str], object], file: str) -> None:
    """A small table is read whole, which also shows the faults that only all its rows do."""
    with nullcontext() if Path(file).stat().st_size < WHOLE_BYTES else first_rows_only():
        read(file)
