"""The symbols, systems and states that several audits share."""

import numpy as np

from physaudit.fitness.formal import any_motion
from physaudit.formula.calculus import gradient
from physaudit.formula.tree import Formula, Symbol, general
from physaudit.mechanics.catalogue import system
from physaudit.mechanics.simulation import at_states
from physaudit.mechanics.system import System, from_lagrangian
from physaudit.mechanics.trajectory import Trajectory

x, y, v, m, x1, x2, v1, v2, m1, m2 = map(
    Symbol, ["x", "y", "v", "m", "x1", "x2", "v1", "v2", "m1", "m2"]
)

ONE_PAIR = (("x", "v"),)
TWO_PAIRS = (("x1", "v1"), ("x2", "v2"))

ANY_FORCE = {**any_motion("v"), "x": v}
"""x moves at the velocity v, which changes in any way."""

V = general("V", x)
V2 = general("V", x1, x2)

PARTICLE = from_lagrangian(m * v**2 / 2 - V, ONE_PAIR)
"""One mass in any potential."""

PARTICLES = from_lagrangian(m1 * v1**2 / 2 + m2 * v2**2 / 2 - V2, TWO_PAIRS)
"""Two masses in any potential."""

ANY_HAMILTONIAN = general("H", *map(Symbol, ("q1", "q2", "p1", "p2")))
_H_q1, _H_q2, _H_p1, _H_p2 = gradient(ANY_HAMILTONIAN, ["q1", "q2", "p1", "p2"])
HAMILTONS_RATES = {"q1": _H_p1, "q2": _H_p2, "p1": -_H_q1, "p2": -_H_q2}

UNIT_OSCILLATOR = system("harmonic-oscillator").with_values({"m": 1, "k": 1})
COMPOUND_PENDULUM = system("compound-double-pendulum")
UNIT_PENDULUM = system("double-pendulum").with_values({"g": 1})
"""The double pendulum whose masses, lengths and gravity are all 1."""

WITNESS = {"th1": "atan2(3, 4)", "th2": "atan2(4, 3)", "w1": 1, "w2": 2}
"""A state of the double pendulum where every sine and cosine is 3/5 or 4/5."""


def lagrangian(of: System) -> Formula:
    assert of.lagrangian is not None
    return of.lagrangian


def energy(of: System) -> Formula:
    return of.invariants["energy"]


def scattered(of: System, rows: int = 200, seed: int = 0) -> Trajectory:
    """States spread over many orbits, each with its exact rates."""
    rng = np.random.default_rng(seed)
    return at_states(of, {z: rng.uniform(-2, 2, rows) for z in of.variables})
