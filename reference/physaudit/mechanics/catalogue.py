"""Systems whose laws are known. Every parameter is positive."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial

from physaudit.errors import InputError
from physaudit.formula.parser import parse
from physaudit.mechanics.system import System, from_lagrangian, from_rates, in_momenta


def _define(
    equations: str,
    defaults: Mapping[str, float],
    start: Mapping[str, float],
    duration: float,
    **invariants: str,
) -> Callable[[], System]:
    """A system from its rates, or from its Lagrangian; `start` then lists q, v, q, v, ..."""

    def build() -> System:
        names = list(start)
        pairs = tuple(zip(names[::2], names[1::2], strict=True))
        system = from_rates(equations) if "=" in equations else from_lagrangian(equations, pairs)
        known = {**system.invariants, **{name: parse(f) for name, f in invariants.items()}}
        return replace(system, invariants=known, defaults=defaults, start=start, duration=duration)

    return build


def _with_momenta(name: str) -> System:
    return in_momenta(system(name), ["p1", "p2"])


_SWINGING = {"th1": 1.5, "w1": 0.3, "th2": 2.2, "w2": -0.5}

_CATALOGUE: dict[str, Callable[[], System]] = {
    "uniform-acceleration": _define("v^2/2 + a*x", {"a": 2}, {"x": 1, "v": -3}, 4),
    "harmonic-oscillator": _define(
        "m*v^2/2 - k*x^2/2", {"m": 1, "k": 3}, {"x": 1, "v": 0.5}, duration=15
    ),
    "damped-oscillator": _define(
        "x = v; v = -(k*x + c*v)/m", {"m": 1, "k": 3, "c": 0.1}, {"x": 1, "v": 0.5}, duration=15
    ),
    "coupled-springs": _define(
        "m1*v1^2/2 + m2*v2^2/2 - k1*x1^2/2 - k2*(x2 - x1)^2/2 - k3*x2^2/2",
        {"m1": 1, "m2": 1.7, "k1": 2, "k2": 3, "k3": 5},
        {"x1": 1, "v1": 0.2, "x2": -0.1, "v2": 0.6},
        duration=20,
    ),
    "pendulum": _define(
        "m*l^2*omega^2/2 + m*g*l*cos(theta)",
        {"m": 1, "l": 1, "g": 9.8},
        {"theta": 2, "omega": 0.3},
        duration=10,
    ),
    # Point masses on light rods, with angles measured from the downward vertical.
    "double-pendulum": _define(
        "(m1 + m2)*l1^2*w1^2/2 + m2*l2^2*w2^2/2 + m2*l1*l2*w1*w2*cos(th1 - th2)"
        " + (m1 + m2)*g*l1*cos(th1) + m2*g*l2*cos(th2)",
        {"m1": 1, "m2": 1, "l1": 1, "l2": 1, "g": 9.8},
        _SWINGING,
        duration=10,
    ),
    # Any two rigid bodies. A real one also has A*B > C^2.
    "compound-double-pendulum": _define(
        "A*w1^2/2 + B*w2^2/2 + C*w1*w2*cos(th1 - th2) + D*cos(th1) + E*cos(th2)",
        {"A": 2, "B": 0.8, "C": 0.7, "D": 18, "E": 7},
        _SWINGING,
        duration=10,
    ),
    "double-pendulum-momenta": partial(_with_momenta, "double-pendulum"),
    "compound-double-pendulum-momenta": partial(_with_momenta, "compound-double-pendulum"),
    "triple-pendulum": _define(
        "(m1 + m2 + m3)*l1^2*w1^2/2 + (m2 + m3)*l2^2*w2^2/2 + m3*l3^2*w3^2/2"
        " + (m2 + m3)*l1*l2*w1*w2*cos(th1 - th2) + m3*l1*l3*w1*w3*cos(th1 - th3)"
        " + m3*l2*l3*w2*w3*cos(th2 - th3)"
        " + g*((m1 + m2 + m3)*l1*cos(th1) + (m2 + m3)*l2*cos(th2) + m3*l3*cos(th3))",
        {"m1": 1, "m2": 1, "m3": 1, "l1": 1, "l2": 1, "l3": 1, "g": 9.8},
        {"th1": 1, "w1": 0.3, "th2": 1.4, "w2": -0.5, "th3": 0.4, "w3": 0},
        duration=10,
    ),
    "kepler": _define(
        "(vx^2 + vy^2)/2 + mu/sqrt(x^2 + y^2)",
        {"mu": 1},
        {"x": 1, "vx": 0.2, "y": 0.1, "vy": 1.15},
        duration=35,
        angular_momentum="x*vy - y*vx",
        runge_lenz="vy*(x*vy - y*vx) - mu*x/sqrt(x^2 + y^2)",
    ),
    "henon-heiles": _define(
        "(vx^2 + vy^2)/2 - (x^2 + y^2)/2 - lambda*(x^2*y - y^3/3)",
        {"lambda": 1},
        {"x": 0.1, "vx": 0.42, "y": -0.15, "vy": 0.2},
        duration=60,
    ),
    "lotka-volterra": _define(
        "x = alpha*x - beta*x*y; y = delta*x*y - gamma*y",
        {"alpha": 1.1, "beta": 0.4, "gamma": 0.9, "delta": 0.3},
        {"x": 6, "y": 1.5},
        duration=25,
        first_integral="delta*x - gamma*log(x) + beta*y - alpha*log(y)",
    ),
}

NAMES = tuple(_CATALOGUE)


@cache
def system(name: str) -> System:
    """A catalogue system, with symbolic parameters. Case, spaces and underscores do not matter."""
    key = name.casefold().translate(str.maketrans("_ é", "--e"))
    key = {"oscillator": "harmonic-oscillator"}.get(key, key)
    if key not in _CATALOGUE:
        raise InputError(f"unknown system {name!r}; there are: {', '.join(NAMES)}")
    return replace(_CATALOGUE[key](), name=key)
