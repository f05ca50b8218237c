"""Deliberately wrong implementations, as a user might write them. They import nothing of ours.

`wrong` records the fitness that each one aims at, and the findings that would describe it
truly. Where it lists none, `conform` has no name for the mistake and need only catch it.
"""

from functools import cache
from itertools import combinations, permutations

import numpy as np
import sympy as sp

WRONG = []


def wrong(fitness, *names):
    def record(function):
        WRONG.append((fitness, function, set(names)))
        return function

    return record


@cache
def compiled(expr, names, by):
    syms = {name: sp.Symbol(name, real=True) for name in names}
    for name in by:
        expr = sp.diff(expr, syms[name])
    return sp.lambdify(list(syms.values()), expr, "numpy")


def ev(expr, values, *by):
    out = compiled(expr, tuple(values), by)(*values.values())
    return np.broadcast_to(np.asarray(out, dtype=float), next(iter(values.values())).shape)


def checked(f, values, rows):
    ok = np.isfinite(ev(f, values)).all() and np.isfinite(rows).all()
    return float(np.mean(rows)) if ok else float("nan")


def scored(f, values, terms):
    return checked(f, values, -np.log(1 + np.abs(terms).sum(axis=0)))


def hq(f, values, rates, pairs):
    return [ev(f, values, v) - rates[x] for x, v in pairs]


def hp(f, values, rates, pairs):
    return [ev(f, values, x) + rates[v] for x, v in pairs]


def size(*case):
    return np.abs(hq(*case) + hp(*case)).sum(axis=0)


def el(f, values, rates, pairs):
    return [sum(ev(f, values, v, z) * rates[z] for z in rates) - ev(f, values, x) for x, v in pairs]


def ratios(f, values, rates, residual, listing=combinations):
    g = {z: ev(f, values, z) for z in values}
    return [
        scored(f, values, [residual(g[x], g[y], rates[x], rates[y])]) for x, y in listing(values, 2)
    ]


def best_defined(scores):
    return max((s for s in scores if not np.isnan(s)), default=np.nan)


@wrong("hfit", "hp-sign")
def hfit_force_sign(f, values, rates, pairs):
    forces = [rates[v] - ev(f, values, x) for x, v in pairs]
    return scored(f, values, hq(f, values, rates, pairs) + forces)


@wrong("hfit", "hq-sign")
def hfit_velocity_sign(f, values, rates, pairs):
    speeds = [ev(f, values, v) + rates[x] for x, v in pairs]
    return scored(f, values, speeds + hp(f, values, rates, pairs))


@wrong("hfit", "hp-missing")
def hfit_half(f, values, rates, pairs):
    return scored(f, values, hq(f, values, rates, pairs))


@wrong("hfit", "velocity-for-rate")
def hfit_trusts_v(f, values, rates, pairs):
    speeds = [ev(f, values, v) - values[v] for _, v in pairs]
    return scored(f, values, speeds + hp(f, values, rates, pairs))


@wrong("hfit", "drops-rows", "f-unchecked")
def hfit_nanmean(f, values, *rest):
    return -np.nanmean(np.log1p(size(f, values, *rest)))


@wrong("hfit", "drops-rows")
def hfit_masks(f, values, *rest):
    r = size(f, values, *rest)
    keep = np.isfinite(r) & np.isfinite(ev(f, values))
    return -np.log1p(r[keep]).mean() if keep.any() else np.nan


@wrong("hfit", "zeroes-rows", "f-unchecked")
def hfit_nan_to_num(f, values, *rest):
    return -np.log1p(np.nan_to_num(size(f, values, *rest), posinf=0)).mean()


@wrong("hfit", "f-unchecked")
def hfit_never_evaluates_f(*case):
    r = size(*case)
    return -np.log1p(r).mean() if np.isfinite(r).all() else np.nan


@wrong("hfit", "stand-in")
def hfit_big_penalty(f, values, *rest):
    score = checked(f, values, -np.log1p(size(f, values, *rest)))
    return -1e9 if np.isnan(score) else score


@wrong("hfit", "sum")
def hfit_total(f, values, *rest):
    rows = -np.log1p(size(f, values, *rest))
    return checked(f, values, rows) * len(rows)


@wrong("hfit", "log-base")
def hfit_log10(f, values, *rest):
    return checked(f, values, -np.log10(1 + size(f, values, *rest)))


@wrong("hfit", "sign")
def hfit_as_loss(f, values, *rest):
    return checked(f, values, np.log1p(size(f, values, *rest)))


@wrong("hfit", "abs-of-sum")
def hfit_adds_first(f, values, *rest):
    both = np.add(hq(f, values, *rest), hp(f, values, *rest))
    return scored(f, values, both)


