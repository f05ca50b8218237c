"""What is minimised when the parameters of each kind of law are fitted."""

from dataclasses import replace

import numpy as np

from physaudit.checks.averaging import FEWEST_DRAWS, Motion
from physaudit.checks.balances import Balance, balances, with_rates
from physaudit.checks.estimation import Constants, Objective
from physaudit.checks.friction import cycle, with_friction
from physaudit.checks.scatter import Columns, constraint_scale
from physaudit.checks.spread import rms
from physaudit.fitness.formal import along, any_motion
from physaudit.fitness.residuals import euler_lagrange
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import Formula
from physaudit.mechanics.trajectory import Array

MOST_ROWS = 4000
"""A fit reads a sample of about this size."""
ROWS_PER_RADIAN = 6
"""Smoothed rows that lie closer than this say the same."""
SAMPLED_BLOCKS = 4


def of_scatter(law: Formula, columns: Columns, target: str | None) -> Objective:
    """For a prediction of the target or, if there is none, for a constraint."""
    values = {name: column[:MOST_ROWS] for name, column in columns.items()}

    def rough(constants: Constants) -> Array:
        return evaluate_floats(law, {**values, **constants}) - (values[target] if target else 0)

    def fine(constants: Constants) -> Array:
        scale = values[target].std() if target else constraint_scale(law, values, constants)
        return rough(constants) / scale

    return Objective(rough, fine, values)


def of_motion(law: Formula, kind: str, motion: Motion) -> Objective:
    drawn = _sample(motion)
    motion = replace(drawn, draws=drawn.draws[:FEWEST_DRAWS])  # quicker, with the same windows
    rows, has_cycle = motion.rows, cycle(motion) is not None

    def equations(constants: Constants) -> list[Balance]:
        found = balances(law, kind, motion, constants)
        return [with_friction(balance)[0] for balance in found] if has_cycle else found

    def unscaled(constants: Constants) -> Array:
        return np.concatenate([balance.residual for balance in equations(constants)])

    def forces(constants: Constants) -> Array:
        values = with_rates(rows, constants)
        return np.concatenate(
            [motion.windows.average(evaluate_floats(f, values)) for f in unsolved]
        )

    def size(balance: Balance) -> float:
        # A prediction can inflate its own scale, so a rate is measured against the recorded one.
        return rms(balance.scale if kind == "conserved" else balance.measured)

    def fine(constants: Constants) -> Array:
        return np.concatenate([b.residual / size(b) for b in equations(constants)])

    def noises(constants: Constants) -> Array:
        return np.hstack([b.noises / size(b) for b in balances(law, kind, drawn, constants)])

    if kind != "lagrangian":
        return Objective(unscaled, fine, rows.values, noises)
    L = along(law, any_motion(*rows.rates))
    unsolved = [euler_lagrange(L, q, v) for q, v in rows.pairs]
    return Objective(forces, fine, rows.values, noises)


def _sample(motion: Motion) -> Motion:
    """Rows at wider steps and then, if they are still too many, a few blocks of them."""
    steps = motion.steps[motion.steps > 0]
    dense = motion.quickest / ROWS_PER_RADIAN / np.median(steps)
    every = slice(None, None, max(1, int(min(dense, len(steps) / MOST_ROWS))))
    motion = motion[every]
    count = len(motion.run)
    if count <= 4 * MOST_ROWS:
        return motion
    return motion.only(np.arange(count) % (count // SAMPLED_BLOCKS) < MOST_ROWS // SAMPLED_BLOCKS)
