"""Corners of scoring: limits, gaps in the data, hidden zeros, and how a score is shown."""

import tracemalloc
from dataclasses import replace
from math import log

import numpy as np
import pytest

from physaudit import InputError, equiv, score
from physaudit.fitness import residuals
from physaudit.fitness.definitions import FITNESSES, MAX_VARIABLES, Roles
from physaudit.fitness.formal import along, any_motion
from physaudit.fitness.rows import BLOCK
from physaudit.formula.floats import FLOATS
from physaudit.formula.jet import Jet
from physaudit.formula.parser import parse
from physaudit.mechanics.trajectory import Trajectory

PRECISIONS = ["float", "ball", "exact"]
HIDDEN_ZERO = "(0.1 + 0.2 - 0.3)"  # 5.6e-17 in floats


def motion(x, v, x_rate, v_rate):
    x, v, x_rate, v_rate = np.array([x, v, x_rate, v_rate], dtype=float)
    return Trajectory({"x": x, "v": v}, {"x": x_rate, "v": v_rate}, (("x", "v"),))


TWO_ROWS = motion([1, -3], [2, 1], [3, 2], [5, -1])


def test_the_forms_of_newtons_law():
    f = Jet(parse("x^2*v^3"), {"x": 1.0, "v": 2.0}, {"x": 3.0, "v": 5.0}, FLOATS)  # f_x 16, f_v 12
    assert residuals.plus_form(f, "x", "v") == 5 * 12 + 2 * 16
    assert residuals.minus_form(f, "x", "v") == 5 * 12 - 2 * 16
    assert residuals.newton(f, 7, "x", "v") == 7 * 5 + 16
    assert residuals.newton_as_printed(f, 7, "x", "v") == 7 * 5 - 16


def splits(count):
    state = {f"z{i}": i + 1.0 for i in range(count)}
    f = Jet(parse(" + ".join(state)), state, state, FLOATS)
    return list(FITNESSES["grouped"].alternatives(f, Roles(tuple(state))))


def test_splits_are_halves_and_the_first_takes_the_odd_variable():
    assert splits(3) == ["z0, z1; z2", "z0, z2; z1"]


def test_the_limit_on_variables_is_inclusive():
    assert len(splits(MAX_VARIABLES)) == 462  # 12! / (6! 6! 2)
    with pytest.raises(InputError, match="not 13"):
        splits(MAX_VARIABLES + 1)


@pytest.mark.parametrize("fitness", ["ratio-plus", "ratio-minus", "grouped"])
def test_dividing_by_a_derivative_that_is_rounding_noise_is_undefined(fitness):
    assert score(fitness, f"{HIDDEN_ZERO}*x + v", TWO_ROWS).undefined_rows == 2


@pytest.mark.parametrize("term", ["sin({})", "{}^2", "{}^0", "{}^(1/2)", "{}*2", "tanh({})"])
def test_a_hidden_zero_that_is_no_pole_is_harmless(term):
    assert score("hfit", f"x + {term.format(HIDDEN_ZERO)}", TWO_ROWS).undefined_rows == 0


def test_the_tangent_has_its_poles_and_other_functions_do_not():
    assert score("hfit", "x + tanh(pi/2)", TWO_ROWS).undefined_rows == 0


def test_a_denominator_that_cancels_only_further_down_is_seen():
    assert score("hfit", f"x + 1/(2*sin({HIDDEN_ZERO}))", TWO_ROWS).undefined_rows == 2


@pytest.mark.parametrize("zero", ["x*0.1*3 - x*0.3", "x*0.1*3 + -x*0.3", "sin(pi)"])
def test_each_way_to_cancel_is_seen(zero):
    assert score("hfit", f"1/({zero})", TWO_ROWS).undefined_rows == 2


def test_a_harmless_denominator_does_not_hide_that_f_is_undefined():
    assert score("hfit", "log(x) + 1/(v + 1)", TWO_ROWS).undefined_rows == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("formula", "undefined"), [("log(x)", 1), ("1e200*x", 2)])
def test_undefined_rows_are_results_and_not_warnings(formula, undefined):
    assert score("mse", formula, TWO_ROWS, target="v").undefined_rows == undefined


def test_names_may_be_typed_as_in_python():
    assert score("Ratio_Plus", "x", TWO_ROWS).fitness.name == "ratio-plus"


