"""How terms breed: the genetic operators that every kind of law shares."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from numpy.random import Generator

from physaudit.formula.arithmetic import TREES
from physaudit.formula.tree import Formula, Symbol, call, fold, nodes, symbols

T = TypeVar("T")

Growth = Callable[[Formula, Formula], Formula]
"""Makes a larger formula of a part, and maybe of a mate."""

GROWTHS: tuple[Growth, ...] = (
    lambda part, mate: mate,
    lambda part, mate: part * mate,
    lambda part, mate: part / mate,
    lambda part, mate: part + mate,
    lambda part, mate: part - mate,
    lambda part, mate: part**2,
    lambda part, mate: 1 / part,
    lambda part, mate: call("sqrt", part),
    lambda part, mate: call("sin", part),
    lambda part, mate: call("cos", part),
    lambda part, mate: call("exp", part),
    lambda part, mate: call("log", part),
)


def pick(options: Sequence[T], rng: Generator) -> T:
    """One of the options, each as likely."""
    return options[int(rng.random() * len(options))]


def some(options: Sequence[T], count: int, rng: Generator) -> list[T]:
    """Up to `count` of the options, each at most once."""
    return [options[i] for i in rng.permutation(len(options))[:count]]


def parts(*terms: Formula) -> list[Formula]:
    """The distinct subformulas that hold a variable."""
    varying: dict[Formula, None] = {}
    for node in nodes(*terms):
        if isinstance(node, Symbol) or any(arg in varying for arg in node.args):
            varying[node] = None
    return list(varying)


def graft(term: Formula, old: Formula, new: Formula) -> Formula:
    """The term with `new` wherever it had `old`."""

    def rebuild(node: Formula, args: Sequence[Formula]) -> Formula:
        return new if node is old else TREES.apply(node, args) if args else node

    return fold(term, rebuild)


def mutate(
    term: Formula, mates: Sequence[Formula], rng: Generator, growths: Sequence[Growth] = GROWTHS
) -> Formula:
    """The term with one part grown, or cut back. Mates from other terms make this a crossover."""
    part = pick(parts(term) or [term], rng)
    branches = [arg for arg in part.args if symbols(arg)]
    choice = pick(range(len(growths) + len(branches)), rng)
    if choice < len(growths):
        return graft(term, part, growths[choice](part, pick(mates, rng)))
    return graft(term, part, branches[choice - len(growths)])
