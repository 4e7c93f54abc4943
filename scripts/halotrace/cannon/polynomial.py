"""Monomials in the labels, held as rows of integer powers, one column per label."""

import re
from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import comb
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from halotrace.arrays import Floats, Ints
from halotrace.errors import ConfigError, suggest

MAX_TERMS = 500


def choose_powers(names: Sequence[str], order: int, terms: Sequence[str] | None) -> Ints:
    count = comb(len(names) + order, order) if terms is None else len(terms)
    if count > MAX_TERMS:
        raise ConfigError(
            f"The model would have {count} terms, and the limit is {MAX_TERMS}. "
            "Use fewer labels or a lower order, or list the terms."
        )
    powers = complete_powers(len(names), order) if terms is None else parse_terms(terms, names)
    for name, column in zip(names, powers.T, strict=True):
        if not column.any():
            raise ConfigError(f"No term uses the label '{name}'. Add one, or drop the label.")
    return powers


def complete_powers(label_count: int, order: int) -> Ints:
    """Every monomial up to ``order``, the constant first."""
    terms = combinations_with_replacement(range(label_count + 1), order)
    return np.array([np.bincount(term, minlength=label_count + 1)[1:] for term in terms])


def parse_terms(terms: Sequence[str], names: Sequence[str]) -> Ints:
    """Powers for terms such as ``Teff^2*logg``. The constant is always there, and first."""
    rows = [(0,) * len(names)]
    for term in terms:
        powers = dict.fromkeys(names, 0)
        for factor in re.split(r"(?<!\*)\*(?!\*)", term):
            name, power = _parse_factor(factor.strip())
            if name in powers:
                powers[name] += power
            elif name != "1":
                raise ConfigError(
                    f"The term '{term}' uses '{name}', which is not a label. {suggest(name, names)}"
                )
        rows.append(tuple(powers.values()))
    return np.array(list(dict.fromkeys(rows)))


def _parse_factor(factor: str) -> tuple[str, int]:
    if raised := re.fullmatch(r"(.+?)\s*(?:\^|\*\*)\s*(\d)", factor):
        return raised[1], int(raised[2])
    return factor, 1


def evaluate(powers: Ints, points: Floats) -> Floats:
    """Each monomial at each point: (points, labels) to (points, monomials)."""
    values = np.ones((len(powers), len(points)))
    for column, label in zip(powers.T, points.T, strict=True):
        for power in range(1, column.max() + 1):
            values[column >= power] *= label
    return values.T


def distinct(powers: Ints) -> tuple[Ints, Ints]:
    """The distinct monomials in order of first appearance, and each row's place among them."""
    places: dict[bytes, int] = {}
    place = np.array([places.setdefault(row.tobytes(), len(places)) for row in powers])
    return powers[np.unique(place, return_index=True)[1]], place


def products(powers: Ints) -> tuple[Ints, Ints]:
    """The distinct products of two terms, and the (terms, terms) index of each pair's product.

    Since the first term is the constant, the terms themselves are the first products.
    """
    count = len(powers)
    monomials, place = distinct((powers[:, None] + powers).reshape(count**2, -1))
    return monomials, place.reshape(count, count)


class Derivatives:
    """First and second derivatives of any polynomials that have these terms."""

    def __init__(self, powers: Ints) -> None:
        size = powers.shape[1]
        unit = np.eye(size, dtype=powers.dtype)
        once = powers[:, None] - unit
        twice = (once[:, :, None] - unit).reshape(len(powers), size**2, size)
        factors = np.hstack([powers, (powers[:, :, None] * once).reshape(len(powers), -1)])
        self._term, slot = np.nonzero(factors)
        lowered = np.concatenate([once, twice], axis=1)[self._term, slot]
        self._basis, self._place = distinct(lowered)
        entries: Any = (factors[self._term, slot].astype(float), (slot, np.arange(len(slot))))
        self._collect: Any = csr_array(entries, shape=(int(size + size**2), len(slot)))

    def of(self, coefficients: Floats, points: Floats) -> tuple[Floats, Floats]:
        """Gradients and Hessians, for one polynomial and one point in each row."""
        size = points.shape[1]
        parts = coefficients.T[self._term] * evaluate(self._basis, points).T[self._place]
        both = (self._collect @ parts).T
        return both[:, :size], both[:, size:].reshape(-1, size, size)
