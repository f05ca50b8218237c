"""How much a law's own terms vary: the scale against which its misfit is measured.

A term is taken to be what changes when some variables are given their values from another row.
For a sum that is the summand in those variables, but it needs no sum, so the scale does not
depend on how the formula is bracketed, nor on a constant that is added to it.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from physaudit.formula.floats import Floats, evaluate_floats
from physaudit.formula.tree import Formula
from physaudit.mechanics.trajectory import Array

Labels = NDArray[np.intp]
"""The number of the group that each row is in."""

GOLDEN = (5**0.5 - 1) / 2
"""Its multiples fill an interval evenly, and fall in step with no period."""
POLE_QUANTILE = 0.99
"""Mixed rows may come near a pole that the data never visit, so larger changes are cut to this."""
NEIGHBOURS = 4
"""The least size of a cell of neighbouring rows."""
MOST_CELLS = 256
"""With more rows than these cells hold, the cells grow, and more of the noise averages out."""


def rms(values: Array) -> float:
    return float(np.sqrt(np.mean(np.square(values)))) if values.size else 0.0


def group_means(values: Array, groups: Labels, count: int = 0) -> Array:
    sizes = np.bincount(groups, minlength=count)
    return np.asarray(np.bincount(groups, values, count) / np.maximum(sizes, 1))


def centred(values: Array, groups: Labels) -> Array:
    """The values less the mean of their group."""
    return values - group_means(values, groups)[groups]


def partners(groups: Labels) -> Labels:
    """For each row, another from anywhere in its group. The labels must be sorted."""
    sizes = np.bincount(groups)
    places = np.arange(len(groups)) * GOLDEN % 1
    return np.asarray((sizes.cumsum() - sizes)[groups] + places * sizes[groups], dtype=np.intp)


def cells(axes: Sequence[Array]) -> Labels:
    """Groups of neighbouring rows, made by halving along each axis in turn."""
    rows = len(axes[0])
    halvings = int(np.log2(np.clip(rows / NEIGHBOURS, 1, MOST_CELLS)))
    cell = np.zeros(rows, dtype=np.intp)
    for level in range(1, halvings + 1) if len(axes) > 1 else [halvings]:
        cell[np.lexsort((axes[level % len(axes)], cell))] = np.arange(rows) * 2**level // rows
    return cell


def term(
    formula: Formula, values: Mapping[str, Floats], names: Iterable[str], others: Labels
) -> Array:
    """A value for each row, whose RMS is the standard deviation of the term in these variables."""
    mixed = {**values, **{name: values[name][others] for name in names}}
    change = abs(evaluate_floats(formula, mixed) - evaluate_floats(formula, values)) / np.sqrt(2)
    change = np.nan_to_num(change)
    return np.asarray(np.minimum(change, np.quantile(change, POLE_QUANTILE)))
