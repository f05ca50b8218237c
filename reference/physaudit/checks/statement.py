"""A claimed law, restated in the names of the system that it is claimed for."""

from collections.abc import Mapping
from dataclasses import dataclass

from physaudit.errors import InputError
from physaudit.formula.arithmetic import substitute
from physaudit.formula.calculus import derivative
from physaudit.formula.tree import Formula, Symbol, symbols
from physaudit.mechanics.naming import guess_pairs
from physaudit.mechanics.system import TIME, System
from physaudit.mechanics.trajectory import Pairs, state_order
from physaudit.proof.domain import zero_of


@dataclass(frozen=True)
class Statement:
    law: Formula
    system: System
    aliases: Mapping[str, Formula]
    """What was put for names such as x_dot and p, which the system does not use."""
    in_momenta: bool
    """Whether some of those were momenta."""
    velocities: Pairs
    """For a Lagrangian: each coordinate, with the name that its velocity has in the law."""

    @property
    def variables(self) -> list[str]:
        return [*dict.fromkeys([*self.system.variables, *state_order(self.velocities), TIME])]

    @property
    def constants(self) -> list[str]:
        """Names in the law that the system does not have."""
        return [n for n in _foreign(self.law, self.system) if n not in self.variables]

    @property
    def context(self) -> Formula:
        """Zero, wherever both the law and the equations are defined."""
        system = self.system
        defining = [self.on_motions(self.law), *system.rates.values(), system.lagrangian]
        return zero_of(*filter(None, defining))

    def on_motions(self, formula: Formula) -> Formula:
        """The formula, with the rate of each coordinate put for its velocity."""
        return substitute(formula, {v: self.system.rates[q] for q, v in self.velocities})


def restated(formula: Formula, kind: str, system: System) -> Statement:
    """The formula as a law of this kind, with its velocities and momenta recognised by name."""
    mechanical = kind in ("hamiltonian", "lagrangian")
    if mechanical and set(state_order(system.pairs)) != set(system.variables):
        raise InputError(f"a {kind.title()} needs all variables in pairs; name them with --coords")
    foreign, rates = _foreign(formula, system), system.rates
    names = [*foreign, *(dict(system.pairs) or rates)]
    dotted = {q: v for q, v in guess_pairs(names) if v in foreign and q in rates}

    if kind == "lagrangian":
        own = {q: v for q, v in system.pairs if rates[q] is Symbol(v)}
        for q, p in system.pairs:
            if q not in own and p in symbols(formula):
                raise InputError(f"{p} is not the velocity of {q}; a Lagrangian needs {q}_dot")
        aliases = {v: rates[q] for q, v in dotted.items() if q in own}
        velocities = tuple((q, (dotted | own).get(q, f"{q}_dot")) for q, _ in system.pairs)
        return Statement(substitute(formula, aliases), system, aliases, False, velocities)

    known = momenta(system) if mechanical or system.lagrangian or system.canonical else {}
    named = {p: known[q] for q, p in guess_pairs(names, True) if p in foreign and q in known}
    aliases = {v: rates[q] for q, v in dotted.items()} | named
    return Statement(substitute(formula, aliases), system, aliases, bool(named), ())


def momenta(system: System) -> dict[str, Formula]:
    """The momentum of each coordinate: ∂L/∂v or, with no Lagrangian, the second of its pair."""
    L = system.lagrangian
    return {q: derivative(L, v) if L else Symbol(v) for q, v in system.pairs}


def _foreign(formula: Formula, system: System) -> list[str]:
    own = {TIME, *system.variables, *system.parameters}
    return [name for name in symbols(formula) if name not in own]
