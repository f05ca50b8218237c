"""Where a formula is defined, read from its own tree before anything can cancel."""

from physaudit.formula.tree import ZERO, Apply, Formula, Power, call, nodes, total
from physaudit.proof.outcomes import Condition


def requirements(node: Formula) -> list[Condition]:
    """What a node asks of its arguments. A variable exponent needs a positive base."""
    match node:
        case Apply("/", (_, divisor)):
            return [Condition(divisor, "!=")]
        case Power((base,), exponent) if exponent.denominator != 1:
            return [Condition(base, ">" if exponent < 0 else ">=")]
        case Power((base,), exponent) if exponent < 0:
            return [Condition(base, "!=")]
        case Apply("sqrt", (a,)):
            return [Condition(a, ">=")]
        case Apply("log" | "^", (a, *_)):
            return [Condition(a, ">")]
        case Apply("tan", (a,)):
            return [Condition(call("cos", a), "!=")]
        case Apply("asin" | "acos", (a,)):
            return [Condition(1 + a, ">="), Condition(1 - a, ">=")]
        case Apply("atanh", (a,)):
            return [Condition(1 + a, ">"), Condition(1 - a, ">")]
        case Apply("acosh", (a,)):
            return [Condition(a - 1, ">=")]
        case Apply("atan2", (y, x)):
            return [Condition(x**2 + y**2, "!=")]
    return []


def domain(formula: Formula) -> list[Condition]:
    """Every requirement in a formula, inner ones first, as written."""
    return list(dict.fromkeys(c for node in nodes(formula) for c in requirements(node)))


def kinks(formula: Formula) -> list[Formula]:
    """Formulas across whose zeros this one may have a corner or a jump, and yet be defined."""
    sharp = (n for n in nodes(formula) if isinstance(n, Apply) and n.op in ("abs", "atan2"))
    return [arg for node in sharp for arg in node.args]


def zero_of(*formulas: Formula) -> Formula:
    """Zero, but only where the formulas are defined. Add it to keep a question within their domain.

    The derivative of log(x) is 1/x, yet x = −1 is no witness against a claim about log(x).
    """
    return total(ZERO * formula for formula in formulas)
