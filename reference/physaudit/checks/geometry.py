"""Tells a constraint on positions, which is steady but no energy, from an invariant of a state."""

from collections.abc import Mapping

import numpy as np

from physaudit.checks.averaging import MEASURABLE, RESOLUTION, Motion
from physaudit.checks.balances import Balance
from physaudit.checks.spread import cells, centred, group_means, rms
from physaudit.checks.verdict import TOLERANCE
from physaudit.formula.calculus import gradient
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import Formula, symbols
from physaudit.mechanics.trajectory import Array
from physaudit.recordings.names import is_cartesian


def is_geometric(law: Formula, motion: Motion, whole_state: bool, level: Balance) -> bool:
    """Whether it has only positions in it. Unlike a state, those are passed in both directions.

    Steady circling looks just like an oscillator's state. There only names such as x and y tell.
    """
    rows = motion.rows
    if rows.pairs or whole_state:
        return set(symbols(law)) <= set(dict(rows.pairs))
    value = evaluate_floats(law, rows.values)
    levels = group_means(value, motion.run)[motion.run]
    one_level = levels.std() <= MEASURABLE * rms(level.noises) + TOLERANCE * rms(level.scale)
    named = all(map(is_cartesian, symbols(law)))
    if one_level and named and _is_quadric(law, rows.values):
        return True
    places = cells([rows.values[z] for z in rows.variables])
    rates = (rows.rates[z] for z in symbols(law))
    return all(rms(centred(rate, places)) > rms(group_means(rate, places)) for rate in rates)


def _is_quadric(formula: Formula, values: Mapping[str, Array]) -> bool:
    """Whether its second derivatives are constant, and not all zero."""
    names = symbols(formula)
    second = [f for slope in gradient(formula, names) for f in gradient(slope, names)]
    curvatures = np.array([evaluate_floats(f, values) for f in second])
    return bool(np.ptp(curvatures, axis=1).max() < RESOLUTION * abs(curvatures).max())
