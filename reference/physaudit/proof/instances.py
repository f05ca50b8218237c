"""Concrete functions to put for the unspecified ones, so that a witness can be evaluated."""

from collections.abc import Iterator, Mapping, Sequence
from random import Random

from physaudit.formula.arithmetic import TREES, substitute
from physaudit.formula.calculus import derivative
from physaudit.formula.tree import ZERO, Formula, General, Symbol, fold, nodes, total
from physaudit.proof.domain import zero_of

Instances = Mapping[str, Formula]
"""A formula in u1, u2, ... for each unspecified function."""

RANDOM_INSTANCES = 2


def instances(formula: Formula, random: Random) -> Iterator[Instances]:
    """Polynomials for the formula's unspecified functions: plain ones, then random ones."""
    unspecified = [node for node in nodes(formula) if isinstance(node, General)]
    if not unspecified:
        yield {}
        return
    slots = {
        node.name: [Symbol(f"u{i + 1}") for i in range(len(node.args))]
        for node in sorted(unspecified, key=lambda node: len(node.args))
    }
    yield {name: total(u**2 for u in us) for name, us in slots.items()}

    def linear(us: Sequence[Formula]) -> Formula:
        return total(random.randint(1, 4) * u for u in us) + random.randint(1, 4)

    degree = max(sum(node.orders) for node in unspecified) + 2
    for _ in range(RANDOM_INSTANCES):
        yield {
            name: total(linear(us) ** (degree + i % 2) for i in range(len(us) + 1))
            for name, us in slots.items()
        }


def instantiate(formula: Formula, chosen: Instances) -> Formula:
    """The formula with each unspecified function, and its derivatives, made concrete."""

    def rebuild(node: Formula, args: Sequence[Formula]) -> Formula:
        if not isinstance(node, General):
            return TREES.apply(node, args) if args else node
        instance = chosen[node.name]
        for slot, order in enumerate(node.orders, 1):
            for _ in range(order):
                instance = derivative(instance, f"u{slot}")
        unused = {n.name: ZERO for n in nodes(instance) if isinstance(n, Symbol)}
        concrete = substitute(instance, unused | {f"u{i}": a for i, a in enumerate(args, 1)})
        # An argument that the instance ignores must still be defined.
        return concrete + zero_of(*args)

    return fold(formula, rebuild) if chosen else formula
