"""Known mistakes in the fitnesses that compare a ratio of derivatives with dx/dy."""

from collections.abc import Callable, Iterator
from functools import partial
from operator import truediv
from statistics import fmean
from typing import Any

import numpy as np

from physaudit.fitness.definitions import GROUPED, PAIRING, RATIO_MINUS, Fitness
from physaudit.fitness.residuals import paired_derivative, slope
from physaudit.formula.jet import Jet
from physaudit.oracle.imitation import Mistake, replacing
from physaudit.oracle.readings import Choice

EPSILONS = (1e-6, 1e-8, 1e-9, 1e-10, 1e-12, 1e-15)
"""What people add to a denominator."""

GUARDS: list[Callable[..., Any]] = [
    partial(guard, eps=eps)
    for eps in EPSILONS
    for guard in (
        lambda a, b, eps: a / (b + eps),
        lambda a, b, eps: a / np.where(abs(b) < eps, eps, b),
    )
]


def in_ratios(fitness: Fitness) -> Iterator[Mistake]:
    """The mistakes in the residual, and in the choice among pairs."""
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
        return replacing(id, words, residual=[partial(residual, compare=way) for way in ways])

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
    yield replacing(
        "cross-multiplied",
        "multiplies the denominators out, and so scores a product in place of the ratios",
        residual=lambda f, c: plain(f, c) * f.partial(c[0][0]) * f.rate(c[1][0]),
    )
    if fitness is PAIRING:
        yield replacing(
            "plain-partials",
            "uses plain partial derivatives, as Eq. 6 does, in place of those of Eq. 1",
            residual=[plain, partial(plain, sign=1)],
        )
    else:
        yield replacing(
            "paired-derivatives",
            "uses the paired derivatives of Eq. 1, in which x and y move with each other",
            residual=partial(residual, moves=True),
        )
        yield compares(
            "unsigned-ratios",
            "takes the absolute value of each ratio, so it cannot tell the two signs apart",
            lambda r, s: abs(r) - abs(s),
        )
        if fitness is not GROUPED:
            yield replacing(
                "worst-choice", "takes the worst pair (min), not the best (max)", choose=min
            )
        yield replacing("mean-choice", "averages over the pairs and picks none", choose=fmean)
        yield replacing("summed-choice", "sums over the pairs and picks none", choose=sum)
        yield replacing("first-choice", "looks at the first pair only", choose=lambda s: s[0])
    yield replacing(
        "epsilon",
        "guards a denominator with an epsilon (protected division), which hides undefined rows",
        at_edges=True,
        residual=[
            partial(residual, over_slope=first, over_rate=second)
            for guard in GUARDS
            for first, second in ((guard, guard), (guard, truediv), (truediv, guard))
        ],
    )
