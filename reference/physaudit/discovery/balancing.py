"""Linear algebra for laws of motion: the coefficients of some terms, and which term to add next."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from operator import mul

import numpy as np

from physaudit.discovery.criteria import EXACT, Balance, Misfit
from physaudit.discovery.search import Candidate
from physaudit.discovery.terms import cost, inner_constants, is_friction, weighted_sum
from physaudit.discovery.variation import graft
from physaudit.formula.calculus import derivative
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import ONE, Formula, Symbol, number, summands, total
from physaudit.mechanics.trajectory import Array

EVIDENCE = 25
"""The most windows that count as independent. Real errors are partly systematic, so a term must
earn its place by removing a share of the error, however long the recording is."""
SLIGHT = 0.02
"""Apparatus distorts a motion by a percent or so, as a tilted camera does. A term that explains
less than this share of the motion is therefore kept only if it halves the error."""
CHANCE = 4.5
"""Nats: the gain from a term that is three standard errors from zero. Less is no evidence."""
ABOVE_NOISE, WARY_EVIDENCE = 3.0, 10.0
"""An error of this many floors is the apparatus's own, and some term will always trace a part of
it. It then counts as so few windows that a simple term must divide it by about 1.4."""
TRACEABLE = 4.0
"""No tracing divides an error by more than this."""
NO_FRICTION = 2e-4
"""A drag below this share of the forces is the drift of a numerical integrator."""
SETTLED = 0.1
"""Iteration ends once the description shrinks by fewer nats than this."""
MOST_STEPS = 8
DEPENDENT = 1e-12
"""A column is a sum of others if they leave only this share of its square, which is rounding."""
SUSPICIOUS = 15
"""A dear law may be a patchwork. For each so many nats, a simpler is sought one generation more."""
CACHED = 2500


@dataclass(frozen=True)
class Fit:
    """Some terms with their coefficients."""

    terms: tuple[Formula, ...]
    coefficients: Array
    misfit: Misfit
    price: float
    """Nats to describe the law. The length adds those for its residuals."""
    length: float

    def candidate(self) -> "Fitted":
        law = weighted_sum(
            [
                (c, term)
                for c, term in zip(self.coefficients, self.terms, strict=True)
                if term is not ONE and not is_friction(term)
            ]
        )
        size = round(self.price)
        probation = 1 + size // SUSPICIOUS
        return Fitted(
            law, self.terms, self.misfit.error, size, self.length, self, probation=probation
        )


@dataclass(frozen=True)
class Fitted(Candidate):
    fit: Fit = field(compare=False)


class Fitter:
    """Fits sums of terms to a balance."""

    def __init__(self, balance: Balance) -> None:
        self.balance = balance
        self.evidence = min(balance.windows.independent, EVIDENCE)
        self._columns: dict[Formula, tuple[Array, Array]] = {}

    def columns(self, terms: Sequence[Formula]) -> tuple[Array, Array]:
        """The residuals and the scales, with the terms along the last axis."""
        if len(self._columns) > CACHED:
            self._columns.clear()
        for term in terms:
            if term not in self._columns:
                self._columns[term] = self.balance.columns(term)
        residuals, scales = zip(*(self._columns[term] for term in terms), strict=True)
        return np.stack(residuals, axis=-1), np.stack(scales, axis=-1)

    def price(self, terms: Sequence[Formula]) -> float:
        return cost(terms) + sum(map(self.balance.surcharge, terms))

    def fit(self, terms: Sequence[Formula], near: Misfit | None = None) -> Fit | None:
        """By inverse iteration, reweighted at each step. None if no physical law results."""
        residuals, scales = self.columns(terms)
        best, price = None, self.price(terms)
        for _ in range(MOST_STEPS):
            try:
                c = np.ones(len(terms))
                if near is not None:
                    c = _least_residual(*linearised(near, residuals, scales))
                scale = scales @ c
                near = self.balance.misfit(residuals @ c, scale)
            except np.linalg.LinAlgError:
                break
            length = self.evidence * near.nats + price
            drives = any(is_friction(term) and k < 0 for term, k in zip(terms, c, strict=True))
            if drives or not np.isfinite(length) or not self.balance.is_physical(scale):
                break
            gain = np.inf if best is None else best.length - length
            if gain > 0:
                best = Fit(tuple(terms), c / np.abs(scale).mean(), near, price, length)
            if gain < SETTLED:
                break
        return best

    def refit(self, fit: Fit) -> Fit | None:
        """The same terms, starting from coefficients that were fitted to other windows."""
        residuals, scales = self.columns(fit.terms)
        try:
            near = self.balance.misfit(residuals @ fit.coefficients, scales @ fit.coefficients)
        except np.linalg.LinAlgError:
            return None
        return self.fit(fit.terms, near)

    def simplified(self, fit: Fit, rivals: Iterable[Fit]) -> Fit:
        """The law without what only traces the apparatus. It may be one of the simpler rivals."""
        error = fit.misfit.error
        allowed = min(2 * max(error, self.balance.floor), np.hypot(error, SLIGHT))
        equations = fit.misfit.weights.shape[1]
        by_chance = math.hypot(error, EXACT) * math.exp(CHANCE / (self.evidence * equations))
        allowed = max(allowed, by_chance)
        if error > ABOVE_NOISE * self.balance.floor:
            refits = filter(None, map(self.refit, rivals))
            close = [rival for rival in refits if rival.misfit.error < TRACEABLE * error]
            fit = min([fit, *close], key=self._wary_length)
        while len(fit.terms) > 1:
            smaller = []
            for term in fit.terms:
                new = self.fit([other for other in fit.terms if other is not term], fit.misfit)
                if new and new.misfit.error <= (NO_FRICTION if is_friction(term) else allowed):
                    smaller.append(new)
            tied = (self.fit(terms, fit.misfit) for terms in self._with_equal_masses(fit.terms))
            smaller += [new for new in tied if new and new.misfit.error <= by_chance]
            if not smaller:
                break
            fit = min(smaller, key=lambda new: new.misfit.error)
        return fit

    def _with_equal_masses(self, terms: Sequence[Formula]) -> Iterator[list[Formula]]:
        """Where coordinates do not interact, the data leave the ratio of their masses open."""
        squares = [Symbol(v) ** 2 for _, v in self.balance.rows.pairs]
        parts = {term: [part for _, part in summands(term)] for term in terms}
        masses = [term for term in terms if set(parts[term]) <= set(squares)]
        for a, b in combinations(masses, 2):
            both = total(square for square in squares if square in parts[a] + parts[b])
            others = [term for term in terms if term not in (a, b)]
            yield [both, *others]
            # The free ratio may have been spent on making two other coefficients equal.
            apart = [part for t in others for part in ([t] if t in masses else parts[t])]
            if len(apart) > len(others):
                yield [both, *dict.fromkeys(apart)]

    def _wary_length(self, fit: Fit) -> float:
        """Friction is free, since it is no part of the law."""
        law = [term for term in fit.terms if not is_friction(term)]
        return self.price(law) + WARY_EVIDENCE * math.log(fit.misfit.error + self.balance.floor)

    def slopes(self, fit: Fit) -> list[Formula]:
        """How the law changes with each inner constant. To first order these are more terms."""
        law, knob = total(map(mul, fit.terms, fit.coefficients)), "∂"
        return [
            graft(derivative(graft(law, constant, Symbol(knob)), knob), Symbol(knob), constant)
            for constant in inner_constants(*fit.terms)
        ]

    def tuned(self, fit: Fit) -> Fit:
        """With better inner constants, by damped Gauss-Newton steps."""
        for _ in range(MOST_STEPS * bool(inner_constants(*fit.terms))):
            trials = (self.fit(terms, fit.misfit) for terms in self._adjusted(fit))
            better = next((new for new in trials if new and new.length < fit.length), fit)
            gain, fit = fit.length - better.length, better
            if gain < SETTLED:
                break
        return fit

    def _adjusted(self, fit: Fit) -> Iterator[list[Formula]]:
        matrix, pull = linearised(fit.misfit, *self.columns([*fit.terms, *self.slopes(fit)]))
        try:
            solution = _least_residual(matrix, pull)
        except np.linalg.LinAlgError:
            return
        count = len(fit.terms)
        steps = solution[count:] * (pull[:count] @ fit.coefficients) / (pull @ solution)
        for damping in (1, 0.3, 0.1) if np.isfinite(steps).all() else ():
            terms = list(fit.terms)
            for constant, step in zip(inner_constants(*fit.terms), steps, strict=True):
                moved = number(float(evaluate_floats(constant, {})) + damping * step)
                terms = [graft(term, constant, moved) for term in terms]
            yield terms


def linearised(near: Misfit, residuals: Array, scales: Array) -> tuple[Array, Array]:
    """A and b, such that the best coefficients have the least |A c| for a given b · c."""
    count = residuals.shape[-1]
    return (near.weights @ residuals).reshape(-1, count), near.pull.ravel() @ scales.reshape(
        -1, count
    )


def _least_residual(matrix: Array, pull: Array) -> Array:
    """(AᵀA)⁻¹ b, without forming the square, which would lose half of the digits."""
    norms = np.linalg.norm(matrix, axis=0)
    norms[norms == 0] = 1  # a term such as a free momentum is a law by itself
    ridge = DEPENDENT * np.eye(len(norms))  # an exact law makes the matrix singular
    inverse = np.linalg.inv(np.linalg.qr(np.vstack([matrix / norms, ridge]), mode="r"))
    c = inverse @ (inverse.T @ (pull / norms)) / norms
    return np.asarray(c / (pull @ c))
