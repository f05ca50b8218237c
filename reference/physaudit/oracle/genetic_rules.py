"""The tutorial's rules of creation, reproduction and mutation, as probabilities.

Each rule is a law for one feature of the trees that an operation returns. The laws are worked
out here by hand, not sampled from the reference algorithm.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from physaudit.genetic.algorithm import JOIN_PROBABILITY, OPERATORS
from physaudit.oracle.cases import Tree

OPERANDS = ["a", "b", "c", "d", 1]
OPERATOR_PROBABILITY, MUTATION_RATE, CONSTANT = 0.6, 0.3, 4
"""Not the tutorial's defaults, so that ignoring an argument shows."""


@dataclass(frozen=True)
class Rule:
    id: str
    words: str
    feature: Callable[[Tree], Hashable]
    law: Mapping[Any, float]


@dataclass(frozen=True)
class Experiment:
    operation: str
    parents: list[Tree]
    probability: float | None
    rules: Sequence[Rule]

    def __str__(self) -> str:
        parents = " and ".join(map(tree_text, self.parents))
        given = f" with probability {self.probability}" if self.probability else ""
        return f"{self.operation} {parents}".rstrip() + given


def _at(tree: Tree, *path: int) -> Any:
    """The operator or operand that these branches (1 left, 2 right) lead to, or None."""
    for branch in path:
        tree = tree[branch] if isinstance(tree, list) else None
    return tree[0] if isinstance(tree, list) else tree


def _uniform(outcomes: Sequence[Any], share: float = 1) -> dict[Any, float]:
    return {outcome: share / len(outcomes) for outcome in outcomes}


def _creation() -> Experiment:
    def node(*path: int) -> Rule:
        chances = [OPERATOR_PROBABILITY / 2**depth for depth in range(len(path) + 1)]
        exists, branches = math.prod(chances[:-1]), math.prod(chances)
        law = _uniform(OPERATORS, branches) | _uniform(OPERANDS, exists - branches)
        words = (
            "below the root, the probability of an operator halves at each level"
            if path
            else "the root is any operator with the given probability, and else any operand"
        )
        id = "create-branches" if path else "create-root"
        return Rule(id, words, lambda tree: _at(tree, *path), law | {None: 1 - exists})

    same_leaves = OPERATOR_PROBABILITY * (1 - OPERATOR_PROBABILITY / 2) ** 2 / len(OPERANDS)
    independent = Rule(
        "create-independent",
        "the two branches of an operator are drawn independently",
        lambda tree: "twin leaves" if _at(tree, 1) == _at(tree, 2) in OPERANDS else "other",
        {"twin leaves": same_leaves, "other": 1 - same_leaves},
    )
    rules = [node(), node(1), node(2), node(1, 2), node(2, 1), independent]
    return Experiment("create", [], OPERATOR_PROBABILITY, rules)


def _reproduction(id: str, words: str, first: Tree, second: Tree, grafted: Any) -> Experiment:
    joined = [tree_text([op, first, second]) for op in OPERATORS]
    share = JOIN_PROBABILITY if grafted else 1
    law = _uniform(joined, share) | _uniform([*map(tree_text, grafted)], 1 - share)
    joining = Rule(
        "reproduce-join",
        f"{JOIN_PROBABILITY:.0%} of the time, parents with an operator are joined whole",
        lambda tree: "joined" if tree_text(tree) in joined else "not joined",
        {"joined": share, "not joined": 1 - share},
    )
    rules = [Rule(id, words, tree_text, law), *([joining] if grafted else [])]
    return Experiment("reproduce", [first, second], None, rules)


def _reproductions() -> Iterator[Experiment]:
    # Deep parents tell a graft at the root from one further down.
    donor, host = ["+", ["-", "a", "b"], "c"], ["*", "d", ["/", "b", "a"]]

    def onto_host(*grafts: Tree) -> list[Tree]:
        return [tree for g in grafts for tree in (["*", g, host[2]], ["*", host[1], g])]

    leaves = "two operands are joined, in order, under any operator"
    leaf = "an operand replaces either branch of the other parent"
    both = "either branch of the first parent replaces either branch of the second"
    yield _reproduction("reproduce-operands", leaves, "a", "b", [])
    yield _reproduction("reproduce-mixed", leaf, "c", host, onto_host("c"))
    yield _reproduction("reproduce-mixed", leaf, host, "c", onto_host("c"))
    yield _reproduction("reproduce-operators", both, donor, host, onto_host(*donor[1:]))


def _mutation() -> Experiment:
    parent = ["+", ["*", "a", CONSTANT], "b"]
    rate, kept = MUTATION_RATE, 1 - MUTATION_RATE

    def redrawn(id: str, words: str, among: Sequence[Any], *path: int) -> Rule:
        law = _uniform(among, rate)
        law[_at(parent, *path)] += kept
        return Rule(id, words, lambda tree: _at(tree, *path), law)

    def quarter(tree: Tree) -> Any:
        """Which quarter of the exponential distribution the new number falls in."""
        value = _at(tree, 1, 2)
        if not isinstance(value, int | float) or value < 0:
            return value
        share = -math.expm1(-value / CONSTANT)
        return "unchanged" if value == CONSTANT else f"quarter {min(4, 1 + int(4 * share))}"

    def changed(tree: Tree) -> tuple[bool, bool]:
        return _at(tree) != _at(parent), _at(tree, 1, 2) != CONSTANT

    root = rate * (1 - 1 / len(OPERATORS))
    operator = "an operator is redrawn among all four, itself included, at the given rate"
    name = "a variable is redrawn among all operands, itself included, at the given rate"
    number = "a number is redrawn at the given rate, exponentially, with its old value as the mean"
    quarters = _uniform([f"quarter {k}" for k in (1, 2, 3, 4)], rate) | {"unchanged": kept}
    jointly = {
        (a, b): (root if a else 1 - root) * (rate if b else kept)
        for a, b in product((False, True), repeat=2)
    }
    rules = [
        redrawn("mutate-operator", operator, OPERATORS),
        redrawn("mutate-operator", operator, OPERATORS, 1),
        redrawn("mutate-variable", name, OPERANDS, 1, 1),
        redrawn("mutate-variable", name, OPERANDS, 2),
        Rule("mutate-number", number, quarter, quarters),
        Rule("mutate-independent", "each node mutates independently", changed, jointly),
    ]
    return Experiment("mutate", [parent], rate, rules)


def tree_text(tree: Tree) -> str:
    if isinstance(tree, list):
        return f"({tree_text(tree[1])} {tree[0]} {tree_text(tree[2])})"
    return str(tree)


EXPERIMENTS = [_creation(), *_reproductions(), _mutation()]
