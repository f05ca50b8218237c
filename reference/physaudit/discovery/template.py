"""An explicit formula as something to fit: which constants are free, and what each part costs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from physaudit.discovery.least_squares import least_squares
from physaudit.discovery.normal_form import Sum, normal_form, written
from physaudit.discovery.results import Constant, already_round
from physaudit.formula.calculus import value_and_gradient
from physaudit.formula.floats import FLOATS
from physaudit.formula.printer import text
from physaudit.formula.tree import (
    FUNCTIONS,
    ONE,
    Apply,
    Formula,
    Number,
    Power,
    Symbol,
    fold,
    number,
)
from physaudit.mechanics.trajectory import Array

EXACT = 1e-12
"""A relative error that float64 rounding can account for."""
CONSTANT_NATS = 4.0
"""The price of a fitted constant's sign and magnitude. Its digits are charged on top."""
MOST_CONSTANTS = 10
"""A formula with more is an interpolation, not a law."""


@dataclass(frozen=True)
class Rows:
    """Inputs, the target, and the size of the noise in each row, up to a common factor."""

    inputs: Mapping[str, Array]
    target: Array
    noise: Array

    def __len__(self) -> int:
        return len(self.target)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        inputs = {name: column[rows] for name, column in self.inputs.items()}
        return type(self)(inputs, self.target[rows], self.noise[rows])

    @cached_property
    def knees(self) -> Array:
        """Noise is constant below some |target| and in proportion to it above. The choices."""
        sizes = abs(self.target[self.target != 0])
        return np.array([1e3 * sizes.max(), *np.median(sizes) * np.array([3, 0.3, 0.003])])


class Template:
    """A formula whose constants are symbols: those that are not round, or all but round powers."""

    def __init__(self, form: Sum, loose: bool = False) -> None:
        self.roles: dict[str, tuple[Formula, bool]] = {}
        starts: list[float] = []

        def write(value: float, role: Formula, is_exponent: bool) -> Formula:
            if (known := _round(value, is_exponent)) and (is_exponent or not loose):
                return known
            name = f"`{len(starts)}"  # no column's name has this quote
            self.roles[name] = role, is_exponent
            starts.append(value)
            return Symbol(name)

        self.formula = written(form, write)
        self.start = np.array(starts)

    def named(self, constants: Array) -> dict[str, float]:
        return dict(zip(self.roles, constants, strict=True))

    def slopes(self, rows: Rows, constants: Array) -> tuple[Array, Array]:
        """Predictions, and their derivatives by each constant."""
        values = {**rows.inputs, **self.named(constants)}
        predicted, gradient = value_and_gradient(self.formula, values, self.roles, FLOATS)
        slopes = np.zeros((len(constants), len(rows)))
        for slope, name in zip(slopes, self.roles, strict=True):
            slope += gradient[name]
        slopes[np.isnan(slopes)] = 0  # 0^p does not change with p, though log 0 is undefined
        return predicted + np.zeros(len(rows)), slopes

    def fit(self, rows: Rows) -> tuple[Array, Array, Array]:
        """The best constants, their covariance, and the predictions."""
        if len(self.start) > min(MOST_CONSTANTS, len(rows) // 2):
            raise ArithmeticError

        def misfit(constants: Array) -> tuple[Array, Array]:
            predicted, slopes = self.slopes(rows, constants)
            return (predicted - rows.target) / rows.noise, slopes / rows.noise

        rounding = EXACT**2 * float(np.sum((rows.target / rows.noise) ** 2))
        constants, residuals, covariance = least_squares(misfit, self.start, rounding / 100)
        variance = max(float(residuals @ residuals), rounding) / (len(rows) - len(constants))
        return constants, covariance * variance, rows.target + residuals * rows.noise


@lru_cache(maxsize=1024)
def _round(value: float, is_exponent: bool) -> Formula | None:
    """The round number that a constant already is, but for float arithmetic."""
    if not is_exponent:
        return already_round(value)
    twelfths = round(12 * value)
    return number(Fraction(twelfths, 12)) if abs(12 * value - twelfths) < 1e-13 else None


def formula_of(form: Sum) -> Formula:
    return written(form, lambda value, _, is_exponent: _round(value, is_exponent) or number(value))


def monomial(bases: Sequence[Formula], powers: Array) -> Formula:
    exact = (int(power) if power % 1 == 0 else Fraction(power) for power in powers)
    raised = (b if p == 1 else Power((b,), p) for b, p in zip(bases, exact, strict=True) if p)
    return math.prod(raised, start=ONE)


def price(formula: Formula) -> float:
    """The nats to write a formula: the rarer a kind of node in physics, the more it costs."""

    def cost(node: Formula, below: Sequence[float]) -> float:
        match node:
            case Apply("*" | "/" | "neg" | "sqrt") | Power(_, 2 | -1):
                own = 0.7
            case Power((base,), exponent) if exponent.denominator <= 4:
                own = 0.7 + math.log(abs(exponent.numerator) * exponent.denominator + 1) * 0.8
                if exponent.denominator > 1 and isinstance(base, Apply) and base.op in FUNCTIONS:
                    own += 2 * CONSTANT_NATS  # as in cos(t)^(3/4), which can imitate many curves
            case Number(value) if _round(float(value), False):
                own = 1.0 if value == 1 else 1.8
            case Power() | Number():  # as a rough formula holds a constant that is yet to be fitted
                own = 2 * CONSTANT_NATS
            case Apply("+" | "-" | "pi") | Symbol():
                own = 1.6
            case _:
                own = 4.5
        return own + sum(below)

    return fold(formula, cost)


def constants_of(form: Sum, rows: Rows) -> tuple[Constant, ...]:
    """Each coefficient, and each power that is not round, as measured when all are free."""
    template = Template(form, loose=True)
    try:
        measured, covariance, _ = template.fit(rows)
    except ArithmeticError:  # too many to set free at once
        measured, covariance = template.start, np.diag(template.start + math.inf)
    constants = []
    for i, (part, is_exponent) in enumerate(template.roles.values()):
        part = formula_of(normal_form(part, template.named(template.start)))
        role = f"{'power' if is_exponent else 'factor'} of {text(part, 4)}"
        rounded = _round(template.start[i], is_exponent)
        value = float(measured[i] if rounded else template.start[i])
        role = "constant term" if part is ONE else role
        constants.append(Constant(role, value, math.sqrt(covariance[i, i]), rounded))
    return tuple(constants)
