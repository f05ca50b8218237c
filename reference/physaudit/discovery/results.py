"""What the finder answers: laws with their constants, and the front of accuracy against size."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from physaudit.checks.verdict import Trace
from physaudit.discovery.search import Candidate
from physaudit.formula.printer import portable, text
from physaudit.formula.tree import PI, Formula, call, number

SHOWN_DIGITS = 6
SHOWN_FRONT = 6
AGREEMENT = 3.5
"""A round value may stand for a fitted one within this many standard errors."""
COINCIDENCE = 0.05
"""And only if a value chosen blindly would be that near to one as round at most this often."""
LARGEST_ROUND = 12
"""The largest numerator times denominator in a round value."""


@dataclass(frozen=True)
class Constant:
    """One fitted number of a law."""

    role: str
    """Where it stands: for a coefficient, the text of its term."""
    value: float
    uncertainty: float
    """One standard error."""
    rounded: Formula | None = None
    """The round value that the law uses in its place, if the data allows one."""

    def __str__(self) -> str:
        used = "" if self.rounded is None else f", taken as {self.rounded}"
        return f"{self.value:.{SHOWN_DIGITS}g} ± {self.uncertainty:.2g}{used}  [{self.role}]"

    def to_json(self) -> dict[str, Any]:
        return {
            "role": self.role,
            "value": self.value,
            "uncertainty": self.uncertainty if math.isfinite(self.uncertainty) else None,
            "rounded": None if self.rounded is None else text(self.rounded),
        }


def round_value(value: float, uncertainty: float) -> Formula | None:
    """A simple fraction, maybe with π or a root, that agrees with the value beyond coincidence."""
    window = AGREEMENT * uncertainty
    for tried, (magnitude, formula) in enumerate(_ROUND_VALUES, 1):
        # The first few round values spread over a factor of about ten, which is e^2.3.
        if not tried * 2 * window < COINCIDENCE * 2.3 * abs(value):
            return None
        if abs(abs(value) - magnitude) <= window:
            return formula if value > 0 else -formula
    return None


def _round_values() -> Iterator[tuple[float, Formula]]:
    """Simplest first."""
    span = range(1, LARGEST_ROUND + 1)
    fractions = {Fraction(p, q) for p in span for q in span if p * q <= LARGEST_ROUND}
    ordered = sorted(fractions, key=lambda f: (f.numerator * f.denominator, f))
    for f in ordered:
        yield float(f), number(f)
    for unit, formula in (math.pi, PI), (math.pi**2, PI**2):
        for f in ordered:
            yield f * unit, f.numerator * formula / f.denominator
            yield f / unit, f.numerator / (f.denominator * formula)
    for square, formula in (2, number(2)), (3, number(3)), (math.pi, PI), (math.tau, 2 * PI):
        yield square**0.5, call("sqrt", formula)
        yield square**-0.5, 1 / call("sqrt", formula)


_ROUND_VALUES = list(_round_values())
_ROUND_BY_DIGITS = {f"{magnitude:.13g}": formula for magnitude, formula in _ROUND_VALUES}


def already_round(value: float) -> Formula | None:
    """The round value that a positive float is, but for its own rounding."""
    return _ROUND_BY_DIGITS.get(f"{value:.13g}")


@dataclass(frozen=True)
class Law:
    """A formula, as the data supports it."""

    formula: Formula
    """For a Lagrangian, the conservative part."""
    error: float
    """The residual, relative to the signal."""
    constants: tuple[Constant, ...] = ()
    dissipation: Formula | None = None
    """Rayleigh's function, where the data has friction."""

    @property
    def latex(self) -> str:
        from physaudit.formula.latex import latex

        return latex(self.formula, SHOWN_DIGITS)

    def describe(self, name: str) -> Iterator[str]:
        yield f"{name} = {text(self.formula, SHOWN_DIGITS)}"
        if self.dissipation is not None:
            yield f"  dissipation: {text(self.dissipation, SHOWN_DIGITS)}"
        yield f"  relative error: {self.error:.2g}"
        yield from (f"  constant: {constant}" for constant in self.constants)
        yield f"  LaTeX: {self.latex}"

    def to_json(self) -> dict[str, Any]:
        return {
            "formula": portable(self.formula),
            "dissipation": None if self.dissipation is None else portable(self.dissipation),
            "latex": self.latex,
            "error": self.error,
            "constants": [constant.to_json() for constant in self.constants],
        }


@dataclass(frozen=True)
class Discovery:
    """The answer of `discover`."""

    verdict: str
    """`found`, `none` or `undecided`."""
    reason: str
    name: str
    """What the laws are formulas for: the target column, `L`, `H` and so on."""
    laws: tuple[Law, ...] = ()
    """Best first. Under `undecided` they are unconfirmed, and under `none` there are none."""
    front: Sequence[Candidate] = ()
    ending: str = "noise floor"
    """Why the search stopped, as in `Outcome`."""
    warnings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """Those of the check."""
    traces: tuple[Trace, ...] = field(default=(), repr=False, compare=False)
    """The best law against the held-out rows, for plots."""

    def __str__(self) -> str:
        lines = [f"{self.verdict}: {self.reason}", *(f"note: {note}" for note in self.notes)]
        for law in self.laws:
            lines += ["", *law.describe(self.name)]
        if self.laws and len(self.front) > 1:
            lines += ["", "size  error     formula"]
            lines += [
                f"{c.size:4}  {c.error:<8.2g}  {text(c.formula, 4)}" for c in self.short_front
            ]
        return "\n".join([*lines, "", f"The search ended: {self.ending}."])

    @property
    def short_front(self) -> Sequence[Candidate]:
        """The best, and the steps on the way to it that gained most."""
        errors = [1.0, *(candidate.error for candidate in self.front)]
        steps = sorted(range(len(self.front) - 1), key=lambda i: errors[i + 1] / errors[i])
        return [*(self.front[i] for i in sorted(steps[: SHOWN_FRONT - 1])), *self.front[-1:]]

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "reason": self.reason,
            "name": self.name,
            "laws": [law.to_json() for law in self.laws],
            "front": [
                {"size": c.size, "error": c.error, "formula": portable(c.formula)}
                for c in self.short_front
            ],
            "ending": self.ending,
            "notes": list(self.notes),
            "warnings": list(self.warnings),
        }
