"""Explicit laws, target = f(inputs), as a criterion for the search."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from physaudit.discovery.explicit_terms import ridges, vocabulary
from physaudit.discovery.fitting import Fit
from physaudit.discovery.generation import Generation
from physaudit.discovery.search import PATIENCE
from physaudit.discovery.subsets import product_slopes
from physaudit.discovery.template import Rows, Template
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import Formula

SIMPLE = 30
"""The price in nats of a formula too short to be a patchwork, such as a*exp(-b*t) + c."""
FALSE_ALARMS = 0.01
"""How often pure noise may look as if it had structure."""


@dataclass(frozen=True)
class Explicit:
    """Formulas that predict the target of some rows."""

    rows: Rows

    def first_terms(self, rng: Generator) -> Iterable[Formula]:
        return vocabulary(tuple(self.rows.inputs)).polynomials

    def offspring(self, elite: Sequence[Fit], rng: Generator) -> Iterable[Formula]:
        words = vocabulary(tuple(self.rows.inputs))
        parents = [term for fit in self._parents(elite, 3, rng) for term in fit.terms]
        parents += ridges(elite[0].weigh(self.rows), rng)
        return words.breed(parents or words.variables, rng)

    def select(
        self, terms: Sequence[Formula], elite: Sequence[Fit], rng: Generator
    ) -> Iterator[Fit]:
        if elite:
            generation = Generation(elite[0].weigh(self.rows), rng)
            fits = generation.later(terms, elite[0], self._parents(elite, 2, rng))
        else:
            fits = Generation(self.rows, rng).first(terms)
        return (replace(fit, probation=_probation(fit)) for fit in fits)

    def _parents(self, elite: Sequence[Fit], count: int, rng: Generator) -> list[Fit]:
        """The best under random extra charges on size: the most accurate is often just patched."""
        charges = 0.2 * len(self.rows) * rng.random((count, 1)) ** 2
        charges = charges * rng.uniform(0.8, 1.2, (count, len(elite)))
        lengths, prices = np.array([(fit.length, fit.price) for fit in elite]).T
        return [elite[i] for i in np.argmin(lengths + charges * prices, axis=1)]

    def at_noise_floor(self, best: Fit) -> bool:
        """Whether the residuals follow no smooth function of two inputs, or of the prediction."""
        if best.exact:
            return True
        rows = best.weigh(self.rows)
        predicted = evaluate_floats(best.formula, rows.inputs)
        residuals = (rows.target - predicted) / rows.noise
        residuals = np.clip(residuals, *np.quantile(residuals, [0.02, 0.98]))  # outliers
        ranks = np.array([predicted, *rows.inputs.values()]).argsort(axis=1).argsort(axis=1)
        waves = (np.cos(k * math.pi * ranks / len(rows)) for k in (1, 2, 3, 4))
        probes = np.vstack([np.ones(len(rows)), *waves])
        template = Template(best.form)
        fixed = template.slopes(rows, template.start)[1] / rows.noise
        _, gains = product_slopes(probes, probes, residuals, fixed)
        # Under noise each gain is chi-squared, whose tail beyond 2x is below e^-x.
        return bool(gains.max() < np.mean(residuals**2) * 2 * math.log(gains.size / FALSE_ALARMS))


def _probation(fit: Fit) -> int:
    """Noise hides the difference between a law and its imitations, which cost more to write.

    So the dearer a formula, the longer the search for a cheaper one.
    """
    factors = [factor for product, _ in fit.form for factor in product]
    plain = not any(inner or 2 * power % 1 for (_, inner), power in factors)
    if fit.exact:
        return int((fit.price / SIMPLE) ** 2) if fit.fitted > 1 or not plain else 0
    if fit.error > 0.5:  # what looks like noise may be a rapid oscillation
        return PATIENCE
    if plain and fit.fitted <= (len(fit.form) == 1):
        return 0
    return min(3 * PATIENCE, int(fit.price / 5))
