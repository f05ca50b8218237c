"""The invariant on which all proofs rest: what the ring says is true at each point of the domain.

Identities cannot show this, since a mistake made on both sides of one cancels.
"""

import math
from itertools import product

import pytest

from physaudit import parse
from physaudit.formula.tree import nodes
from physaudit.proof.algebra import study
from physaudit.proof.enclosure import enclose

POINTS = [
    {"x": parse(x), "y": parse(y)}
    for x, y in product(("-2.3", "-0.4", "0", "0.7", "3.1"), ("-1.9", "0", "0.6"))
]
FUNCTIONS = "abs sqrt exp log sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"
FORMULAS = [
    *(f"{name}(-2*x/3)" for name in FUNCTIONS.split()),
    "x^y",
    "(x - x)^0",
    "sin(x - x) + exp(y - y)",
    "1/(2*x + 1)",
    "1/sqrt(2)/sqrt(2)",
    "sin(x)^3",
    "abs(3*x*y)",
    "sqrt(12*x^3/y)",
    "(x^2*y^2)^(-5/6)",
    "x^(1/2) + x^(1/3) + x^0.123456789",
    "sqrt(exp(x)) + log(exp(y/2))",
    "exp(log(x)/y)",
    "log(sqrt(x)/y^2)",
    "sin(atan(x)/y)",
    "cos(3*asin(x)/2)",
    "sin(x/2 - y/3) + cos(x + pi/7)",
    "atan2(y, x) + sqrt(-y)",
    "log(-x) + sqrt(-y) + atan2(y, x)",
    "sqrt(-y) + log(-x) + sin(atan2(y, x)/2)",
]


def meets(value, signs):
    """Whether a ball may have one of the signs."""
    return any({-1: not value >= 0, 0: value.contains(0), 1: not value <= 0}[s] for s in signs)


@pytest.mark.parametrize("expand", [False, True])
@pytest.mark.parametrize("formula", FORMULAS)
def test_the_translation_is_true_at_points(formula, expand):
    formula = parse(formula)
    ring, value = study(formula, lambda a, v: (a.ring, v), (), math.inf, expand=expand)
    zeros = [value.formula() - formula, value.factored_formula() - formula]
    zeros += [ring.formula(g.relation) for g in ring.generators if g.relation is not None]
    inside = [point for point in POINTS if enclose(nodes(formula), point).is_finite()]
    assert inside
    for point in inside:
        assert all(abs(enclose(nodes(zero), point)) < 1e-25 for zero in zeros), point
        for generator in ring.generators:
            actual = enclose(nodes(generator.meaning), point)
            low, high = generator.bounds or (-math.inf, math.inf)
            assert meets(actual, generator.signs), (generator.meaning, point)
            assert float(low) <= float(actual) <= float(high), (generator.meaning, point)
