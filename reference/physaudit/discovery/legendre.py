"""The Hamiltonian of a Lagrangian T − V that was found from the coordinates alone.

Inverting the mass matrix gives ratios that a search over sums of terms would only approximate.
"""

from dataclasses import replace

import numpy as np

from physaudit.checks.spread import rms
from physaudit.discovery.criteria import EXACT
from physaudit.discovery.hunt import Finding
from physaudit.discovery.normal_form import multiplied_out, normal_form
from physaudit.discovery.results import Law, round_value
from physaudit.discovery.stating import stated
from physaudit.discovery.template import formula_of
from physaudit.formula.arithmetic import substitute
from physaudit.formula.calculus import gradient
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import ZERO, Formula, Symbol, number
from physaudit.mechanics.system import determinant, mass_matrix
from physaudit.mechanics.trajectory import Trajectory


def hamiltonian_of(lagrangian: Finding, rows: Trajectory) -> Law:
    """H = p·M⁻¹p/2 + V, in the momenta of the rows, which also fix the scale of L."""
    pairs = lagrangian.fitter.balance.rows.pairs
    state = {**rows.values, **{v: rows.rates[q] for q, v in pairs}}
    slopes = gradient(lagrangian.law.formula, [v for _, v in pairs])
    predicted = np.concatenate([evaluate_floats(slope, state) for slope in slopes])
    recorded = np.concatenate([rows.values[p] for _, p in rows.pairs])
    scale = float(predicted @ recorded / (predicted @ predicted))
    doubt = rms(recorded - scale * predicted) / np.linalg.norm(predicted) + EXACT * abs(scale)
    scale = float(evaluate_floats(round_value(scale, doubt) or number(scale), {}))
    law = stated(lagrangian.fitter, lagrangian.fit, scale=scale)

    # p·M⁻¹p is −det([[M, p], [p, 0]]) / det M.
    mass, momenta = mass_matrix(law.formula, pairs), [Symbol(p) for _, p in rows.pairs]
    bordered = [*([*row, p] for row, p in zip(mass, momenta, strict=True)), [*momenta, ZERO]]
    kinetic = _expanded(-determinant(bordered) / 2) / _expanded(determinant(mass))
    at_rest = _expanded(substitute(law.formula, {v: 0 for _, v in pairs}))
    return replace(law, formula=kinetic - at_rest)


def _expanded(formula: Formula) -> Formula:
    return formula_of(multiplied_out(normal_form(formula)))