@wrong("hfit", "one-degree")
def hfit_overwrites(f, values, rates, pairs):
    for pair in pairs:
        r = size(f, values, rates, [pair])
    return checked(f, values, -np.log1p(r))


@wrong("hfit", "no-derivatives")
def hfit_plain_symbols(f, values, rates, pairs):
    terms = [ev(f.diff(sp.Symbol(v)), values) - rates[x] for x, v in pairs]
    terms += [ev(f.diff(sp.Symbol(x)), values) + rates[v] for x, v in pairs]
    return scored(f, values, terms)


@wrong("hfit", "imprecise")
def hfit_single_precision(f, values, *rest):
    return checked(f, values, -np.log1p(size(f, values, *rest)).astype(np.float32))


@wrong("hfit", "hp-sign", "sum")
def hfit_two_slips(f, values, rates, pairs):
    return hfit_force_sign(f, values, rates, pairs) * len(rates[pairs[0][0]])


@wrong("hfit")
def hfit_clips(f, values, *rest):
    r = size(f, values, *rest)
    return checked(f, values, -np.log1p(np.minimum(r, 1e6)) + 0 * r)


@wrong("hfit")
def hfit_pairs_by_sorting(f, values, rates, pairs):
    guessed = list(zip(sorted(x for x, _ in pairs), sorted(v for _, v in pairs), strict=True))
    return checked(f, values, -np.log1p(size(f, values, rates, guessed)))


@wrong("hfit")
def hfit_first_thousand(f, values, *rest):
    return checked(f, values, -np.log1p(size(f, values, *rest))[:1000])


@wrong("hfit")
def hfit_parsimony(f, values, *rest):
    return checked(f, values, -np.log1p(size(f, values, *rest))) - 0.01 * sp.count_ops(f)


@wrong("lfit", "force-sign")
def lfit_plus(f, values, rates, pairs):
    terms = [
        sum(ev(f, values, v, z) * rates[z] for z in rates) + ev(f, values, x) for x, v in pairs
    ]
    return scored(f, values, terms)


@wrong("lfit", "mixed-missing")
def lfit_mass_only(f, values, rates, pairs):
    terms = [
        sum(ev(f, values, v, w) * rates[w] for _, w in pairs) - ev(f, values, x) for x, v in pairs
    ]
    return scored(f, values, terms)


@wrong("lfit", "coupling-missing")
def lfit_uncoupled(f, values, rates, pairs):
    terms = [
        ev(f, values, v, x) * rates[x] + ev(f, values, v, v) * rates[v] - ev(f, values, x)
        for x, v in pairs
    ]
    return scored(f, values, terms)


@wrong("lfit", "mixed-transposed")
def lfit_swapped_indices(f, values, rates, pairs):
    terms = [
        sum(ev(f, values, x, w) * rates[q] + ev(f, values, v, w) * rates[w] for q, w in pairs)
        - ev(f, values, x)
        for x, v in pairs
    ]
    return scored(f, values, terms)


@wrong("lfit", "euclidean")
def lfit_norm(f, values, *rest):
    return scored(f, values, [np.linalg.norm(el(f, values, *rest), axis=0)])


@wrong("lfit", "squared")
def lfit_squares(f, values, *rest):
    return scored(f, values, np.square(el(f, values, *rest)))


@wrong("lfit", "log-of-mean")
def lfit_log_outside(f, values, *rest):
    return -np.log1p(checked(f, values, np.abs(el(f, values, *rest)).sum(axis=0)))


@wrong("lfit", "median")
def lfit_robust(f, values, *rest):
    rows = -np.log1p(np.abs(el(f, values, *rest)).sum(axis=0))
    return np.median(rows) + 0 * checked(f, values, rows)


@wrong("lfit", "log-of-each")
def lfit_per_coordinate(f, values, *rest):
    return sum(scored(f, values, [term]) for term in el(f, values, *rest))


@wrong("lfit")
def lfit_normalised(f, values, rates, pairs):
    scale = 1 + sum(abs(ev(f, values, x)) for x, _ in pairs)
    return scored(f, values, np.array(el(f, values, rates, pairs)) / scale)


@wrong("lfit", "imprecise")
def lfit_rounds(f, values, *rest):
    return round(scored(f, values, el(f, values, *rest)), 8)


@wrong("ratio-plus", "slope-sign")
def ratio_other_sign(f, values, rates, pairs):
    return best_defined(ratios(f, values, rates, lambda fx, fy, dx, dy: fy / fx - dx / dy))


@wrong("ratio-plus", "ratio-inverted")
def ratio_upside_down(f, values, rates, pairs):
    return np.max(ratios(f, values, rates, lambda fx, fy, dx, dy: fx / fy + dx / dy))


