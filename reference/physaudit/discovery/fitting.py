"""From a rough explicit formula to a scored one: fit its constants, round them, drop the idle."""

import math
from dataclasses import dataclass, replace

import numpy as np

from physaudit.discovery.normal_form import Product, Sum, normal_form, products_in
from physaudit.discovery.results import AGREEMENT, round_value
from physaudit.discovery.search import Candidate
from physaudit.discovery.subsets import pinned
from physaudit.discovery.template import CONSTANT_NATS, EXACT, Rows, Template, formula_of, price
from physaudit.formula.arithmetic import evaluate
from physaudit.formula.floats import FLOATS, evaluate_floats
from physaudit.formula.tree import ONE, Formula, size

HIGHEST_PRICE = 130
"""About three times that of a long textbook law. Dearer formulas are patchworks, slow to fit."""
LARGEST_EXPONENT = 30
DEFINED = 0.95
"""A rough formula that is defined on this share of the rows may yet be right."""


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

    def weigh(self, rows: Rows) -> Rows:
        """The rows, with the noise that this fit's residuals suggest."""
        return replace(rows, noise=np.hypot(evaluate_floats(self.formula, rows.inputs), self.knee))


def _as_term(product: Product) -> Formula:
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
        if not DEFINED < defined.mean() < 1 or not (fit := polish(rough, rows[defined], loose)):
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
            t for t in dict.fromkeys(map(_as_term, products_in(self.form))) if t is not ONE
        )
        return Fit(
            formula, terms, error, size(formula), self.length,
            self.form, self.knee, self.exact, len(self.constants), self.price,
        )  # fmt: skip


def _offer(
    value: float, error: float, is_exponent: bool, may_drop: bool
) -> tuple[float, float] | None:
    """A round value for one constant, after a rank that puts the safest roundings first.

    However vague a constant, it moves by at most a third: further, the covariance is no guide.
    """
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
