"""Pericentre, apocentre and greatest height, by integration with Dormand and Prince's 8(5,3).

Several orbits advance side by side, each with its own step, so that the arithmetic vectorises
and the table look-ups overlap. No orbit's result depends on its neighbours.

The forces are bicubic patches in R^2 + SOFTENING and z^2 + SOFTENING. Cells split each power of
two into 2^BITS equal parts, so a float's own exponent and leading bits are the cell's index, and
its other bits the place within the cell. No logarithm is needed.

The table and the integrator share this file because numba freezes these constants into its cached
machine code, and watches no other file for changes.
"""

from typing import NamedTuple

import numpy as np
from scipy.integrate import DOP853
from scipy.interpolate import CubicSpline

from halotrace.arrays import Floats
from halotrace.compiled import compiled
from halotrace.orbits.potential import GYR, Potential
from halotrace.parallel import blocks, map_threads

BITS = 3
LOWEST_POWER = -16
HIGHEST_POWER = 25
SOFTENING = 2.0**LOWEST_POWER
CELLS = (HIGHEST_POWER - LOWEST_POWER) << BITS

TOLERANCE = 1e-7
LANES = 32
FIRST_STEP = 1e-5
MAX_STEPS_PER_GYR = 50_000
OVERTIME = 100.0
"""An orbit that has yet to turn at both ends goes on for up to this many times the duration."""
PERICENTRE = 1
APOCENTRE = 2
BOTH_ENDS = PERICENTRE | APOCENTRE
_SHIFT = 52 - BITS
_FIRST_CELL = (1023 + LOWEST_POWER) << BITS


def force_table(potential: Potential) -> Floats:
    """(CELLS^2, 32) coefficients of the stiffness in R and in z, times the coordinates' sum.

    That product is nearly the circular speed squared, so it is far smoother than the force.
    The last axis runs over the power in R, the power in z (both falling), and the two forces.
    """
    index = np.arange(CELLS + 1)
    edges = SOFTENING * 2.0 ** (index >> BITS) * (1 + index % 2**BITS / 2**BITS)
    lengths = np.sqrt(np.maximum(edges - SOFTENING, 1e-8))
    smooth = np.stack(potential.stiffness(lengths, lengths), axis=-1)
    smooth *= (edges[:, None] + edges)[..., None]
    to_unit_cell = np.diff(edges) ** np.arange(3, -1, -1)[:, None]
    along_z = CubicSpline(edges, smooth, axis=1).c * to_unit_cell[..., None, None]
    both = CubicSpline(edges, along_z, axis=2).c * to_unit_cell[..., None, None, None]
    return np.ascontiguousarray(both.transpose(1, 3, 0, 2, 4), np.float32).reshape(CELLS**2, 32)


class Tableau(NamedTuple):
    """A Runge-Kutta method for x'' = a(x). The last stage is the end of the step."""

    nodes: Floats
    position: Floats
    velocity: Floats
    position_error: Floats
    velocity_error: Floats


class Lanes(NamedTuple):
    """The last axis of each array is the lane."""

    x: Floats
    v: Floats
    accelerations: Floats
    step: Floats
    new_x: Floats
    new_v: Floats
    error: Floats
    scratch: Floats


def integrate(table: Floats, states: Floats, gyr: float) -> Floats:
    """(orbits, 3): peri, apo and zmax of bound ``states``; NaN where the integration gave up."""
    stages = np.zeros((DOP853.n_stages + 1,) * 2)
    stages[:-1, :-1] = DOP853.A
    stages[-1, :-1] = DOP853.B
    tableau = Tableau(
        stages.sum(axis=1), stages @ stages, stages[-1], DOP853.E5 @ stages, DOP853.E5
    )
    parts = map_threads(
        lambda rows: _integrate(table, tableau, np.ascontiguousarray(states[rows]), gyr * GYR),
        blocks(len(states), 1024),
    )
    return np.concatenate([np.empty((0, 3)), *parts])


