"""Formulas as text in sympy's syntax. `parse` reads it back as the very same tree."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Context, Decimal
from fractions import Fraction
from keyword import iskeyword

from physaudit.formula.tree import Apply, Formula, General, Number, Power, Symbol, fold

SUM, PRODUCT, SIGN, POWER, ATOM = range(5)
_LEVELS = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT}

SIMPLE_FRACTION = 12
"""The largest denominator shown in an exponent: a fitted 1.372 should not become 343/250."""

Printed = tuple[str, int]
"""Some text, and how tightly its outermost operator binds."""


def text(formula: Formula, digits: int | None = None) -> str:
    """The formula in full, or with its numbers rounded to `digits` significant digits."""
    return fold(formula, lambda node, below: _print(node, below, digits))[0]


def portable(formula: Formula) -> str:
    """The same in full, but with Symbol("a b") for a name that is no Python identifier."""

    def spell(node: Formula, below: Sequence[Printed]) -> Printed:
        if not isinstance(node, Symbol):
            return _print(node, below, None)
        if _is_plain(node.name) and node.name.isidentifier() and not iskeyword(node.name):
            return node.name, ATOM
        return 'Symbol("' + re.sub(r'["\\]', r"\\\g<0>", node.name) + '")', ATOM

    return fold(formula, spell)[0]


def _print(node: Formula, below: Sequence[Printed], digits: int | None) -> Printed:
    listed = ", ".join(words for words, _ in below)
    match node, below:
        case Number(value), _:
            return _decimal(value, digits), ATOM
        case Symbol(name), _:
            return (name if _is_plain(name) else f"`{name}`"), ATOM
        case Power(_, exponent), [base]:
            return f"{_bind(base, ATOM)}**{_exponent(Fraction(exponent), digits)}", POWER
        case General(name, orders), _:
            slots = "".join(f"_{slot}" * order for slot, order in enumerate(orders, 1))
            return f"{name}{slots}({listed})", ATOM
        case Apply("^"), [base, exponent]:
            return f"{_bind(base, ATOM)}**{_bind(exponent, ATOM)}", POWER
        case Apply("neg"), [operand]:
            return f"-{_bind(operand, POWER)}", SIGN
        case Apply(op), [left, right] if op in _LEVELS:
            level = _LEVELS[op]
            sign = f" {op} " if level == SUM else op
            return f"{_bind(left, level)}{sign}{_bind(right, level + 1)}", level
        case Apply(op), _:
            return (f"{op}({listed})" if below else op), ATOM
    raise TypeError(f"not a formula: {type(node).__name__}")


def _is_plain(name: str) -> bool:
    """Whether the parser reads the name back as it is, without backticks."""
    as_typed = re.fullmatch(r"[^\W\d]\w*'*", name) and unicodedata.is_normalized("NFKC", name)
    return bool(as_typed) and name not in ("pi", "π")


def _bind(printed: Printed, level: int) -> str:
    words, own_level = printed
    return words if own_level >= level else f"({words})"


def _exponent(value: Fraction, digits: int | None) -> str:
    if value.denominator == 1 and value >= 0:
        return str(value)
    decimal = Decimal(value.numerator) / value.denominator
    if value.denominator > SIMPLE_FRACTION and (digits or decimal == value):
        return f"({_decimal(decimal, digits)})"
    return f"({value})"


def _decimal(value: Decimal, digits: int | None) -> str:
    value = Context(prec=digits or len(value.as_tuple().digits)).normalize(value)
    return f"{value:f}" if -5 < value.adjusted() < 9 else f"{value:e}".replace("e+", "e")
