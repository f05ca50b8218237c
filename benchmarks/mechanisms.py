"""Simulated systems with random parameters, and the test of whether a law was recovered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from physaudit.discovery.terms import inner_constants, weighted_sum
from physaudit.fitness.residuals import euler_lagrange
from physaudit.formula.arithmetic import substitute
from physaudit.formula.floats import FLOATS
from physaudit.formula.jet import Jet
from physaudit.formula.parser import parse
from physaudit.formula.tree import FUNCTIONS, Formula, nodes, summands, symbols
from physaudit.mechanics.simulation import simulate
from physaudit.mechanics.system import from_lagrangian
from physaudit.mechanics.trajectory import Array, Pairs

ROWS = 2000
SPREAD = 0.25
"""Each coefficient and each starting value is drawn within this share of its typical value."""
TOLERANCE = 0.1
"""Each recovered coefficient is within this share of the true one."""


@dataclass(frozen=True)
class Mechanism:
    """A Lagrangian as `coefficient: term; ...`, where x' is the velocity of x, and k a constant."""

    name: str
    lagrangian: str
    start: dict[str, tuple[float, float]]
    duration: float

    @property
    def pairs(self) -> Pairs:
        return tuple((q, f"{q}_dot") for q in self.start)

    def draw(self, seed: int, noise: float) -> tuple[dict[str, Array], list[tuple[float, Formula]]]:
        """Positions with noise, as a share of each one's spread, and the true terms."""
        rng = np.random.default_rng([seed, *self.name.encode()])

        def near(value: float) -> float:
            return value * rng.uniform(1 - SPREAD, 1 + SPREAD)

        k = near(1)
        drawn = [(near(c), substitute(term, {"k": k})) for c, term in terms_of(self.lagrangian)]
        truth = [(c, term) for c, group in drawn for _, term in summands(group)]
        start = {
            name: near(value)
            for pair in self.pairs
            for name, value in zip(pair, self.start[pair[0]], strict=True)
        }
        orbit = simulate(
            from_lagrangian(weighted_sum(truth), self.pairs), ROWS, self.duration, start
        )
        positions = {q: orbit.values[q] for q in self.start}
        noisy = {q: x + noise * x.std() * rng.normal(size=ROWS) for q, x in positions.items()}
        return {"t": orbit.time, **noisy}, truth


def terms_of(law: str) -> list[tuple[float, Formula]]:
    parts = (part.split(":") for part in law.replace("'", "_dot").split(";"))
    return [(float(c), parse(term)) for c, term in parts]


def recovered(
    law: Formula,
    truth: Sequence[tuple[float, Formula]],
    values: Mapping[str, Array],
    pairs: Pairs = (),
    tolerance: float = TOLERANCE,
) -> bool:
    """Whether the law is the true terms and no other, with the true ratios of coefficients.

    Formulas are compared off the orbit, by their gradients or, with pairs, by their Euler-Lagrange
    expressions. So a constant, a total derivative or another way to write a term does not matter.
    """
    rng = np.random.default_rng(0)
    names = [*symbols(law, *(term for _, term in truth)), *(z for pair in pairs for z in pair)]
    state = {z: rng.choice(values[z], 300) if z in values else rng.normal(size=300) for z in names}
    rates = {z: rng.normal(size=300) for z in state} | {q: state[v] for q, v in pairs}

    def signature(formula: Formula) -> Array:
        f = Jet(formula, state, rates, FLOATS)
        parts = [euler_lagrange(f, *pair) for pair in pairs] or [f.partial(z) for z in state]
        return np.concatenate([part + np.zeros(300) for part in parts])

    with np.errstate(all="ignore"):
        found = signature(law)
    if not np.isfinite(found).all():
        return False
    true = np.column_stack([c * signature(term) for c, term in truth])
    ratios = np.linalg.lstsq(true, found)[0]
    foreign = np.linalg.norm(found - true @ ratios) / np.linalg.norm(found)
    # An inner constant is only ever close, so such a law must instead look like the true one.
    terms = [term for _, term in truth]
    alike = len(summands(law)) <= len(terms) and _functions(law) == _functions(*terms)
    inexact = inner_constants(*terms) and alike
    close = np.allclose(ratios / ratios[0], 1, rtol=0, atol=tolerance)
    return bool(close and foreign < (tolerance / 2 if inexact else 1e-9))