@compiled
def _accelerate(table: Floats, x: Floats, out: Floats, scratch: Floats) -> None:
    for lane in range(LANES):
        scratch[0, lane] = x[0, lane] ** 2 + x[1, lane] ** 2 + SOFTENING
        scratch[1, lane] = x[2, lane] ** 2 + SOFTENING
    bits = scratch.view(np.int64)
    for lane in range(LANES):
        row = min(max((bits[0, lane] >> _SHIFT) - _FIRST_CELL, 0), CELLS - 1)
        column = min(max((bits[1, lane] >> _SHIFT) - _FIRST_CELL, 0), CELLS - 1)
        cell = np.uint64(row * CELLS + column)
        s = np.float32((bits[0, lane] & ((1 << _SHIFT) - 1)) * 0.5**_SHIFT)
        t = np.float32((bits[1, lane] & ((1 << _SHIFT) - 1)) * 0.5**_SHIFT)
        radial = vertical = np.float32(0)
        for k in range(0, 8, 2):
            radial = radial * t + _cubic(table, cell, k, s)
            vertical = vertical * t + _cubic(table, cell, k + 1, s)
        scale = -1 / (scratch[0, lane] + scratch[1, lane])
        out[0, lane] = radial * scale * x[0, lane]
        out[1, lane] = radial * scale * x[1, lane]
        out[2, lane] = vertical * scale * x[2, lane]


@compiled
def _cubic(table: Floats, cell: np.uint64, k: int, s: np.float32) -> np.float32:
    value: np.float32 = (table[cell, k] * s + table[cell, k + 8]) * s + table[cell, k + 16]
    return np.float32(value * s + table[cell, k + 24])


@compiled
def _weighted_sum(weights: Floats, count: int, accelerations: Floats, out: Floats) -> None:
    terms = accelerations.reshape(-1, out.size)
    total = out.reshape(-1)
    for k in range(len(total)):
        total[k] = 0.0
    for stage in range(count):
        weight = weights[stage]
        if weight != 0:
            for k in range(len(total)):
                total[k] += weight * terms[stage, k]


@compiled
def _try_steps(table: Floats, tableau: Tableau, lanes: Lanes) -> None:
    """Fill in each lane's new state, and its error squared in units of the tolerance."""
    x, v, accelerations, step, new_x, new_v, error, scratch = lanes
    stages = len(tableau.nodes)
    for stage in range(1, stages):
        _weighted_sum(tableau.position[stage], stage, accelerations, new_x)
        node = tableau.nodes[stage]
        for axis in range(3):
            for lane in range(LANES):
                drift = node * v[axis, lane] + step[lane] * new_x[axis, lane]
                new_x[axis, lane] = x[axis, lane] + step[lane] * drift
        _accelerate(table, new_x, accelerations[stage], scratch)
    _weighted_sum(tableau.position_error, stages, accelerations, scratch)
    for lane in range(LANES):
        error[lane] = step[lane] ** 4 * _dot(scratch, scratch, lane) / (_dot(x, x, lane) + 1e-6)
    _weighted_sum(tableau.velocity_error, stages, accelerations, scratch)
    for lane in range(LANES):
        error[lane] += step[lane] ** 2 * _dot(scratch, scratch, lane) / (_dot(v, v, lane) + 100)
        error[lane] /= TOLERANCE**2
    _weighted_sum(tableau.velocity, stages, accelerations, new_v)
    for axis in range(3):
        for lane in range(LANES):
            new_v[axis, lane] = v[axis, lane] + step[lane] * new_v[axis, lane]


@compiled
def _dot(a: Floats, b: Floats, lane: int) -> float:
    return float(a[0, lane] * b[0, lane] + a[1, lane] * b[1, lane] + a[2, lane] * b[2, lane])


@compiled
def _turning_value(
    h: float, start: tuple[float, float, float], end: tuple[float, float, float]
) -> float:
    """The extreme of the quintic with this value, slope and curvature at each end of a step."""
    c0 = start[0]
    c1 = h * start[1]
    c2 = h * h * start[2] / 2
    # What the parabola from the start misses at the end fixes the three higher coefficients.
    gap = end[0] - c0 - c1 - c2
    tilt = h * end[1] - c1 - 2 * c2
    bend = h * h * end[2] - 2 * c2
    c3 = 10 * gap - 4 * tilt + bend / 2
    c4 = 7 * tilt - 15 * gap - bend
    c5 = 6 * gap - 3 * tilt + bend / 2
    # Newton's method, from where a straight line between the two slopes is zero.
    t = start[1] / (start[1] - end[1])
    for _ in range(3):
        slope = c1 + t * (2 * c2 + t * (3 * c3 + t * (4 * c4 + t * 5 * c5)))
        curvature = 2 * c2 + t * (6 * c3 + t * (12 * c4 + t * 20 * c5))
        if curvature != 0:
            t = min(max(t - slope / curvature, 0.0), 1.0)
    return c0 + t * (c1 + t * (c2 + t * (c3 + t * (c4 + t * c5))))


