"""Splits a motion into the rows that a law is fitted to, and the rows that judge it."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from physaudit.checks.averaging import Motion

if TYPE_CHECKING:
    from physaudit.recordings.smoothing import Smoothed

FEWEST_TURNS = 2
CYCLES_PER_TURN = 8
"""Blocks of rows are fitted and judged by turns."""


def is_short(motion: Motion) -> bool:
    """Whether a block of its rows would hold too little of the motion."""
    return motion.cycles <= FEWEST_TURNS


def halves(smoothed: "Smoothed", motion: Motion, rng: np.random.Generator) -> tuple[Motion, Motion]:
    """Both span the whole motion, which may decay. In a short one, single rows take turns."""
    if not len(motion.run):
        return motion, motion
    if not is_short(motion):
        blocks = 2 * max(FEWEST_TURNS, int(motion.cycles / CYCLES_PER_TURN))
        odd = np.arange(len(motion.run)) * blocks // len(motion.run) % 2 == 1
        return replace(motion, judged=~odd), replace(motion, judged=odd)

    from physaudit.recordings.smoothing import smooth

    even_rows, odd_rows = (smooth(smoothed.raw[first::2], smoothed.origins) for first in (0, 1))
    return Motion.of(even_rows, rng), Motion.of(odd_rows, rng)
