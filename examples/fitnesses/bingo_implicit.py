"""The two implicit fitnesses of bingo-nasa, with the signature that physaudit calls.

Both are losses. bingo does all the arithmetic, including the gradient:

    physaudit vet examples/fitnesses/bingo_implicit.py:schmidt --as conserved --lower-is-better
"""

import numpy as np
from bingo.symbolic_regression import AGraph, ImplicitRegression, ImplicitTrainingData
from bingo.symbolic_regression.agraph.string_parsing import eq_string_to_command_array_and_constants
from bingo.symbolic_regression.implicit_regression_schmidt import ImplicitRegressionSchmidt


def implicit(formula, values, rates, pairs):
    """bingo's `ImplicitRegression`."""
    return _evaluate(ImplicitRegression, formula, values, rates)


def schmidt(formula, values, rates, pairs):
    """bingo's `ImplicitRegressionSchmidt`."""
    return _evaluate(ImplicitRegressionSchmidt, formula, values, rates)


def _evaluate(regression, formula, values, rates):
    names = list(values)
    x, dx_dt = (np.column_stack([columns[z] for z in names]) for columns in (values, rates))
    return regression(ImplicitTrainingData(x, dx_dt))(graph(formula, names))


def graph(formula, names):
    """The formula as a bingo equation, whose variable i is `names[i]`."""
    equation = AGraph()
    commands, constants = eq_string_to_command_array_and_constants(_spelled(formula, names))
    equation.command_array = commands
    equation.set_local_optimization_params(np.array(constants))
    return equation


def _spelled(formula, names):
    """The formula in bingo's syntax, with brackets everywhere so that no precedence is assumed."""
    if formula.is_Symbol:
        return f"X_{names.index(formula.name)}"
    if formula.is_number:
        return repr(float(formula))
    args = [f"({_spelled(arg, names)})" for arg in formula.args]
    if formula.is_Add or formula.is_Mul:
        return (" + " if formula.is_Add else " * ").join(args)
    if formula.is_Pow and formula.exp.is_Integer:
        # A product's gradient is defined for a negative base too.
        product = " * ".join([args[0]] * abs(int(formula.exp)))
        return product if formula.exp > 0 else f"1 / ({product})"
    if formula.is_Pow:
        return "^".join(args)
    return f"{type(formula).__name__.lower()}{args[0]}"
