"""Every fitness with sympy and numpy, in the signature that `conform` and `vet` call.

physaudit conform hfit examples/adapters/sympy_fitness.py:hfit
"""

from itertools import combinations

import numpy as np
import sympy


def on_rows(expression, values):
    """The expression on every row, with NaN where it is not finite."""
    symbols = [sympy.Symbol(name, real=True) for name in values]
    result = sympy.lambdify(symbols, expression, "numpy")(*values.values())
    result = result + np.zeros(len(next(iter(values.values()))))
    return np.where(np.isfinite(result), result, np.nan)


def partial(formula, values, *names):
    return on_rows(formula.diff(*(sympy.Symbol(name, real=True) for name in names)), values)


def log_score(formula, values, residuals):
    """-mean log(1 + sum |residual|), or NaN if f or a residual is undefined on any row."""
    size = sum(np.abs(residual) for residual in residuals)
    defined = np.isfinite(size).all() and np.isfinite(on_rows(formula, values)).all()
    return -np.mean(np.log1p(size)) if defined else np.nan


def mse(formula, values, rates, pairs):
    return np.mean((values["y"] - on_rows(formula, values)) ** 2)


def hfit(formula, values, rates, pairs):
    hq = [partial(formula, values, v) - rates[x] for x, v in pairs]
    hp = [partial(formula, values, x) + rates[v] for x, v in pairs]
    return log_score(formula, values, hq + hp)


def lfit(formula, values, rates, pairs):
    def euler_lagrange(x, v):
        momentum_rate = sum(partial(formula, values, v, z) * rates[z] for z in rates)
        return momentum_rate - partial(formula, values, x)

    return log_score(formula, values, [euler_lagrange(x, v) for x, v in pairs])


def each_pair(formula, values, rates, residual):
    f = {z: partial(formula, values, z) for z in rates}
    return [
        log_score(formula, values, [residual(f[x], f[y], rates[x] / rates[y])])
        for x, y in combinations(rates, 2)
    ]


def pairing(formula, values, rates, pairs):
    def residual(fx, fy, dxdy):
        return dxdy - (fy + fx * dxdy) / (fx + fy / dxdy)

    return np.min(each_pair(formula, values, rates, residual))


def ratio_plus(formula, values, rates, pairs):
    return np.max(each_pair(formula, values, rates, lambda fx, fy, dxdy: fy / fx + dxdy))


def ratio_minus(formula, values, rates, pairs):
    return np.max(each_pair(formula, values, rates, lambda fx, fy, dxdy: fy / fx - dxdy))


def grouped(formula, values, rates, pairs):
    f = {z: partial(formula, values, z) for z in rates}

    def along(leader, *partners):
        return f[leader] + sum(f[z] * rates[z] / rates[leader] for z in partners)

    x, *others = rates
    scores = []
    for with_x in combinations(others, len(others) // 2):
        y, *with_y = (z for z in others if z not in with_x)
        residual = along(y, *with_y) / along(x, *with_x) + rates[x] / rates[y]
        scores.append(log_score(formula, values, [residual]))
    return np.max(scores)
