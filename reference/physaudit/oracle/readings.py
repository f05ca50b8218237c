"""What the sources leave open about pairs and splits. One reading conforms; a mixture does not."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, combinations, product
from typing import Any

from physaudit.fitness import residuals
from physaudit.fitness.definitions import GROUPED, Fitness, Roles
from physaudit.formula.jet import Jet
from physaudit.formula.tree import Formula, symbols
from physaudit.mechanics.trajectory import Pairs, state_order
from physaudit.oracle.cases import TARGET

Choice = tuple[tuple[str, ...], tuple[str, ...]]
"""Two groups of variables, led by x and by y. In a pair, each leader is alone."""

NO_CHOICE: Choice = ((), ())

PAIRS_AMONG = {
    "all": "all pairs of variables",
    "present": "the pairs of variables that occur in the formula",
    "conjugate": "the pairs of a coordinate and its own velocity",
}
SPLITS_AMONG = {
    "halves": "the splits into halves",
    "any-leader": "the splits into halves, led by any of their variables",
    "any-size": "the splits into two groups of any size",
}
DIRECTIONS = {
    "forward": "x is the earlier variable",
    "backward": "x is the later variable",
    "both": "each is taken both ways round",
}
ORDERS = {
    "blocks": "variables go q1, q2, v1, v2",
    "interleaved": "variables go q1, v1, q2, v2",
}
UNDEFINED = {
    "ranked": "each is ranked on its defined rows, and the winner must be defined on all",
    "spoils": "an undefined one makes the score undefined",
    "skipped": "an undefined one is left out",
}


@dataclass(frozen=True)
class Reading:
    """One way to settle every open point. The fields are keys of the tables above, or empty."""

    takes: str = "best"
    among: str = ""
    direction: str = ""
    order: str = ""
    undefined: str = ""

    def choices(self, formula: Formula, pairs: Pairs) -> tuple[Choice, ...]:
        """The pairs or splits that the score is taken over."""
        return _choices(self.among, self.direction, self.order, formula, pairs)


def describe(readings: Sequence[Reading]) -> str:
    """Readings in words. Of several that no answer tells apart, only what they share is said."""

    def shared(field: str, words: Mapping[str, str]) -> str | None:
        first, *others = {getattr(reading, field) for reading in readings}
        return None if others else words.get(first)

    among = shared("among", PAIRS_AMONG | SPLITS_AMONG)
    ordered = any(_has_order(reading) for reading in readings)
    clauses = [
        among and f"the {readings[0].takes} of {among}",
        shared("direction", DIRECTIONS),
        shared("order", ORDERS) if ordered else None,
        shared("undefined", UNDEFINED),
    ]
    return "; ".join(filter(None, clauses))


@cache
def readings_of(fitness: Fitness) -> tuple[Reading, ...]:
    """Every reading that conforms. The first is the one that physaudit itself takes."""
    if not fitness.divides:
        return (Reading(),)
    # Eq. 2 prints a minimum and Eq. 6 asks for some pair; `grouped` descends from both.
    takes = ("best", "worst") if fitness is GROUPED else (fitness.takes,)
    among = SPLITS_AMONG if fitness is GROUPED else PAIRS_AMONG
    return tuple(
        reading
        for fields in product(takes, among, DIRECTIONS, ORDERS, UNDEFINED)
        if not _redundant(reading := Reading(*fields))
    )


def _has_order(reading: Reading) -> bool:
    """Whether the order of the variables decides which pairs or splits there are."""
    if reading.direction == "both":
        return reading.among in ("halves", "any-size")
    return reading.among != "conjugate"


def _redundant(reading: Reading) -> bool:
    ranks_worst = reading.takes == "worst" and reading.undefined == "ranked"
    return ranks_worst or (reading.order != "blocks" and not _has_order(reading))


@lru_cache(maxsize=8192)
def _choices(
    among: str, direction: str, order: str, formula: Formula, pairs: Pairs
) -> tuple[Choice, ...]:
    if not among:
        return (NO_CHOICE,)
    variables = state_order(pairs) if order == "blocks" else tuple(chain(*pairs))
    if among == "present":
        variables = tuple(filter(symbols(formula).__contains__, variables))
    if among in SPLITS_AMONG:
        forward = list(_splits(among, variables))
    else:
        listed = pairs if among == "conjugate" else combinations(variables, 2)
        forward = [((x,), (y,)) for x, y in listed]
    backward = [(second, first) for first, second in forward]
    return tuple({"forward": forward, "backward": backward, "both": forward + backward}[direction])


def _splits(among: str, variables: Sequence[str]) -> Iterator[Choice]:
    leader, *others = variables
    for count in range(len(others)) if among == "any-size" else [len(others) // 2]:
        for chosen in combinations(others, count):
            first, second = (leader, *chosen), tuple(z for z in others if z not in chosen)
            if among == "any-leader":
                yield from product(_rotations(first), _rotations(second))
            else:
                yield first, second


def _rotations(group: tuple[str, ...]) -> list[tuple[str, ...]]:
    return [group[i:] + group[:i] for i in range(len(group))]


def residuals_of(fitness: Fitness, f: Jet[Any], pairs: Pairs, choice: Choice) -> list[Any]:
    """The fitness's residuals for one choice, in the jet's arithmetic."""
    if fitness is GROUPED:
        return [residuals.grouped(f, *choice)]
    (terms,) = fitness.alternatives(f, Roles(choice[0] + choice[1], pairs, TARGET)).values()
    return terms
