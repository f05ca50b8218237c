"""`discover --target` and `LawRegressor`, as a user meets them."""

import numpy as np
import pandas as pd
import pytest
import sympy

from benchmarks.recovery import Problem, recovers
from physaudit import InputError, LawRegressor, discover, parse
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import symbols
from physaudit.genetic.tasks import TUTORIAL_LAW, tutorial_data


def find(inputs, y, **options):
    return discover({**inputs, "out": y}, target="out", **{"restarts": 1, **options})


@pytest.mark.parametrize("seed", range(5))
def test_the_tutorials_task_comes_out_exactly(seed):
    result = discover(dict(tutorial_data(seed).values), target="x", seed=seed, restarts=1)
    assert (result.verdict, result.ending) == ("found", "noise floor")
    point = {"a": 2.0, "t": 3.0, "v0": 5.0, "x0": 7.0}
    assert evaluate_floats(result.laws[0].formula - parse(TUTORIAL_LAW), point) == 0


@pytest.mark.parametrize(
    ("law", "span", "noise"),
    [
        ("6.674e-11*m*n/r^2", (1e6, 1e7), 0.01),
        ("0.83*x^1.37", (0.5, 20), 0.01),
        ("m*log(v/c)", (1, 5), 0),
        ("(u + v)/(1 + u*v/c^2)", (1, 5), 0),
        ("w^3/(exp(w/T) - 1)", (1, 5), 0.01),
        ("sqrt((a - b)^2 + (c - d)^2)", (-3, 3), 0),
        ("asin(n*sin(a))", (0.1, 1), 0),
        ("1.7*sin(2.6*x + 0.9) + 0.8", (-3, 5), 0.01),
        ("21.5 + 63*exp(-t/410)", (0, 1500), 0),
    ],
)
def test_it_recovers(law, span, noise):
    problem = Problem(law, parse(law), dict.fromkeys(symbols(parse(law)), span))
    result = find(*problem.sample(seed=0, rows=600, noise=noise), restarts=3)
    assert result.verdict == "found"
    assert recovers(result.laws[0].formula, problem)


def test_a_constant_is_rounded_only_where_the_data_allow_and_its_error_is_honest():
    rng, deviations = np.random.default_rng(0), []
    for _ in range(20):
        x = rng.uniform(-5, 5, 200)
        [constant] = find({"x": x}, 2.01 * x**2 + rng.normal(0, 0.1, 200)).laws[0].constants
        assert constant.rounded is None
        deviations.append((constant.value - 2.01) / constant.uncertainty)
    assert 0.6 < np.sqrt(np.mean(np.square(deviations))) < 1.5


@pytest.mark.parametrize("shape", [np.asarray, np.cumsum, np.zeros_like])
def test_noise_a_random_walk_and_a_constant_have_no_law(shape):
    y = shape(np.random.default_rng(0).normal(size=200))
    result = find({"x": np.linspace(0, 1, 200)}, y)
    assert (result.verdict, result.laws) == ("none", ())


@pytest.mark.parametrize("seed", range(6))
def test_a_random_walk_with_drift_has_no_law(seed):
    y = np.random.default_rng(seed).normal(1, 1, 300).cumsum()
    assert find({"t": np.arange(300.0)}, y).verdict == "none"


def test_a_law_may_tie_two_random_walks():
    rng = np.random.default_rng(0)
    x = rng.normal(size=300).cumsum()
    assert str(find({"x": x}, rng.normal(2 * x, 0.05)).laws[0].formula) == "2*x"


@pytest.mark.parametrize("name", ["lambda", "swing time", 'a"b\\c', "x'"])
def test_the_json_spells_any_name_so_that_sympy_and_physaudit_read_it(name):
    x = np.linspace(1, 4, 40)
    formula = find({name: x}, 3 * x**2).to_json()["laws"][0]["formula"]
    assert sympy.sympify(formula) == 3 * sympy.Symbol(name) ** 2
    assert symbols(parse(formula)) == (name,)


def test_a_close_approximation_is_not_found():
    x = np.random.default_rng(0).uniform(1, 2, 300)
    result = find({"x": x}, x**2 + np.log(x), time_limit=0)
    assert (result.verdict, result.ending) == ("undecided", "time limit")
    assert result.laws[0].error < 0.05


def test_too_few_rows_to_hold_out_are_undecided():
    a = np.array([0.4, 0.7, 1, 1.5, 5.2])
    result = find({"a": a}, a**1.5)
    assert (result.verdict, str(result.laws[0].formula)) == ("undecided", "a**(3/2)")


def test_worker_processes_give_the_same_answer():
    x = np.random.default_rng(0).uniform(0, 9, 24)
    alone, shared = (find({"x": x}, x % 1 + x, restarts=3, jobs=jobs) for jobs in (1, 2))
    assert alone.to_json() == shared.to_json()


def test_the_period_of_a_real_pendulum(outside_data):
    result = discover(outside_data / "lab" / "period_vs_length.txt", target="c2", restarts=1)
    lengths = np.linspace(0.25, 1.5, 9)
    assert result.verdict == "found"
    periods = evaluate_floats(result.laws[0].formula, {"c1": lengths})
    assert periods == pytest.approx(2 * np.sqrt(lengths), rel=0.02)


def test_the_command(cli, tmp_path):
    x = np.linspace(1, 4, 40)
    pd.DataFrame({"Width (m)": x, "area": np.pi * x**2 / 4}).to_csv(tmp_path / "a.csv", index=False)
    run = cli("discover", tmp_path / "a.csv", "--target", "area", "--json")
    assert (run.status, run.json["verdict"]) == (0, "found")
    [law] = run.json["laws"]
    assert (law["formula"], law["dissipation"]) == ("pi*Width**2/4", None)
    assert "area = pi*Width**2/4" in cli("discover", tmp_path / "a.csv", "--target", "area").out
    for bad in [], ["--target", "mass"], ["--find", "x"], ["--target", "area", "--jobs", "0"]:
        assert cli("discover", tmp_path / "a.csv", *bad).status == 2


@pytest.mark.parametrize(
    ("x", "cause"),
    [([1, 2, 3], "complete rows"), ([1] * 9, "that vary"), (np.arange(9) * 1e200, "other units")],
)
def test_unusable_tables_are_refused(x, cause):
    with pytest.raises(InputError, match=cause):
        find({"x": np.array(x, float)}, np.arange(len(x), dtype=float))


def test_the_regressor_takes_arrays_and_frames():
    X = np.random.default_rng(0).uniform(1, 3, (60, 2))
    y = 3 * X[:, 0] / X[:, 1]
    model = LawRegressor(restarts=1, random_state=None, n_jobs=-1).fit(X, y)
    assert str(model.formula_) == "3*x0/x1"
    assert model.predict([[10, 5]]) == pytest.approx([6])
    assert model.score(X, y) == pytest.approx(1)

    frame = pd.DataFrame(X, columns=["y", "z"])
    twin = LawRegressor(**model.get_params()).set_params(random_state=1).fit(frame, y)
    assert twin.predict(frame[["z", "y"]]) == pytest.approx(y)


def test_the_regressor_refuses_misuse():
    X = np.linspace(1, 2, 20)[:, None]
    for misuse in (
        lambda: LawRegressor().predict(X),
        lambda: LawRegressor().fit(X, X[1:]),
        lambda: LawRegressor().fit(X, X).predict(np.hstack([X, X])),
        lambda: LawRegressor().set_params(depth=3),
    ):
        with pytest.raises(InputError):
            misuse()
