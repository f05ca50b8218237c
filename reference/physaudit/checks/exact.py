"""Is a formula a law of given equations of motion? A proof, a witness, or "undecided"."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from physaudit.checks.invariance import is_invariant
from physaudit.checks.jumps import has_angle, jump
from physaudit.checks.ruling import Ruling
from physaudit.checks.statement import Statement, momenta, restated
from physaudit.checks.triviality import is_constant, is_trivial
from physaudit.errors import InputError
from physaudit.formula.calculus import derivative
from physaudit.formula.parser import FormulaLike, parse
from physaudit.formula.tree import Formula, Symbol, symbols, total
from physaudit.mechanics.system import System, determinant, mass_matrix
from physaudit.proof.domain import zero_of
from physaudit.proof.inquiry import Inquiry
from physaudit.proof.outcomes import Outcome, Proved, Refuted, Undecided
from physaudit.proof.prover import TIME_LIMIT

TRIVIALITY_SHARE = 0.3
"""Of the time limit."""


def check_equations(
    formula: FormulaLike,
    kind: str,
    system: System,
    *,
    time_limit: float = TIME_LIMIT,
    seed: int = 0,
) -> Ruling:
    """Whether the formula is a law of this kind, for all values of the system's parameters.

    The verdict is `holds`, `fails`, `trivial` or `undecided`.
    """
    if kind not in _KINDS:
        raise InputError(f"unknown kind of law {kind!r}; there are: {', '.join(_KINDS)}")
    inquiry = Inquiry(system.defaults, time_limit, seed)
    claim = restated(parse(formula), kind, system)

    brief = Inquiry(system.defaults, TRIVIALITY_SHARE * time_limit, seed)
    why, trivial = is_trivial(claim.law, kind, claim.variables, claim.velocities, brief)
    if isinstance(trivial, Proved):
        _check_names(claim, brief)
        ruling = Ruling("trivial", why, trivial)
    elif isinstance(trivial, Undecided) and trivial.nowhere_defined:
        ruling = _ruling("", trivial)
    else:
        ruling = _KINDS[kind](claim, inquiry)
    by_derivatives = ruling.verdict == "holds" and kind != "constraint"
    if by_derivatives and (step := jump(claim.on_motions(claim.law), system.rate_of, inquiry)):
        ruling = _ruling("", Undecided(f"it holds wherever it is smooth, but {step}"))
    if ruling.verdict == "holds" and isinstance(trivial, Undecided):
        ruling = Ruling("undecided", f"{ruling.reason}, but perhaps only because {why}", trivial)

    notes = [f"{name} is read as {inquiry.normal(f)}" for name, f in claim.aliases.items()]
    if claim.constants:
        own = ", ".join([*system.variables, *system.parameters])
        notes.append(f"taken as constants: {', '.join(claim.constants)}; the system has {own}")
    return replace(ruling, notes=(*ruling.notes, *notes))


def _check_names(claim: Statement, inquiry: Inquiry) -> None:
    """A formula in x and v is constant for a system in θ and ω, but that is not what was meant."""
    unrelated = set(symbols(claim.law)).isdisjoint(claim.variables)
    if unrelated and isinstance(is_constant(claim.law, claim.constants, inquiry), Refuted):
        own = ", ".join(claim.system.variables)
        raise InputError(f"the formula has none of the system's variables, which are {own}")


def _ruling(statement: str, outcome: Outcome) -> Ruling:
    match outcome:
        case Proved():
            return Ruling("holds", statement, outcome)
        case Refuted():
            return Ruling("fails", outcome.sentence(statement), outcome)
        case Undecided(reason):
            return Ruling("undecided", reason, outcome)


def _all_zero(
    residuals: Mapping[str, Formula], context: Formula, meaning: str, inquiry: Inquiry
) -> Ruling:
    """`holds`, which has the given meaning, if each named residual is zero."""
    name, outcome = inquiry.decide_all({name: r + context for name, r in residuals.items()})
    if isinstance(outcome, Undecided) and outcome.nowhere_defined:
        outcome = Undecided("the formula and the equations are never both defined", True)
    return _ruling(name or meaning, outcome)


def _conserved(claim: Statement, inquiry: Inquiry) -> Ruling:
    rate = {"df/dt": claim.system.rate_of(claim.law)}
    ruling = _all_zero(rate, claim.context, "df/dt = 0 on every motion", inquiry)
    if ruling.verdict == "holds" and has_angle(claim.law):
        return replace(ruling, notes=("an angle is taken to be continued across its branch cut",))
    return ruling


def _hamiltonian(claim: Statement, inquiry: Inquiry) -> Ruling:
    """The momentum may be the second of each pair, or ∂L/∂v if the system has a Lagrangian."""
    system, rulings = claim.system, []
    if system.lagrangian:
        rulings.append(_hamiltons_equations(claim, momenta(system), inquiry))
    if not (rulings and (rulings[0].verdict == "holds" or claim.in_momenta)):
        rulings.append(
            _hamiltons_equations(claim, {q: Symbol(v) for q, v in system.pairs}, inquiry)
        )
    best = min(rulings, key=lambda ruling: ("holds", "undecided", "fails").index(ruling.verdict))
    if best.verdict == "fails" and _conserved(claim, inquiry).verdict == "holds":
        note = "it is conserved, but a Hamiltonian must also have the scale that the momenta set"
        return replace(best, notes=(note,))
    return best


def _hamiltons_equations(claim: Statement, p: Mapping[str, Formula], inquiry: Inquiry) -> Ruling:
    """With H(q, v) = K(q, p(q, v)) and ∂K/∂p = q', the rest of ∂H/∂z is ∂H/∂z − Σ q'·∂p/∂z."""
    system = claim.system
    plain = all(p[q] is Symbol(v) for q, v in system.pairs)

    def rest(z: str) -> Formula:
        through_p = total(system.rates[q] * derivative(p[q], z) for q in p)
        return derivative(claim.law, z) - through_p

    residuals = {}
    for q, v in system.pairs:
        by_v = f"d{q}/dt" if plain else f"Σ q'·∂p/∂{v}"
        by_q = f"+ d{v}/dt" if plain else f"− Σ q'·∂p/∂{q} + d/dt ∂L/∂{v}"
        residuals[f"∂H/∂{v} − {by_v}"] = rest(v)
        residuals[f"∂H/∂{q} {by_q}"] = rest(q) + system.rate_of(p[q])
    ruling = _all_zero(residuals, claim.context, "Hamilton's equations are the system's", inquiry)
    reading = ", ".join(map(str, p.values())) if plain else "p = ∂L/∂v"
    return replace(ruling, reason=f"with the momentum taken as {reading}, {ruling.reason}")


def _lagrangian(claim: Statement, inquiry: Inquiry) -> Ruling:
    """Every motion obeys its equations and, where its mass matrix is regular, no other path."""
    L, on_motions = claim.law, claim.on_motions
    residuals = {
        f"d/dt ∂L/∂{v} − ∂L/∂{q}": claim.system.rate_of(on_motions(derivative(L, v)))
        - on_motions(derivative(L, q))
        for q, v in claim.velocities
    }
    regular = zero_of(1 / on_motions(determinant(mass_matrix(L, claim.velocities))))
    meaning = "its Euler-Lagrange equations are the system's"
    return _all_zero(residuals, claim.context + regular, meaning, inquiry)


def _constraint(claim: Statement, inquiry: Inquiry) -> Ruling:
    f, context = claim.law, claim.context
    factors = inquiry.factors(f + context)
    if not factors and isinstance(inquiry.decide(f + context), Refuted):
        return Ruling("trivial", "it is never zero, so it describes no motion", Proved())
    if len(factors) == 1 and not symbols(inquiry.normal(f / factors[0])):
        factors = [f]  # as it was written
    return _ruling(*is_invariant(factors, context, claim.system, inquiry))


_KINDS: dict[str, Callable[[Statement, Inquiry], Ruling]] = {
    "conserved": _conserved,
    "hamiltonian": _hamiltonian,
    "lagrangian": _lagrangian,
    "constraint": _constraint,
}