@compiled
def _accept(lanes: Lanes, lane: int, extremes: Floats) -> int:
    """Take the lane's step, widening its least r^2, greatest r^2 and greatest |z|.

    Returns ``PERICENTRE`` or ``APOCENTRE`` if the step passed one, and otherwise 0.
    """
    x, v, a = lanes.x, lanes.v, lanes.accelerations[0]
    new_x, new_v, new_a = lanes.new_x, lanes.new_v, lanes.accelerations[-1]
    h = lanes.step[lane]
    r2 = _dot(new_x, new_x, lane)
    # The rate of change of r^2, at both ends of the step.
    before = 2 * _dot(x, v, lane)
    after = 2 * _dot(new_x, new_v, lane)
    turned = 0
    if before * after < 0:
        start = (_dot(x, x, lane), before, 2 * (_dot(v, v, lane) + _dot(x, a, lane)))
        end = (r2, after, 2 * (_dot(new_v, new_v, lane) + _dot(new_x, new_a, lane)))
        r2 = max(_turning_value(h, start, end), 0.0)
        turned = PERICENTRE if before < 0 else APOCENTRE
    z = new_x[2, lane]
    if v[2, lane] * new_v[2, lane] < 0:
        z = _turning_value(
            h, (x[2, lane], v[2, lane], a[2, lane]), (z, new_v[2, lane], new_a[2, lane])
        )
    extremes[0] = min(extremes[0], r2)
    extremes[1] = max(extremes[1], r2)
    extremes[2] = max(extremes[2], abs(z))
    for axis in range(3):
        x[axis, lane] = new_x[axis, lane]
        v[axis, lane] = new_v[axis, lane]
        a[axis, lane] = new_a[axis, lane]
    return turned


@compiled
def _integrate(table: Floats, tableau: Tableau, states: Floats, duration: float) -> Floats:
    # Each on its own: numba forgets that arrays unpacked from one are contiguous.
    x = np.ones((3, LANES))
    v = np.ones((3, LANES))
    new_x = np.ones((3, LANES))
    new_v = np.ones((3, LANES))
    scratch = np.ones((3, LANES))
    step = np.zeros(LANES)
    error = np.zeros(LANES)
    time = np.zeros(LANES)
    accelerations = np.zeros((len(tableau.nodes), 3, LANES))
    lanes = Lanes(x, v, accelerations, step, new_x, new_v, error, scratch)
    # For each lane: its orbit (-1 for none), the ends that it has turned at, and its steps so far.
    orbit, turns, steps = np.full((3, LANES), -1)
    extremes = np.empty((len(states), 3))
    started = finished = 0
    while finished < len(states):
        for lane in range(LANES):
            if orbit[lane] < 0 and started < len(states):
                # A first step of zero length fills in the acceleration.
                x[:, lane] = states[started, :3]
                v[:, lane] = states[started, 3:]
                accelerations[0, :, lane] = 0
                extremes[started] = np.inf, 0.0, 0.0
                orbit[lane] = started
                turns[lane] = 0
                steps[lane] = 0
                time[lane] = 0.0
                started += 1
        _try_steps(table, tableau, lanes)
        for lane in range(LANES):
            if orbit[lane] < 0:
                continue
            steps[lane] += 1
            if error[lane] <= 1:
                turns[lane] |= _accept(lanes, lane, extremes[orbit[lane]])
                time[lane] += step[lane]
            # The error is a square, so this is its eighth root, as the method's order asks.
            growth = 0.8 / np.sqrt(np.sqrt(np.sqrt(np.sqrt(error[lane] + 1e-30))))
            if steps[lane] == 1:
                step[lane] = max(step[lane], FIRST_STEP)
            step[lane] *= min(max(growth, 0.2), 4.0)
            end = duration if turns[lane] == BOTH_ENDS else OVERTIME * duration
            gave_up = steps[lane] > MAX_STEPS_PER_GYR * max(duration, 10) or np.isnan(error[lane])
            if gave_up or time[lane] >= end * (1 - 1e-12):
                # Beyond 100 kpc, an orbit that has not turned may not have shown its extremes.
                if gave_up or (turns[lane] != BOTH_ENDS and extremes[orbit[lane], 1] > 1e4):
                    extremes[orbit[lane]] = np.nan
                orbit[lane] = -1
                step[lane] = 0.0
                finished += 1
            else:
                step[lane] = min(step[lane], end - time[lane])
    extremes[:, :2] = np.sqrt(extremes[:, :2])
    return extremes
