"""Is the prover ever wrong? Generated identities and near misses, judged by an outside evaluator.

Random subformulas, with kinks, roots and poles, are put into laws that hold wherever they are
defined, and into near misses that mostly fail on a branch. mpmath, which shares no arithmetic with
the prover, then checks each witness, each proof, its conditions, and the display form. The algebra
is also run alone on every refuted formula, since an early witness would hide a false proof.
"""

import argparse
import operator
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Any

import mpmath
from tabulate import tabulate

from physaudit import parse
from physaudit.formula.arithmetic import OPERATORS, Arithmetic, evaluate, substitute
from physaudit.formula.tree import FUNCTIONS, Formula, number
from physaudit.proof.cases import prove
from physaudit.proof.limits import OutOfTime
from physaudit.proof.outcomes import Outcome, Proved, Refuted, Undecided
from physaudit.proof.prover import decide, normal

IDENTITIES = """
(a + b)^3 - a^3 - b^3 - 3*a*b*(a + b)
a/b + b/c - (a*c + b^2)/(b*c)
(a^2 - b^2)/(a - b) - a - b
1/(1/a + 1/b) - a*b/(a + b)
sin(a + b) - sin(a)*cos(b) - cos(a)*sin(b)
cos(3*a) - 4*cos(a)^3 + 3*cos(a)
tan(a/2) - sin(a)/(1 + cos(a))
tan(a + b) - (tan(a) + tan(b))/(1 - tan(a)*tan(b))
sin(a + pi/3) + sin(a - pi/3) - sin(a)
cos(a - 5*pi/4) + (cos(a) + sin(a))/sqrt(2)
sqrt(1 - cos(a)^2) - abs(sin(a))
cosh(a + b) - cosh(a)*cosh(b) - sinh(a)*sinh(b)
tanh(a/2) - sinh(a)/(1 + cosh(a))
exp(a + b/2)^2 - exp(2*a)*exp(b)
exp(b*log(a)) - a^b
a^(b + c) - a^b*a^c
log(a*b) - log(abs(a)) - log(abs(b))
log(a^2) - 2*log(abs(a))
log(sqrt(a)*exp(b)) - log(a)/2 - b
sqrt(a^2) - abs(a)
sqrt(a)*sqrt(b) - sqrt(a*b)
sqrt(a/b) - sqrt(a*b)/abs(b)
sqrt(a^2*b) - abs(a)*sqrt(abs(b))
(a^2)^(1/3) - abs(a)^(2/3)
a^(1/2)*a^(1/3) - a^(5/6)
1/(sqrt(a) + sqrt(b)) - (sqrt(a) - sqrt(b))/(a - b)
abs(a*b) - abs(a)*abs(b)
(a + abs(a))*(a - abs(a))
abs(a + b) + abs(a - b) - abs(a) - abs(b) - abs(abs(a) - abs(b))
sin(abs(a))*a - abs(a)*sin(a)
cos(asin(a)) - sqrt(1 - a^2)
asin(a) + acos(a) - pi/2
atan(a) + atan(1/a) - pi/2*a/abs(a)
atan(a) - asin(a/sqrt(1 + a^2))
tan(atan(a)/2) - a/(1 + sqrt(1 + a^2))
sin(atan2(a, b)) - a/sqrt(a^2 + b^2)
atan2(a, b) - 2*atan(a/(b + sqrt(a^2 + b^2)))
asinh(a) + asinh(-a)
cosh(acosh(a)) - tanh(atanh(1/a))*a^2
""".strip().splitlines()

NEAR_MISSES = """
sqrt(a^2) - a
abs(a - 1000) + a - 1000
abs(a) + abs(b) - abs(a + b)
abs(a)/a - 1
sqrt(a^2*b) - a*sqrt(b)
sqrt(a/b) - sqrt(a*b)/b
0*sqrt(a^2*b) + abs(b) - b
0*sqrt(a*b) + abs(b) - b
0*sqrt(a) + 0*sqrt(-a) + b
(a^2)^(3/2) - a^3
(a^6)^(1/2) - a^3
sqrt(1 - cos(a)^2) - sin(a)
sqrt((1 + cos(a))/2) - cos(a/2)
sqrt(a^2 + 2*a*b + b^2) - a - b
sqrt(a + 1 - 2*sqrt(a)) - sqrt(a) + 1
exp(log(a^2)/2) - a
asin(sin(a)) - a
acos(cos(a)) - abs(a)
atan(tan(a)) - a
acosh(cosh(a)) - a
atan(a) + atan(1/a) - pi/2
atan(a) + atan(b) - atan((a + b)/(1 - a*b))
2*asin(a) - asin(2*a*sqrt(1 - a^2))
atan2(a, b) - atan(a/b)
atan2(-a, b) + atan2(a, b)
atan2(a, b) + atan2(b, a) - pi/2
sin(atan2(a, b)/2) - sqrt((1 - b/sqrt(a^2 + b^2))/2)
""".strip().splitlines()

