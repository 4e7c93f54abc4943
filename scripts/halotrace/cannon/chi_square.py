"""Equation 5 as a polynomial in the labels, so that a fit never has to touch a pixel.

With an extra variable x0 = 1, chi-square is a homogeneous polynomial of degree n in
x = (1, labels). Its Hessian H is then all that has to be evaluated: by Euler's theorem the
gradient is H x / (n - 1), and the value is x H x / (n (n - 1)).
"""

from typing import NamedTuple

import numpy as np

from halotrace.arrays import Floats, Ints
from halotrace.cannon.polynomial import distinct, products
from halotrace.errors import ConfigError

MAX_KERNEL_BYTES = 5 * 2**28
"""Enough for 25 labels at 14,000 pixels, and little enough for a job of 2 GB."""


class HessianPlan(NamedTuple):
    """How a polynomial's coefficients become a table that, times a basis, gives its Hessian.

    Row r of the table is the entry (``first[r]``, ``second[r]``). Column c belongs to the
    monomial whose variables are ``basis[c]``. The flat table at ``target[k]`` is ``factor[k]``
    times coefficient ``source[k]``. The first ``data_entries`` of these are all that depend
    on the flux.
    """

    degree: int
    first: Ints
    second: Ints
    basis: Ints
    target: Ints
    source: Ints
    factor: Floats
    data_entries: int


def plan_hessian(powers: Ints) -> HessianPlan:
    """The plan for the square of a polynomial with these terms."""
    monomials, _ = products(powers)
    totals = monomials.sum(axis=1)
    degree = int(totals.max())
    monomials = np.column_stack([degree - totals, monomials])
    first, second = np.tril_indices(monomials.shape[1])
    factors = monomials[:, first] * (monomials[:, second] - (first == second))
    source, row = np.nonzero(factors)
    unit = np.eye(monomials.shape[1], dtype=monomials.dtype)
    basis, column = distinct(monomials[source] - unit[first[row]] - unit[second[row]])
    variables = np.array([np.repeat(np.arange(len(term)), term) for term in basis])
    # Whole SIMD registers: the spare columns of the table stay zero.
    variables = np.pad(variables, [(0, -len(basis) % 16), (0, 0)])
    return HessianPlan(
        degree,
        first.astype(np.uint32),
        second.astype(np.uint32),
        variables.astype(np.uint32),
        (row * len(variables) + column).astype(np.uint32),
        source.astype(np.uint32),
        factors[source, row].astype(float),
        int(np.sum(source < len(powers))),
    )


def require_tractable(powers: Ints, pixels: int) -> None:
    """Refuse a model whose ``squared_model`` would be too large."""
    size = 4 * len(products(powers)[0]) * pixels
    if size > MAX_KERNEL_BYTES:
        raise ConfigError(
            f"Inference with {len(powers)} terms and {pixels} pixels needs a table of "
            f"{size / 2**30:.2f} GiB, and the limit is {MAX_KERNEL_BYTES / 2**30:.2f} GiB. "
            "Use fewer labels, terms or pixels."
        )


def squared_model(theta: Floats, powers: Ints, dtype: type = np.float32) -> Floats:
    """The square of every pixel's polynomial, as (products, pixels).

    A star's pixel weights times this are the coefficients of its sum of w m^2.
    """
    monomials, pairs = products(powers)
    pixels = theta.shape[1]
    theta = theta.astype(dtype)
    kernel: Floats = np.zeros((len(monomials), pixels), dtype=dtype)
    for term, places in enumerate(pairs):
        kernel[places[:term]] += 2 * theta[term] * theta[:term]
        kernel[places[term]] += theta[term] ** 2
    return kernel
