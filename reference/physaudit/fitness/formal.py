"""Residuals as formulas, for proofs. They come from the same lines that score data."""

from collections.abc import Mapping

from physaudit.formula.arithmetic import TREES
from physaudit.formula.jet import Jet
from physaudit.formula.tree import Formula, Symbol, symbols


def along(formula: Formula, rates: Mapping[str, Formula]) -> Jet[Formula]:
    """f along the motions that have these rates, such as `system.rates`. Pass it to a residual."""
    itself: dict[str, Formula] = {name: Symbol(name) for name in (*rates, *symbols(formula))}
    return Jet(formula, itself, rates, TREES)


def any_motion(*variables: str) -> dict[str, Formula]:
    """Rates that assume nothing: that of z is a free symbol z'."""
    return {z: Symbol(f"{z}'") for z in variables}
