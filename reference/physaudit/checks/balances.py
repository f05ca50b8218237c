"""Each kind of law of motion, as equations that should balance along a recording."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from physaudit.checks.averaging import MEASURABLE, RESOLUTION, Motion
from physaudit.checks.spread import centred, partners, rms, term
from physaudit.fitness.formal import along, any_motion
from physaudit.fitness.residuals import euler_lagrange, hamilton_p, hamilton_q
from physaudit.formula.calculus import derivative
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import Formula, Symbol, symbols, total
from physaudit.mechanics.system import mass_matrix, solve
from physaudit.mechanics.trajectory import Array, Pairs, Trajectory

OWN_BIAS = 0.5
"""The rival's coarser knots distort even a second derivative over three times as much as ours, so
ours do by less than this share of the difference."""
PROBED_ROWS = 100
MINOR = 0.1
"""A term that varies less than this share of another is not what balances it."""
OFF_ORBIT = 1.5
"""Mixing rows may make a term seem this much larger than it is along the orbit."""
DRAG_POWERS = (0, 1, 2)
"""Friction may grow as these powers of the speed: dry, viscous, and turbulent."""


@dataclass(frozen=True)
class Drag:
    """How friction would show in a residual, in each window."""

    shapes: Array
    """One row for each of DRAG_POWERS. Friction is a sum of them with no negative weight."""
    rates: Array
    """For each: the share of the energy that a weight of 1 takes in unit time."""


@dataclass(frozen=True)
class Balance:
    """One equation, in each window: `measured` should equal `expected`."""

    names: tuple[str, str]
    measured: Array
    expected: Array
    noises: Array
    """One row for each draw: how much the noise changes the residual."""
    distortion: Array
    """How much of it the smoothing may have caused."""
    scale: Array
    """Its RMS over any windows is how much the equation's terms vary there."""
    drag: Drag | None

    @property
    def residual(self) -> Array:
        return self.measured - self.expected


@lru_cache(maxsize=4)
def residuals(
    law: Formula, kind: str, variables: tuple[str, ...], pairs: Pairs
) -> dict[str, Formula]:
    """For each variable z whose rate the law predicts: z' less that prediction.

    The Euler-Lagrange equations are solved for the accelerations. That makes them blind to scale
    and gauge, and a nearly singular mass matrix cannot pass by obeying one equation twice.
    """
    f = along(law, any_motion(*variables))
    if kind == "lagrangian":
        solved = solve(mass_matrix(law, pairs), [euler_lagrange(f, q, v) for q, v in pairs])
        return {v: residual for (_, v), residual in zip(pairs, solved, strict=True)}
    return {q: -hamilton_q(f, q, p) for q, p in pairs} | {p: hamilton_p(f, q, p) for q, p in pairs}


def with_rates(rows: Trajectory, constants: Mapping[str, float]) -> dict[str, Array]:
    """The values of all symbols in a residual."""
    rates = {symbols(rate)[0]: rows.rates[z] for z, rate in any_motion(*rows.rates).items()}
    return {**rows.values, **rates, **{name: np.array(c) for name, c in constants.items()}}


def balances(
    law: Formula, kind: str, motion: Motion, constants: Mapping[str, float]
) -> list[Balance]:
    if kind == "conserved":
        return [_level(law, motion, constants)]
    equations = residuals(law, kind, tuple(motion.rows.rates), motion.rows.pairs)
    return [_rate(z, residual, motion, constants) for z, residual in equations.items()]


def _with_noise(
    formula: Formula,
    motion: Motion,
    constants: Mapping[str, float],
    average: Callable[[Array], Array],
) -> tuple[Array, Array, Array]:
    """A formula's average in each window, and the changes that the draws and the rival make."""
    value = evaluate_floats(formula, with_rates(motion.rows, constants))
    others = (with_rates(rows, constants) for rows in (*motion.draws, motion.rival))
    changes = [average(np.nan_to_num(evaluate_floats(formula, other) - value)) for other in others]
    return average(value), np.array(changes[:-1]), OWN_BIAS * changes[-1]