def _functions(*formulas: Formula) -> set[str]:
    return {getattr(node, "op", "") for node in nodes(*formulas)} & {*FUNCTIONS, "^"}


_PLANE = "0.5: x'^2 + y'^2"

TUNING = (
    Mechanism("offset oscillator", "0.5: x'^2; -2: x^2; 30: x", {"x": (2, 1)}, 25),
    Mechanism("pendulum", "0.5: a'^2; 9: cos(a)", {"a": (2, 0.3)}, 20),
    Mechanism("Duffing", "0.5: x'^2; -0.5: x^2; -0.5: x^4", {"x": (1.5, 0.3)}, 30),
    Mechanism("Morse", "0.5: x'^2; -2: exp(-2*k*x); 4: exp(-k*x)", {"x": (0.1, 1.2)}, 40),
    Mechanism(
        "coupled springs",
        "0.5: x'^2; 0.9: y'^2; -1: x^2; -1.5: (x - y)^2; -2.5: y^2",
        {"x": (1, 0.2), "y": (-0.2, 0.6)},
        30,
    ),
    Mechanism(
        "double pendulum",
        "1.2: a'^2; 0.5: b'^2; 0.7: a'*b'*cos(a - b); 20: cos(a); 9: cos(b)",
        {"a": (1.3, 0.3), "b": (1.8, -0.5)},
        15,
    ),
    Mechanism("Kepler", f"{_PLANE}; 1.6: 1/sqrt(x^2 + y^2)", {"x": (1, 0.3), "y": (0.2, 1)}, 20),
    Mechanism(
        "spring pendulum",
        "0.5: r'^2 + r^2*a'^2; 9.8: r*cos(a); -20: r^2; 45: r",
        {"r": (1.4, 0.3), "a": (0.9, 0.3)},
        20,
    ),
    Mechanism(
        "cart and pole",
        "1.2: x'^2; 0.5: a'^2; 0.8: x'*a'*cos(a); 9: cos(a)",
        {"x": (0.1, 0.05), "a": (2, 0.2)},
        15,
    ),
    Mechanism(
        "Toda chain",
        "0.5: x'^2 + y'^2 + z'^2; -1: exp(k*(x - y)); -1: exp(k*(y - z)); -1: exp(k*(z - x))",
        {"x": (1, 0.05), "y": (-0.8, 0.3), "z": (0.1, -0.35)},
        25,
    ),
    Mechanism("double well", "0.5: x'^2; 1: x^2; -0.25: x^4", {"x": (0.5, 1.5)}, 40),
    Mechanism("bead on a hoop", "0.5: a'^2; 4: sin(a)^2; 4: cos(a)", {"a": (2.2, 0.3)}, 25),
    Mechanism("Lennard-Jones", "0.5: r'^2; -1: r^-12; 2: r^-6", {"r": (1.2, 0.3)}, 10),
    Mechanism("bead on a parabola", "0.5: x'^2; 1: x^2*x'^2; -3: x^2", {"x": (1.3, 0.3)}, 30),
    Mechanism(
        "Henon-Heiles",
        f"{_PLANE}; -0.5: x^2; -0.5: y^2; -0.7: x^2*y; 0.23: y^3",
        {"x": (0.1, 0.4), "y": (-0.15, 0.2)},
        70,
    ),
    Mechanism(
        "spherical pendulum",
        "0.5: a'^2; 0.5: b'^2*sin(a)^2; 9: cos(a)",
        {"a": (1.3, 0.5), "b": (0.1, 1.5)},
        12,
    ),
    Mechanism(
        "charge in a trap",
        f"{_PLANE}; 1: x*y'; -1: x^2; -0.4: y^2",
        {"x": (1, 0.3), "y": (0.3, 0.8)},
        40,
    ),
    Mechanism(
        "logarithmic well", f"{_PLANE}; -1: log(x^2 + y^2)", {"x": (1.5, 0.3), "y": (0.2, 0.8)}, 30
    ),
    Mechanism(
        "swinging Atwood machine",
        "2: r'^2; 0.5: r^2*a'^2; 9.8: r*cos(a); -20: r",
        {"r": (1, 0.1), "a": (1.4, 4)},
        8,
    ),
    Mechanism(
        "coupled pendulums",
        "0.5: a'^2; 0.8: b'^2; 5: cos(a); 9: cos(b); -1: (a - b)^2",
        {"a": (1.8, 0.2), "b": (-0.8, 0.4)},
        25,
    ),
    Mechanism(
        "three masses on springs",
        "0.5: x'^2; 0.8: y'^2; 0.4: z'^2; -1: x^2; -2: (x - y)^2; -1.5: (y - z)^2; -1: z^2",
        {"x": (1, 0.2), "y": (-0.3, 0.5), "z": (0.4, -0.6)},
        35,
    ),
    Mechanism(
        "triple pendulum",
        "2: a'^2; 1.2: b'^2; 0.6: c'^2; 1.4: a'*b'*cos(a - b); 0.6: a'*c'*cos(a - c);"
        " 0.6: b'*c'*cos(b - c); 29: cos(a); 19: cos(b); 9: cos(c)",
        {"a": (1.2, 0.3), "b": (1.5, -0.5), "c": (0.5, 0.2)},
        15,
    ),
    Mechanism("cubic well", "0.5: x'^2; -2: x^2; 0.4: x^3", {"x": (1.1, 0.3)}, 30),
    Mechanism("sextic well", "0.5: x'^2; -1: x^2; -0.3: x^6", {"x": (1.4, 0.4)}, 25),
    Mechanism("whirling pendulum", "0.5: a'^2; 6: cos(a)", {"a": (0.5, 7)}, 6),
    Mechanism("tilted pendulum", "0.5: a'^2; 8: cos(a); 3: sin(a)", {"a": (2.1, 0.3)}, 20),
    Mechanism("radial Kepler", "0.5: r'^2; 2: 1/r; -0.8: r^-2", {"r": (1.3, 0.3)}, 50),
    Mechanism("gas spring", "0.5: x'^2; 6: log(x); -5: x", {"x": (2.4, 0.5)}, 30),
    Mechanism(
        "Wilberforce pendulum",
        "0.5: z'^2; 0.3: a'^2; -3: z^2; -1.8: a^2; -0.8: a*z",
        {"z": (1, 0.2), "a": (0.2, 0.4)},
        35,
    ),
    Mechanism(
        "Pullen-Edmonds",
        f"{_PLANE}; -0.5: x^2; -0.8: y^2; -0.6: x^2*y^2",
        {"x": (1.2, 0.5), "y": (0.6, 0.9)},
        45,
    ),
    Mechanism(
        "coupled Duffing",
        f"{_PLANE}; -1: x^2; -0.5: x^4; -0.7: (x - y)^2; -0.4: y^4",
        {"x": (1.3, 0.2), "y": (-0.5, 1.2)},
        30,
    ),
    Mechanism(
        "Kepler in polar form",
        "0.5: r'^2 + r^2*a'^2; 1.4: 1/r",
        {"r": (1.2, 0.35), "a": (0.1, 0.8)},
        20,
    ),
    Mechanism(
        "ball in a cone", f"{_PLANE}; -3: sqrt(x^2 + y^2)", {"x": (1.5, 0.3), "y": (0.2, 1.3)}, 25
    ),
    Mechanism(
        "pendulum on a sprung cart",
        "1.2: x'^2; 0.5: a'^2; 0.7: x'*a'*cos(a); 9: cos(a); -4: x^2",
        {"x": (0.5, 0.1), "a": (1.7, 0.3)},
        20,
    ),
    Mechanism(
        "pendulums tied by a torsion bar",
        "0.5: a'^2; 0.7: b'^2; 6: cos(a); 8: cos(b); 2: cos(a - b)",
        {"a": (1.7, 0.2), "b": (-0.6, 0.5)},
        25,
    ),
    Mechanism(
        "projectile",
        f"{_PLANE}; -9.8: y",
        {"x": (0.5, 6), "y": (1, 14)},
        3,
    ),
    Mechanism(
        "Fermi-Pasta-Ulam chain",
        "0.5: x'^2 + y'^2 + z'^2; -1: x^2; -1: (x - y)^2; -1: (y - z)^2; -1: z^2; -0.4: (x - y)^4",
        {"x": (1.1, 0.2), "y": (-0.5, 0.5), "z": (0.3, -0.9)},
        30,
    ),
    Mechanism(
        "anharmonic trap",
        "0.5: x'^2 + y'^2 + z'^2; -1: x^2; -1.7: y^2; -2.6: z^2; -0.6: x^2*z",
        {"x": (1.2, 0.3), "y": (0.4, 1), "z": (0.5, -0.6)},
        35,
    ),
)

