"""From a rough explicit formula to a scored one: fit its constants, round them, drop the idle."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from physaudit.discovery.least_squares import least_squares
from physaudit.discovery.normal_form import Product, Sum, normal_form, products_in, written
from physaudit.discovery.results import AGREEMENT, Constant, already_round, round_value
from physaudit.discovery.search import Candidate
from physaudit.discovery.subsets import pinned
from physaudit.formula.arithmetic import evaluate
from physaudit.formula.calculus import value_and_gradient
from physaudit.formula.floats import FLOATS, evaluate_floats
from physaudit.formula.printer import text
from physaudit.formula.tree import ONE, Apply, Formula, Number, Power, Symbol, fold, number, size
from physaudit.mechanics.trajectory import Array

EXACT = 1e-12
"""A relative error that float64 rounding can account for."""
CONSTANT_NATS = 4.0
"""The price of a fitted constant's sign and magnitude. Its significant digits are charged on top."""
MOST_CONSTANTS = 10
HIGHEST_PRICE = 130
LARGEST_EXPONENT = 30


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

    def weighted_as(self, fit: "Fit") -> Self:
        """The same rows, with the noise that the residuals of a fit suggest."""
        return replace(self, noise=np.hypot(evaluate_floats(fit.formula, self.inputs), fit.knee))

    @cached_property
    def knees(self) -> Array:
        """Noise is taken to be constant below some |target| and proportional above. The choices."""
        sizes = abs(self.target[self.target != 0])
        return np.array([1e3 * sizes.max(), *np.median(sizes) * np.array([3, 0.3, 0.003])])


@dataclass(frozen=True)
class Fit(Candidate):
    """An explicit formula."""

    form: Sum
    knee: float
    """One of `Rows.knees`: the one that suits its residuals."""
    exact: bool
    fitted: int
    """How many of its constants are not round."""
    price: float
    """The part of its length that does not depend on the data."""


class Template:
    """A formula whose constants are symbols: those that are not round, or all but round powers."""

    def __init__(self, form: Sum, loose: bool = False) -> None:
        self.roles: dict[str, tuple[Formula, bool]] = {}
        starts = []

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

        rounding = EXACT**2 * np.sum((rows.target / rows.noise) ** 2)
        constants, residuals, covariance = least_squares(misfit, self.start, rounding / 100)
        variance = max(residuals @ residuals, rounding) / (len(rows) - len(constants))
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


def as_term(product: Product) -> Formula:
    """A product with its powers rounded to halves, as terms are when they breed."""
    return formula_of(((tuple((b, round(2 * p) / 2) for b, p in product if abs(p) > 0.25), 1.0),))


def polish(rough: Formula, rows: Rows, loose: bool) -> Fit | None:
    """The shortest description that fitting and rounding make of a formula, if it is defined.

    With `loose`, even its round coefficients are first set free.
    """
    try:
        best = _Trial(normal_form(rough), rows, loose)
    except ArithmeticError:
        # Near the edge of a root's domain, a few rows may be undefined until constants are round.
        defined = np.isfinite(evaluate_floats(rough, rows.inputs))
        if not 0.95 < defined.mean() < 1 or not (fit := polish(rough, rows[defined], loose)):
            return None
        whole = np.isfinite(evaluate_floats(fit.formula, rows.inputs)).all()
        return polish(fit.formula, rows, loose=False) if whole else None
    may_drop = True
    while (rounded := best.rounded(may_drop)) is not None:
        try:
            trial = _Trial(normal_form(best.template.formula, rounded), best.rows, loose=False)
        except ArithmeticError:
            trial = best
        if trial.length < best.length:
            best = trial
        elif may_drop and 0 in rounded.values():
            may_drop = False
        else:
            break
    return best.candidate()


