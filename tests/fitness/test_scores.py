"""Expected values here are worked by hand, apart from the definitions under test."""

from math import log

import numpy as np
import pandas as pd
import pytest
import sympy

from physaudit import InputError, score
from physaudit.fitness.rows import BLOCK
from physaudit.mechanics.trajectory import Trajectory

PRECISIONS = ["float", "ball", "exact"]


def rows(values, rates, pairs=()):
    def arrays(columns):
        return {name: np.atleast_1d(np.array(c, dtype=float)) for name, c in columns.items()}

    return Trajectory(arrays(values), arrays(rates), pairs)


# f = x^2 v^3 has (f_x, f_v, f_xv, f_vv) = (16, 12, 24, 12) on row 1 and (-6, 27, -18, 18) on row 2.
ONE = rows({"x": [1, -3], "v": [2, 1]}, {"x": [3, 2], "v": [5, -1]}, (("x", "v"),))
# f = x1 x2 + v1^2 v2 has the gradient (2, 1, 24, 9).
TWO = rows(
    {"x1": 1, "x2": 2, "v1": 3, "v2": 4},
    {"x1": 5, "x2": 6, "v1": 7, "v2": -8},
    (("x1", "v1"), ("x2", "v2")),
)


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize(
    ("fitness", "expected"),
    [
        ("hfit", -(log(1 + 9 + 21) + log(1 + 25 + 7)) / 2),
        ("lfit", -(log(1 + 72 + 60 - 16) + log(1 + 36 + 54 - 6)) / 2),
        ("ratio-plus", -(log(1 + 3 / 4 + 3 / 5) + log(1 + 9 / 2 + 2)) / 2),
        ("ratio-minus", -(log(1 + 3 / 4 - 3 / 5) + log(1 + 9 / 2 - 2)) / 2),
        ("grouped", -(log(1 + 3 / 4 + 3 / 5) + log(1 + 9 / 2 + 2)) / 2),
        ("pairing", 0),
    ],
)
def test_one_degree_of_freedom(fitness, expected, precision):
    found = score(fitness, "x^2*v^3", ONE, precision=precision)
    assert float(found.value) == pytest.approx(expected, rel=1e-13, abs=1e-14)
    assert (found.rows, found.undefined_rows) == (2, 0)


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize(
    ("fitness", "expected", "chosen"),
    [
        ("hfit", -log(1 + 19 + 3 + 9 + 7), ""),
        ("lfit", -log(1 + abs(56 - 48 - 2) + abs(42 - 1)), ""),
        ("ratio-plus", -log(1 + 7 / 8 - 9 / 24), "v1, v2"),
        ("ratio-minus", -log(1 + 5 / 6 - 1 / 2), "x1, x2"),
        ("grouped", -log(1 + 5 / 6 * 112 / 178), "x1, v1; x2, v2"),
    ],
)
def test_two_degrees_of_freedom(fitness, expected, chosen, precision):
    found = score(fitness, "x1*x2 + v1^2*v2", TWO, precision=precision)
    assert (float(found.value), found.chosen) == (pytest.approx(expected, rel=1e-13), chosen)


def test_exact_and_ball_values_have_more_digits_than_a_float():
    assert score("hfit", "x1*x2 + v1^2*v2", TWO, precision="exact").value == -sympy.log(39)
    assert score("hfit", "x1*x2 + v1^2*v2", TWO, precision="ball").value.rad() < 1e-70


@pytest.mark.parametrize("precision", PRECISIONS)
def test_mean_squared_error(precision):
    table = pd.DataFrame({"t": [3, 1, 2], "y": [7, 2, 1]})
    found = score("MSE", "2*t", table, target="y", precision=precision)
    assert float(found.value) == pytest.approx(10 / 3)


@pytest.mark.parametrize("precision", PRECISIONS)
def test_an_undefined_row_is_counted_and_leaves_no_value(precision):
    found = score("hfit", "log(x)", ONE, precision=precision)  # f_x exists at x = -3; f does not
    assert (found.value, found.undefined_rows) == (None, 1)
    assert float(found.value_on_defined_rows) == pytest.approx(-log(1 + 3 + 6))
    assert found.to_json()["value"] is None
    assert "undefined on 1 of 2 rows" in str(found)


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize("scale", ["1", "1/7", "1e-30"])
def test_the_true_law_is_zero_over_zero_under_pairing(scale, precision):
    x, v = np.random.default_rng(0).normal(size=(2, 10))
    orbit = rows({"x": x, "v": v}, {"x": v, "v": -x}, (("x", "v"),))
    found = score("pairing", f"{scale}*(v^2 + x^2)", orbit, precision=precision)
    assert (found.value, found.undefined_rows, found.value_on_defined_rows) == (None, 10, None)


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize(
    "formula",
    ["1/(sin(x)^2 + cos(x)^2 - 1)", "(0.1 + 0.2 - 0.3)^-1", "log(0.1 + 0.2 - 0.3)", "tan(pi/2)"],
)
def test_a_pole_that_rounding_hides_is_undefined(formula, precision):
    assert score("lfit", f"v + {formula}", ONE, precision=precision).undefined_rows == 2


def test_the_worst_pair_needs_every_pair_but_the_best_does_not():
    assert score("pairing", "x1*v1", TWO).value is None  # the pair x2, v2 is 0/0
    assert score("ratio-plus", "x2*v2", TWO).value == pytest.approx(-log(1 + 1 / 4))


def test_blocks_of_rows_join_up():
    x = np.arange(2 * BLOCK + 5.0)
    found = score("mse", "1/(x - 9000)*0", rows({"x": x}, {}), target="x")
    assert found.undefined_rows == 1
    assert found.value_on_defined_rows == pytest.approx(np.mean(np.delete(x, 9000) ** 2))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: score("best", "x", ONE), "unknown fitness"),
        (lambda: score("hfit", "k*x", ONE), "unknown name 'k'"),
        (lambda: score("mse", "x", ONE), "--target"),
        (lambda: score("mse", "x", ONE, target="z"), "unknown target"),
        (lambda: score("hfit", "x", ONE, precision="high"), "precision"),
        (lambda: score("lfit", "x", rows({"x": 1}, {"x": 1})), "--coords"),
        (lambda: score("pairing", "x", rows({"x": 1}, {"x": 1})), "2 to 12"),
    ],
)
def test_bad_requests_name_their_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_command_uses_numpy_gradient_and_reports_status(cli, tmp_path):
    t = np.cumsum(np.random.default_rng(1).uniform(0.05, 0.07, 60))
    x, v = np.cos(t), -np.sin(t)
    file = tmp_path / "orbit.csv"
    pd.DataFrame({"t": t, "x": x, "v": v}).to_csv(file, index=False)
    options = [file, "--coords", "x:v", "--derivatives", "central", "--json"]

    done = cli("score", "hfit", "-x^2 + v^2", *options)
    terms = abs(2 * v - np.gradient(x, t)) + abs(-2 * x + np.gradient(v, t))
    assert (done.status, done.json["value"]) == (0, pytest.approx(-np.mean(np.log1p(terms))))
    assert cli("score", "hfit", done.json["formula"], *options).json == done.json

    undefined = cli("score", "hfit", "sqrt(x)", *options)
    assert (undefined.status, undefined.json["undefined_rows"]) == (3, np.sum(x < 0))
    refused = cli("score", "hfit", "9^9^9", *options)
    assert (refused.status, refused.err.count("\n"), refused.out) == (2, 1, "")