_LEAVES = ["x", "x", "x", "y", "y", "z", "1", "2", "3", "1/2", "pi"]
_SHAPES = ["a+b", "a-b", "a-b", "a*b", "a*b", "a/b", "-a", "a^2"]
_SHAPES += [f"{name}(a)" for name in ("abs", "sqrt", "exp", "log", "sin", "cos", "atan")]
_COORDINATES = [Fraction(n) for n in ["0", "0", "1", "-1", "2", "-2", "1/2", "-1/3", "-7", "1001"]]

DIGITS = 260
NOISE, VISIBLE = mpmath.mpf("1e-200"), mpmath.mpf("1e-130")
"""Below NOISE, an intermediate result is a zero blurred by rounding. Above VISIBLE, it is not."""
LARGEST = 1e20
"""Beyond this size, or its inverse, the digits above might not do: such a point is not judged."""
POINTS = 12
TIME_LIMIT = 2.0


class Undefined(Exception):
    """The formula has no real value at the point."""


class Unclear(Exception):
    """The point is past what the outside evaluator can judge."""


def _real(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    def evaluated(*args: Any) -> Any:
        if name in ("exp", "sinh", "cosh", "tanh", "^") and abs(args[-1]) > mpmath.log(LARGEST):
            raise Unclear
        if name in ("asin", "acos", "acosh", "atanh") and abs(abs(args[0]) - 1) < NOISE:
            args = (mpmath.sign(args[0]),)
        if (name == "^" and args[0] <= 0) or (name == "atan2" and not any(args)):
            raise Undefined
        try:
            value = function(*args)
        except ZeroDivisionError:
            raise Undefined from None
        if not isinstance(value, mpmath.mpf) or not mpmath.isfinite(value):
            raise Undefined
        if abs(value) > LARGEST:
            raise Unclear
        return value if abs(value) > NOISE else mpmath.mpf(0)

    return evaluated


def _rational(value: Any) -> Any:
    return mpmath.fdiv(*value.as_integer_ratio())


_OPERATIONS = {name: getattr(mpmath, name, abs) for name in FUNCTIONS} | OPERATORS
_OPERATIONS |= {"^": operator.pow, "pi": lambda: +mpmath.pi}
_OPERATIONS["tan"] = lambda a: mpmath.sin(a) / _real("cos", mpmath.cos)(a)
OUTSIDE: Arithmetic[Any] = Arithmetic(
    _rational,
    _real("power", lambda a, n: a ** (n if n.denominator == 1 else _rational(n))),
    {name: _real(name, function) for name, function in _OPERATIONS.items()},
)


def value_at(formula: Formula, point: dict[str, Formula]) -> Any:
    """The value by mpmath, or None where it is undefined."""
    with mpmath.workdps(DIGITS), suppress(Undefined):
        return evaluate(formula, {n: evaluate(x, {}, OUTSIDE) for n, x in point.items()}, OUTSIDE)
    return None


@dataclass(frozen=True)
class Case:
    family: str
    formula: Formula
    positive: tuple[str, ...]
    points: list[dict[str, Formula]]


def _subformula(random: Random, depth: int) -> Formula:
    if depth == 0 or random.random() < 0.3:
        return parse(random.choice(_LEAVES))
    return _filled(random.choice(_SHAPES), random, depth - 1)


def _filled(template: str, random: Random, depth: int) -> Formula:
    return substitute(parse(template), {name: _subformula(random, depth) for name in "abc"})


def cases(count: int, seed: int) -> Iterator[Case]:
    """Four families, in turn."""
    random = Random(seed)
    for i in range(count):
        family = ("identity", "branch", "altered", "zero denominator", "identity", "branch")[i % 6]
        laws = NEAR_MISSES if family == "branch" else IDENTITIES
        formula = _filled(random.choice(laws), random, depth=2)
        if family == "altered":
            formula += parse(f"1e-{random.choice((3, 20, 50, 100))}")
        elif family == "zero denominator":
            formula = _filled(random.choice(IDENTITIES), random, depth=0) / formula
        positive = ("x",) if random.random() < 0.2 else ()
        points = []
        for _ in range(POINTS):
            values = {
                name: random.choice([*_COORDINATES, *[Fraction(random.randint(-400, 400), 97)] * 8])
                for name in "xyz"
            }
            values |= {name: abs(values[name]) or Fraction(1) for name in positive}
            points.append({name: number(value) for name, value in values.items()})
        yield Case(family, formula, positive, points)


_RELATIONS = {"!=": operator.ne, ">": operator.gt, ">=": operator.ge, "=": operator.eq}


def faults(case: Case, outcome: Outcome) -> Iterator[str]:
    """Each way in which an outcome is wrong."""
    if isinstance(outcome, Proved) and case.family in ("altered", "zero denominator"):
        yield "proved what is false by construction"
    if isinstance(outcome, Refuted):
        yield from _witness_faults(case, outcome)
    short = normal(case.formula, positive=case.positive)
    for point in case.points:
        with suppress(Unclear):
            value = value_at(case.formula, point)
            if isinstance(outcome, Proved):
                sides = [(value_at(c.formula, point), c.relation) for c in outcome.conditions]
                met = all(v is not None and _RELATIONS[relation](v, 0) for v, relation in sides)
                if met != (value is not None):
                    yield f"the conditions are not the domain at {point}"
                if value is not None and abs(value) > VISIBLE:
                    yield f"proved, but not zero at {point}"
            if value is None:
                continue
            if isinstance(outcome, Undecided) and outcome.nowhere_defined:
                yield f"said to be defined nowhere, but is at {point}"
            if not _close(value_at(short, point), value):
                yield f"the display form {short} differs at {point}"


def _witness_faults(case: Case, witness: Refuted) -> Iterator[str]:
    if case.family in ("identity", "zero denominator"):
        yield "refuted what is true, or undefined, by construction"
    point = dict(witness.point)
    with suppress(Unclear):
        value = value_at(case.formula, point)
        if value is None or any(value_at(point.get(n, number(1)), {}) <= 0 for n in case.positive):
            yield "the witness is outside the domain"
        elif witness.value and not _close(value_at(witness.value, {}), value):
            yield "the witness's value is wrong"
        elif not value and abs(mpmath.mpf(witness.enclosure.strip("[]").split()[0])) > VISIBLE:
            yield "the formula is zero at the witness"
    with suppress(OutOfTime):
        alone = prove(case.formula, case.positive, False, time.monotonic() + TIME_LIMIT)
        if isinstance(alone, Proved) or alone.nowhere_defined:
            yield f"refuted, yet the algebra alone says: {alone}"


def _close(a: Any, b: Any) -> bool:
    return a is not None and abs(a - b) <= VISIBLE


def verdict(outcome: Outcome) -> str:
    if isinstance(outcome, Undecided) and outcome.nowhere_defined:
        return "defined nowhere"
    return type(outcome).__name__.lower()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--quick", action="store_true", help="300 formulas, not 10,200")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    tally: dict[str, Counter[str]] = {}
    for case in cases(300 if options.quick else 10_200, options.seed):
        outcome = decide(case.formula, positive=case.positive, time_limit=TIME_LIMIT)
        fault = next(faults(case, outcome), None)
        tally.setdefault(case.family, Counter()).update(
            [verdict(outcome), *["wrong"] * bool(fault)]
        )
        if fault:
            print(
                f"WRONG: {case.formula}, positive {case.positive}: {outcome}: {fault}", flush=True
            )
    columns = ["proved", "refuted", "defined nowhere", "undecided", "wrong"]
    rows = [[family, *(counts[c] for c in columns)] for family, counts in tally.items()]
    print(tabulate(rows, ["Family", *map(str.capitalize, columns)], tablefmt="github"))
    raise SystemExit(any(counts["wrong"] for counts in tally.values()))


if __name__ == "__main__":
    main()
