"""The answers that a correct float64 implementation may give.

A value comes from ball arithmetic at 256 bits. Its tolerance is the radius that the same
calculation leaves in coarse balls, so it grows just as the case's conditioning demands.
NaN is required only where no order of operations could give a number.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from flint import arb, ctx

from physaudit.fitness.definitions import GROUPED, PAIRING, Fitness
from physaudit.fitness.residuals import paired_derivative
from physaudit.formula.arithmetic import evaluate_nodes
from physaudit.formula.balls import BALLS, Ball, ball
from physaudit.formula.jet import Jet
from physaudit.formula.tree import Apply, Formula, Power, fold, nodes
from physaudit.oracle.cases import Case
from physaudit.oracle.readings import Choice, Reading, residuals_of

FINE_BITS, FLOAT_BITS = 256, 53
COARSE_BITS = 44
"""Each input and each step may err 512 times more than in float64: room for any other order."""

SAFE_RANGE = 1e60
"""Past this, or its inverse, the fourth power in a quotient's second derivative may overflow."""

NEARLY_SINGULAR = 1e-6
"""With a relative tolerance above this, half of float64's digits have cancelled. An
implementation that watches for cancellation may call such a row undefined."""


@dataclass(frozen=True)
class Expected:
    """A number within `tolerance` of `value`; with an infinite tolerance, any number."""

    value: Any
    tolerance: float
    may_be_undefined: bool = False

    @property
    def definite(self) -> bool:
        """Whether one value, and nothing else, is right."""
        return self.value is not None and not self.may_be_undefined

    def accepts(self, answer: float) -> bool:
        if self == UNDEFINED:
            return math.isnan(answer)
        if not math.isfinite(answer):
            return self.may_be_undefined  # an overflow may surface as an infinity
        return self.value is None or abs(answer - float(self.value)) <= self.tolerance

    def __str__(self) -> str:
        if self == UNDEFINED:
            return "undefined (NaN)"
        number = "a number" if self.value is None else f"{float(self.value):.15g}"
        within = f" ± {self.tolerance:.0e}" if 0 < self.tolerance < math.inf else ""
        return number + within + " or NaN" * self.may_be_undefined


UNDEFINED = Expected(None, 0.0, may_be_undefined=True)
ANYTHING = Expected(None, math.inf, may_be_undefined=True)


class Row:
    """One row of a case. Use it under `ctx.workprec(FINE_BITS)`."""

    def __init__(self, fitness: Fitness, case: Case) -> None:
        self._fitness, self._case = fitness, case
        self._fine = self._jet()
        self._nodes = evaluate_nodes(nodes(case.formula), self._fine.values, BALLS)
        with ctx.workprec(COARSE_BITS):
            self._coarse = self._jet(blur=arb(1, 2.0**-COARSE_BITS))
        with ctx.workprec(FLOAT_BITS):
            self._float = self._jet()

    def _jet(self, blur: Ball = 1) -> Jet[Ball]:
        values, rates = (
            {name: ball(sample) * blur for name, (sample,) in columns.items()}
            for columns in (self._case.values, self._case.rates)
        )
        return Jet(self._case.formula, values, rates, BALLS, self._fitness.order)

    def residuals(self, choice: Choice) -> list[Ball] | None:
        """None if the row is undefined."""
        terms = residuals_of(self._fitness, self._fine, self._case.pairs, choice)
        return terms if all(term.is_finite() for term in (self._fine.value, *terms)) else None

    def score(self, choice: Choice) -> Expected:
        terms = self.residuals(choice)
        if terms is None:
            return UNDEFINED if self._no_order_defines(choice) else ANYTHING
        value = self._fitness.row_score(terms, arb.log1p)
        with ctx.workprec(COARSE_BITS):
            rough = residuals_of(self._fitness, self._coarse, self._case.pairs, choice)
            # The Comment prints log(1 + r), which loses a tiny r; that is no mistake.
            blurred = self._fitness.row_score(rough, lambda r: (1 + r).log())
        if not (blurred.is_finite() and self._coarse.value.is_finite()):
            return ANYTHING
        tolerance = float(blurred.rad())
        shaky = tolerance > NEARLY_SINGULAR * max(1, abs(float(value)))
        # Written as sums of f_z dz/dt, the grouped ratio divides by dx/dt even for a lone x.
        stalls = self._fitness is GROUPED and self._fine.rate(choice[0][0]).is_zero()
        return Expected(value, tolerance, shaky or stalls or self.extreme or self._kinked)

    @cached_property
    def _derivatives(self) -> list[Ball]:
        f = self._fine
        return [read(z) for z in f.rates for read in (f.partial, f.partial_rate)]

    @cached_property
    def extreme(self) -> bool:
        """Whether float64 may overflow or underflow on the way."""
        sizes = (
            abs(float(value))
            for value in (*self._nodes.values(), *self._derivatives)
            if value > 0 or value < 0
        )
        return not all(1 / SAFE_RANGE < size < SAFE_RANGE for size in sizes)

    @cached_property
    def _kinked(self) -> bool:
        """Whether some derivative of f, needed or not, has no value in some way of writing it."""
        roots = (n for n in self._nodes if isinstance(n, Power) and n.exponent.denominator != 1)
        return any(self._nodes[root].contains(0) for root in roots) or not all(
            derivative.is_finite() for derivative in self._derivatives
        )

    def _no_order_defines(self, choice: Choice) -> bool:
        """Whether an undefined row is NaN or infinite however the floats are combined."""
        if not self._fine.value.is_finite():
            if not fold(self._case.formula, self._fails_visibly):
                return False
            # An implementation that passes through complex numbers finds cos(sqrt(-1)) real.
            jet, numbers = self._symbolic
            return not jet.value.xreplace(numbers).evalf(chop=True).is_real
        if not self._fitness.divides:
            return any(term.is_infinite for term in self._in_sympy(choice))
        (x, *with_x), (y, *_) = choice
        with ctx.workprec(FLOAT_BITS):  # a ball is exactly zero only if nothing was rounded
            below = paired_derivative(self._float, x, [y] if self._fitness is PAIRING else with_x)
        divides_by_zero = below.is_zero() or self._float.rate(y).is_zero()
        return divides_by_zero and not self._in_sympy(choice)[0].is_finite

    def _fails_visibly(self, node: Formula, below: Sequence[bool]) -> bool:
        """Floats turn 1/(1/0) and exp(-1/0) into 0, so those failures may go unseen."""
        args = [self._nodes[arg] for arg in node.args]
        if all(arg.is_finite() for arg in args):
            certain = all(arg.is_zero() or not arg.contains(0) for arg in args[-1:])
            return certain and not self._nodes[node].is_finite()
        if isinstance(node, Power):
            return node.exponent > 0 and below[0]
        assert isinstance(node, Apply)
        if node.op == "/":
            return below[0]
        return node.op not in ("exp", "atan", "tanh", "atan2", "^") and any(below)

    def _in_sympy(self, choice: Choice) -> list[Any]:
        """The residuals when sympy builds them first, cancelling any factor above and below."""
        jet, numbers = self._symbolic
        terms = residuals_of(self._fitness, jet, self._case.pairs, choice)
        return [term.xreplace(numbers) for term in terms]

    @cached_property
    def _symbolic(self) -> tuple[Jet[Any], dict[Any, Any]]:
        import sympy

        from physaudit.formula.symbolic import EXACT, exact

        case = self._case
        values = {z: sympy.Symbol(z, real=True) for z in case.values}
        rates = {z: sympy.Symbol(f"{z}'", real=True) for z in case.rates}
        numbers = {values[z]: exact(sample) for z, (sample,) in case.values.items()}
        numbers |= {rates[z]: exact(sample) for z, (sample,) in case.rates.items()}
        return Jet(case.formula, values, rates, EXACT, self._fitness.order), numbers


