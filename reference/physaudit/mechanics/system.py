"""A dynamical system: the rate of each state variable, as a formula with symbolic parameters."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Self

from physaudit.errors import InputError
from physaudit.formula.arithmetic import substitute
from physaudit.formula.calculus import derivative, gradient, time_derivative
from physaudit.formula.parser import FormulaLike, parse
from physaudit.formula.tree import ONE, ZERO, Formula, Operand, Symbol, summands, symbols, total
from physaudit.mechanics.naming import guess_pairs
from physaudit.mechanics.trajectory import Pairs, state_order

TIME = "t"
MAX_COORDINATES = 8
"""The mass matrix is inverted by minors, of which there are 2^n."""

Matrix = Sequence[Sequence[Formula]]


@dataclass(frozen=True)
class System:
    """dz/dt = rates[z]. Any other symbol is the time `t` or a constant parameter."""

    rates: Mapping[str, Formula]
    pairs: Pairs = ()
    canonical: bool = False
    """Whether the second of each pair is a momentum, not a velocity."""
    lagrangian: Formula | None = None
    invariants: Mapping[str, Formula] = field(default_factory=dict)
    """Known conserved quantities, by name."""
    name: str = "the system"
    defaults: Mapping[str, float] = field(default_factory=dict)
    """A typical value for each parameter. A parameter listed here is taken to be positive."""
    start: Mapping[str, float] = field(default_factory=dict)
    """A typical initial state."""
    duration: float = 10.0
    """A time that covers several oscillations."""

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(self.rates)

    @property
    def parameters(self) -> tuple[str, ...]:
        return tuple(n for n in symbols(*self.rates.values()) if n not in {TIME, *self.rates})

    def rate_of(self, formula: Formula) -> Formula:
        """df/dt along the motions, explicit time included."""
        return time_derivative(formula, {TIME: ONE, **self.rates})

    def with_values(self, values: Mapping[str, Operand] | None = None) -> Self:
        """The system with numbers for its parameters: the defaults, except where given."""
        numbers = {**self.defaults, **(values or {})}
        return replace(
            self,
            rates={z: substitute(rate, numbers) for z, rate in self.rates.items()},
            lagrangian=self.lagrangian and substitute(self.lagrangian, numbers),
            invariants={name: substitute(f, numbers) for name, f in self.invariants.items()},
            defaults={},
        )


def from_rates(
    rates: str | Mapping[str, FormulaLike], pairs: Pairs = (), canonical: bool = False
) -> System:
    """The system with the given rates, such as "x=v; v=-k*x". Pairs are inferred if left out."""
    equations = _equations(rates) if isinstance(rates, str) else rates
    field = {str(name): parse(rate) for name, rate in equations.items()}
    if not field:
        raise InputError('no rates were given; write them as "x=v; v=-k*x"')
    if not pairs:
        pairs, canonical = _pairs_of(field, canonical)
    if missing := [name for name in state_order(pairs) if name not in field]:
        raise InputError(f"no rate is given for {missing[0]!r}")
    return System(field, pairs, canonical)


def _equations(text: str) -> dict[str, str]:
    equations: dict[str, str] = {}
    for equation in filter(str.strip, re.split(r"[;\n]|,(?=[^,;=()]*=)", text)):
        left, sign, right = (part.strip() for part in equation.partition("="))
        plain = re.sub(r"^d(.+?)\s*/\s*dt$|^(.+)'$", lambda m: m[1] or m[2], left)
        variable = parse(plain) if sign and plain else None
        if not isinstance(variable, Symbol):
            raise InputError(f'{equation.strip()[:40]!r} is not a rate such as "v=-k*x"')
        if variable.name in equations:
            raise InputError(f"the rate of {variable.name!r} is given twice")
        equations[variable.name] = right
    return dict(row for z in equations for row in _first_order(z, equations))


def _first_order(name: str, equations: Mapping[str, str]) -> list[tuple[str, str]]:
    """Unless x has a rate of its own, x_dot = f gives it, and x'' = f gives x' and its rate."""
    dotted = re.fullmatch(r"(.+?)('|_ddot|_?dot)", name)
    if not dotted or dotted[1] in equations:
        return [(name, equations[name])]
    q, mark = dotted.groups()
    if mark in ("dot", "_dot"):
        return [(q, equations[name])]
    velocity = name.replace("_ddot", "_dot")  # x'' has already lost one prime
    return [(q, velocity), (velocity, equations[name])]


def _pairs_of(field: Mapping[str, Formula], canonical: bool) -> tuple[Pairs, bool]:
    """Pairs that cover the whole state: by x' = v, or failing that by names such as q and p."""
    velocities: list[tuple[str, str]] = []
    for q, rate in field.items():
        if isinstance(rate, Symbol) and not {q, rate.name} & set(state_order(tuple(velocities))):
            velocities.append((q, rate.name))
    for pairs, momenta in ((tuple(velocities), canonical), (guess_pairs(field, True), True)):
        if sorted(state_order(pairs)) == sorted(field):
            return pairs, momenta
    return (), canonical


