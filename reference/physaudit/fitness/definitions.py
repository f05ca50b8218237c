"""The fitnesses by name: which residuals each takes, and how it turns them into a score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

from physaudit.errors import InputError
from physaudit.fitness import residuals
from physaudit.formula.jet import Jet
from physaudit.mechanics.trajectory import Pairs

MAX_VARIABLES = 12
"""For a fitness that tries every pair or split of the variables."""


@dataclass(frozen=True)
class Roles:
    """What the columns mean to a fitness."""

    variables: tuple[str, ...] = ()
    pairs: Pairs = ()
    target: str | None = None


Alternatives = dict[str, list[Any]]
"""The residuals of each pair or split that a fitness chooses among, by its label."""


def squared_error(terms: Sequence[Any], log1p: Callable[[Any], Any] | None = None) -> Any:
    """One row of the tutorial's mean squared error."""
    (error,) = terms
    return error * error


def log_penalty(terms: Sequence[Any], log1p: Callable[[Any], Any]) -> Any:
    """One row of Eqs. 2, 10 and 11: −log(1 + Σ|residual|)."""
    return -log1p(sum(map(abs, terms[1:]), start=abs(terms[0])))


@dataclass(frozen=True)
class Fitness:
    """A score is the mean of `row_score` over the rows, for the alternative that `takes` picks."""

    name: str
    citation: str
    seeks: Literal["explicit", "conserved", "hamiltonian", "lagrangian"]
    alternatives: Callable[[Jet[Any], Roles], Alternatives]
    takes: Literal["best", "worst"] = "best"
    row_score: Callable[[Sequence[Any], Callable[[Any], Any]], Any] = log_penalty
    lower_is_better: bool = False
    order: int = 1
    """The highest derivative of f that it reads."""
    divides: bool = False
    """Whether a residual can be 0/0, so that rounding must be tracked."""


def _mse(f: Jet[Any], roles: Roles) -> Alternatives:
    if roles.target is None:
        raise InputError("mse needs the column to predict: name it with --target")
    return {"": [residuals.prediction_error(f.value, f.values[roles.target])]}


def _lfit(f: Jet[Any], roles: Roles) -> Alternatives:
    return {"": [residuals.euler_lagrange(f, x, v) for x, v in _pairs(roles)]}


def _hfit(f: Jet[Any], roles: Roles) -> Alternatives:
    hq = [residuals.hamilton_q(f, x, v) for x, v in _pairs(roles)]
    hp = [residuals.hamilton_p(f, x, v) for x, v in _pairs(roles)]
    return {"": hq + hp}


def _each_pair(residual: Callable[[Jet[Any], str, str], Any]) -> Callable[..., Alternatives]:
    """Each unordered pair once, with x the earlier variable."""
    return lambda f, roles: {
        f"{x}, {y}": [residual(f, x, y)] for x, y in combinations(_variables(roles), 2)
    }


def _each_split(f: Jet[Any], roles: Roles) -> Alternatives:
    """Each split into halves. The first variable leads the first half, which takes any odd one."""
    leader, *others = _variables(roles)
    splits = [
        ([leader, *chosen], [z for z in others if z not in chosen])
        for chosen in combinations(others, len(others) // 2)
    ]
    return {f"{', '.join(a)}; {', '.join(b)}": [residuals.grouped(f, a, b)] for a, b in splits}


def _pairs(roles: Roles) -> Pairs:
    if not roles.pairs:
        raise InputError("this fitness needs coordinates and velocities: name them, --coords x:v")
    return roles.pairs


def _variables(roles: Roles) -> tuple[str, ...]:
    if not 2 <= len(roles.variables) <= MAX_VARIABLES:
        raise InputError(
            f"this fitness needs 2 to {MAX_VARIABLES} variables, not {len(roles.variables)}:"
            " name them with --coords or --vars"
        )
    return roles.variables


_COMMENT = "Hillar and Sommer"

MSE = Fitness(
    "mse", "the tutorial", "explicit", _mse, row_score=squared_error, lower_is_better=True, order=0
)
PAIRING = Fitness(
    "pairing",
    f"{_COMMENT}, Eqs. 1-2",
    "conserved",
    _each_pair(residuals.pairing),
    takes="worst",
    divides=True,
)
RATIO_PLUS = Fitness(
    "ratio-plus",
    f"{_COMMENT}, Eq. 6 (+)",
    "conserved",
    _each_pair(residuals.ratio_plus),
    divides=True,
)
RATIO_MINUS = Fitness(
    "ratio-minus",
    f"{_COMMENT}, Eq. 6 (-)",
    "lagrangian",
    _each_pair(residuals.ratio_minus),
    divides=True,
)
LFIT = Fitness("lfit", f"{_COMMENT}, Eqs. 9-10", "lagrangian", _lfit, order=2)
HFIT = Fitness("hfit", f"{_COMMENT}, Eq. 11", "hamiltonian", _hfit)
GROUPED = Fitness("grouped", "a variant of Eq. 1", "conserved", _each_split, divides=True)

FITNESSES = {f.name: f for f in (MSE, PAIRING, RATIO_PLUS, RATIO_MINUS, LFIT, HFIT, GROUPED)}


def named(fitness: str | Fitness) -> Fitness:
    """The fitness with this name, in any letter case."""
    if isinstance(fitness, Fitness):
        return fitness
    key = fitness.lower().replace("_", "-")
    if key not in FITNESSES:
        raise InputError(f"unknown fitness {fitness!r}; there are: {', '.join(FITNESSES)}")
    return FITNESSES[key]