class _Trial:
    """One fit of one form."""

    def __init__(self, form: Sum, rows: Rows, loose: bool) -> None:
        self.template = Template(form, loose)
        self.price = price(self.template.formula) + CONSTANT_NATS * len(self.template.start)
        if self.price > HIGHEST_PRICE:
            raise ArithmeticError
        self.constants, self.covariance, self.predicted = self.template.fit(rows)
        self.form = normal_form(self.template.formula, self.template.named(self.constants))
        if any(abs(p) > LARGEST_EXPONENT for product in products_in(self.form) for _, p in product):
            raise ArithmeticError

        noises = np.hypot(self.predicted, rows.knees[:, None])
        misfits = np.mean(((self.predicted - rows.target) / noises) ** 2, axis=1)
        roundings = EXACT**2 * np.mean((rows.target / noises) ** 2, axis=1)
        surprises = len(rows) / 2 * np.log(np.maximum(misfits, roundings))
        surprises += np.log(noises).sum(axis=1)
        surprises[1:] += CONSTANT_NATS  # constant noise is the default
        self.exact = bool(misfits[0] < roundings[0])
        choice = 0 if self.exact else int(np.argmin(surprises))
        self.knee = float(rows.knees[choice])
        self.rows = Rows(rows.inputs, rows.target, noises[choice])

        # Significant digits are counted along the principal axes of the relative covariance.
        relative = self.covariance / np.outer(self.constants, self.constants)
        if not np.isfinite(relative).all():
            raise ArithmeticError
        variances = np.maximum(abs(np.linalg.eigvalsh(relative)), EXACT**2 / len(rows))
        digits = np.log1p(1 / variances) / 2
        self.length = float(surprises[choice] + digits.sum()) + self.price
        if not math.isfinite(self.length):
            raise ArithmeticError

    def rounded(self, may_drop: bool) -> dict[str, float] | None:
        """The constants, with as many made round as agree with the data; None if none does.

        After each rounding, the others move and tighten as their covariance with it says.
        """
        values, covariance = self.constants, self.covariance
        exponents = [is_exponent for _, is_exponent in self.template.roles.values()]
        free = set(range(len(values)))
        while True:
            errors = np.sqrt(abs(covariance.diagonal()))
            offers = [
                (*offer, i)
                for i in free
                if (offer := _offer(values[i], errors[i], exponents[i], may_drop))
            ]
            if not offers:
                return self.template.named(values) if len(free) < len(values) else None
            _, value, i = min(offers)
            values, covariance = pinned(values, covariance, i, value)
            free.remove(i)

    def candidate(self) -> Fit:
        formula = formula_of(self.form)
        target = self.rows.target
        error = float(np.sqrt(np.mean((self.predicted - target) ** 2)) / np.std(target))
        terms = tuple(
            t for t in dict.fromkeys(map(as_term, products_in(self.form))) if t is not ONE
        )
        return Fit(
            formula, terms, error, size(formula), self.length,
            self.form, self.knee, self.exact, len(self.constants), self.price,
        )  # fmt: skip


def price(formula: Formula) -> float:
    """The nats to write a formula. Products and low powers are the commonest in physics."""

    def cost(node: Formula, below: Sequence[float]) -> float:
        match node:
            case Apply("*" | "/" | "neg" | "sqrt") | Power(_, 2 | -1):
                own = 0.7
            case Power(_, exponent):
                own = 1.5 if exponent.denominator <= 4 else 1.5 + 2 * CONSTANT_NATS
            case Number(value):
                own = (
                    1.0 if value == 1 else 1.8 if _round(float(value), False) else 2 * CONSTANT_NATS
                )
            case Apply("+" | "-" | "pi") | Symbol():
                own = 1.6
            case _:
                own = 4.5
        return own + sum(below)

    return fold(formula, cost)


def _offer(
    value: float, error: float, is_exponent: bool, may_drop: bool
) -> tuple[float, float] | None:
    """A round value for one constant, after a rank that puts the safest roundings first."""
    window = AGREEMENT * error
    if not 0 < window < math.inf or not math.isfinite(value):
        return None
    if may_drop and abs(value) < (min(window, 0.25) if is_exponent else window):
        return -window / (abs(value) + error), 0.0
    if is_exponent:
        for step in (1, 2, 3, 4) if window < 0.02 else (1, 2):
            near = round(value * step) / step
            if near and abs(value - near) < min(window, 0.3):
                return step * error, near
    elif abs(abs(value) - 1) < min(window, 0.3):
        return error, math.copysign(1, value)
    elif known := round_value(value, error):
        return 1 + error / abs(value), float(evaluate(known, {}, FLOATS))
    return None


def constants_of(fit: Fit, rows: Rows) -> tuple[Constant, ...]:
    """Each coefficient, and each power that is not round, as measured when all are free."""
    template = Template(fit.form, loose=True)
    values, covariance, _ = template.fit(rows)
    used = template.named(template.start)
    return tuple(
        Constant(
            _role(formula_of(normal_form(role, used)), is_exponent),
            float(value if _round(start, is_exponent) else start),
            math.sqrt(variance),
            _round(start, is_exponent),
        )
        for (role, is_exponent), start, value, variance in zip(
            template.roles.values(), template.start, values, covariance.diagonal(), strict=True
        )
    )


def _role(part: Formula, is_exponent: bool) -> str:
    if part is ONE:
        return "constant term"
    return f"{'power' if is_exponent else 'factor'} of {text(part, 4)}"
