"""Whether friction explains what a conservative law misses, and is slow enough to excuse it."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from physaudit.checks.averaging import Motion
from physaudit.checks.balances import Balance
from physaudit.checks.spread import group_means, rms
from physaudit.checks.verdict import SIGMAS
from physaudit.mechanics.trajectory import Array

SLOWEST_LOSS = np.log(2)
"""Decay is slow if a cycle loses at most half of the energy, which is a quality factor of 9."""
CROSSINGS = 3
"""A velocity oscillates if it crosses its mean this often."""
LEEWAY, LEEWAY_WINDOWS = 0.1, 40
"""Friction may differ from its formula by this share, on average over so many windows."""


def cycle(motion: Motion) -> float | None:
    """The period of the slowest velocity, if the motion lasts that long.

    In less than a cycle, friction cannot be told from a wrong force.
    """
    moving = [v for _, v in motion.rows.pairs if v in motion.time_scales]
    if not moving or not len(motion.windows):
        return None
    slowest = max(moving, key=motion.time_scales.__getitem__)
    period = 2 * np.pi * motion.time_scales[slowest]
    # A fly-by has a short time scale too, but does not come back.
    crossings = np.diff(motion.swing(motion.rows.values[slowest]) > 0)
    stretch = motion.stretch[motion.windows.rows]
    returns = np.bincount(stretch[1:], crossings & (np.diff(stretch) == 0), 1).max() >= CROSSINGS
    return period if returns and period <= motion.durations.max() else None


def with_friction(balance: Balance) -> tuple[Balance, float]:
    """The balance with the friction that fits it best, and the rate of decay from that friction."""
    if balance.drag is None or not np.isfinite(balance.residual).all():
        return balance, 0.0
    weights = _non_negative_fit(balance.drag.shapes, balance.residual)
    expected = balance.expected + weights @ balance.drag.shapes
    names = balance.names[0], "expected with friction"
    return replace(balance, expected=expected, names=names), float(weights @ balance.drag.rates)


def with_slow_friction(balance: Balance, fastest: float) -> tuple[Balance, float]:
    """The same if its rate is at most `fastest` and it beats chance; else no change."""
    damped, rate = with_friction(balance)
    before, after = rms(balance.residual) ** 2, rms(damped.residual) ** 2
    independent = len(balance.residual) / 2  # windows overlap by half
    friction = damped.expected - balance.expected
    # Where the motion is fast, noise is larger than elsewhere, and may have the shape of friction.
    mimicked = rms(balance.noises @ friction) * SIGMAS >= friction @ friction
    better = (before - after) * independent > SIGMAS**2 * after and not mimicked
    if better and 0 < rate <= fastest:
        return _with_leeway(damped, rms(friction)), rate
    return balance, 0.0


def _with_leeway(damped: Balance, friction: float) -> Balance:
    """No formula for friction is exact, and over hundreds of cycles its error adds up."""
    place = np.arange(len(damped.residual))
    if (count := len(place) // LEEWAY_WINDOWS) < 2:
        return damped
    block = place * count // len(place)
    middles, means = (group_means(z, block) for z in (place.astype(float), damped.residual))
    drift = np.clip(np.interp(place, middles, means), -LEEWAY * friction, LEEWAY * friction)
    return replace(damped, expected=damped.expected + drift)


def _non_negative_fit(shapes: Array, target: Array) -> Array:
    """Least squares with no negative weight. With so few shapes, every subset can be tried."""
    sizes = np.linalg.norm(shapes, axis=1)
    sizes[sizes == 0] = np.inf
    shapes = shapes / sizes[:, None]
    gram, overlap = shapes @ shapes.T, shapes @ target
    best = np.zeros(len(shapes))
    for count in range(1, len(shapes) + 1):
        for subset in map(list, combinations(range(len(shapes)), count)):
            weights = np.zeros(len(shapes))
            weights[subset] = np.linalg.lstsq(gram[subset][:, subset], overlap[subset])[0]
            if weights.min() >= 0 and weights @ overlap > best @ overlap:
                best = weights
    return np.asarray(best / sizes)
