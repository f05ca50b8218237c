"""The mistakes that `conform` can name. Each replaces stages of an `Imitation`."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from operator import truediv
from statistics import fmean
from typing import Any

import numpy as np

from physaudit.fitness.definitions import HFIT, MSE, PAIRING, RATIO_MINUS, Fitness
from physaudit.fitness.residuals import euler_lagrange, paired_derivative, slope
from physaudit.formula.jet import Jet
from physaudit.oracle.cases import TARGET
from physaudit.oracle.imitation import IEEE, FloatJet, Stages
from physaudit.oracle.readings import Choice

EPSILONS = (1e-6, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15)
"""What people add to a denominator."""


@dataclass(frozen=True, eq=False)
class Mistake:
    """`words` complete the sentence "This ...". A variant is one way to commit the mistake."""

    id: str
    words: str
    variants: tuple[Stages, ...]

    @property
    def at_edges(self) -> bool:
        """Whether it may leave every ordinary case right, and show only near undefined rows."""
        return self.id in ("epsilon", _PROTECTED.id) or self in _UNDEFINED_ROWS


def _mistake(id: str, words: str, **stage: Any) -> Mistake:
    ((name, ways),) = stage.items()
    listed = ways if isinstance(ways, list) else [ways]
    return Mistake(id, words, tuple({name: way} for way in listed))


def stand_in(value: float) -> Mistake:
    """Some number is returned in place of NaN."""
    words = f"returns {value:g} where the score is undefined; only NaN means undefined"
    return _mistake("stand-in", words, finish=lambda s: value if math.isnan(s) else s)


@cache
def mistakes_of(fitness: Fitness) -> tuple[Mistake, ...]:
    """Of two that explain the same answers, the earlier is named."""
    if fitness is MSE:
        own = [*_SQUARED_ERROR, _PROTECTED]
    elif fitness.divides:
        own = [*_in_ratios(fitness), *_RATES, *_LOG_PENALTY]
    else:
        own = [*(_HAMILTON if fitness is HFIT else _LAGRANGE), *_DEGREES, *_RATES, *_LOG_PENALTY]
    return (
        *own,
        *_TOTALS,
        *_UNDEFINED_ROWS,
    )


def _in_ratios(fitness: Fitness) -> Iterator[Mistake]:
    sign = -1 if fitness in (PAIRING, RATIO_MINUS) else 1

    def residual(
        f: Jet[Any],
        choice: Choice,
        compare: Callable[..., Any] = lambda ratio, dxdy: ratio + sign * dxdy,
        over_slope: Callable[..., Any] = truediv,
        over_rate: Callable[..., Any] = truediv,
        moves: bool = fitness is PAIRING,
    ) -> Any:
        (x, *with_x), (y, *with_y) = choice
        above = paired_derivative(f, y, [x] if moves else with_y)
        below = paired_derivative(f, x, [y] if moves else with_x)
        return compare(over_slope(above, below), over_rate(f.rate(x), f.rate(y)))

    def compares(id: str, words: str, *ways: Callable[..., Any]) -> Mistake:
        return _mistake(id, words, residual=[partial(residual, compare=way) for way in ways])

    def plain(f: Jet[Any], choice: Choice, sign: int = sign) -> Any:
        (x, *_), (y, *_) = choice
        return f.partial(y) / f.partial(x) + sign * slope(f, x, y)

    yield compares(
        "slope-sign", "has the sign between the ratio and dx/dy reversed", lambda r, s: r - sign * s
    )
    yield compares(
        "ratio-inverted",
        "has one of the two ratios upside down (inverted)",
        lambda r, s: 1 / r + sign * s,
        lambda r, s: r + sign / s,
    )
    yield compares(
        "unsigned-ratios",
        "takes the absolute value of each ratio, so it cannot tell the two signs apart",
        lambda r, s: abs(r) - abs(s),
    )
    yield _mistake(
        "cross-multiplied",
        "multiplies the denominators out, and so scores a product in place of the ratios",
        residual=lambda f, c: plain(f, c) * f.partial(c[0][0]) * f.rate(c[1][0]),
    )
    if fitness is PAIRING:
        yield _mistake(
            "plain-partials",
            "uses plain partial derivatives, as Eq. 6 does, in place of those of Eq. 1",
            residual=[plain, partial(plain, sign=1)],
        )
    else:
        yield _mistake(
            "paired-derivatives",
            "uses the paired derivatives of Eq. 1, in which x and y move with each other",
            residual=partial(residual, moves=True),
        )
        yield _mistake("worst-choice", "takes the worst pair (min), not the best (max)", choose=min)
        yield _mistake("mean-choice", "averages over the pairs and picks none", choose=fmean)
        yield _mistake("summed-choice", "sums over the pairs and picks none", choose=sum)
        yield _mistake("first-choice", "looks at the first pair only", choose=lambda s: s[0])
    yield _mistake(
        "epsilon",
        "guards a denominator with an epsilon (protected division), which hides undefined rows",
        residual=[
            partial(residual, **dict.fromkeys(places, guard))
            for guard in _GUARDS
            for places in (["over_slope", "over_rate"], ["over_slope"], ["over_rate"])
        ],
    )


def _momentum_rate(f: FloatJet, v: str, moving: Any) -> Any:
    """d/dt ∂f/∂v, if only some variables are thought to move."""
    return f.again({z: f.rate(z) for z in moving}).partial_rate(v)


def _handling(
    handle: Callable[[Any, Any], Any], *flaws: Callable[[Any], Any]
) -> list[Callable[[Any, Any], Any]]:
    """Flawed rows are handled so; a row where f is undefined is too, or is missed, or is fatal."""

    def rows(scores: Any, f: Any, flawed: Callable[[Any], Any], when_f_fails: str) -> Any:
        fails = ~np.isfinite(f + np.zeros(len(scores)))
        if when_f_fails == "fatal" and fails.any():
            return scores * np.nan
        return handle(scores, flawed(scores) | (fails & (when_f_fails == "handled")))

    return [
        partial(rows, flawed=flawed, when_f_fails=way)
        for flawed in flaws
        for way in ("handled", "missed", "fatal")
    ]


def _not_finite(scores: Any) -> Any:
    return ~np.isfinite(scores)


_GUARDS = [
    partial(guard, eps=eps)
    for eps in EPSILONS
    for guard in (
        lambda a, b, eps: a / (b + eps),
        lambda a, b, eps: a / np.where(abs(b) < eps, eps, b),
    )
]

# fmt: off
_HAMILTON = [
    _mistake("hp-sign", "matches Eq. 11 with the sign of HP reversed",
             hp=lambda f, x, v: f.partial(x) - f.rate(v)),
    _mistake("hq-sign", "matches Eq. 11 with the sign of HQ reversed",
             hq=lambda f, x, v: f.partial(v) + f.rate(x)),
    _mistake("hp-missing", "leaves the HP terms out of Eq. 11", hp=lambda f, x, v: 0),
    _mistake("hq-missing", "leaves the HQ terms out of Eq. 11", hq=lambda f, x, v: 0),
    Mistake("partials-swapped", "swaps the derivatives by coordinate and by velocity in Eq. 11",
            ({"hq": lambda f, x, v: f.partial(x) - f.rate(x),
              "hp": lambda f, x, v: f.partial(v) + f.rate(v)},)),
    Mistake("no-derivatives", "finds every derivative of f to be zero: are its symbols real=True?",
            ({"hq": lambda f, x, v: f.rate(x), "hp": lambda f, x, v: f.rate(v)},)),
]

_LAGRANGE = [
    _mistake("force-sign", "matches Eq. 9 with the sign of the last term, df/dx, reversed",
             el=lambda f, x, v, pairs: f.partial_rate(v) + f.partial(x)),
    _mistake("force-missing", "leaves the last term, df/dx, out of Eq. 9",
             el=lambda f, x, v, pairs: f.partial_rate(v)),
    _mistake("mixed-missing", "leaves the mixed derivatives, by x_j and v_i, out of Eq. 9",
             el=lambda f, x, v, pairs: _momentum_rate(f, v, [w for _, w in pairs]) - f.partial(x)),
    _mistake("inertia-missing", "leaves the second derivatives by velocities out of Eq. 9",
             el=lambda f, x, v, pairs: _momentum_rate(f, v, [q for q, _ in pairs]) - f.partial(x)),
    _mistake("coupling-missing", "keeps only j = i (the diagonal) in Eq. 9, and drops cross terms",
             el=[lambda f, x, v, pairs: _momentum_rate(f, v, [x, v]) - f.partial(x),
                 lambda f, x, v, pairs: _momentum_rate(f, v, [v, *dict(pairs)]) - f.partial(x),
                 lambda f, x, v, pairs: _momentum_rate(f, v, [x, *dict(pairs).values()])
                 - f.partial(x)]),
    _mistake("mixed-transposed", "transposes the mixed derivatives in Eq. 9: i and j are swapped",
             el=lambda f, x, v, pairs: euler_lagrange(f, x, v) + sum(
                 f.rate(q) * (f.again({w: 1.0}).partial_rate(x) - f.again({q: 1.0}).partial_rate(v))
                 for q, w in pairs)),
]

_DEGREES = [
    _mistake("roles-swapped", "swaps each coordinate with its velocity",
             pairs=lambda case: [(v, x) for x, v in case.pairs]),
    _mistake("one-degree", "scores one degree of freedom (one pair) only, and ignores the others",
             pairs=[lambda case: case.pairs[:1], lambda case: case.pairs[-1:]]),
    _mistake("abs-of-sum", "sums the residuals before the absolute value, so that they can cancel",
             size=[lambda terms: abs(terms.sum(axis=0)),
                   lambda terms: sum(abs(part.sum(axis=0)) for part in np.array_split(terms, 2)),
                   lambda terms: abs(sum(np.split(terms, 2 - len(terms) % 2))).sum(axis=0)]),
    _mistake("euclidean", "takes the Euclidean norm of the residuals, not the sum of their sizes",
             size=lambda terms: np.sqrt((terms**2).sum(axis=0))),
    _mistake("mean-of-terms", "averages the residuals of a row, and does not sum them",
             size=[lambda terms: abs(terms).mean(axis=0),
                   lambda terms: 2 * abs(terms).mean(axis=0)]),
    _mistake("largest-term", "takes only the largest residual of a row (max), not their sum",
             size=lambda terms: abs(terms).max(axis=0)),
    _mistake("log-of-each", "takes the logarithm of each residual apart, not of their sum",
             size=lambda terms: np.expm1(np.log1p(abs(terms)).sum(axis=0))),
]

_RATES = [
    _mistake("velocity-for-rate", "uses the velocity column in place of the given rate dx/dt",
             rates=lambda case: {**case.rates, **{x: case.values[v] for x, v in case.pairs}}),
    _mistake("values-for-rates", "uses the values in place of their rates",
             rates=lambda case: case.values),
]

_LOG_PENALTY = [
    _mistake("squared", "squares the residuals in place of taking their absolute values",
             size=[lambda terms: (terms**2).sum(axis=0), lambda terms: abs(terms).sum(axis=0)**2]),
    _mistake("no-abs", "leaves out the absolute value of the residuals",
             size=lambda terms: terms.sum(axis=0)),
    _mistake("no-log", "leaves out the logarithm", penalty=np.negative),
    _mistake("log-base", "takes the logarithm to base 10 or 2, not the natural one",
             penalty=[lambda size: -np.log10(1 + size), lambda size: -np.log2(1 + size)]),
    _mistake("no-one", "takes log(r) in place of log(1 + r)", penalty=lambda size: -np.log(size)),
    _mistake("log-of-mean", "takes the logarithm of the mean, not the mean of the logarithms",
             total=lambda scores: -np.log1p(np.expm1(-scores).mean())),
]

_SQUARED_ERROR = [
    _mistake("root", "returns the square root of the mean squared error (RMSE)", finish=np.sqrt),
    _mistake("absolute-error", "takes the mean absolute error, not the squared", penalty=abs),
    _mistake("halved", "returns half of the mean squared error", finish=lambda score: score / 2),
    _mistake("target-sign", "adds the target to the prediction: the sign is reversed",
             residual=lambda f, choice: f.values[TARGET] + f.value),
    _mistake("variance", "subtracts the mean error first, and so returns a variance",
             size=lambda terms: terms[0] - terms.mean()),
    _mistake("square-of-mean", "squares the mean error, not each error",
             size=lambda terms: terms.mean(axis=1)),
]

_TOTALS = [
    _mistake("sign", "returns the score with its overall sign reversed (negated)",
             finish=np.negative),
    _mistake("sum", "sums over the rows and does not divide by N to take the mean", total=np.sum),
    _mistake("n-minus-one", "divides by N - 1, not by the count of rows N",
             total=[lambda s: s.sum() / (len(s) - 1), lambda s: s.sum() / max(1, len(s) - 1)]),
    _mistake("median", "takes the median over the rows, not the mean", total=np.median),
    _mistake("edge-rows", "skips the first or the last row",
             total=[lambda s, kept=kept: s[kept].sum() / len(s[kept])
                    for kept in (slice(1, None), slice(-1), slice(1, -1))]),
]

_UNDEFINED_ROWS = [
    _mistake("f-unchecked", "scores rows where f itself is undefined: it checks only derivatives",
             rows=lambda scores, f: np.where(np.isfinite(scores), scores, np.nan)),
    _mistake("drops-rows", "drops undefined rows (as nanmean does) where it should return NaN",
             rows=_handling(lambda scores, bad: scores[~bad], _not_finite, np.isnan)),
    _mistake("zeroes-rows", "counts an undefined row as zero error (as nan_to_num does)",
             rows=_handling(lambda scores, bad: np.where(bad, 0, scores), _not_finite, np.isnan)),
]

_PROTECTED = _mistake(
    "protected-functions", "protects division, log or sqrt inside f, which hides undefined rows",
    arithmetic=[replace(IEEE, functions={**IEEE.functions, **changed}) for changed in (
        {"log": lambda a: np.log(abs(a)), "sqrt": lambda a: np.sqrt(abs(a))},
        {"/": lambda a, b: np.where(b == 0, 1, a / b)},
        *({"/": guard} for guard in _GUARDS),
    )])
# fmt: on
