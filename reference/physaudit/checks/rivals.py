"""The formulas that compete with the law of a test bed. All are made from the bed alone."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from random import Random

import numpy as np

from physaudit.checks.beds import Bed
from physaudit.formula.arithmetic import substitute
from physaudit.formula.calculus import gradient, time_derivative
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.symbolic import from_sympy, simplified, to_sympy
from physaudit.formula.tree import ONE, ZERO, Formula, Symbol, call, number, total

WRONG_FORMULAS = 6
NEAR_MISS = 0.1
"""The share of a wrong formula that turns the law into one that is nearly right."""
HUGE = 10**12
"""A factor or offset that swamps what is beside it by more than a tie can resolve."""


@cache
def wrong_formulas(bed: Bed, seed: int) -> tuple[Formula, ...]:
    """Random polynomials about as steep as the law, each certified wrong.

    Each holds the square of every variable, so that a fitness has no excuse to be undefined.
    """
    rng, variables = Random(seed), list(map(Symbol, bed.variables))
    found: dict[Formula, None] = {}
    while len(found) < WRONG_FORMULAS:
        terms = [z**2 for z in variables]
        terms += [rng.choice(variables[: len(variables) // 2]) ** rng.choice([1, 3, 4])]
        terms += [rng.choice(variables) * rng.choice(variables) ** 2] * (len(found) % 2)
        polynomial = simplified(total(rng.choice([-2, -1, 1, 2, 3]) * term for term in terms))
        if bed.refutation(polynomial):
            found[_as_steep_as_law(bed, polynomial)] = None
    return tuple(found)


def trivial_formulas(bed: Bed) -> Iterator[Formula]:
    """Total time derivatives, constants and identities. The prover says which are trivial."""
    first, *_, last = map(Symbol, bed.variables)
    if bed.kind == "lagrangian":
        velocities = {q: Symbol(v) for q, v in bed.system.pairs}
        coordinates = list(map(Symbol, velocities))
        for potential in (total(q**2 / 2 for q in coordinates), total(coordinates) ** 3, first):
            yield simplified(time_derivative(potential, velocities))
    yield from (ONE, ZERO)
    yield call("sin", first) ** 2 + call("cos", first) ** 2
    yield (first + last) ** 2 - first**2 - 2 * first * last - last**2


def near_misses(bed: Bed, wrong: Formula) -> tuple[Formula, Formula]:
    """One on either side of the law, so that one of them gains if the optimum is elsewhere."""
    return bed.law + NEAR_MISS * wrong, bed.law - NEAR_MISS * wrong


def perturbations(bed: Bed, seed: int) -> Iterator[Formula]:
    """The law, changed by a whole term or by a tenth: never too little to resolve."""
    law = to_sympy(bed.law)
    for term in law.as_ordered_terms():
        yield from (from_sympy(law - term), from_sympy(law + term))
    for z in map(Symbol, bed.variables):
        yield from (bed.law + _as_steep_as_law(bed, term) for term in (z, z**3))
    at_rest = substitute(bed.law, {v: 0 for _, v in bed.orbits[0].pairs})
    yield simplified(bed.law - 2 * at_rest)  # T + V for T - V, and the reverse
    yield bed.law**2
    yield from near_misses(bed, wrong_formulas(bed, seed)[0])


def strangers(bed: Bed, seed: int) -> Iterator[Formula]:
    """Formulas that owe nothing to the law: the plainest ones, random ones, and huge ones."""
    yield from map(Symbol, bed.variables)
    pairs = [(Symbol(q), Symbol(v)) for q, v in bed.orbits[0].pairs]
    for (q1, v1), (q2, v2) in combinations(pairs, 2):
        yield from (q1 * v2 - q2 * v1, q1 * v2 + q2 * v1)
    wrong = wrong_formulas(bed, seed)
    yield from (*wrong, wrong[0] + HUGE, HUGE * wrong[0])


def _as_steep_as_law(bed: Bed, formula: Formula) -> Formula:
    """The multiple of the formula, to one digit, whose gradient is as large as the law's."""
    values = bed.pooled.values
    law, own = (
        np.linalg.norm([evaluate_floats(slope, values) for slope in gradient(f, bed.variables)])
        for f in (bed.law, formula)
    )
    return number(float(f"{law / own:.0e}")) * formula
