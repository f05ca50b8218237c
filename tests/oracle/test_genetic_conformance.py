"""`conform genetic` on the reference algorithm, and on variants that break one rule."""

import pytest

import physaudit
from physaudit.formula.tree import Apply, Symbol, number
from physaudit.genetic import algorithm
from physaudit.oracle.cases import to_tree
from physaudit.oracle.genetic_rules import EXPERIMENTS

OPERATORS = "+-*/"


def formula(tree):
    if isinstance(tree, list):
        return Apply(tree[0], (formula(tree[1]), formula(tree[2])))
    return Symbol(tree) if isinstance(tree, str) else number(tree)


def reference(operation, parents, operands, probability, rng):
    parents = [formula(parent) for parent in parents]
    if operation == "reproduce":
        return to_tree(algorithm.reproduce(*parents, rng))
    operator = algorithm.create if operation == "create" else algorithm.mutate
    return to_tree(operator(*parents, [formula(z) for z in operands], rng, probability))


def variant(decay=2, join=0.02, either_side=True, redraw=lambda rng, x: rng.expovariate(1 / x)):
    def operate(operation, parents, operands, p, rng):
        def create(p):
            if rng.random() < p:
                return [rng.choice(OPERATORS), create(p / decay), create(p / decay)]
            return rng.choice(operands)

        def mutate(tree):
            hit = rng.random() < p
            if isinstance(tree, list):
                return [rng.choice(OPERATORS) if hit else tree[0], *map(mutate, tree[1:])]
            if not hit:
                return tree
            return rng.choice(operands) if isinstance(tree, str) else redraw(rng, tree)

        if operation != "reproduce":
            return create(p) if operation == "create" else mutate(*parents)
        branches = [parent for parent in parents if isinstance(parent, list)]
        if not branches or rng.random() < join:
            return [rng.choice(OPERATORS), *parents]
        child = branches[-1]
        donor = parents[0] if child is parents[1] else parents[1]
        side = rng.choice([1, 2]) if either_side else 1
        child[side] = rng.choice(donor[1:]) if isinstance(donor, list) else donor
        return child

    return operate


@pytest.fixture
def fewer_draws(monkeypatch):
    """The tests stay exact; they only lose the power to tell 2% from 3%."""
    monkeypatch.setattr("physaudit.oracle.genetic.DRAWS", 3000)


def test_every_law_sums_to_one():
    for experiment in EXPERIMENTS:
        for rule in experiment.rules:
            assert sum(rule.law.values()) == pytest.approx(1), rule.id


def test_the_reference_algorithm_conforms(fewer_draws):
    physaudit.conform("genetic", reference, timeout=60).assert_conforms()


def test_each_broken_rule_is_named_and_no_other():
    broken = variant(decay=2.4, join=0.03, redraw=lambda rng, x: rng.expovariate(x))
    found = {f.id for f in physaudit.conform("genetic", broken, timeout=60).findings}
    assert found >= {"create-branches", "reproduce-join", "mutate-number"}
    assert found.isdisjoint({"create-root", "reproduce-operands", "mutate-operator"})


def test_a_graft_on_one_side_only(fewer_draws):
    result = physaudit.conform("genetic", variant(either_side=False), timeout=60)
    assert {f.id for f in result.findings} == {"reproduce-mixed", "reproduce-operators"}


def test_what_is_not_a_tree_is_rubbish(fewer_draws):
    (finding,) = physaudit.conform("genetic", lambda *arguments: ["+", "a"], timeout=60).findings
    assert finding.evidence[-1] == "['+', 'a'] is not a tree"