def expectations(
    fitness: Fitness, case: Case, readings: Iterable[Reading]
) -> dict[Reading, Expected]:
    """The score of a case under each reading."""
    samples = list(zip(*case.values.values(), *case.rates.values(), strict=True))
    choices = {reading: reading.choices(case.formula, case.pairs) for reading in readings}
    with ctx.workprec(FINE_BITS):
        rows = {
            Row(fitness, case.keeping([samples.index(sample)])): count
            for sample, count in Counter(samples).items()
        }
        options = {
            choice: _over_rows([(row.score(choice), count) for row, count in rows.items()])
            for choice in set().union(*choices.values())
        }
    return {
        reading: _over_choices(reading, [options[choice] for choice in choices[reading]])
        for reading in choices
    }


def _over_rows(scores: Sequence[tuple[Expected, int]]) -> tuple[Expected, bool]:
    """The mean of the rows that may be defined, and whether they are all of the rows."""
    kept = [(score, count) for score, count in scores if score != UNDEFINED]
    whole, rows = len(kept) == len(scores), sum(count for _, count in kept)
    if not kept or any(score.value is None for score, _ in kept):
        return ANYTHING if kept else UNDEFINED, whole
    mean = sum(score.value * count for score, count in kept) / rows
    summing = rows * 2.0**-FLOAT_BITS * abs(float(mean))
    tolerance = sum(score.tolerance * count for score, count in kept) / rows + summing
    if not math.isfinite(tolerance):  # the mean is past float64, so no finite answer is near
        tolerance = 0.0
    return Expected(mean, tolerance, any(score.may_be_undefined for score, _ in kept)), whole


def _over_choices(reading: Reading, options: Sequence[tuple[Expected, bool]]) -> Expected:
    if reading.undefined == "spoils" and not all(whole for _, whole in options):
        return UNDEFINED
    ranked = reading.undefined == "ranked"
    running = [(mean, whole) for mean, whole in options if whole or (ranked and mean != UNDEFINED)]
    doubts = [mean.may_be_undefined or not whole for mean, whole in running]
    if not any(whole for _, whole in running):
        return UNDEFINED
    if len(running) > 1 and any(mean.may_be_undefined for mean, _ in running):
        return replace(ANYTHING, may_be_undefined=reading.undefined != "skipped" or all(doubts))
    if running[0][0].value is None:
        return ANYTHING
    return _winner(running, 1 if reading.takes == "best" else -1)


def _winner(running: Sequence[tuple[Expected, bool]], sign: int) -> Expected:
    """Rounding may let any option win that comes within the tolerances of the leader."""
    leader = max((mean for mean, _ in running), key=lambda mean: sign * float(mean.value))
    bar = sign * float(leader.value) - leader.tolerance
    close = [(m, whole) for m, whole in running if sign * float(m.value) + m.tolerance >= bar]
    if not any(whole for _, whole in close):
        return UNDEFINED
    doubt = any(mean.may_be_undefined or not whole for mean, whole in close)
    return Expected(leader.value, max(mean.tolerance for mean, _ in close), doubt)
