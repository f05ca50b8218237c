"""Fast evaluation with numpy. A row whose value is not finite is undefined.

Nothing is protected or smoothed, and nothing undefined comes back: IEEE arithmetic would turn
1/(1/0) into 0, so each operation that could absorb an infinity first makes it NaN.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physaudit.formula.arithmetic import OPERATORS, Arithmetic, Exact, evaluate
from physaudit.formula.tree import FUNCTIONS, Formula, Rational

Floats = Any
"""A float64 array or scalar."""

_LONGEST_PRODUCT = 8  # up to here, multiplying is far quicker than numpy.power


def _finite(a: Floats) -> Floats:
    """a, with NaN in place of infinity."""
    return a - (a - a)


def _number(value: Exact) -> Floats:
    try:
        return np.float64(value)
    except OverflowError:
        return np.float64(np.nan)


def _power(base: Floats, exponent: Rational) -> Floats:
    if exponent < 0:
        return 1 / _finite(_power(base, -exponent))
    if exponent == 0:
        return 1 + (base - base)
    if exponent.denominator != 1 or exponent > _LONGEST_PRODUCT:
        return np.power(base, float(exponent))
    result = base
    for _ in range(exponent.numerator - 1):
        result = result * base
    return result


def _of_finite(function: Callable[[Floats], Floats]) -> Callable[[Floats], Floats]:
    return lambda a: function(_finite(a))


FLOATS: Arithmetic[Floats] = Arithmetic(
    number=_number,
    power=_power,
    functions={
        **OPERATORS,
        **{name: getattr(np, name) for name in FUNCTIONS},
        **{name: _of_finite(getattr(np, name)) for name in ("exp", "atan", "tanh")},
        "/": lambda a, b: a / _finite(b),
        "^": lambda a, b: np.power(a, b) + (a - a) + (b - b),
        "atan2": lambda y, x: np.atan2(y, x) + 0 / _finite(np.hypot(y, x)),
        "pi": lambda: np.float64(np.pi),
    },
)
"""Use it under `numpy.errstate(all="ignore")`: an undefined row is a result, not a warning."""


def evaluate_floats(formula: Formula, values: Mapping[str, Any]) -> NDArray[np.float64]:
    """The formula on every row of the columns, with NaN where it is undefined or overflows."""
    columns = {name: np.asarray(column, dtype=np.float64) for name, column in values.items()}
    shape = np.broadcast_shapes(*(column.shape for column in columns.values()))
    with np.errstate(all="ignore"):
        return np.asarray(_finite(evaluate(formula, columns, FLOATS)) + np.zeros(shape))
