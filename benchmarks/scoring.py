"""HFit and LFit beside symengine and sympy, and the GA beside row-by-row evaluation."""

import argparse
import math
import operator
import time
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from random import Random
from typing import Any

import numpy as np
import sympy
from tabulate import tabulate

from physaudit.fitness.scoring import score
from physaudit.formula.symbolic import to_sympy
from physaudit.formula.tree import Apply, Formula, Number, Symbol, number, symbols
from physaudit.genetic import algorithm
from physaudit.genetic.tasks import TUTORIAL_OPERANDS, TUTORIAL_TARGET, evolve, tutorial_data
from physaudit.mechanics.catalogue import system
from physaudit.mechanics.simulation import simulate
from physaudit.mechanics.trajectory import Trajectory

NODES, ROWS = 15, 1000


def random_formula(size: int, variables: Sequence[str], rng: Random) -> Formula:
    if size == 1:
        return Symbol(rng.choice(variables)) if rng.random() < 0.8 else number(rng.uniform(0.5, 2))
    if size == 2 or rng.random() < 0.15:
        return Apply(rng.choice(["sin", "cos"]), (random_formula(size - 1, variables, rng),))
    left = rng.randrange(1, size - 1)
    args = random_formula(left, variables, rng), random_formula(size - 1 - left, variables, rng)
    return Apply(rng.choice("+-*/"), args)


def peer_score(library: Any, fitness: str, data: Trajectory, f: Any) -> float:
    """Differentiate symbolically, compile the residuals, and evaluate them."""
    state = {z: library.Symbol(z) for z in data.variables}
    rate = {z: library.Symbol(f"d{z}") for z in data.variables}
    residuals = []
    for q, v in data.pairs:
        f_q, f_v = f.diff(state[q]), f.diff(state[v])
        if fitness == "hfit":
            residuals += [f_v - rate[q], f_q + rate[v]]
        else:
            residuals.append(sum(f_v.diff(state[z]) * rate[z] for z in state) - f_q)
    arguments = [*state.values(), *rate.values()]
    columns = [*(data.values[z] for z in state), *(data.rates[z] for z in state)]
    if library is sympy:
        found = np.broadcast_arrays(*sympy.lambdify(arguments, residuals)(*columns))
    else:
        compiled = library.Lambdify(arguments, residuals, cse=True, backend="lambda")
        found = compiled(np.column_stack(columns)).T
    return -float(np.mean(np.log1p(np.sum(np.abs(found), axis=0))))


def timed(function: Callable[[Any], Any], inputs: Sequence[Any]) -> tuple[float, list[Any]]:
    """Calls per CPU second, and the results."""
    start = time.process_time()
    results = [function(each) for each in inputs]
    return len(inputs) / (time.process_time() - start), results


def fitness_row(fitness: str, name: str, count: int) -> dict[str, object]:
    data, rng = simulate(system(name), ROWS), Random(count)
    drawn = (random_formula(NODES, data.variables, rng) for _ in range(count))
    formulas = [f for f in drawn if score("hfit", f, data[:5]).value is not None]
    ours, values = timed(lambda f: score(fitness, f, data).value, formulas)
    row: dict[str, object] = {
        "Fitness": fitness,
        "Variables": len(data.variables),
        "Ours, per s": round(ours),
    }

    plain = [
        to_sympy(f).xreplace({sympy.Symbol(z, real=True): sympy.Symbol(z) for z in symbols(f)})
        for f in formulas
    ]
    peers: dict[str, tuple[Any, list[Any]]] = {"sympy": (sympy, plain[: count // 8])}
    if find_spec("symengine"):
        symengine = import_module("symengine")
        peers["symengine"] = symengine, [symengine.sympify(f) for f in plain]
    for label, (library, expressions) in peers.items():
        with np.errstate(all="ignore"):
            theirs, found = timed(partial(peer_score, library, fitness, data), expressions)
        agree = [math.isclose(a, b, rel_tol=1e-6) for a, b in zip(values, found, strict=False) if a]
        assert np.mean(agree) > 0.95, f"{label} computes something else"
        row[f"Times {label}"] = round(ours / theirs, 1)
    return row


def row_by_row_run(seed: int, generations: int) -> float:
    """The same run, with every formula walked once for each row, as the tutorial evaluates it."""
    columns = tutorial_data(seed).values
    rows = [
        dict(zip(columns, map(float, row), strict=True))
        for row in zip(*columns.values(), strict=True)
    ]
    operators = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}

    def value(node: Any, row: dict[str, float]) -> float:
        if type(node) is Symbol:
            return row[node.name]
        if type(node) is Number:
            return float(node.value)
        return float(operators[node.op](value(node.args[0], row), value(node.args[1], row)))

    def loss(formula: Formula) -> float:
        try:
            return sum((row[TUTORIAL_TARGET] - value(formula, row)) ** 2 for row in rows) / len(
                rows
            )
        except ArithmeticError:
            return math.inf

    rng, settings = Random(seed), algorithm.Settings()
    operands = [*map(Symbol, TUTORIAL_OPERANDS), number(1)]
    population = [algorithm.create(operands, rng) for _ in range(settings.population)]
    for _ in range(generations):
        population = algorithm.breed(sorted(population, key=loss), operands, rng, settings)
    return min(map(loss, population))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    quick = parser.parse_args().quick
    cases = [(f, s) for f in ("hfit", "lfit") for s in ("harmonic-oscillator", "double-pendulum")]
    print(tabulate([fitness_row(*case, 160 if quick else 600) for case in cases], "keys", "github"))

    generations = 5 if quick else algorithm.Settings.generations
    ours, _ = timed(lambda seed: evolve(seed=seed, generations=generations), [1])
    theirs, _ = timed(lambda seed: row_by_row_run(seed, generations), [1])
    row = {
        "Generations": generations,
        "evolve, s": 1 / ours,
        "Row by row, s": 1 / theirs,
        "Ratio": ours / theirs,
    }
    print("\n" + tabulate([row], "keys", "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
