"""Many terms at once, as a matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from physaudit.discovery.subsets import Matrix
from physaudit.discovery.template import Rows
from physaudit.formula.arithmetic import evaluate_nodes
from physaudit.formula.floats import FLOATS
from physaudit.formula.tree import Formula, nodes
from physaudit.mechanics.trajectory import Array


@dataclass(frozen=True)
class Pool:
    """Terms with their values on some rows. Terms undefined on any of them are left out."""

    terms: Sequence[Formula]
    values: Matrix
    sizes: Array

    @classmethod
    def of(cls, terms: Sequence[Formula], rows: Rows) -> "Pool":
        ordered = nodes(*terms)
        results = evaluate_nodes(ordered, rows.inputs, FLOATS)
        sizes: dict[Formula, int] = {}
        for node in ordered:
            sizes[node] = 1 + sum(sizes[arg] for arg in node.args)
        values = np.empty((len(terms), len(rows)))
        for row, term in zip(values, terms, strict=True):
            row[:] = results[term]
        pool = cls(terms, values, np.array([sizes[term] for term in terms], dtype=float))
        return pool[np.flatnonzero(np.isfinite(np.vecdot(values, values)))]

    def scales(self, logarithm: float, rng: Generator) -> Array:
        """For each term, a factor that brings it to about e^logarithm, whatever its units."""
        typical = np.median(abs(self.values), axis=1)
        return np.exp(logarithm + rng.random(len(typical))) / np.where(typical, typical, 1)

    def __getitem__(self, picks: Matrix) -> "Pool":
        return Pool([self.terms[i] for i in picks], self.values[picks], self.sizes[picks])


def toll_of(sizes: Array, rows: int) -> Array:
    """What a column's size costs, at 1.5 nats a node, as a factor on the squared residual."""
    return np.exp(3 * sizes / rows)
