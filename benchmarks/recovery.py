"""Whether a formula is a known law: the true structure with close constants, not just low error."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import count
from typing import Any

import numpy as np

from physaudit.formula.arithmetic import TREES
from physaudit.formula.calculus import value_and_gradient
from physaudit.formula.floats import FLOATS, evaluate_floats
from physaudit.formula.tree import Formula, Number, Power, Symbol
from physaudit.mechanics.trajectory import Array

TOLERANCE = 0.05
"""How far a constant may be from its true value, as a share of it."""
NEGLIGIBLE = 1e-4
"""Or how little its error may change the predictions: this forgives a leftover like `+ 1e-7`."""
EXACT = 1e-9


@dataclass(frozen=True)
class Problem:
    name: str
    law: Formula
    ranges: Mapping[str, tuple[float, float]]

    def inputs(self, rng: np.random.Generator, rows: int, widen: float = 0) -> dict[str, Array]:
        """Uniform in the ranges, whose upper ends move out by `widen` times their width."""
        return {x: rng.uniform(a, b + widen * (b - a), rows) for x, (a, b) in self.ranges.items()}

    def sample(self, seed: int, rows: int, noise: float) -> tuple[dict[str, Array], Array]:
        """Inputs and target. The noise is Gaussian, as a share of the target's root mean square."""
        rng = np.random.default_rng(seed)
        inputs = self.inputs(rng, rows)
        clean = evaluate_floats(self.law, inputs)
        return inputs, clean + rng.normal(0, noise * _rms(clean), rows)


def recovers(formula: Formula, problem: Problem, forgive_intercept: bool = False) -> bool:
    """True if moving each constant within tolerance makes the formula equal to the law.

    The constants are refitted to noise-free values. Equality is then tested outside the ranges too,
    where a merely good approximation comes apart. Operon adds an intercept to every formula; with
    `forgive_intercept`, any constant that merely shifts the predictions may be off by any amount.
    """
    starts: dict[str, float] = {}
    template = _with_symbols(formula, starts, count())
    inputs, truth = problem.sample(seed=1, rows=300, noise=0)
    start = constants = np.array(list(starts.values()))
    with np.errstate(all="ignore"):
        for _ in range(12 if starts else 0):
            values = inputs | dict(zip(starts, constants, strict=True))
            predicted, gradient = value_and_gradient(template, values, starts, FLOATS)
            slopes = np.array([gradient[name] + 0 * truth for name in starts]).T
            if not np.isfinite(slopes).all() or not np.isfinite(predicted).all():
                return False
            scales = abs(start) + NEGLIGIBLE * _rms(truth) / (_rms(slopes) + 1e-300)
            constants = (
                constants + scales * np.linalg.lstsq(slopes * scales, truth - predicted, 1e-11)[0]
            )
        if starts:
            moves = abs(constants - start)
            harmless = moves * _rms(slopes) < NEGLIGIBLE * _rms(truth)
            harmless |= forgive_intercept & (np.ptp(slopes, axis=0) <= EXACT * _rms(slopes))
            if not np.all(harmless | (moves < TOLERANCE * abs(constants))):
                return False
        wider = problem.inputs(np.random.default_rng(2), 300, widen=1)
        expected = evaluate_floats(problem.law, wider)
        refitted = evaluate_floats(template, wider | dict(zip(starts, constants, strict=True)))
        agrees = abs(refitted - expected) <= EXACT * abs(expected)
    return bool(agrees[np.isfinite(expected)].mean() > 0.9)


def _with_symbols(node: Formula, starts: dict[str, float], numbers: Iterator[int]) -> Formula:
    """The formula with a symbol for each number, and for each power that is no simple fraction."""

    def symbol(value: Decimal | Fraction | int) -> Formula:
        name = f"`{next(numbers)}"
        starts[name] = float(value)
        return Symbol(name)

    if isinstance(node, Number):
        return symbol(node.value)
    args = [_with_symbols(arg, starts, numbers) for arg in node.args]
    if isinstance(node, Power) and node.exponent.denominator > 4:
        return args[0] ** symbol(node.exponent)
    return node if isinstance(node, Symbol) else TREES.apply(node, args)


def _rms(values: Array) -> Any:
    return np.sqrt(np.mean(values**2, axis=0))
