"""Lone wild values, such as a video tracker gives when it loses its mark for a frame."""

from itertools import permutations

import numpy as np

from physaudit.mechanics.trajectory import Array
from physaudit.recordings.runs import Index

NEIGHBOURS = (-2, -1, 1, 2)
WILD = 10
"""A glitch is off by this many times the usual roughness, which Gaussian noise never is."""
LONE = 6
"""Mending it makes its neighbourhood this many times smoother. Mending a jump or kink does not."""
HARMLESS = 0.1
"""Of the column's spread. Less may be one step of a coarse sensor."""


def without_glitches(column: Array, time: Array, segment: Index) -> Array:
    """The column with each glitch replaced by the cubic through its neighbours."""
    inner = np.flatnonzero(segment[4:] == segment[:-4]) + 2
    if not len(inner):
        return column
    size = np.zeros(len(column))
    size[inner] = _roughness(column, time, inner)
    spread = np.ptp(np.quantile(column, [0.16, 0.84])) / 2
    wild = np.flatnonzero(size > max(WILD * np.median(size[inner]), HARMLESS * spread))
    wild = wild[np.all([size[wild] > size[wild + k] for k in NEIGHBOURS], axis=0)]
    if not len(wild):
        return column

    mended = column.copy()
    mended[wild] = np.sum(_weights(time, wild) * column[np.add.outer(NEIGHBOURS, wild)], axis=0)
    left = np.zeros(len(column))
    near = np.add.outer(NEIGHBOURS, wild).ravel()
    near = near[np.isin(near, inner, kind="table")]
    left[near] = _roughness(mended, time, near)
    genuine = wild[LONE * left[np.add.outer(NEIGHBOURS, wild)].max(axis=0) > size[wild]]
    mended[genuine] = column[genuine]
    return mended


def _roughness(column: Array, time: Array, rows: Index) -> Array:
    """Each row's distance from the cubic, scaled so that uneven steps do not inflate the noise."""
    weights = _weights(time, rows)
    misfit = column[rows] - np.sum(weights * column[np.add.outer(NEIGHBOURS, rows)], axis=0)
    return np.asarray(abs(misfit) / np.sqrt(1 + np.sum(weights**2, axis=0)))


def _weights(time: Array, rows: Index) -> Array:
    """Of each neighbour in the cubic's value at each row, by Lagrange's formula."""
    offsets = time[np.add.outer(NEIGHBOURS, rows)] - time[rows]
    weights = np.ones_like(offsets)
    for own, other in permutations(range(len(NEIGHBOURS)), 2):
        weights[own] *= offsets[other] / (offsets[other] - offsets[own])
    return np.asarray(weights)
