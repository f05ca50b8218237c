"""The terms of explicit laws: what is plausible at first, and how good terms suggest others.

The prior is general: low powers, sums and differences of inputs, and elementary functions.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np
from numpy.random import Generator

from physaudit.discovery.least_squares import TINY, solve
from physaudit.discovery.template import Rows, monomial
from physaudit.discovery.variation import mutate, parts, pick, some
from physaudit.formula.arithmetic import substitute
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import FUNCTIONS, ONE, Apply, Formula, Symbol, call, symbols
from physaudit.mechanics.trajectory import Array

POWER_COSTS = {1: 1, -1: 1, 2: 1.5, -2: 1.5, 3: 3, -3: 3, 0.5: 1.8, -0.5: 3, 4: 4, -4: 4, 5: 5}
"""Monomials are tried in order of the summed costs of their powers."""
BROOD = 100
"""How many terms a generation gets from each way of breeding."""


class Vocabulary:
    """Terms in some variables."""

    def __init__(self, names: Sequence[str]) -> None:
        self.variables: list[Formula] = [Symbol(name) for name in names]

    @cached_property
    def polynomials(self) -> list[Formula]:
        return _monomials(self.variables, {n: n for n in (1, 2, 3, 4)}, 4, 150)

    @cached_property
    def monomials(self) -> list[Formula]:
        return _monomials(self.variables, POWER_COSTS, 6, 3000)

    @cached_property
    def waves(self) -> list[Formula]:
        return [call(wave, x) for x in self.variables for wave in ("sin", "cos")]

    @cached_property
    def atoms(self) -> list[Formula]:
        """Factors that are no monomials."""
        pairs = list(combinations(self.variables, 2))
        gaps = [x - y for x, y in pairs]
        return [
            *self.waves,
            *(wave**2 for wave in self.waves),
            *(call("log", x) for x in [*self.variables, *(x / y for x, y in pairs)]),
            *(call("exp", signed) for x in self.variables for signed in (x, -x)),
            *(call("abs", x) for x in self.variables),
            *(term for gap in gaps for term in (gap, gap**2, call("cos", gap))),
            *(x + y for x, y in pairs),
        ]

    def plain(self, rng: Generator) -> list[Formula]:
        """Simple terms that owe nothing to earlier fits, and so share none of their mistakes."""
        count = int(BROOD * 2 ** rng.uniform(-1, 3.5))
        squared_gaps = [(x - y) ** 2 for x, y in combinations(self.variables, 2)]
        terms = [*self.polynomials, *self.monomials[:count], *squared_gaps]
        if rng.random() < 0.5:
            angles = [*self.variables, *(x - y for x, y in combinations(self.variables, 2))]
            wave = call(pick(["cos", "cos", "sin"], rng), pick(angles, rng))
            terms += [wave, *(term * wave for term in self.monomials[: min(count, 4 * BROOD)])]
        return terms

    def breed(self, parents: Sequence[Formula], rng: Generator) -> list[Formula]:
        """The parents and their parts, the simplest terms, and random crosses of all these."""
        pieces = parts(*parents)
        simple = self.monomials[: 3 * BROOD]
        born = [ONE, *self.polynomials, *simple, *pieces, *some(self.atoms, 2 * BROOD, rng)]
        born += some(self.monomials, 4 * BROOD, rng)
        functions = [part for part in pieces if isinstance(part, Apply) and part.op in FUNCTIONS]
        for factor in pick(functions or self.atoms, rng), pick(self.waves, rng):
            born += [term * factor for term in simple[: 2 * BROOD]]
        for _ in range(BROOD):
            parent, variable = pick(parents, rng), pick(self.variables, rng)
            born += [parent * variable, parent / variable, parent * pick(self.atoms, rng)]
            born.append(pick(self.polynomials, rng) * pick(self.atoms, rng))
        for _ in range(BROOD // 8):  # another dependence on one variable
            parent = pick(parents, rng)
            x = Symbol(pick(symbols(parent), rng))
            rest = substitute(parent, {x.name: 1})
            born += [
                rest * factor for factor in (ONE, x, x**2, 1 / x, call("sin", x), call("cos", x))
            ]
        mates = [*self.variables, *pieces]
        return [*born, *(mutate(pick(parents, rng), mates, rng) for _ in range(BROOD // 3))]


vocabulary = lru_cache(maxsize=8)(Vocabulary)


def _monomials(
    variables: Sequence[Formula], costs: dict[float, float], most: float, count: int
) -> list[Formula]:
    """The `count` cheapest products of powers."""
    kept: list[tuple[float, tuple[Formula, ...]]] = [(0, ())]
    for x in variables:
        raised = [(cost, x if power == 1 else x**power) for power, cost in costs.items()]
        kept += [(a + b, (*rest, new)) for a, rest in kept for b, new in raised if a + b <= most]
        kept = sorted(kept, key=lambda entry: entry[0])[: count + 1]
    return [math.prod(factors, start=ONE) for _, factors in kept[1:]]


def curves(argument: Formula, rows: Rows, signal: Array, rng: Generator) -> Iterator[Formula]:
    """Decays, poles, steps, peaks and a wave in one argument, scaled to its range in the data."""
    values = evaluate_floats(argument, rows.inputs)
    low, span = values.min(), np.ptp(values)
    if not TINY**0.4 < span < TINY**-0.4:  # its square must be a float too
        return
    for rate in np.exp(np.arange(-1, 4) + rng.random(5)) / span:
        centre = low + span * rng.random()
        shifted = argument - centre
        yield from (call("exp", sign * rate * argument) for sign in (1, -1))
        yield from (1 / (argument - pole) for pole in (low - 1 / rate, low + span + 1 / rate))
        yield from (call("tanh", rate * shifted), call("exp", -(rate**2) * shifted**2))
        yield call("log", argument - (low - 1 / rate))
    # The periodogram's peak, on a grid of quarter turns over the range.
    rates = np.arange(2, len(rows) + 2) * (math.pi / 2 / span)
    phases = (rates[:, None] * (values - low)).astype(np.float32)
    rate = rates[np.argmax(np.hypot(np.cos(phases) @ signal, np.sin(phases) @ signal))]
    yield call("cos", rate * argument + np.angle(np.exp(-1j * rate * values) @ signal))


def _log_quadratic(rows: Rows) -> tuple[list[Formula], Array, Array]:
    """Inputs, and the gradient and Hessian of log|y| in their logarithms, by regression."""
    names = [name for name, column in rows.inputs.items() if column.all()]
    if not names or len(rows) < len(names) ** 2 + 10:
        return [], np.zeros(0), np.zeros((0, 0))
    logs = np.log(abs(np.array([rows.inputs[name] for name in names])))
    logs -= logs.mean(axis=1, keepdims=True)
    (i, j), weights = np.triu_indices(len(names)), abs(rows.target) / rows.noise
    columns = np.vstack([logs[i] * logs[j], logs, np.ones(len(rows))])
    coefficients = solve(columns * weights, np.log(abs(rows.target) + TINY) * weights)
    hessian = np.zeros((len(names), len(names)))
    hessian[i, j] = coefficients[: len(i)]
    return [*map(Symbol, names)], coefficients[len(i) : -1], hessian + hessian.T


def common_factor(rows: Rows, rng: Generator) -> Formula:
    """The powers of those inputs in which the target seems to be a pure power law."""
    variables, gradient, hessian = _log_quadratic(rows)
    bends = np.linalg.norm(hessian, axis=1)
    straight = bends < bends.max(initial=0) * rng.uniform(0.05, 0.5)
    powers = np.round(2 * gradient) / 2
    powers *= straight & (abs(gradient - powers) < 0.1)
    return monomial(variables, powers)


def ridges(rows: Rows, rng: Generator) -> Iterator[Formula]:
    """Monomials along which the target is not a power law.

    If y is a monomial times functions of k others, the Hessian of log y in the logarithms of the
    inputs has rank k, and their exponents are the whole vectors in its range.
    """
    names, _, hessian = _log_quadratic(rows)
    directions = np.linalg.svd(hessian)[0]
    for rank in range(1, min(4, len(names))):
        span = directions[:, :rank]
        # A vector of the range is fixed by `rank` of its entries: try small whole ones.
        entries = rng.random((BROOD, len(names))).argsort(axis=1)[:, :rank]
        wholes = rng.choice([-2, -1, -1, 0, 0, 1, 1, 2], (BROOD, rank, 1))
        powers = np.unique(np.round(span @ np.linalg.pinv(span[entries]) @ wholes)[..., 0], axis=0)
        powers = powers[(abs(powers).max(axis=1) <= 4) & powers.any(axis=1)]
        astray = np.linalg.norm(powers - powers @ span @ span.T, axis=1) + 0.1
        for best in powers[np.argsort(astray * abs(powers).sum(axis=1) ** 0.5)[: 4 * rank]]:
            yield monomial(names, best)
