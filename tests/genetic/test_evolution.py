import math
from random import Random

import numpy as np
import pandas as pd
import pytest

from physaudit import InputError, evolve, parse, score
from physaudit.fitness.definitions import FITNESSES, MSE
from physaudit.formula.tree import ONE, Symbol, size, symbols
from physaudit.genetic.algorithm import Settings, create, generations, mutate
from physaudit.genetic.tasks import loss_under, tutorial_data
from physaudit.mechanics.catalogue import system
from physaudit.mechanics.simulation import simulate

OPERANDS = [Symbol("a"), Symbol("t"), ONE]
SMALL = {"population": 200, "generations": 8}


def test_a_seed_repeats_a_run():
    assert evolve(seed=3, **SMALL) == evolve(seed=3, **SMALL) != evolve(seed=4, **SMALL)


def test_the_quick_loss_is_the_mse_fitness():
    data, rng = tutorial_data(), Random(0)
    loss = loss_under(MSE, data, "x")
    for formula in (create(OPERANDS, rng, 1.5) for _ in range(200)):
        expected = score("mse", formula, data, target="x").value
        with np.errstate(all="ignore"):
            found = loss(formula)
        assert not math.isfinite(found) if expected is None else found == pytest.approx(expected)


def test_undefined_formulas_rank_last():
    def loss(formula):
        return math.nan if "a" in symbols(formula) else size(formula)

    first = next(generations(loss, OPERANDS, Random(0), Settings(population=100)))
    undefined = ["a" in symbols(formula) for formula in first.ranked]
    assert any(undefined)
    assert undefined == sorted(undefined)


def test_mutation_keeps_the_shape():
    formula = parse("(a + 1)*(t - a/t)")
    mutant = mutate(formula, OPERANDS, Random(0), rate=1)
    assert mutant is not formula
    assert size(mutant) == size(formula)
    assert mutate(formula, OPERANDS, Random(0), rate=0) is formula


@pytest.mark.parametrize("name", [name for name in FITNESSES if name != "mse"])
def test_any_fitness_plugs_in(name):
    orbit = simulate(system("harmonic-oscillator"), rows=40)
    found = evolve(orbit, fitness=name, population=60, generations=3)
    assert found.fitness == found.history[-1] == score(name, found.formula, orbit).value
    assert list(found.history) == sorted(found.history)


def test_command_finds_a_product_in_a_file(cli, tmp_path):
    a, b = np.random.default_rng(0).uniform(1, 2, (2, 30))
    pd.DataFrame({"a": a, "b": b, "y": a * b}).to_csv(tmp_path / "d.csv", index=False)
    done = cli(
        "evolve",
        tmp_path / "d.csv",
        "--target",
        "y",
        "--population",
        300,
        "--generations",
        3,
        "--json",
    )
    assert (done.status, done.json["simplified"]) == (0, "a*b")
    assert done.json["fitness"] < 1e-20
    assert "generation 0/3" in done.err


@pytest.mark.parametrize("options", [{"population": 0}, {"generations": -1}, {"fitness": "hfit"}])
def test_bad_settings_are_refused(options):
    with pytest.raises(InputError):
        evolve(**options)