def test_a_table_is_scored_at_the_precision_asked_and_keeps_its_warnings():
    t = np.linspace(0, 6, 60)
    table = {"t": t, "x": np.sin(t), "v": 2 * np.cos(t)}
    found = score("hfit", "x", table, coords="x:v", precision="ball")
    assert (hasattr(found.value, "rad"), str(found.formula)) == (True, "x")
    assert found.to_json()["warnings"]
    with pytest.raises(InputError, match="--target"):
        score("mse", "x", table)


def test_residuals_as_formulas():
    f = along(parse("a*x^2*v"), any_motion("x", "v"))
    expected = parse("a*x^2*v' + 2*a*x*v^2")
    assert equiv(residuals.plus_form(f, "x", "v"), expected).verdict == "equivalent"


@pytest.mark.parametrize("precision", PRECISIONS)
def test_a_missing_rate_leaves_its_row_undefined(precision):
    found = score("hfit", "x", motion([1, 1], [2, 2], [3, np.nan], [5, 5]), precision=precision)
    assert found.undefined_rows == 1
    assert float(found.value_on_defined_rows) == pytest.approx(-log(1 + 3 + 6))


def test_among_equal_pairs_the_best_has_the_fewest_undefined_rows():
    ones = np.ones(3)
    rates = {"x": ones, "y": np.array([-1, np.nan, np.nan]), "z": np.array([-1, -1, np.nan])}
    found = score("ratio-plus", "x + y + z", Trajectory(dict.fromkeys("xyz", ones), rates))
    assert (found.value_on_defined_rows, found.chosen) == (0, "x, z")


def test_memory_does_not_grow_with_the_size_of_the_formula_times_the_rows():
    x = np.linspace(1, 2, 32 * BLOCK)
    long = parse(" + ".join(f"{n}*x" for n in range(2, 30)))
    tracemalloc.start()
    score("mse", long, Trajectory({"x": x}), target="x")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10 * x.nbytes  # a column for each node would be 56


@pytest.mark.parametrize(("typed", "has"), [("FLOAT", "hex"), ("BALL", "rad"), ("EXACT", "evalf")])
def test_each_precision_gives_its_own_kind_of_number(typed, has):
    assert hasattr(score("hfit", "x", TWO_ROWS, precision=typed.lower()).value, has)


def test_the_worst_pair_is_the_lowest_and_the_best_the_highest():
    rates = {z: np.array([rate]) for z, rate in zip("xyz", (1.0, 2.0, 8.0), strict=True)}
    job = "x + y + z", Trajectory(rates, rates)
    assert score("ratio-plus", *job).value == pytest.approx(-log(2 + 1 / 8))
    worst = score(replace(FITNESSES["ratio-plus"], takes="worst"), *job)
    assert (worst.value, worst.chosen) == (pytest.approx(-log(2 + 1 / 2)), "x, y")


def test_a_perfect_score_is_not_minus_zero():
    assert str(score("lfit", "1", TWO_ROWS).value) == "0.0"


def test_a_score_as_text():
    def lines(*job, **options):
        return str(score(*job, TWO_ROWS, **options)).splitlines()

    assert lines("mse", "x", target="v") == [
        "mse of x: 8.5",
        "  the tutorial; lower is better, and 0 is perfect",
        "  undefined on 0 of 2 rows",
    ]
    assert lines("hfit", "log(x)") == [
        "hfit of log(x): undefined",
        "  Hillar and Sommer, Eq. 11; higher is better, and 0 is perfect",
        "  undefined on 1 of 2 rows; on the others it is -2.302585093",
    ]
    assert lines("ratio-plus", "v")[2:] == [
        "  undefined on 2 of 2 rows",
        "  best choice of variables: x, v",
    ]


def test_a_score_as_json():
    whole, part, none = (
        score("ratio-plus", f, TWO_ROWS).to_json() for f in ("x", "log(x)", "log(-v)")
    )
    assert whole["value"] == pytest.approx(-(log(1 + 3 / 5) + log(1 + 2)) / 2)
    assert (part["value"], part["value_on_defined_rows"]) == (None, pytest.approx(-log(1 + 3 / 5)))
    assert (none["value_on_defined_rows"], whole["chosen"]) == (None, "x, v")
    assert score("hfit", "x", TWO_ROWS).to_json()["chosen"] is None
    assert (whole["fitness"], whole["formula"], whole["rows"]) == ("ratio-plus", "x", 2)
