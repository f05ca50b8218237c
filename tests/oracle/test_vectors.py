"""The vector files, read as a stranger would read them: with none of the code that wrote them."""

import json
import math
from functools import cache

import jsonschema
import mpmath
import numpy as np
import pytest
import sympy

from physaudit.fitness.definitions import FITNESSES
from physaudit.oracle.imitation import Imitation
from physaudit.oracle.mistakes import mistakes_of
from physaudit.oracle.vectors import FOLDER, load_vectors, vector_text

each_fitness = pytest.mark.parametrize("name", FITNESSES)


@cache
def document(name):
    return json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))


def first_total(case):
    return next(total for total in case["totals"] if 0 in total["readings"])


@each_fitness
def test_the_files_have_not_drifted(name):
    committed = (FOLDER / f"{name}.json").read_text(encoding="utf-8")
    fresh = vector_text(FITNESSES[name])
    assert committed.splitlines() == fresh.splitlines(), "run python -m physaudit.oracle.vectors"


@each_fitness
def test_the_files_obey_their_schema(name):
    jsonschema.Draft202012Validator(document("schema")).validate(document(name))
    cases, readings = document(name)["cases"], document(name)["readings"]
    assert len({case["id"] for case in cases}) == len(cases)
    for case in cases:
        assert set(case["catches"]) <= set(document(name)["mistakes"])
        covered = sorted(i for total in case["totals"] for i in total["readings"])
        assert covered == list(range(len(readings)))


def test_the_cases_are_many_and_most_have_one_right_answer():
    cases = [case for name in FITNESSES for case in document(name)["cases"]]
    strict = [case for case in cases if first_total(case)["accept"] in ("value", "undefined")]
    assert len(strict) >= 300
    assert {len(case["pairs"]) for case in cases} == {0, 1, 2, 3}


@each_fitness
def test_every_known_mistake_fails_under_every_reading(name):
    vectors = load_vectors(FITNESSES[name])
    for mistake in mistakes_of(FITNESSES[name]):
        wrong = Imitation(FITNESSES[name], mistake.variants[0])
        for own in vectors[0][1]:
            with np.errstate(all="ignore"):
                passes = (right[own].accepts(wrong.answer(case, own)) for case, right in vectors)
                assert not all(passes), (mistake.id, own)


def from_tree(tree):
    if not isinstance(tree, list):
        return sympy.Symbol(tree, real=True) if isinstance(tree, str) else sympy.Rational(str(tree))
    op, *args = tree[0], *map(from_tree, tree[1:])
    plain = {
        "+": sympy.Add,
        "*": sympy.Mul,
        "^": sympy.Pow,
        "-": lambda a, b: a - b,
        "/": lambda a, b: a / b,
        "neg": lambda a: -a,
        "pi": lambda: sympy.pi,
    }
    return (plain.get(op) or getattr(sympy, op))(*args)


def by_the_paper(name, case, choice):
    """The residuals, transcribed from the sources afresh."""
    f = from_tree(case["tree"])
    d = lambda *names: f.diff(*map(from_tree, names))  # noqa: E731
    rate = {z: sympy.Symbol(f"d{z}") for z in case["rates"]}
    if name == "mse":
        return [from_tree("y") - f]
    if name == "hfit":
        return [d(v) - rate[x] for x, v in case["pairs"]] + [
            d(x) + rate[v] for x, v in case["pairs"]
        ]
    if name == "lfit":
        return [sum(d(z, v) * rate[z] for z in rate) - d(x) for x, v in case["pairs"]]
    (x, *_), (y, *_) = choice
    if name == "pairing":
        return [sympy.S.Zero]  # Eq. 3
    if name == "grouped":
        below, above = (sum(d(z) * rate[z] / rate[group[0]] for z in group) for group in choice)
        return [above / below + rate[x] / rate[y]]
    return [d(y) / d(x) + (1 if name == "ratio-plus" else -1) * rate[x] / rate[y]]


def agrees(text, number):
    # Where terms cancel exactly, mpmath leaves a little rounding.
    return abs(mpmath.mpf(text) - number) <= 1e-29 * abs(number) + 1e-45 * (text == "0")


@each_fitness
def test_residuals_and_totals_agree_with_sympy_and_mpmath_to_30_digits(name):
    for case in document(name)["cases"]:
        data = {from_tree(z): column for z, column in case["values"].items()}
        data |= {sympy.Symbol(f"d{z}"): column for z, column in case["rates"].items()}
        means = []
        with mpmath.workdps(90):
            for entry in case["rows"]:
                if not any(entry["residuals"]):
                    continue
                terms = by_the_paper(name, case, entry["choice"])
                function, scores = sympy.lambdify(list(data), terms, "mpmath"), []
                for row, stated in zip(
                    zip(*data.values(), strict=True), entry["residuals"], strict=True
                ):
                    if stated:
                        found = function(*map(mpmath.mpf, row))
                        assert all(map(agrees, stated, found)), case["id"]
                        size = sum(map(abs, found))
                        scores.append(size**2 if name == "mse" else -mpmath.log1p(size))
                means.append(mpmath.fsum(scores) / len(scores))
            if (value := first_total(case)["value"]) is not None:
                assert agrees(value, max(means)), case["id"]


def test_values_worked_out_by_hand():
    # f = q v^2 + q^3/3 + 2 v at q = -1.76, v = -1.3, dq/dt = 1.89, dv/dt = 0.96, where
    # f_q = 4.7876, f_v = 6.576, f_qv = -2.6 and f_vv = -3.52.
    sizes = {
        "hfit": (6.576 - 1.89) + (4.7876 + 0.96),
        "lfit": 2.6 * 1.89 + 3.52 * 0.96 + 4.7876,
        "ratio-plus": 6.576 / 4.7876 + 1.89 / 0.96,
        "ratio-minus": 1.89 / 0.96 - 6.576 / 4.7876,
        "pairing": 0,
    }
    for name, size in sizes.items():
        total = first_total(document(name)["cases"][0])
        assert float(total["value"]) == pytest.approx(-math.log(1 + size), abs=1e-14)


@pytest.mark.parametrize(
    ("id", "accept"),
    [
        ("pairing/conserved-once", "undefined"),  # 0/0 with no rounding
        ("pairing/energy", "number-or-undefined"),  # 0/0 that rounding may hide
        ("pairing/turning-point", "number-or-undefined"),  # floats absorb dy/dx = infinity
        ("ratio-plus/turning-point", "value"),
        ("ratio-plus/no-force", "undefined"),
        ("hfit/negative-log", "undefined"),
        ("hfit/cusp", "undefined"),
        ("hfit/kink", "number-or-undefined"),
        ("hfit/overflow", "value-or-undefined"),
        ("lfit/huge", "value"),
    ],
)
def test_singular_cases_demand_only_what_floats_can_give(id, accept):
    case = next(case for case in document(id.split("/")[0])["cases"] if case["id"] == id)
    assert first_total(case)["accept"] == accept
