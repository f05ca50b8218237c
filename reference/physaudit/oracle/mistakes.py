"""The mistakes that `conform` can name. Each replaces stages of an `Imitation`."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Any

import numpy as np

from physaudit.fitness.definitions import HFIT, MSE, PAIRING, Fitness
from physaudit.fitness.residuals import euler_lagrange
from physaudit.oracle.cases import TARGET
from physaudit.oracle.imitation import IEEE, FloatJet, Mistake, replacing
from physaudit.oracle.ratio_mistakes import GUARDS, in_ratios


@cache
def stand_in(value: float) -> Mistake:
    """Some number is returned in place of NaN."""
    words = f"returns {value + 0:g} where the score is undefined; only NaN means undefined"
    return replacing("stand-in", words, finish=lambda s: value if math.isnan(s) else s)


@cache
def mistakes_of(fitness: Fitness) -> tuple[Mistake, ...]:
    """Of two that explain the same answers, the earlier is named."""
    if fitness is MSE:
        return (*_SQUARED_ERROR, _PROTECTED, *_TOTALS, *_UNDEFINED_ROWS)
    if fitness is PAIRING:  # its residual is zero, so no way of summing it up can show
        return (*in_ratios(fitness), *_RATES, _F_UNCHECKED, *_UNDEFINED_ROWS)
    if fitness.divides:
        own = [*in_ratios(fitness)]
    else:
        own = [*(_HAMILTON if fitness is HFIT else _LAGRANGE), *_DEGREES]
    return (*own, *_RATES, *_LOG_PENALTY, *_TOTALS, _F_UNCHECKED, *_UNDEFINED_ROWS)


def _momentum_rate(f: FloatJet, v: str, moving: Any) -> Any:
    """d/dt ∂f/∂v, if only some variables are thought to move."""
    return f.again({z: f.rate(z) for z in moving}).partial_rate(v)


def _handling(handle: Callable[[Any, Any], Any]) -> list[Callable[[Any, Any], Any]]:
    """Rows that are NaN, or not finite, are handled so; f itself may be checked beforehand."""

    def rows(scores: Any, f: Any, infinite_too: bool, checks_f: bool) -> Any:
        if checks_f and not np.isfinite(f).all():
            return scores * np.nan
        return handle(scores, ~np.isfinite(scores) if infinite_too else np.isnan(scores))

    ways = product((True, False), (False, True))
    return [partial(rows, infinite_too=a, checks_f=b) for a, b in ways]


# fmt: off
_HAMILTON = [
    replacing("hp-sign", "matches Eq. 11 with the sign of HP reversed",
             hp=lambda f, x, v: f.partial(x) - f.rate(v)),
    replacing("hq-sign", "matches Eq. 11 with the sign of HQ reversed",
             hq=lambda f, x, v: f.partial(v) + f.rate(x)),
    replacing("hp-missing", "leaves the HP terms out of Eq. 11", hp=lambda f, x, v: 0),
    replacing("hq-missing", "leaves the HQ terms out of Eq. 11", hq=lambda f, x, v: 0),
    Mistake("partials-swapped", "swaps the derivatives by coordinate and by velocity in Eq. 11",
            ({"hq": lambda f, x, v: f.partial(x) - f.rate(x),
              "hp": lambda f, x, v: f.partial(v) + f.rate(v)},)),
    Mistake("no-derivatives", "finds every derivative of f to be zero: are its symbols real=True?",
            ({"hq": lambda f, x, v: f.rate(x), "hp": lambda f, x, v: f.rate(v)},)),
]

_LAGRANGE = [
    replacing("force-sign", "matches Eq. 9 with the sign of the last term, df/dx, reversed",
             el=lambda f, x, v, pairs: f.partial_rate(v) + f.partial(x)),
    replacing("force-missing", "leaves the last term, df/dx, out of Eq. 9",
             el=lambda f, x, v, pairs: f.partial_rate(v)),
    replacing("mixed-missing", "leaves the mixed derivatives, by x_j and v_i, out of Eq. 9",
             el=lambda f, x, v, pairs: _momentum_rate(f, v, [w for _, w in pairs]) - f.partial(x)),
    replacing("inertia-missing", "leaves the second derivatives by velocities out of Eq. 9",
             el=lambda f, x, v, pairs: _momentum_rate(f, v, [q for q, _ in pairs]) - f.partial(x)),
    replacing("coupling-missing", "keeps only j = i (the diagonal) in Eq. 9, and drops cross terms",
             el=[lambda f, x, v, pairs: _momentum_rate(f, v, [x, v]) - f.partial(x),
                 lambda f, x, v, pairs: _momentum_rate(f, v, [v, *dict(pairs)]) - f.partial(x),
                 lambda f, x, v, pairs: _momentum_rate(f, v, [x, *dict(pairs).values()])
                 - f.partial(x)]),
    replacing("mixed-transposed", "transposes the mixed derivatives in Eq. 9: i and j are swapped",
             el=lambda f, x, v, pairs: euler_lagrange(f, x, v) + sum(
                 f.rate(q) * (f.again({w: 1.0}).partial_rate(x) - f.again({q: 1.0}).partial_rate(v))
                 for q, w in pairs)),
]

_DEGREES = [
    replacing("roles-swapped", "swaps each coordinate with its velocity",
             pairs=lambda case: [(v, x) for x, v in case.pairs]),
    replacing("one-degree", "scores one degree of freedom (one pair) only, and ignores the others",
             pairs=[lambda case: case.pairs[:1], lambda case: case.pairs[-1:]]),
    replacing("abs-of-sum", "sums the residuals before the absolute value, so that they can cancel",
             size=[lambda terms: abs(terms.sum(axis=0)),
                   lambda terms: sum(abs(part.sum(axis=0)) for part in np.array_split(terms, 2)),
                   lambda terms: np.abs(sum(np.split(terms, 2 - len(terms) % 2))).sum(axis=0)]),
    replacing("euclidean", "takes the Euclidean norm of the residuals, not the sum of their sizes",
             size=lambda terms: np.sqrt((terms**2).sum(axis=0))),
    replacing("mean-of-terms", "averages the residuals of a row, and does not sum them",
             size=[lambda terms: abs(terms).mean(axis=0),
                   lambda terms: 2 * abs(terms).mean(axis=0)]),
    replacing("largest-term", "takes only the largest residual of a row (max), not their sum",
             size=lambda terms: abs(terms).max(axis=0)),
    replacing("log-of-each", "takes the logarithm of each residual apart, not of their sum",
             size=lambda terms: np.expm1(np.log1p(abs(terms)).sum(axis=0))),
]

_RATES = [
    replacing("velocity-for-rate", "uses the velocity column in place of the given rate dx/dt",
             rates=lambda case: {**case.rates, **{x: case.values[v] for x, v in case.pairs}}),
    replacing("values-for-rates", "uses the values in place of their rates",
             rates=lambda case: case.values),
]

_LOG_PENALTY = [
    replacing("squared", "squares the residuals in place of taking their absolute values",
             size=[lambda terms: (terms**2).sum(axis=0), lambda terms: abs(terms).sum(axis=0)**2]),
    replacing("no-abs", "leaves out the absolute value of the residuals",
             size=lambda terms: terms.sum(axis=0)),
    replacing("no-log", "leaves out the logarithm", penalty=np.negative),
    replacing("log-base", "takes the logarithm to base 10 or 2, not the natural one",
             penalty=[lambda size: -np.log10(1 + size), lambda size: -np.log2(1 + size)]),
    replacing("no-one", "takes log(r) in place of log(1 + r)", penalty=lambda size: -np.log(size)),
    replacing("log-of-mean", "takes the logarithm of the mean, not the mean of the logarithms",
             total=lambda scores: -np.log1p(np.expm1(-scores).mean())),
]

_SQUARED_ERROR = [
    replacing("root", "returns the square root of the mean squared error (RMSE)", finish=np.sqrt),
    replacing("absolute-error", "takes the mean absolute error, not the squared", penalty=abs),
    replacing("halved", "returns half of the mean squared error", finish=lambda score: score / 2),
    replacing("target-sign", "adds the target to the prediction: the sign is reversed",
             residual=lambda f, choice: f.values[TARGET] + f.value),
    replacing("variance", "subtracts the mean error first, and so returns a variance",
             size=lambda terms: terms[0] - terms.mean()),
    replacing("square-of-mean", "squares the mean error, not each error",
             size=lambda terms: terms.mean() + 0 * terms[0]),
]

_TOTALS = [
    replacing("sign", "returns the score with its overall sign reversed (negated)",
             finish=np.negative),
    replacing("sum", "sums over the rows and does not divide by N to take the mean", total=np.sum),
    replacing("n-minus-one", "divides by N - 1, not by the count of rows N",
             total=[lambda s: s.sum() / (len(s) - 1), lambda s: s.sum() / max(1, len(s) - 1)]),
    replacing("median", "takes the median over the rows, not the mean", total=np.median),
    replacing("edge-rows", "skips the first or the last row",
             total=[lambda s, kept=kept: s[kept].sum() / len(s[kept])
                    for kept in (slice(1, None), slice(-1), slice(1, -1))]),
]

_F_UNCHECKED = replacing(
    "f-unchecked", "scores rows where f itself is undefined: it checks only derivatives",
    at_edges=True, domain=lambda scores, f: scores)

_UNDEFINED_ROWS = [
    replacing("drops-rows", "drops undefined rows (as nanmean does) where it should return NaN",
             at_edges=True, rows=_handling(lambda scores, bad: scores[~bad])),
    replacing("zeroes-rows", "counts an undefined row as zero error (as nan_to_num does)",
             at_edges=True, rows=_handling(lambda scores, bad: np.where(bad, 0, scores))),
]

_PROTECTIONS: list[dict[str, Callable[..., Any]]] = [
    {"log": lambda a: np.log(abs(a)), "sqrt": lambda a: np.sqrt(abs(a))},
    {"/": lambda a, b: np.where(b == 0, 1, a / b)},
    *({"/": guard} for guard in GUARDS),
]
_PROTECTED = replacing(
    "protected-functions", "protects division, log or sqrt inside f, which hides undefined rows",
    at_edges=True,
    arithmetic=[
        replace(IEEE, functions={**IEEE.functions, **changed}) for changed in _PROTECTIONS
    ])
# fmt: on
