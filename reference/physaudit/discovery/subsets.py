"""Picking a few columns out of thousands, by matrix products. Here each column is a matrix row."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[Any]


def orthonormal(columns: Matrix) -> Matrix:
    """An orthonormal basis of what the columns span."""
    norms = np.linalg.norm(columns, axis=1, keepdims=True)
    _, singular, basis = np.linalg.svd(columns / np.where(norms, norms, 1), full_matrices=False)
    return np.asarray(basis[singular > _resolution(columns)])


def best_subsets(
    columns: Matrix, target: Matrix, fixed: Matrix, depth: int, width: int, toll: Any = 1.0
) -> Iterator[list[tuple[int, ...]]]:
    """The subsets of 1, 2, ... `depth` columns that best explain the target, beside `fixed`.

    This is a beam search over orthogonal least squares. A column multiplies the squared residual
    of its subset by its `toll`, which lets the simple win a close contest. A column that is not
    finite is never picked.
    """
    base = orthonormal(fixed).astype(columns.dtype)
    floor = _resolution(columns) * _squares(columns)
    columns = columns - (columns @ base.T) @ base
    residuals = (target - (base @ target) @ base).astype(columns.dtype)[None]
    unexplained = _squares(columns)[None]  # what each subset leaves of each column
    bases = np.zeros((1, 0, len(target)), columns.dtype)
    tolls, toll = np.ones(1, columns.dtype), np.asarray(toll, columns.dtype)
    subsets: list[tuple[int, ...]] = [()]
    for level in range(depth):
        if level:
            unexplained -= (bases[:, -1] @ columns.T) ** 2
        left = _squares(residuals)[:, None] - (residuals @ columns.T) ** 2 / unexplained
        scores = np.where(unexplained > floor, abs(left) * toll * tolls[:, None], np.inf)
        order = _lowest(scores.ravel(), 4 * width)
        # One span reached by two routes, or by two spellings of a term, has one residual.
        ranked = left.ravel()[order]
        rounding = _resolution(columns) * _squares(residuals).max()
        same = np.isclose(ranked[:, None], ranked, _resolution(columns) ** 0.8, rounding)
        parents, picks = np.divmod(order[~np.tril(same, -1).any(axis=1)][:width], len(columns))
        if not len(picks):
            return
        subsets = [(*subsets[i], int(j)) for i, j in zip(parents, picks, strict=True)]
        yield subsets

        bases, new = bases[parents], columns[picks]
        new = new - np.einsum("wdn,wd->wn", bases, np.einsum("wdn,wn->wd", bases, new))
        new /= np.linalg.norm(new, axis=1, keepdims=True)
        bases = np.concatenate([bases, new[:, None]], axis=1)
        residuals = residuals[parents]
        residuals -= new * np.vecdot(new, residuals)[:, None]
        unexplained = unexplained[parents]
        tolls = tolls[parents] * np.broadcast_to(toll, len(columns))[picks]


def prunings(
    columns: Matrix, target: Matrix, subset: tuple[int, ...]
) -> Iterator[tuple[tuple[int, ...], float]]:
    """A subset with its squared residual; then the same as its least useful columns drop out."""
    chosen = columns[list(subset)]
    inverse = np.linalg.pinv(chosen.T / np.linalg.norm(chosen, axis=1))
    coefficients, covariance = inverse @ target, inverse @ inverse.T
    left = float(np.sum((coefficients / np.linalg.norm(chosen, axis=1) @ chosen - target) ** 2))
    kept = list(range(len(subset)))
    while kept:
        yield tuple(subset[i] for i in kept), left
        losses = coefficients[kept] ** 2 / abs(covariance.diagonal()[kept])
        left += float(losses.min())
        idle = kept.pop(int(losses.argmin()))
        coefficients, covariance = pinned(coefficients, covariance, idle, 0)


def pinned(values: Matrix, covariance: Matrix, index: int, value: float) -> tuple[Matrix, Matrix]:
    """Least-squares estimates and their covariance, once one of them is held at a value."""
    pull = covariance[index] / covariance[index, index]
    values = values + pull * (value - values[index])
    covariance = covariance - np.outer(pull, covariance[index])
    values[index], covariance[index], covariance[:, index] = value, 0, 0
    return values, covariance


def product_slopes(
    lefts: Matrix, rights: Matrix, target: Matrix, fixed: Matrix
) -> tuple[Matrix, Matrix]:
    """For every column `left * right`, alone beside the `fixed` ones: its coefficient, and the
    squared residual that it removes. The products themselves are never formed."""
    base = orthonormal(fixed)
    whole = lefts**2 @ (rights**2).T
    unexplained = whole - sum(((lefts * direction) @ rights.T) ** 2 for direction in base)
    overlap = (lefts * (target - (base @ target) @ base)) @ rights.T
    slopes = np.where(unexplained > _resolution(rights) * whole, overlap / unexplained, 0)
    return slopes, np.nan_to_num(slopes * overlap)


def _squares(columns: Matrix) -> Matrix:
    return np.asarray(np.einsum("ij,ij->i", columns, columns))


def _resolution(columns: Matrix) -> float:
    """The share of a squared norm that cancellation can leave behind by rounding alone."""
    return 100 * float(np.finfo(columns.dtype).eps)


def _lowest(scores: Matrix, count: int) -> Matrix:
    """The places of the lowest finite scores, in order."""
    places = np.argpartition(scores, min(count, len(scores) - 1))[:count]
    places = places[np.isfinite(scores[places])]
    return places[np.argsort(scores[places], kind="stable")]