def _rate(z: str, residual: Formula, motion: Motion, constants: Mapping[str, float]) -> Balance:
    """The measured rate of one variable against the predicted one.

    A motion of less than a cycle, such as a fall, has no period to set the width of a window, and
    a slight distortion of the ruler is a large one of the rate. So there the rates are integrated.
    """
    value, integrated = motion.rows.values[z], motion.cycles < 1

    def average(rate: Array) -> Array:
        return motion.swing(motion.integral(rate)) if integrated else motion.windows.average(rate)

    misfit, noises, distortion = _with_noise(residual, motion, constants, average)
    measured = average(motion.rows.rates[z])
    scale = max(measured, measured - misfit, key=rms)
    drag = None
    if z in dict(motion.rows.pairs).values():
        # A steady velocity has no rate to compare an error with, but may not be lost on the way.
        scale = max(scale, average(abs(value)) / motion.durations.max(), key=rms)
        speed = abs(value) / (rms(value) or 1)
        forces = [np.sign(value) * speed**n for n in DRAG_POWERS]
        rates = np.mean(np.array(forces) * value, axis=1) / (rms(value) ** 2 or 1)
        drag = Drag(-np.array([average(force) for force in forces]), rates)
    if _is_rounded_away(z, residual, motion, constants):
        misfit = misfit * np.nan
    names = f"{z} less its mean" if integrated else f"d{z}/dt", "predicted"
    return Balance(names, measured, measured - misfit, noises, distortion, scale, drag)


def _is_rounded_away(
    z: str, residual: Formula, motion: Motion, constants: Mapping[str, float]
) -> bool:
    """A huge total derivative cancels only on paper. In floats it may take the rate of z along."""
    rows = motion.rows[:: 1 + len(motion.rows) // PROBED_ROWS]
    before = evaluate_floats(residual, with_rates(rows, constants))
    step = rms(rows.rates[z]) + rms(before) + rms(rows.values[z]) / motion.durations.max()
    nudged = replace(rows, rates={**rows.rates, z: rows.rates[z] + step})
    change = evaluate_floats(residual, with_rates(nudged, constants)) - before
    return bool(rms(change - step) > step / 1000)


def _level(law: Formula, motion: Motion, constants: Mapping[str, float]) -> Balance:
    """The formula itself against its mean, so that nothing is differentiated."""
    windows, values = motion.windows, with_rates(motion.rows, constants)
    swing, columns = motion.swing, [z for z in symbols(law) if z in motion.rows.values]
    measured, noises, distortion = _with_noise(law, motion, constants, swing)
    velocities = [v for _, v in motion.rows.pairs if v in symbols(law)]
    # Σ v ∂f/∂v is twice the kinetic part of an energy, and all of a momentum.
    kinetic = evaluate_floats(total(Symbol(v) * derivative(law, v) for v in velocities), values)
    kinetic = np.nan_to_num(kinetic)
    floor = MEASURABLE * (rms(noises) + RESOLUTION * rms(kinetic))
    scale = _largest_term(law, motion, values, velocities, floor)
    moving = [z for z in columns if z in motion.time_scales or motion.time_scale(z)]
    steady = bool(velocities) and (rms(scale) <= floor or set(velocities).isdisjoint(moving))
    scale = kinetic if steady else scale  # a steady momentum is measured against its own size
    if not (moving or steady) or rms(scale) < RESOLUTION * rms(evaluate_floats(law, values)):
        scale = np.zeros_like(scale)  # what varies is noise, or rounding

    drag = None
    if (size := np.mean(abs(kinetic))) and not any(map(motion.is_clock, symbols(law))):
        powers = [np.sign(kinetic) * abs(kinetic / size) ** ((n + 1) / 2) for n in DRAG_POWERS]
        shapes = -np.array([swing(motion.integral(power)) for power in powers])
        drag = Drag(shapes, np.mean(np.abs(powers), axis=1) / size)
    scale = np.sqrt(windows.average(scale**2))
    names = "formula less its mean", "zero"
    return Balance(names, measured, np.zeros_like(measured), noises, distortion, scale, drag)


def _largest_term(
    law: Formula, motion: Motion, values: Mapping[str, Array], velocities: list[str], floor: float
) -> Array:
    """The term in one velocity or, with none, in one variable, that varies most.

    On a nearly round orbit, vx² and vy² vary a lot, but a wrong potential shows only against
    the small variation of their sum. So that sum counts if a term in the positions balances it.
    """
    others = partners(motion.stretch)
    rest = [z for z in symbols(law) if z in motion.rows.values and z not in velocities]

    def own_term(z: str) -> Array:
        # Mixed rows leave the orbit, where a steep formula is huge. The work done by z does not.
        power = evaluate_floats(derivative(law, z), values) * motion.rows.rates[z]
        work = centred(motion.integral(np.nan_to_num(power)), motion.stretch)
        return min(term(law, values, [z], others), OFF_ORBIT * work, key=rms)

    largest = max(map(own_term, velocities or rest), key=rms)
    if len(velocities) > 1 and rest:
        kinetic, potential = (term(law, values, names, others) for names in (velocities, rest))
        if rms(kinetic) > floor and rms(potential) > MINOR * rms(kinetic):
            return min(kinetic, largest, key=rms)
    return largest