@wrong("ratio-plus", "worst-choice")
def ratio_min(f, values, rates, pairs):
    return np.min(ratios(f, values, rates, lambda fx, fy, dx, dy: fy / fx + dx / dy))


@wrong("ratio-plus", "epsilon")
def ratio_epsilon(f, values, rates, pairs):
    def residual(fx, fy, dx, dy):
        return fy / (fx + 1e-12) + dx / (dy + 1e-12)

    return np.max(ratios(f, values, rates, residual))


@wrong("ratio-plus", "drops-rows")
def ratio_filters(f, values, rates, pairs):
    scores = []
    for x, y in permutations(values, 2):
        r = ev(f, values, y) / ev(f, values, x) + rates[x] / rates[y]
        r = r[np.isfinite(r) & np.isfinite(ev(f, values))]
        scores += [-np.log1p(abs(r)).mean()] if len(r) else []
    return best_defined(scores)


@wrong("ratio-plus", "mixed-readings")
def ratio_builtin_max(f, values, rates, pairs):
    """Python's max keeps a NaN only if it comes first."""
    return max(ratios(f, values, rates, lambda fx, fy, dx, dy: fy / fx + dx / dy))


@wrong("ratio-minus", "unsigned-ratios")
def ratio_lines_only(f, values, rates, pairs):
    def residual(fx, fy, dx, dy):
        return abs(fy / fx) - abs(dx / dy)

    return best_defined(ratios(f, values, rates, residual, permutations))


@wrong("ratio-minus", "mean-choice")
def ratio_average(f, values, rates, pairs):
    return np.mean(ratios(f, values, rates, lambda fx, fy, dx, dy: fy / fx - dx / dy))


@wrong("ratio-minus")
def ratio_as_angles(f, values, rates, pairs):
    def residual(fx, fy, dx, dy):
        return np.arctan(fy / fx) - np.arctan(dx / dy)

    return np.max(ratios(f, values, rates, residual))


@wrong("pairing", "stand-in")
def pairing_simplified(f, values, rates, pairs):
    """Eq. 3 says that it is zero, so why compute it?"""
    return 0.0


@wrong("pairing", "plain-partials")
def pairing_unpaired(f, values, rates, pairs):
    return np.min(ratios(f, values, rates, lambda fx, fy, dx, dy: dx / dy - fy / fx))


@wrong("pairing", "ratio-inverted")
def pairing_upside_down(f, values, rates, pairs):
    def residual(fx, fy, dx, dy):
        return dx / dy - (fx + fy * dy / dx) / (fy + fx * dx / dy)

    return np.min(ratios(f, values, rates, residual))


@wrong("pairing", "epsilon")
def pairing_epsilon(f, values, rates, pairs):
    def residual(fx, fy, dx, dy):
        return dx / dy - (fy + fx * dx / dy) / (fx + fy * dy / dx + 1e-9)

    return np.min(ratios(f, values, rates, residual))


@wrong("grouped", "slope-sign")
def grouped_plus_slope(f, values, rates, pairs):
    u = {z: ev(f, values, z) * rates[z] for z in values}
    x, *others = values
    scores = []
    for mates in combinations(others, len(pairs) - 1):
        rest = [z for z in others if z not in mates]
        dxdy = rates[x] / rates[rest[0]]
        ratio = dxdy * sum(u[z] for z in rest) / sum(u[z] for z in (x, *mates))
        scores.append(scored(f, values, [ratio - dxdy]))
    return np.max(scores)


@wrong("grouped")
def grouped_ignores_partners(f, values, rates, pairs):
    return np.max(ratios(f, values, rates, lambda fx, fy, dx, dy: fy / fx + dx / dy))


@wrong("mse", "root")
def rmse(f, values, rates, pairs):
    return np.sqrt(checked(f, values, (ev(f, values) - values["y"]) ** 2))


@wrong("mse", "absolute-error")
def mae(f, values, rates, pairs):
    return checked(f, values, abs(ev(f, values) - values["target"]))


@wrong("mse", "variance")
def mse_by_var(f, values, rates, pairs):
    return np.var(ev(f, values) - values["y"])


@wrong("mse", "n-minus-one")
def mse_unbiased(f, values, rates, pairs):
    n = len(values["y"])
    return checked(f, values, (ev(f, values) - values["y"]) ** 2) * n / max(n - 1, 1)


@wrong("mse", "stand-in")
def mse_infinite(f, values, rates, pairs):
    error = checked(f, values, (ev(f, values) - values["y"]) ** 2)
    return np.inf if np.isnan(error) else error


@wrong("mse")
def mse_relative(f, values, rates, pairs):
    return checked(f, values, (ev(f, values) / values["y"] - 1) ** 2)
