"""From a fit to a law of motion as it is reported: scaled, with uncertainties, and rounded."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from physaudit.discovery.balancing import Fit, Fitter, linearised
from physaudit.discovery.criteria import EXACT
from physaudit.discovery.results import Constant, Law, round_value
from physaudit.discovery.terms import cost, factors, inner_constants, is_friction, weighted_sum
from physaudit.discovery.variation import graft
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.printer import text
from physaudit.formula.tree import ONE, Formula, Symbol, number, symbols
from physaudit.mechanics.trajectory import Array, Pairs


def degree(term: Formula, pairs: Pairs) -> int:
    """In the velocities. By the prior, a sum of them is a sum of squares."""
    moving = {v for _, v in pairs}
    powers = [
        power if isinstance(base, Symbol) else 2 * power
        for base, power in factors(term).items()
        if not moving.isdisjoint(symbols(base))
    ]
    return int(sum(powers))


def stated(
    fitter: Fitter, fit: Fit, as_energy: bool = False, precision: float = EXACT, scale: float = 1
) -> Law:
    """The law, led by its simplest kinetic term. No constant is surer than `precision` of itself.

    That term is v²/2, times `scale`.

    With `as_energy`, a Lagrangian is reported as its energy Σ v ∂L/∂v − L, in which a term of
    degree n in the velocities is multiplied by n − 1.
    """
    pairs, inner = fitter.balance.rows.pairs, inner_constants(*fit.terms)

    def place(i: int) -> tuple[object, ...]:
        term = fit.terms[i]
        order = degree(term, pairs)  # plain masses lead, but x² comes before x
        negative_mass = order == 2 and fit.coefficients[i] < 0
        simplicity = cost([term]) * (1 if order else -1)
        return is_friction(term), -order, negative_mass, simplicity, repr(term)

    order = sorted(range(len(fit.terms)), key=place)
    pivot = fit.terms.index(ONE) if ONE in fit.terms else order[0]
    unit = scale * (Fraction(1, 2) if degree(fit.terms[pivot], pairs) == 2 else Fraction(1))
    values, covariance = _estimates(fitter, fit, pivot, float(unit))
    if as_energy:
        weights = np.ones(len(values))
        weights[: len(order)] = [is_friction(t) or degree(t, pairs) - 1 for t in fit.terms]
        values, covariance = values * weights, covariance * np.outer(weights, weights)
    covariance += np.diag((precision * values) ** 2 * (np.arange(len(values)) != pivot))

    roles = [text(t.args[0] if is_friction(t) else t, 4) for t in fit.terms]
    roles += [
        f"inside {next(text(t, 4) for t in fit.terms if k in inner_constants(t))}" for k in inner
    ]
    free = [i for i in [*order, *range(len(order), len(values))] if i != pivot and values[i]]
    errors = np.sqrt(np.diag(covariance))
    adjusted, round_ones = _rounded(values, covariance, free)
    constants = [
        Constant(roles[i], float(values[i]), float(errors[i]), round_ones.get(i)) for i in free
    ]
    round_ones[pivot] = number(unit)
    used = [round_ones.get(i, number(value)) for i, value in enumerate(adjusted)]

    terms = list(fit.terms)
    for constant, value in zip(inner, used[len(order) :], strict=True):
        terms = [graft(term, constant, value) for term in terms]
    parts = [(used[i], terms[i]) for i in order if values[i] and terms[i] is not ONE]
    drag = [(c, term.args[0]) for c, term in parts if is_friction(term)]
    law = weighted_sum(part for part in parts if not is_friction(part[1]))
    return Law(law, fit.misfit.error, tuple(constants), weighted_sum(drag) if drag else None)


def _estimates(fitter: Fitter, fit: Fit, pivot: int, unit: float) -> tuple[Array, Array]:
    """The coefficients and inner constants, and their covariance, given the pivot's coefficient."""
    count, stretch = len(fit.terms), unit / fit.coefficients[pivot]
    inner = [float(evaluate_floats(constant, {})) for constant in inner_constants(*fit.terms)]
    values = np.append(fit.coefficients * stretch, inner)
    jacobian, _ = linearised(fit.misfit, *fitter.columns([*fit.terms, *fitter.slopes(fit)]))
    jacobian = np.nan_to_num(jacobian, posinf=0, neginf=0)  # a slope may be too steep to use
    jacobian[:, count:] *= stretch
    residual = jacobian[:, :count] @ values[:count]
    jacobian[:, pivot] = 0
    norms = np.linalg.norm(jacobian, axis=0) + np.finfo(float).tiny
    inverse = np.linalg.pinv(jacobian / norms) / norms[:, None]
    inverse[pivot] = 0
    windows = fitter.balance.windows
    freedom = max(len(residual) * windows.independent / len(windows) - len(values), 1)
    return values, inverse @ inverse.T * (residual @ residual) / freedom


def _rounded(
    values: Array, covariance: Array, free: Sequence[int]
) -> tuple[Array, dict[int, Formula]]:
    """The round values that the data allows. Each one moves the others that are tied to it."""
    round_ones = {}
    for i in free:
        variance = covariance[i, i]
        if variance > 0 and (round_one := round_value(values[i], np.sqrt(variance))):
            round_ones[i], tie = round_one, covariance[i] / variance
            values = values + tie * (evaluate_floats(round_one, {}) - values[i])
            covariance = covariance - np.outer(tie, covariance[i])
    return values, round_ones
