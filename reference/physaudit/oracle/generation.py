"""Fresh cases for differential testing, drawn by hypothesis."""

import operator
from functools import partial
from random import Random
from tempfile import TemporaryDirectory

import hypothesis
from flint import ctx
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from physaudit.fitness.definitions import MSE, Fitness
from physaudit.formula.tree import ZERO, Formula, Symbol, call, total
from physaudit.mechanics.trajectory import state_order
from physaudit.oracle.cases import TARGET, Case, as_delivered
from physaudit.oracle.expected import FINE_BITS, Row
from physaudit.oracle.scenarios import INPUTS, ONE, THREE, TWO, Scenario

LONG_ROWS = 2500
"""Enough to pass the block sizes that people choose, 1,000 and 2,048."""

# Eighths are exact in binary, so a sum that should vanish does. Hypothesis favours the first.
_SAMPLES = st.sampled_from([(17 * k + 11) % 49 / 8 - 3 for k in range(49)] + [0.0] * 3)
_COEFFICIENTS = st.sampled_from([2, 1, -1, 3, 0.5, -2.5])


def _formulas(names: tuple[str, ...]) -> st.SearchStrategy[Formula]:
    def grow(smaller: st.SearchStrategy[Formula]) -> st.SearchStrategy[Formula]:
        binary = (operator.mul, operator.add, operator.sub, operator.truediv)
        return st.one_of(
            st.builds(operator.call, st.sampled_from(binary), smaller, smaller),
            st.builds(operator.pow, smaller, st.sampled_from([2, 3, -1])),
            st.builds(call, st.sampled_from(["sin", "cos", "exp"]), smaller),
            st.builds(_root_or_log, st.sampled_from(["log", "sqrt"]), smaller, st.integers(0, 3)),
        )

    leaves: st.SearchStrategy[Formula] = st.sampled_from([Symbol(name) for name in names])
    terms = st.builds(operator.mul, _COEFFICIENTS, st.recursive(leaves, grow, max_leaves=4))
    # A ratio is undefined for a variable that f lacks, so most formulas get a term in each.
    every = total(Symbol(name) ** 2 / index for index, name in enumerate(names, 2))
    some = st.lists(terms, min_size=1, max_size=len(names)).map(total)
    return st.builds(operator.add, some, st.sampled_from([every, -every, ZERO]))


def _root_or_log(function: str, argument: Formula, shift: int) -> Formula:
    """Mostly of something positive: an undefined row hides every other mistake."""
    return call(function, argument**2 + shift if shift < 3 else argument)


@st.composite
def _cases(draw: st.DrawFn, fitness: Fitness) -> Case:
    pairs = () if fitness is MSE else draw(st.sampled_from([ONE, TWO, TWO, THREE]))
    state = state_order(pairs)
    formula = as_delivered(draw(_formulas(state or INPUTS)))
    if formula is None:
        hypothesis.reject()
    rows = draw(st.integers(1, 3))
    column = partial(draw, st.lists(_SAMPLES, min_size=rows, max_size=rows))
    values = {name: column() for name in state or (*INPUTS, TARGET)}
    case = Case("", formula, values, {name: column() for name in state}, pairs)
    # What an overflow leaves behind depends on the order of operations: only vectors go there.
    with ctx.workprec(FINE_BITS):
        hypothesis.assume(not any(Row(fitness, case.keeping([i])).extreme for i in range(rows)))
    return case


def random_cases(fitness: Fitness, count: int, seed: int) -> list[Case]:
    """That many small cases, and one with thousands of rows."""
    drawn: list[Case] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        verbosity=hypothesis.Verbosity.quiet,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(_cases(fitness))
    def collect(case: Case) -> None:
        drawn.append(case.named(f"{fitness.name}/random-{len(drawn) + 1}"))

    with TemporaryDirectory() as home:  # hypothesis would leave its caches in the user's folder
        set_hypothesis_home_dir(home)
        try:
            collect()
        finally:
            set_hypothesis_home_dir(None)
    return [*drawn, _long_case(fitness, Random(seed))]


def _long_case(fitness: Fitness, rng: Random) -> Case:
    """A few distinct rows, repeated, cost the oracle no more than the few."""
    formula, pairs = ("a*t", ()) if fitness is MSE else ("q*v^2 + q^3", ONE)
    short = Scenario("long", "", formula, pairs, rows=16).case(fitness)
    return short.keeping(rng.choices(range(short.rows), k=LONG_ROWS))
