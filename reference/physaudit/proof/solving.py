"""Guesses at solutions and antiderivatives. They prove nothing: whoever uses one must verify it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from physaudit.formula.arithmetic import TREES, substitute
from physaudit.formula.calculus import derivative
from physaudit.formula.tree import ZERO, Apply, Formula, Power, Symbol, call, fold, nodes, symbols
from physaudit.proof.inquiry import Inquiry

_PAIRS = {"exp": "log", **{f: f"a{f}" for f in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}}

# For y = op(a, b): one argument in terms of y and the other. One rule for each argument.
_INVERSES: dict[str, tuple[Callable[..., Formula], ...]] = {
    "+": (lambda y, b: y - b, lambda y, a: y - a),
    "-": (lambda y, b: y + b, lambda y, a: a - y),
    "*": (lambda y, b: y / b, lambda y, a: y / a),
    "/": (lambda y, b: y * b, lambda y, a: a / y),
    "^": (lambda y, b: y ** (1 / b), lambda y, a: call("log", y) / call("log", a)),
    "atan2": (lambda y, b: b * call("tan", y), lambda y, a: a / call("tan", y)),
    "neg": (lambda y: -y,),
    "abs": (lambda y: y,),
    "sqrt": (lambda y: y**2,),
    **{f: (partial(call, g),) for f, g in _PAIRS.items()},
    **{g: (partial(call, f),) for f, g in _PAIRS.items()},
}
_SWAPPED = {"sin": "cos", "cos": "sin", "sinh": "cosh", "cosh": "sinh"}


def replaced(formula: Formula, part: Formula, by: Formula) -> Formula:
    """The formula with something else wherever a part of it occurs as written."""

    def rebuild(node: Formula, args: Sequence[Formula]) -> Formula:
        return by if node is part else TREES.apply(node, args) if args else node

    return fold(formula, rebuild)


def solution(formula: Formula, name: str, value: Formula, inquiry: Inquiry) -> Formula | None:
    """What to put for a symbol so that the formula takes a value, on one branch.

    The operations around the symbol are undone one by one, down to a quadratic at worst.
    """
    while formula is not Symbol(name):
        slots = [slot for slot, arg in enumerate(formula.args) if name in symbols(arg)]
        if len(slots) != 1:
            return _root_of_quadratic(formula - value, name, inquiry) if slots else None
        others = [arg for slot, arg in enumerate(formula.args) if slot not in slots]
        if isinstance(formula, Apply):
            value = _INVERSES[formula.op][slots[0]](value, *others)
        elif isinstance(formula, Power) and formula.exponent:
            value = value ** (1 / (ZERO + formula.exponent))
        else:
            return None
        formula = formula.args[slots[0]]
    return value


def _root_of_quadratic(formula: Formula, name: str, inquiry: Inquiry) -> Formula | None:
    slope = derivative(formula, name)
    a = inquiry.normal(derivative(slope, name) / 2)
    if name in symbols(a):
        return None
    b, c = (substitute(f, {name: 0}) for f in (slope, formula))
    return -c / b if a is ZERO else (call("sqrt", b**2 - 4 * a * c) - b) / (2 * a)


def antiderivative(formula: Formula, name: str, inquiry: Inquiry) -> Formula | None:
    """The integral of each term, where a part of the term suggests it up to a constant factor."""

    def of_term(term: Formula) -> Formula | None:
        if term is ZERO:
            return ZERO
        for guess in _guesses(term, name):
            slope = inquiry.normal(derivative(guess, name))
            if slope is not ZERO and name not in symbols(ratio := inquiry.normal(term / slope)):
                return ratio * guess
        return None

    result, pending = ZERO, [inquiry.normal(formula)]
    while pending and inquiry.time_left:
        term = pending.pop()
        if (integral := of_term(term)) is not None:
            result += integral
        elif parts := _summands(term):
            pending += parts
        else:
            return None
    return None if pending else result


def _guesses(term: Formula, name: str) -> Iterator[Formula]:
    yield term * Symbol(name)
    for part in reversed(nodes(term)):
        if name in symbols(part) and not _summands(part, deep=False):
            if isinstance(part, Apply) and part.op in _SWAPPED:
                yield call(_SWAPPED[part.op], *part.args)
            yield from (part, part**2, call("atan", part))
        if name in symbols(part):
            yield from (term * part, call("log", call("abs", part)))


def _summands(term: Formula, deep: bool = True) -> list[Formula]:
    """Two formulas that add up to the term, if it is a sum or, when `deep`, a multiple of one."""
    match term:
        case Apply("+", (a, b)):
            return [a, b]
        case Apply("-", (a, b)):
            return [a, -b]
        case Apply("neg", (a,)) if deep:
            return [-part for part in _summands(a)]
        case Apply("/", (a, b)) if deep:
            return [part / b for part in _summands(a)]
        case Apply("*", (a, b)) if deep:
            return [part * b for part in _summands(a)] or [a * part for part in _summands(b)]
    return []
