"""A user's columns in our units."""

from collections.abc import Mapping

import pandas as pd

from halotrace.errors import DataError
from halotrace.labels import unit_of_column
from halotrace.user_tables.table import UserTable


def in_our_units(
    stars: pd.DataFrame, table: UserTable, ours: Mapping[str, str], stated: Mapping[str, str]
) -> pd.DataFrame:
    """Convert the columns whose unit ``table`` knows. Labels need no entry in ``ours``.

    Files hold many a unit that astropy cannot read, so only one ``stated`` by the user must fit.
    """
    factors = {}
    for name in stars.columns:
        unit, wanted = table.units.get(table.find(name) or ""), unit_of_column(name, ours)
        if unit and wanted and unit != wanted:
            from astropy.units import Unit

            try:
                factors[name] = Unit(unit).to(wanted)
            except ValueError:
                if name in stated:
                    raise DataError(
                        f"'{unit}' is no unit for '{name}'. Give one that converts to {wanted}."
                    ) from None
    return stars.assign(**{name: stars[name] * factor for name, factor in factors.items()})
