"""Formulas that would pass as a law of any system at all, and so say nothing about one."""

from collections.abc import Collection, Sequence

from physaudit.fitness.formal import any_motion
from physaudit.formula.calculus import derivative, gradient, time_derivative
from physaudit.formula.tree import ONE, Formula, Symbol
from physaudit.mechanics.system import TIME, determinant, mass_matrix
from physaudit.mechanics.trajectory import Pairs
from physaudit.proof.domain import zero_of
from physaudit.proof.inquiry import Inquiry
from physaudit.proof.outcomes import Outcome, Proved

TIME_LIMIT = 2.0
"""Seconds. One point shows that a formula is not trivial, so this is rarely used up."""


def triviality(
    formula: Formula,
    kind: str,
    variables: Sequence[str],
    pairs: Pairs = (),
    positive: Collection[str] = (),
) -> str | None:
    """Why the formula is trivial as a law of this kind, if that is proved.

    Any symbol but the variables is a constant, so list the time among them if it may occur.
    """
    reason, outcome = is_trivial(formula, kind, variables, pairs, Inquiry(positive, TIME_LIMIT))
    return reason if isinstance(outcome, Proved) else None


def is_trivial(
    formula: Formula, kind: str, variables: Sequence[str], pairs: Pairs, inquiry: Inquiry
) -> tuple[str, Outcome]:
    """A statement that would make the formula trivial, and the prover's answer to it."""
    constant = is_constant(formula, variables, inquiry)
    if isinstance(constant, Proved):
        if kind == "constraint" and isinstance(inquiry.decide(formula), Proved):
            return "it is an identity: zero whatever the variables are", constant
        return "it does not vary with the variables", constant
    if kind != "lagrangian":
        return "it is constant", constant

    degenerate = inquiry.decide(determinant(mass_matrix(formula, pairs)) + zero_of(formula))
    if isinstance(degenerate, Proved):
        _, null = inquiry.decide_all(euler_lagrange(formula, pairs))
        if isinstance(null, Proved):
            return "it is a total time derivative, which every motion obeys", null
    return "it is degenerate: its equations do not fix the accelerations", degenerate


def is_constant(formula: Formula, variables: Sequence[str], inquiry: Inquiry) -> Outcome:
    """Whether the gradient is zero. It may still jump, as |x|/x does."""
    slopes = dict.fromkeys(gradient(formula, variables))
    return inquiry.decide_all({slope: slope + zero_of(formula) for slope in slopes})[1]


def any_path(pairs: Pairs) -> dict[str, Formula]:
    """The rates along any path at all: the acceleration is a symbol, v'."""
    return {TIME: ONE} | {q: Symbol(v) for q, v in pairs} | any_motion(*(v for _, v in pairs))


def euler_lagrange(lagrangian: Formula, pairs: Pairs) -> dict[str, Formula]:
    """d/dt ∂L/∂v − ∂L/∂q for each q, along any path."""
    rates = any_path(pairs)
    return {
        q: time_derivative(derivative(lagrangian, v), rates)
        - derivative(lagrangian, q)
        + zero_of(lagrangian)
        for q, v in pairs
    }
