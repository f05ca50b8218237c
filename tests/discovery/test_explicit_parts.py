"""The algebra and the linear algebra under the search for explicit laws."""

import math

import numpy as np
import pytest

from benchmarks.recovery import Problem, recovers
from physaudit import parse
from physaudit.discovery.least_squares import least_squares
from physaudit.discovery.normal_form import multiplied_out, normal_form
from physaudit.discovery.results import round_value
from physaudit.discovery.subsets import best_subsets, product_slopes, prunings
from physaudit.discovery.template import formula_of
from physaudit.discovery.variation import mutate
from physaudit.formula.floats import evaluate_floats


@pytest.mark.parametrize(
    ("rough", "tidy"),
    [
        ("x*y/x + 0*z", "y"),
        ("x*(1 - u*t/x)", "x - t*u"),
        ("2*(3 + 6*x)*y", "6*y*(1 + 2*x)"),
        ("exp(x)^2*exp(-x)", "exp(x)"),
        ("log(exp(x))", "x"),
        ("sin(pi/2 - x)", "cos(x)"),
        ("sqrt(100*x - 1)", "10*sqrt(x - 0.01)"),
        ("-x^2/(4*pi)", "-x**2/(4*pi)"),
    ],
)
def test_tidying(rough, tidy):
    assert str(formula_of(normal_form(parse(rough)))) == tidy


def test_tidying_keeps_the_value_of_random_formulas():
    rng = np.random.default_rng(0)
    values = {"x": rng.uniform(0.5, 2, 20), "y": rng.uniform(0.5, 2, 20)}
    mates, compared = [parse(text) for text in ("x", "y", "2.5*x + 1", "x/y + 3")], 0
    for _ in range(300):
        formula = mates[2]
        for _ in range(4):
            formula = mutate(formula, mates, rng)
        # The absolute value is the one thing that tidying may lose.
        expected = evaluate_floats(formula, values)
        nudged = evaluate_floats(formula, {z: x * (1 + 1e-15) for z, x in values.items()})
        conditioned = np.all(abs(expected) < 1e6) and np.allclose(nudged, expected, 1e-8, 1e-8)
        if conditioned and "sqrt" not in str(formula):
            with np.errstate(all="ignore"):
                form = normal_form(formula)
                for same in form, multiplied_out(form):
                    found = evaluate_floats(formula_of(same), values)
                    assert found == pytest.approx(expected, rel=1e-6, abs=1e-6), formula
            compared += 1
    assert compared > 100


@pytest.mark.parametrize(
    ("value", "error", "expected"),
    [
        (0.5002, 1e-4, "1/2"),
        (-0.0795775, 1e-6, "-(1/(4*pi))"),
        (0.502, 1e-4, "None"),  # the data exclude 1/2
        (0.5, 0.1, "None"),  # any number would agree with something this vague
        (9.81, 1e-3, "None"),
    ],
)
def test_rounding(value, error, expected):
    assert str(round_value(value, error)) == expected


def test_subsets_find_planted_columns_among_undefined_and_repeated_ones():
    columns = np.random.default_rng(0).normal(size=(500, 60))
    columns[7], columns[8] = np.nan, columns[100]
    target = 5 + 2 * columns[3] - columns[400] + 0.5 * columns[42]
    with np.errstate(all="ignore"):
        *_, last = best_subsets(columns, target, np.ones((1, 60)), depth=3, width=5)
    assert sorted(last[0]) == [3, 42, 400]
    assert len({frozenset(subset) for subset in last}) == len(last)


def test_prunings_and_product_slopes_agree_with_least_squares():
    rng = np.random.default_rng(0)
    columns, target = rng.normal(size=(6, 40)), rng.normal(size=40)
    for subset, left in prunings(columns, target, (0, 2, 3, 5)):
        assert left == pytest.approx(np.linalg.lstsq(columns[list(subset)].T, target)[1][0])
    slopes, _ = product_slopes(columns[:2], columns[2:4], target, columns[4:])
    design = np.vstack([columns[1] * columns[2], columns[4:]])
    assert slopes[1, 0] == pytest.approx(np.linalg.lstsq(design.T, target)[0][0])


def test_least_squares_recovers_a_decay_from_afar():
    t = np.linspace(0, 5, 50)

    def misfit(c):
        decay = np.exp(-c[1] * t)
        return c[0] * decay - 3 * np.exp(-0.7 * t), np.array([decay, -c[0] * t * decay])

    constants, _, covariance = least_squares(misfit, np.array([1.0, 2.0]), exact=1e-25)
    assert constants == pytest.approx([3, 0.7])
    slopes = misfit(constants)[1]
    assert covariance == pytest.approx(np.linalg.inv(slopes @ slopes.T), rel=1e-3)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("2.01*sin(0.999*x)", True),
        (f"2*cos(x - {math.pi / 2})", True),
        ("2.3*sin(x)", False),
        ("2*sin(x) + 0.01*x^2", False),
        ("2*x - x^3/3 + x^5/60 - x^7/2520 + x^9/181440", False),  # its error is below 1e-7
    ],
)
def test_the_benchmarks_count_only_the_true_structure(formula, expected):
    assert recovers(parse(formula), Problem("sine", parse("2*sin(x)"), {"x": (0, 1)})) is expected
