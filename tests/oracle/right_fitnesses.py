"""Correct implementations that differ as much as they may. They import nothing of ours."""

from functools import partial
from itertools import combinations, permutations

import numpy as np
import sympy as sp


def columns(expressions, values, rates):
    """Expressions in the values, and in their rates `d_z`, on every row."""
    data = {**values, **{f"d_{z}": rate for z, rate in rates.items()}}
    results = sp.lambdify([S(z) for z in data], list(expressions), cse=True)(*data.values())
    return np.array([result + np.zeros(len(data[next(iter(data))])) for result in results])


def S(name):
    return sp.Symbol(name, real=True)


def total(f, terms):
    """The literal log(1 + r), summed backwards."""
    if not (np.isfinite(f).all() and np.isfinite(terms).all()):
        return float("nan")
    return -sum(np.log(1 + np.abs(terms)[::-1].sum(axis=0))[::-1]) / len(f)


def hfit(formula, values, rates, pairs):
    terms = [S(f"d_{v}") + formula.diff(S(x)) for x, v in pairs]
    terms += [S(f"d_{x}") - formula.diff(S(v)) for x, v in pairs]
    f, *residuals = columns([formula, *terms], values, rates)
    return total(f, residuals)


def lfit(formula, values, rates, pairs):
    """From the whole Hessian, which must all be finite."""
    names, d = [x for x, _ in pairs] + [v for _, v in pairs], len(pairs)
    state = [S(z) for z in names]
    (f,) = columns([formula], values, rates)
    gradient = columns(map(formula.diff, state), values, rates)
    hessian = columns(sp.hessian(formula, state), values, rates).reshape(2 * d, 2 * d, -1)
    flow = np.einsum("ijk,jk->ik", hessian, np.array([rates[z] for z in names]))
    return total(f + 0 * hessian.sum(axis=(0, 1)), gradient[:d] - flow[d:])


def mse(formula, values, rates, pairs):
    """The target is the last column."""
    (f,) = columns([formula], values, rates)
    errors = list(values.values())[-1] - f
    return errors @ errors / len(f) if np.isfinite(f).all() else np.nan


def strictly(pick):
    return lambda scores: np.nan if np.isnan(scores).any() else pick(scores)


def leniently(pick):
    return lambda scores: pick((s for s in scores if not np.isnan(s)), default=np.nan)


def over_pairs(residual, listing, pick, formula, values, rates, pairs):
    """sympy builds each residual, and so cancels whatever it can."""
    terms = [
        residual(formula.diff(S(x)), formula.diff(S(y)), S(f"d_{x}"), S(f"d_{y}"))
        for x, y in listing(formula, values, pairs)
    ]
    f, *residuals = columns([formula, *(t.subs(sp.zoo, sp.nan) for t in terms)], values, rates)
    return pick([total(f, [r]) for r in residuals])


def plus(fx, fy, dx, dy):
    return fy / fx + dx / dy


def minus(fx, fy, dx, dy):
    return (fy * dy - fx * dx) / (fx * dy)


def paired(fx, fy, dx, dy):
    return dx / dy - (fy + fx * dx / dy) / (fx + fy * dy / dx)


def ordered(formula, values, pairs):
    return permutations(values, 2)


def later_first(formula, values, pairs):
    return combinations(reversed([z for pair in pairs for z in pair]), 2)


def occurring(formula, values, pairs):
    return combinations(sorted(map(str, formula.free_symbols)), 2)


def given(formula, values, pairs):
    return pairs


def watchful_pairing(formula, values, rates, pairs):
    """It calls a row undefined when nine digits of df/dt cancel."""
    f, *slopes = columns([formula, *(formula.diff(S(z)) for z in values)], values, rates)
    u = {z: slope * rates[z] for z, slope in zip(values, slopes, strict=True)}
    scores = []
    for x, y in combinations(values, 2):
        flow = np.where(abs(u[x] + u[y]) > 1e-9 * (abs(u[x]) + abs(u[y])), u[x] + u[y], np.nan)
        scores.append(total(f, [rates[x] / rates[y] - (flow / rates[y]) / (flow / rates[x])]))
    return np.min(scores)


def grouped_by_sums(formula, values, rates, pairs):
    """Every order of the variables, cut in half; the worst counts."""
    f, *slopes = columns([formula, *(formula.diff(S(z)) for z in values)], values, rates)
    u = {z: slope * rates[z] for z, slope in zip(values, slopes, strict=True)}
    scores = []
    for order in permutations(values):
        halves = order[: len(pairs)], order[len(pairs) :]
        below, above = (sum(u[z] for z in half) / rates[half[0]] for half in halves)
        scores.append(total(f, [above / below + rates[halves[0][0]] / rates[halves[1][0]]]))
    return np.min(scores)


RIGHT = [
    ("hfit", hfit, ""),
    ("lfit", lfit, ""),
    ("mse", mse, ""),
    ("ratio-plus", partial(over_pairs, plus, ordered, leniently(max)), "both ways.*left out"),
    ("ratio-plus", partial(over_pairs, plus, given, strictly(max)), "own velocity.*makes the"),
    ("ratio-minus", partial(over_pairs, minus, later_first, strictly(max)), "later.*q1, v1, q2"),
    (
        "ratio-minus",
        partial(over_pairs, minus, occurring, leniently(max)),
        "in the formula.*left out",
    ),
    ("pairing", partial(over_pairs, paired, ordered, leniently(max)), "left out"),
    ("pairing", watchful_pairing, "makes the score undefined"),
    ("grouped", grouped_by_sums, "worst.*led by any"),
]
"""Each with its fitness, and a pattern for the reading that it takes."""