UNSEEN = (
    Mechanism("hanging spring", "0.5: y'^2; -6: y^2; -9.8: y", {"y": (0.3, 0.5)}, 15),
    Mechanism("softening spring", "0.5: x'^2; -2: x^2; 0.2: x^4", {"x": (1.2, 0.3)}, 35),
    Mechanism("quartic well", "0.5: x'^2; -1: x^4", {"x": (1.2, 0.4)}, 25),
    Mechanism("lopsided double well", "0.5: x'^2; 1: x^2; -0.4: x^4; 0.6: x", {"x": (0.4, 2)}, 30),
    Mechanism("pendulum under torque", "0.5: a'^2; 9: cos(a); 2: a", {"a": (1.6, 0.3)}, 20),
    Mechanism("isotonic oscillator", "0.5: x'^2; -1: x^2; -1.5: x^-2", {"x": (1.8, 0.4)}, 20),
    Mechanism("repelled charge on a spring", "0.5: x'^2; -1: x^2; -3: 1/x", {"x": (2, 0.4)}, 25),
    Mechanism("Lissajous", f"{_PLANE}; -1: x^2; -2.3: y^2", {"x": (1, 0.4), "y": (0.4, 1.2)}, 25),
    Mechanism(
        "two carts and a spring",
        "0.5: x'^2; 1.1: y'^2; -2: (x - y)^2",
        {"x": (1, 0.05), "y": (-0.4, 0.02)},
        20,
    ),
    Mechanism(
        "Barbanis",
        f"{_PLANE}; -0.8: x^2; -0.5: y^2; 0.3: x*y^2",
        {"x": (0.5, 0.3), "y": (0.6, 0.4)},
        50,
    ),
    Mechanism(
        "Mexican hat",
        f"{_PLANE}; 1: x^2 + y^2; -0.4: (x^2 + y^2)^2",
        {"x": (1.6, 0.3), "y": (0.2, 0.8)},
        30,
    ),
    Mechanism(
        "Kepler in a uniform field",
        f"{_PLANE}; 2: 1/sqrt(x^2 + y^2); 0.05: x",
        {"x": (1.1, 0.2), "y": (0.1, 1.2)},
        15,
    ),
    Mechanism(
        "compound double pendulum",
        "0.67: a'^2; 0.17: b'^2; 0.35: a'*b'*cos(a - b); 14.7: cos(a); 4.9: cos(b)",
        {"a": (1.1, 0.2), "b": (0.6, 0.4)},
        15,
    ),
    Mechanism(
        "pendulum hung from a spring",
        "1.2: y'^2; 0.5: a'^2; 0.7: y'*a'*sin(a); 9: cos(a); -14: y^2",
        {"y": (0.3, 0.2), "a": (1.5, 0.3)},
        20,
    ),
    Mechanism(
        "triatomic molecule",
        "0.8: x'^2; 0.5: y'^2; 0.8: z'^2; -2: (x - y)^2; -3: (y - z)^2",
        {"x": (0.8, 0.02), "y": (-0.5, 0.01), "z": (0.1, -0.02)},
        25,
    ),
    Mechanism(
        "three pendulums on a rod",
        "0.5: a'^2 + b'^2 + c'^2; 6: cos(a) + cos(b) + cos(c); -1: (a - b)^2 + (b - c)^2",
        {"a": (1.8, 0.2), "b": (-0.4, 0.5), "c": (0.9, -0.6)},
        25,
    ),
)