def from_lagrangian(lagrangian: FormulaLike, pairs: Pairs = ()) -> System:
    """The system that obeys the Euler-Lagrange equations. Pairs are guessed if left out."""
    L = parse(lagrangian)
    pairs = pairs or _guessed_pairs(L)
    velocity = {q: Symbol(v) for q, v in pairs}
    momenta = gradient(L, [v for _, v in pairs])

    # d/dt ∂L/∂v = ∂L/∂q, with the accelerations a gathered on the left: M a = force.
    forces = [
        derivative(L, q) - time_derivative(p, {TIME: ONE, **velocity})
        for q, p in zip(velocity, momenta, strict=True)
    ]
    accelerations = solve(mass_matrix(L, pairs), forces)
    rates = {**velocity, **{v: a for (_, v), a in zip(pairs, accelerations, strict=True)}}
    invariants = {} if TIME in symbols(L) else {"energy": energy(L, pairs)}
    return System(rates, pairs, lagrangian=L, invariants=invariants)


def _guessed_pairs(L: Formula) -> Pairs:
    """A lone v is given an x, unless a term such as g*h may hold its real coordinate."""
    pairs = guess_pairs(symbols(L))
    if not pairs:
        raise InputError("cannot tell the Lagrangian's velocities; name them with --coords q:v")
    lone = [v for q, v in pairs if q not in v and q not in symbols(L)]
    terms = (set(symbols(term)) for _, term in summands(L))
    if lone and any(names and names.isdisjoint(state_order(pairs)) for names in terms):
        raise InputError(f"cannot tell the coordinate of {lone[0]}; name it, --coords q:{lone[0]}")
    return pairs


def in_momenta(system: System, momenta: Sequence[str]) -> System:
    """Hamilton's equations for a system whose Lagrangian is quadratic in the velocities."""
    assert system.lagrangian is not None
    L, velocities = system.lagrangian, [v for _, v in system.pairs]
    of_state = gradient(L, velocities)
    at_rest = [substitute(p, dict.fromkeys(velocities, 0)) for p in of_state]
    kinetic = [Symbol(p) - offset for p, offset in zip(momenta, at_rest, strict=True)]
    v_of_p = dict(zip(velocities, solve(mass_matrix(L, system.pairs), kinetic), strict=True))
    H = substitute(energy(L, system.pairs), v_of_p)

    pairs = tuple((q, p) for (q, _), p in zip(system.pairs, momenta, strict=True))
    rates = {q: v_of_p[v] for q, v in system.pairs}  # ∂H/∂p
    rates |= {p: substitute(derivative(L, q), v_of_p) for q, p in pairs}  # -∂H/∂q
    start = {p: system.start[v] for p, v in zip(momenta, velocities, strict=True) if system.start}
    start |= {q: value for q, value in system.start.items() if q not in velocities}
    return replace(
        system,
        rates=rates,
        pairs=pairs,
        canonical=True,
        lagrangian=None,
        invariants={"energy": H},
        start=start,
    )


def energy(lagrangian: Formula, pairs: Pairs) -> Formula:
    """Σ v ∂L/∂v − L."""
    return total(Symbol(v) * derivative(lagrangian, v) for _, v in pairs) - lagrangian


def mass_matrix(lagrangian: Formula, pairs: Pairs) -> list[list[Formula]]:
    """∂²L/∂v_i∂v_j."""
    velocities = [v for _, v in pairs]
    return [gradient(p, velocities) for p in gradient(lagrangian, velocities)]


def determinant(matrix: Matrix) -> Formula:
    """By expansion in minors, which divides by nothing and so adds no side condition."""
    if len(matrix) > MAX_COORDINATES:
        raise InputError(f"a system may have at most {MAX_COORDINATES} coordinates")

    @cache
    def minor(columns: tuple[int, ...]) -> Formula:
        result = ZERO if columns else ONE
        for place, column in enumerate(columns):
            entry = matrix[-len(columns)][column]
            rest = minor(columns[:place] + columns[place + 1 :])
            if ZERO not in (entry, rest):
                result = result - entry * rest if place % 2 else result + entry * rest
        return result

    return minor(tuple(range(len(matrix))))


def solve(matrix: Matrix, right: Sequence[Formula]) -> list[Formula]:
    """The solution of matrix · x = right, by Cramer's rule."""
    whole = determinant(matrix)
    if whole is ZERO:
        raise InputError("the Lagrangian is degenerate: it does not fix the accelerations")
    return [
        determinant([[*row[:i], b, *row[i + 1 :]] for row, b in zip(matrix, right, strict=True)])
        / whole
        for i in range(len(matrix))
    ]
