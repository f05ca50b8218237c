"""One generation of the search for an explicit law: which views to take, and in what order."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.random import Generator

from physaudit.discovery import views
from physaudit.discovery.explicit_terms import common_factor, curves, ridges, vocabulary
from physaudit.discovery.fitting import DEFINED, Fit, polish
from physaudit.discovery.normal_form import multiplied_out
from physaudit.discovery.pool import Pool
from physaudit.discovery.template import Rows, formula_of, price
from physaudit.discovery.variation import pick, some
from physaudit.discovery.views import IDENTITY, LINKS, POWER_LINKS, SHAPES
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import ONE, Formula, number, symbols

SCREENED_ROWS = 192
"""Terms are screened on this many rows, drawn afresh each generation."""
ROUND_SCALES = (2, 1 / 2, math.tau, 1 / math.tau, math.pi)
EXCHANGE_RATES = (0.06, 0.012, 0.25)
"""A middling, a lax and a strict price of a nat of formula, in logarithms of squared misfit."""


class Generation:
    """Views propose rough formulas, and the most promising are polished.

    Each view is narrowed at random, or it would propose the same near miss for ever.
    """

    def __init__(self, rows: Rows, rng: Generator) -> None:
        self.rows, self.rng = rows, rng
        self.few = rows[rng.permutation(len(rows))[:SCREENED_ROWS]]
        self.words = vocabulary(tuple(rows.inputs))

    def first(self, terms: Sequence[Formula]) -> Iterator[Fit]:
        """The cheapest views come first: most laws are power laws or polynomials."""
        few = self.few
        yield from self._polished([*views.power_laws(few)][:1])
        yield from self._polished([number(self.rows.target.mean())])
        yield from self._polished(views.sums(Pool.of(terms, few), few, IDENTITY, ONE, width=4))
        yield from self._factors(
            [x**2 for x in some(self.words.variables, 3, self.rng)], SHAPES, ROUND_SCALES
        )
        yield from self._curves(few.target - few.target.mean(), IDENTITY, share=1)

    def later(self, terms: Sequence[Formula], best: Fit, parents: Sequence[Fit]) -> Iterator[Fit]:
        """Views of the offspring, of what the parents suggest, and of the parents themselves."""
        rng, few, parent = self.rng, self.few, parents[0]
        cores = [core for term in some(parent.terms, 5, rng) for core in (term, 1 / term)]
        cores += some(self.words.monomials[: 15 * len(few.inputs)], 12, rng)
        yield from self._factors(cores, SHAPES[:2], ())
        yield from self._plain_sums()
        yield from self._factors(cores, some(SHAPES, 5, rng), ROUND_SCALES)

        pool = Pool.of(terms, few)
        small = pool[np.flatnonzero(pool.sizes <= rng.integers(6, 16))]
        yield from self._sums(pool, small, _some_factors(parent, rng))
        scale = pick([1, 1, pick(ROUND_SCALES, rng), pool.scales(rng.normal(), rng)], rng)
        yield from self._tight_then_loose(
            views.products(pool, [scale], some(SHAPES, 7, rng), few, 12)
        )
        left = few.target - evaluate_floats(parent.formula, few.inputs)
        signal = pick([left, few.target - few.target.mean()], rng)
        yield from self._curves(signal, pick([IDENTITY, pick(POWER_LINKS, rng)], rng), share=0.5)

        for mended in dict.fromkeys(parents):
            yield from self._polished(views.repairs(mended, small, few), loose=True)
        if (opened := multiplied_out(best.form)) != best.form:
            yield from self._polished([formula_of(opened)], loose=True)

    def _factors(
        self, cores: Sequence[Formula], shapes: Sequence[Formula], scales: Sequence[float]
    ) -> Iterator[Fit]:
        """Products of functions of a few likely terms. With any `scales`, others are tried too."""
        rng = self.rng
        likely = [*cores, *ridges(self.rows, rng), *some(self.words.variables, 6, rng)]
        pool = Pool.of(list(dict.fromkeys(likely)), self.few)
        tried = [1, *scales, *(pool.scales(k, rng) for k in range(-3, 3) if scales)]
        return self._tight_then_loose(views.products(pool, tried, shapes, self.few, width=40))

    def _plain_sums(self) -> Iterator[Fit]:
        """Sums and ratios of simple terms, in the inputs that do not just scale the target."""
        factor = common_factor(self.rows, self.rng)
        rest = [name for name in self.rows.inputs if name not in symbols(factor)]
        pool = Pool.of(vocabulary(tuple(rest or self.rows.inputs)).plain(self.rng), self.few)
        rough = [*views.ratios(pool[np.argsort(pool.sizes)[:200]], self.few, factor, width=8)]
        for link in IDENTITY, *POWER_LINKS[:3]:
            rough += views.sums(pool, self.few, link, factor, width=8)
        return self._polished(self._promising(rough))

    def _sums(self, pool: Pool, small: Pool, factor: Formula) -> Iterator[Fit]:
        rough = [*views.sums(small, self.few, IDENTITY, ONE, width=12)]
        rough += views.sums(pool, self.few, IDENTITY, factor, width=6)
        for link in some(LINKS, 4, self.rng):
            outside = factor if link in POWER_LINKS else ONE
            rough += views.sums(pick([pool, small], self.rng), self.few, link, outside, width=6)
        return self._polished(self._promising(rough))

    def _curves(self, signal: np.ndarray, link: views.Link, share: float) -> Iterator[Fit]:
        """Short sums of terms with inner constants, which only a fit can judge."""
        words, rng = self.words, self.rng
        arguments = [*some(words.variables, 3, rng), pick(words.monomials[:100], rng)]
        terms = [term for argument in arguments for term in curves(argument, self.few, signal, rng)]
        terms = some(terms, int(share * len(terms)), rng)
        pool = Pool.of([*words.polynomials[: 4 * len(words.variables)], *terms], self.few)
        return self._polished(views.short_sums(pool, self.few, link), loose=True)

    def _promising(self, rough: Iterable[Formula]) -> list[Formula]:
        """The few that are worth fitting: the best at each exchange rate."""
        scores = {}
        for formula in rough:
            misfits = (evaluate_floats(formula, self.few.inputs) - self.few.target) / self.few.noise
            if np.isfinite(misfits).mean() > DEFINED:
                misfit = np.log(np.nanmean(misfits**2))
                scores[formula] = misfit + price(formula) * np.array(EXCHANGE_RATES)
        winners = np.argmin(list(scores.values()), axis=0) if scores else ()
        return [list(scores)[winner] for winner in dict.fromkeys(winners)]

    def _tight_then_loose(self, rough: Iterable[Formula]) -> Iterator[Fit]:
        promising = self._promising(rough)
        yield from self._polished(promising)
        yield from self._polished(promising, loose=True)

    def _polished(self, rough: Iterable[Formula], loose: bool = False) -> Iterator[Fit]:
        """Best first, lest the search stop at the second best."""
        fits = (polish(formula, self.rows, loose) for formula in rough)
        yield from sorted(filter(None, fits), key=lambda fit: fit.length)


def _some_factors(fit: Fit, rng: Generator) -> Formula:
    """Factors of one of a fit's terms. Variables with round powers are likeliest to be right."""
    kept = []
    for base, power in pick(fit.form, rng)[0] if fit.form else ():
        near = round(2 * power) / 2
        if near and rng.random() < (0.9 if abs(power - near) < 0.03 and not base[1] else 0.25):
            kept.append((base, near))
    return formula_of(((tuple(kept), 1.0),))
