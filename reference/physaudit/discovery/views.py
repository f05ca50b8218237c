"""Linear views of an explicit law. Each picks among many terms, and proposes rough formulas."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from physaudit.discovery.fitting import Fit
from physaudit.discovery.least_squares import TINY, solve
from physaudit.discovery.pool import Pool, toll_of
from physaudit.discovery.subsets import Matrix, best_subsets, product_slopes, prunings
from physaudit.discovery.template import EXACT, Rows, Template, monomial
from physaudit.discovery.variation import graft, parts
from physaudit.formula.arithmetic import TREES, evaluate, evaluate_nodes, substitute
from physaudit.formula.calculus import value_and_gradient
from physaudit.formula.floats import FLOATS, evaluate_floats
from physaudit.formula.tree import ONE, Formula, Symbol, call, fold, nodes, total
from physaudit.mechanics.trajectory import Array

MOST_TERMS = 9
OVERSHOOT = 13
"""How many terms a sum grows to before it is pruned."""

RUNNERS_UP = {1: 13, 2: 4, 3: 2}
"""How many products with so many factors are proposed. Under noise the true one is seldom first."""

U = Symbol("u")

SHAPES = (
    1 + U,
    1 - U,
    call("exp", U),
    call("sin", U),
    call("cos", U),
    call("tan", U),
    call("atan", U),
    call("log", U),
    call("log", 1 + U),
    call("tanh", U),
    call("cosh", U),
    call("exp", U) - 1,
    call("exp", U) + 1,
    1 - call("exp", -U),
)
"""The functions of a term that may be factors of a law."""

_SINGLES = replace(FLOATS, number=float)  # Python's floats leave float32 arrays as they are


@dataclass(frozen=True)
class Link:
    """The law is `outer` of something simpler, which `inner` recovers from the target."""

    outer: Formula
    inner: Formula

    def around(self, inside: Formula) -> Formula:
        return substitute(self.outer, {"u": inside})


IDENTITY = Link(U, U)
POWER_LINKS = (
    Link(1 / U, 1 / U),
    Link(call("sqrt", U), U**2),
    Link(1 / call("sqrt", U), U**-2),
    Link(call("exp", U), call("log", U)),
    Link(U**2, call("sqrt", U)),
)
LINKS = (
    *POWER_LINKS,
    Link(call("asin", U), call("sin", U)),
    Link(call("acos", U), call("cos", U)),
    Link(call("atan", U), call("tan", U)),
    Link(call("log", U), call("exp", U)),
)


def _unlinked(rows: Rows, link: Link, factor: Formula) -> tuple[Array, Array] | None:
    """What is left of the target inside `factor * link`, and weights that even out its noise."""
    scale = evaluate_floats(factor, rows.inputs)
    ratio = rows.target / scale
    inner, slope = value_and_gradient(link.inner, {"u": ratio}, ["u"], FLOATS)
    weights = abs(scale / slope["u"]) / rows.noise
    # A link must undo itself, as sqrt does not for a negative target; noise may spoil a few rows.
    usable = np.isclose(evaluate(link.outer, {"u": inner}, FLOATS), ratio, atol=0)
    usable &= np.isfinite(weights * inner)
    if usable.mean() < 0.7:
        return None
    return np.where(usable, inner, 0), np.where(usable, weights, 0)


def _sparse_fits(
    columns: Matrix, sizes: Array, target: Array, intercept: Array, width: int
) -> Iterator[dict[int, float]]:
    """Coefficients by column, with the intercept's under -1, for a small and a large subset.

    Early picks are often stand-ins for several true terms. So the search overshoots, then prunes.
    """
    rows, columns = len(target), np.vstack([columns, intercept])
    depth, toll = min(OVERSHOOT, rows // 3), toll_of(sizes, rows)
    levels = best_subsets(columns[:-1], target, columns[-1:], depth, width, toll)
    grown = [(-1, *level[0]) for level in levels]
    misfits: dict[tuple[int, ...], float] = {}
    for subset in grown[::-3]:
        misfits.update(prunings(columns, target, subset))
    chance = 24 / rows  # what the best of thousands of idle columns takes off the logarithm
    floor = EXACT**2 * (target @ target) + TINY
    short = sorted(subset for subset in misfits if len(subset) <= MOST_TERMS)
    for kept in dict.fromkeys(
        min(short, key=lambda subset: math.log(misfits[subset] + floor) + price * len(subset))
        for price in (chance, max(chance, 0.5))
        if short
    ):
        yield dict(zip(kept, map(float, solve(columns[list(kept)], target)), strict=True))


def sums(pool: Pool, rows: Rows, link: Link, factor: Formula, width: int) -> Iterator[Formula]:
    """factor * link(c0 + c1*t1 + c2*t2 + ...)."""
    if view := _unlinked(rows, link, factor):
        inner, weights = view
        terms = [*pool.terms, ONE]
        for fit in _sparse_fits(pool.values * weights, pool.sizes, inner * weights, weights, width):
            yield factor * link.around(total(c * terms[i] for i, c in fit.items()))


def ratios(pool: Pool, rows: Rows, factor: Formula, width: int) -> Iterator[Formula]:
    """factor * N/(1 - D) for sums N and D, which is linear when written y = N + y*D."""
    if view := _unlinked(rows, IDENTITY, factor):
        ratio, weights = view
        terms, count = [*pool.terms, *pool.terms, ONE], len(pool.terms)
        columns = np.vstack([pool.values * weights, pool.values * weights * ratio])
        for fit in _sparse_fits(columns, np.tile(pool.sizes, 2), ratio * weights, weights, width):
            above = total(c * terms[i] for i, c in fit.items() if i < count)
            below = total(c * terms[i] for i, c in fit.items() if i >= count)
            yield factor * above / (1 - below)


def short_sums(pool: Pool, rows: Rows, link: Link) -> Iterator[Formula]:
    """link(c0 + c1*t1 + ...) with the best one, two and three terms."""
    if view := _unlinked(rows, link, ONE):
        inner, weights = view
        columns, target = pool.values * weights, inner * weights
        toll = toll_of(pool.sizes, len(rows))
        for best, *_ in best_subsets(columns, target, weights[None], depth=3, width=20, toll=toll):
            constant, *slopes = solve(np.vstack([weights, columns[list(best)]]), target)
            inside = constant + total(c * pool.terms[i] for c, i in zip(slopes, best, strict=True))
            yield link.around(inside)


def _logarithms(values: Matrix, rows: Rows) -> Matrix:
    """log|values|, weighted for the noise of log|y|. Rows where y is 0 count for nothing."""
    weights = abs(rows.target) / rows.noise
    logs = np.log(abs(values))
    logs[..., weights == 0] = 0
    return np.asarray(logs * (weights / weights.max()).astype(values.dtype))


def _logged(factors: Iterable[Formula], rows: Rows) -> tuple[Pool, Matrix]:
    """The factors that have logarithms; and those logarithms, after a column for the constant."""
    pool = Pool.of(list(factors), rows)
    pool = pool[np.flatnonzero(np.isfinite(_logarithms(pool.values, rows)).all(axis=1))]
    return pool, _logarithms(np.vstack([np.full(len(rows), math.e), pool.values]), rows)


def power_laws(rows: Rows, factors: Iterable[Formula] = ()) -> Iterator[Formula]:
    """c * x1^p1 * x2^p2 ..., with powers of any further factors, by regression on logarithms.

    It comes with its powers as measured, and again with them rounded to halves.
    """
    pool, columns = _logged([*map(Symbol, rows.inputs), *factors], rows)
    measured = solve(columns, _logarithms(rows.target, rows))[1:]
    signs = np.where((pool.values <= 0).all(axis=1), -1, 1)
    bases = [-base if sign < 0 else base for base, sign in zip(pool.terms, signs, strict=True)]
    values = pool.values * signs[:, None]
    for powers in measured, np.round(2 * measured) / 2:
        powers = np.where((values < 0).any(axis=1), np.round(measured), powers)
        shape = np.prod(values ** powers[:, None], axis=0) / rows.noise
        scale = (shape @ (rows.target / rows.noise)) / (shape @ shape)
        if np.isfinite(scale):
            yield scale * monomial(bases, powers)


def products(
    pool: Pool, scales: Sequence[Any], shapes: Sequence[Formula], rows: Rows, width: int
) -> Iterator[Formula]:
    """Power laws with up to three further factors shape(scale*t)."""
    factors = np.stack([np.broadcast_to(scale, len(pool.terms)) for scale in scales])
    arguments = (factors[..., None] * pool.values).astype(np.float32)  # five times as quick
    shaped = [evaluate(shape, {"u": arguments}, _SINGLES) for shape in shapes]
    columns = np.concatenate([_logarithms(s, rows).reshape(-1, len(rows)) for s in shaped])
    extras = np.array([[4 if np.ndim(scale) else 2 * (scale != 1)] for scale in scales])
    grid = (len(shapes), *factors.shape)
    toll = toll_of(np.broadcast_to(pool.sizes + extras, grid).ravel(), len(rows))

    def factor(index: int) -> Formula:
        shape, scale, term = map(int, np.unravel_index(index, grid))
        return substitute(shapes[shape], {"u": factors[scale, term] * pool.terms[term]})

    _, fixed = _logged(map(Symbol, rows.inputs), rows)
    for level in best_subsets(columns, _logarithms(rows.target, rows), fixed, 3, width, toll):
        for subset in level[: RUNNERS_UP[len(level[0])]]:
            yield from power_laws(rows, map(factor, subset))


def repairs(parent: Fit, pool: Pool, rows: Rows) -> Iterator[Formula]:
    """The parent with one part u changed to u + c*t, u*(1 + c*t) or u*t^c, whichever helps most.

    To first order in c each change adds one column to the parent's own least-squares problem.
    """
    sites = {f"`{i}": part for i, part in enumerate(parts(parent.formula) or [parent.formula])}
    shifts = {part: Symbol(name) for name, part in sites.items()}

    def shifted(node: Formula, args: Sequence[Formula]) -> Formula:
        rebuilt = TREES.apply(node, args) if args else node
        return rebuilt + shifts[node] if node in shifts else rebuilt

    values = {**rows.inputs, **dict.fromkeys(sites, 0.0)}
    predicted, pulls = value_and_gradient(fold(parent.formula, shifted), values, sites, FLOATS)
    own = evaluate_nodes(nodes(parent.formula), rows.inputs, FLOATS)
    added = np.nan_to_num([pulls[name] / rows.noise for name in sites], posinf=0, neginf=0)
    scaled = added * np.array([own[part] + np.zeros(len(rows)) for part in sites.values()])
    template = Template(parent.form, loose=True)
    fixed = template.slopes(rows, template.start)[1] / rows.noise
    residuals = (rows.target - predicted) / rows.noise
    positive = pool[np.flatnonzero((pool.values > 0).all(axis=1))]
    changes: list[tuple[Matrix, Pool, Callable[[Formula, float, Formula], Formula]]] = [
        (added, pool, lambda u, c, t: u + c * t),
        (scaled, pool, lambda u, c, t: u * (1 + c * t)),
        (scaled, replace(positive, values=np.log(positive.values)), lambda u, c, t: u * t**c),
    ]
    for pulled, terms, change in changes:
        slopes, gains = product_slopes(pulled, terms.values, residuals, fixed)
        left = (residuals @ residuals - gains) * toll_of(terms.sizes, len(rows))
        if gains.any():
            i, j = divmod(int(np.argmin(left)), len(terms.terms))
            part = sites[f"`{i}"]
            yield graft(parent.formula, part, change(part, float(slopes[i, j]), terms.terms[j]))
