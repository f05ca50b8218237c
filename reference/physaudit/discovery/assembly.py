"""The search for a law of motion: terms breed by the prior, and are added, swapped and dropped."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.random import Generator

from physaudit.discovery.balancing import DEPENDENT, Fit, Fitted, Fitter, linearised
from physaudit.discovery.criteria import EXACT, Balance
from physaudit.discovery.prior import Prior
from physaudit.discovery.search import PROGRESS
from physaudit.discovery.subsets import best_subsets
from physaudit.discovery.terms import inner_constants, is_friction
from physaudit.discovery.variation import pick
from physaudit.formula.tree import Formula, symbols
from physaudit.mechanics.trajectory import Array

Terms = tuple[Formula, ...]

CHILDREN = 120
STARTS = 24
LOOK_AHEAD, LOOK_WIDTH = 7, 40
BEAM = 3
"""How many fits with each count of terms are kept."""
OVERSHOOT = 3
"""Terms beyond the best fit's count. Some terms help only together."""
MOST_TERMS = 20
MOVES = 4
"""How many additions, and how many swaps, are fitted in full from each fit."""
EXPANSIONS = 40
"""The most fits whose neighbours are tried in one generation."""


class Assembly:
    """A `search.Criterion` for any balance."""

    def __init__(self, balance: Balance, hopeless: float) -> None:
        """A start is given up if the founders alone leave a relative error above `hopeless`."""
        self.fitter, self.hopeless = Fitter(balance), hopeless
        self.prior = Prior(balance.rows, with_friction=bool(balance.start))

    def first_terms(self, rng: Generator) -> list[Formula]:
        return self.prior.founders(rng)

    def offspring(self, elite: Sequence[Fitted], rng: Generator) -> list[Formula]:
        if min(law.error for law in elite) > self.hopeless:
            return []
        parents = [term for law in elite for term in law.terms]
        return [*self.prior.some_founders(rng), *self.prior.children(parents, CHILDREN, rng)]

    def at_noise_floor(self, best: Fitted) -> bool:
        return best.error < EXACT

    def select(
        self, terms: Sequence[Formula], elite: Sequence[Fitted], rng: Generator
    ) -> Iterator[Fitted]:
        """The best fit with each count of terms."""
        if not terms:
            return
        start = self.fitter.balance.start
        pool = _Pool(self.fitter, [*start, *terms, *(term for law in elite for term in law.terms)])
        beams = _Beams(law.fit for law in elite)
        for seed in self._starts(pool.terms, STARTS // 4 if elite else STARTS, rng):
            self._try([seed.terms, *pool.extensions(seed)], seed, beams)
        self._explore(beams, pool, EXPANSIONS)
        if beams.leaders():
            rebuilt = _Beams([self._ruined(beams.leaders()[-1], rng)])
            self._explore(rebuilt, pool, EXPANSIONS // 2)
            for fit in rebuilt.leaders():
                if beams.is_new(fit.terms):
                    beams.add(fit)
        yield from (fit.candidate() for fit in beams.leaders())

    def _explore(self, beams: "_Beams", pool: "_Pool", expansions: int) -> None:
        for fit in islice(iter(beams.next, None), expansions):
            tuned = self.fitter.tuned(fit)
            if tuned.length < fit.length - PROGRESS:
                beams.replace(fit, tuned)
                fit = tuned
            self._try(pool.neighbours(fit), fit, beams)

    def _try(self, sets: Iterable[Terms], near: Fit, beams: "_Beams") -> None:
        for terms in filter(beams.is_new, sets):
            beams.add(self.fitter.fit(terms, near.misfit))

    def _ruined(self, fit: Fit, rng: Generator) -> Fit | None:
        """Without all the terms in some coordinates. A long series may stand for one function, and
        no single exchange would show it."""
        places = [set(symbols(self.prior.split(term)[1])) for term in fit.terms]
        ruin = pick([place for place in places if place] or places, rng)
        kept = [term for term, place in zip(fit.terms, places, strict=True) if place != ruin]
        return self.fitter.fit(kept, fit.misfit) if kept else None

    def _starts(self, terms: Sequence[Formula], count: int, rng: Generator) -> Iterator[Fit]:
        """From the balance's own start or, if it has none, from each of the simplest terms."""
        simplest = sorted(terms, key=lambda term: self.fitter.price([term]) + 2 * rng.random())
        starts = [self.fitter.balance.start or (term,) for term in simplest[:count]]
        return filter(None, map(self.fitter.fit, dict.fromkeys(starts)))


class _Beams:
    """The best few fits for each count of terms.

    Fits with inner constants have beams of their own, or they would die before they were tuned.
    """

    def __init__(self, fits: Iterable[Fit | None]) -> None:
        self._beams: dict[tuple[int, int], list[Fit]] = {}
        self._seen: set[frozenset[Formula]] = set()
        self._expanded: set[tuple[Formula, ...]] = set()
        for fit in fits:
            self.add(fit)

    def is_new(self, terms: Sequence[Formula]) -> bool:
        count = len(self._seen)
        self._seen.add(frozenset(terms))
        return len(self._seen) > count

    def _beam(self, fit: Fit) -> list[Fit]:
        adjustable = sum(bool(inner_constants(term)) for term in fit.terms)
        return self._beams.setdefault((len(fit.terms), min(adjustable, 2)), [])

    def add(self, fit: Fit | None) -> None:
        if fit is not None:
            self.is_new(fit.terms)
            beam = self._beam(fit)
            beam[:] = sorted([*beam, fit], key=lambda rival: rival.length)[:BEAM]

    def replace(self, old: Fit, new: Fit) -> None:
        self._beam(old)[:] = [fit for fit in self._beam(old) if fit is not old]
        self._expanded.add(new.terms)
        self.add(new)

    def next(self) -> Fit | None:
        """A fit whose neighbours are untried: a beam's leader if there is one."""
        if not self._beams:
            return None
        longest = min(len(self.leaders()[-1].terms) + OVERSHOOT, MOST_TERMS)
        waiting = [
            (rank, fit.length, fit)
            for beam in self._beams.values()
            for rank, fit in enumerate(beam)
            if fit.terms not in self._expanded and len(fit.terms) <= longest
        ]
        if not waiting:
            return None
        fit = min(waiting, key=lambda entry: entry[:2])[2]
        self._expanded.add(fit.terms)
        return fit

    def leaders(self) -> list[Fit]:
        """The best comes last."""
        return sorted(
            (beam[0] for beam in self._beams.values() if beam), key=lambda fit: -fit.length
        )


class _Pool:
    """The terms of one generation, side by side, so that all are screened at once."""

    def __init__(self, fitter: Fitter, terms: Sequence[Formula]) -> None:
        self.fitter = fitter
        terms = list(dict.fromkeys(terms))
        residuals, scales = fitter.columns(terms)
        sizes = [np.square(side).reshape(-1, len(terms)).sum(0) for side in (residuals, scales)]
        usable = np.flatnonzero(np.isfinite(sum(sizes)) & (sum(sizes) > 0))
        self.terms = [terms[i] for i in usable]
        self._residuals, self._scales = residuals.take(usable, -1), scales.take(usable, -1)
        self._costs = np.array([self.fitter.price([term]) for term in self.terms])
        self._worth = (
            fitter.evidence * residuals.shape[1] / 2
        )  # nats for an e-fold in squared error
        self._frictions = np.array([is_friction(term) for term in self.terms])

    def extensions(self, fit: Fit) -> Iterator[Terms]:
        """The best sets with several terms more, by a wide search of the linearised problem."""

        def as_regression(residuals: Array, scales: Array) -> Array:
            matrix, pull = linearised(fit.misfit, residuals, scales)
            return np.vstack([matrix / size, pull / (own_pull @ fit.coefficients)]).T

        sides = self.fitter.columns(fit.terms)
        own, own_pull = linearised(fit.misfit, *sides)
        size = np.linalg.norm(own @ fit.coefficients)
        if not size > 0:  # nothing is left to explain
            return
        columns = as_regression(self._residuals, self._scales)
        target = np.eye(1, len(own) + 1, len(own))[0]
        tolls = np.exp(self._costs / self._worth)
        fixed = as_regression(*sides)
        for subsets in best_subsets(columns, target, fixed, LOOK_AHEAD, LOOK_WIDTH, tolls):
            yield *fit.terms, *(self.terms[i] for i in subsets[0])

    def neighbours(self, fit: Fit) -> Iterator[tuple[Formula, ...]]:
        """The most promising sets with one term more, one term fewer, or one term exchanged.

        With G = AᵀA, the least squared residual is 1 / (b · G⁻¹ b). Adding or removing a term
        changes that by a rank-one update.
        """
        own, own_pull = linearised(fit.misfit, *self.fitter.columns(fit.terms))
        pool, pull = linearised(fit.misfit, self._residuals, self._scales)
        norms = np.linalg.norm(own, axis=0) + np.finfo(float).tiny
        basis, triangle = np.linalg.qr(np.vstack([own / norms, DEPENDENT * np.eye(len(norms))]))
        inverse = np.linalg.inv(triangle) / norms[:, None]
        held, overlap = own_pull @ inverse, basis[: len(own)].T @ pool
        squares = np.einsum("ij,ij->j", pool, pool)

        # Row 0 drops nothing. Row j + 1 is the direction that only term j spans.
        lost = np.vstack([0 * held, inverse / np.linalg.norm(inverse, axis=1, keepdims=True)])
        kept = held @ held - (lost @ held) ** 2
        novelty = squares - (overlap**2).sum(0) + (lost @ overlap) ** 2 + DEPENDENT * squares
        slope = pull - held @ overlap + (lost @ held)[:, None] * (lost @ overlap)
        saved = np.array([0, *(self.fitter.price([term]) for term in fit.terms)])
        exact = kept[0] * (fit.misfit.error / EXACT) ** 2  # beyond this, only simplicity counts
        gain = self._worth * np.log(np.clip(kept[:, None] + slope**2 / novelty, 0, exact))
        gain += saved[:, None] - self._costs
        gain[np.isnan(gain) | (self._frictions & (slope < 0))] = -np.inf
        gain[:, [term in fit.terms for term in self.terms]] = -np.inf

        def without(row: int) -> tuple[Formula, ...]:
            return tuple(term for j, term in enumerate(fit.terms, 1) if j != row)

        for term in np.argsort(-gain[0])[:MOVES]:
            yield *fit.terms, self.terms[term]
        for place in np.argsort(-gain[1:], axis=None)[:MOVES]:
            row, term = divmod(place, len(self.terms))
            yield *without(row + 1), self.terms[term]
        if len(fit.terms) > 1:
            yield from (without(row + 1) for row in np.argsort(-kept[1:])[:2])
