"""The residual of every fitness formula, each written once.

Equation numbers are those of C. Hillar and F. Sommer, Comment on the article "Distilling
free-form natural laws from experimental data". A residual reads f through a `Jet`, so the same
lines run on floats, on balls, on exact numbers and on formulas.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

from physaudit.formula.jet import Jet

T = TypeVar("T")


def prediction_error(predicted: T, measured: Any) -> Any:
    """The tutorial's residual."""
    return measured - predicted


def slope(f: Jet[T], x: str, y: str) -> Any:
    """dx/dy along the motion."""
    return f.rate(x) / f.rate(y)


def paired_derivative(f: Jet[T], x: str, partners: Sequence[str]) -> Any:
    """Eq. 1: δf/δx = ∂f/∂x + ∂f/∂y · dy/dx, summed over the variables y that move with x."""
    return sum((f.partial(y) * slope(f, y, x) for y in partners), start=f.partial(x))


def pairing_ratio(f: Jet[T], x: str, y: str) -> Any:
    """Eq. 1: δx/δy = (δf/δy) / (δf/δx)."""
    return paired_derivative(f, y, [x]) / paired_derivative(f, x, [y])


def pairing(f: Jet[T], x: str, y: str) -> Any:
    """Inside Eq. 2: dx/dy − δx/δy."""
    return slope(f, x, y) - pairing_ratio(f, x, y)


def ratio_plus(f: Jet[T], x: str, y: str) -> Any:
    """Eq. 6 with the plus sign."""
    return f.partial(y) / f.partial(x) + slope(f, x, y)


def ratio_minus(f: Jet[T], x: str, y: str) -> Any:
    """Eq. 6 with the minus sign."""
    return f.partial(y) / f.partial(x) - slope(f, x, y)


def plus_form(f: Jet[T], x: str, y: str) -> Any:
    """Eq. 7, for a coordinate x and its velocity y."""
    return f.rate(y) * f.partial(y) + f.values[y] * f.partial(x)


def minus_form(f: Jet[T], x: str, y: str) -> Any:
    """The unnumbered equation before Eq. 8, for a coordinate x and its velocity y."""
    return f.rate(y) * f.partial(y) - f.values[y] * f.partial(x)


def newton_as_printed(potential: Jet[T], mass: Any, x: str, y: str) -> Any:
    """Eq. 8 as the Comment prints it: m y' = ∂V/∂x."""
    return mass * potential.rate(y) - potential.partial(x)


def newton(potential: Jet[T], mass: Any, x: str, y: str) -> Any:
    """Eq. 8 with its sign corrected: m y' = −∂V/∂x."""
    return mass * potential.rate(y) + potential.partial(x)


def euler_lagrange(f: Jet[T], x: str, v: str) -> Any:
    """Eq. 9: EL_i. Its two sums over j are the chain rule inside `partial_rate`."""
    return f.partial_rate(v) - f.partial(x)


def hamilton_q(f: Jet[T], x: str, v: str) -> Any:
    """HQ_i, in Eq. 11."""
    return f.partial(v) - f.rate(x)


def hamilton_p(f: Jet[T], x: str, v: str) -> Any:
    """HP_i, in Eq. 11."""
    return f.partial(x) + f.rate(v)


def grouped(f: Jet[T], first: Sequence[str], second: Sequence[str]) -> Any:
    """Eq. 1 with the variables in two groups, led by x and by y. In neither source.

    Each variable moves with its own group's leader only, and the ratio is compared with −dx/dy.
    """
    (x, *with_x), (y, *with_y) = first, second
    return paired_derivative(f, y, with_y) / paired_derivative(f, x, with_x) + slope(f, x, y)
