"""Two fitnesses for conserved quantities, one unsound and one sound. Neither imports physaudit.

physaudit vet examples/fitnesses/conserved.py:normalised --as conserved
"""

import numpy as np
import sympy


def chain_rule_terms(formula, values, rates):
    """∂f/∂z · dz/dt for each variable z, on each row. They add up to df/dt."""
    symbols = [sympy.Symbol(name, real=True) for name in values]
    gradient = sympy.lambdify(symbols, [formula.diff(z) for z in symbols])(*values.values())
    return np.array([slope * rates[name] for slope, name in zip(gradient, values, strict=True)])


def plain(formula, values, rates, pairs):
    """How little f changes. A constant is perfect, and so is anything small enough."""
    return -np.mean(chain_rule_terms(formula, values, rates).sum(axis=0) ** 2)


def normalised(formula, values, rates, pairs):
    """How well the terms of df/dt cancel. Scale drops out, and a constant is 0/0: undefined."""
    terms = chain_rule_terms(formula, values, rates)
    return -np.sum(terms.sum(axis=0) ** 2) / np.sum(terms**2)
