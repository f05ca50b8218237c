"""A verdict on a recording, and the interval on the model error that it rests on."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from physaudit.formula.printer import text
from physaudit.formula.tree import Formula
from physaudit.mechanics.trajectory import Array

KINDS = ("conserved", "hamiltonian", "lagrangian", "constraint")
"""Of law, besides the prediction of a column."""
TOLERANCE = 0.05
"""The default allowance for model error. Laws of real apparatus miss by a few percent, and a
dominant coefficient that is 20% off misses by 14% or more."""
MARGIN = 2.0
"""An error of this many tolerances is clearly too large. No law that holds can have it."""
SIGMAS = 3.0
"""The half-width of an interval, in standard deviations."""
MORE_NOISE, LESS_NOISE = 1.3, 0.87
"""The noise is itself estimated, and may be off by these factors. Some may pass for motion."""


@dataclass(frozen=True)
class Interval:
    """The model error: the misfit that noise does not explain, over the variation of the terms."""

    low: float
    estimate: float
    high: float

    @classmethod
    def of(cls, misfit: float, noise: float, freedom: float, scale: float, bias: float = 0) -> Self:
        """From the RMS of a residual, and that of its noise, which has `freedom` independent parts.

        For an error e, misfit² has mean e² + noise² and variance (2·noise⁴ + 4·e²·noise²)/freedom.
        The ends are the e for which it lies SIGMAS deviations from that mean. `bias` is a misfit
        that the method itself may have caused, and so cannot count against the law.
        """
        if not (0 < scale < math.inf and math.isfinite(misfit + noise)):
            return cls(0.0, math.inf, math.inf)

        def end(noise: float, side: int) -> float:
            excess = max((misfit / scale) ** 2 - noise**2, 0)
            slack = 2 * (SIGMAS * noise) ** 2 / freedom
            root = math.sqrt(slack * (2 * excess + slack + noise**2))
            return math.sqrt(max(excess + abs(side) * slack + side * root, 0))

        noise /= scale
        # Only the one part of the noise that is shaped like the error can cancel it.
        uncancelled = misfit / scale + SIGMAS * noise / math.sqrt(freedom)
        high = min(max(end(noise * LESS_NOISE, 1), end(noise, 1)), uncancelled)
        return cls(max(end(noise * MORE_NOISE, -1) - bias / scale, 0), end(noise, 0), high)

    def worst(self, other: "Interval") -> "Interval":
        """The interval on the larger of two errors."""
        return Interval(*map(max, vars(self).values(), vars(other).values()))

    def verdict(self, tolerance: float) -> str:
        """To fail takes the whole interval beyond the tolerance. To hold takes some of it within,
        and its top at most MARGIN tolerances, less half of the error that is certain."""
        if self.low > tolerance:
            return "fails"
        return "holds" if self.high + self.low / 2 <= MARGIN * tolerance else "undecided"

    def __str__(self) -> str:
        low, high = percent(self.low), percent(self.high)
        return high if low == high else f"{low} to {high}"


def percent(share: float) -> str:
    return f"{float(f'{100 * share:.2g}'):g}%"


@dataclass(frozen=True)
class Fitted:
    value: float
    uncertainty: float
    """One standard error: 0 if the value was chosen to fix a scale, and inf if it is not fixed."""

    def __str__(self) -> str:
        if not 0 < self.uncertainty < math.inf:
            why = "not determined by the data" if self.uncertainty else "chosen: the scale is free"
            return f"{self.value:.6g} ({why})"
        digits = 2 + math.log10(max(abs(self.value) / self.uncertainty, 1))
        return f"{self.value:.{min(int(digits), 15)}g} ± {self.uncertainty:.2g}"


@dataclass(frozen=True)
class Trace:
    """The two sides of one equation, as they were compared."""

    against: str
    abscissa: Array
    measured_name: str
    measured: Array
    expected_name: str
    expected: Array
    noise: float


@dataclass(frozen=True)
class Verdict:
    verdict: str
    """`holds`, `fails`, `trivial` or `undecided`."""
    reason: str
    formula: Formula
    """With the values of any fitted parameters."""
    error: Interval | None = None
    tolerance: float = TOLERANCE
    rows: int = 0
    """How many rows were judged. None of them took part in a fit, unless a note says so."""
    decay: float | None = None
    """If it holds with friction: the share of the energy that is lost in unit time."""
    fitted: Mapping[str, Fitted] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    traces: tuple[Trace, ...] = field(default=(), repr=False, compare=False)

    @property
    def details(self) -> dict[str, str]:
        """What stands below the verdict, by label."""
        details = {}
        if self.error and math.isfinite(self.error.high):
            allowed = f"the tolerance is {percent(self.tolerance)}"
            details["model error"] = f"{self.error} on {self.rows} rows; {allowed}"
        if self.fitted:
            details["fitted"] = ", ".join(f"{n} = {value}" for n, value in self.fitted.items())
            details["law"] = text(self.formula, 6)
        return details

    def __str__(self) -> str:
        lines = [(self.verdict, self.reason), *self.details.items()]
        return "\n".join(f"{a}: {b}" for a, b in lines + [("note", note) for note in self.notes])

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "reason": self.reason,
            "formula": str(self.formula),
            "error": self.error and _finite(self.error),
            "tolerance": self.tolerance,
            "rows": self.rows,
            "decay": self.decay,
            "fitted": {name: _finite(value) for name, value in self.fitted.items()},
            "notes": list(self.notes),
        }


def _finite(numbers: Interval | Fitted) -> dict[str, float | None]:
    return {key: x if math.isfinite(x) else None for key, x in asdict(numbers).items()}


MOST_UNDEFINED = 0.01
"""The share of rows that noise may push out of a true law's domain."""


def judged(
    formula: Formula, claim: str, error: Interval, tolerance: float, rows: int, undefined: int
) -> Verdict:
    """The verdict on a claim, worded as "it is conserved", that has this error on some rows."""
    verdict = error.verdict(tolerance)
    reason = {
        "holds": f"{claim} to within {percent(error.high)}",
        "fails": f"the claim that {claim} misses by at least {percent(error.low)}",
        "undecided": f"the data are too noisy or too few to tell whether {claim}",
    }[verdict]
    if verdict == "undecided" and error.high <= MARGIN * tolerance:
        reason = f"{claim} to about the tolerance, and the noise hides on which side of it"
    elif verdict == "undecided" and math.isinf(error.high):
        reason = f"its terms vary too little, or cancel too closely, to tell whether {claim}"
    gaps = f"the formula is undefined on {undefined} of {rows + undefined} rows"
    if verdict != "fails" and undefined > MOST_UNDEFINED * (rows + undefined):
        return Verdict("undecided", gaps, formula, error, tolerance, rows)
    return Verdict(
        verdict, reason, formula, error, tolerance, rows, notes=(gaps,) * bool(undefined)
    )
