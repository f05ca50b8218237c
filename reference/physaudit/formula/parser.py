"""Reads formulas as physicists type them. The text is never run as Python."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import accumulate
from typing import Any

from lark import Lark, Transformer, UnexpectedInput, v_args

from physaudit.errors import InputError
from physaudit.formula.tree import (
    FUNCTIONS,
    PI,
    Apply,
    Formula,
    Number,
    Power,
    Symbol,
    call,
    fold,
    number,
    power,
)

MAX_LENGTH = 20_000
MAX_NESTING = 100
MAX_DEGREE = 10_000
"""The limit on an exponent, and on the product of nested ones."""
MAX_TOWER = 2
MAX_DIGITS = 1_000
"""The limit on a number's digits and on its power of ten."""
MAX_RAISED_DIGITS = 100_000
"""The limit on a number's digits times the power to which it is raised."""

FormulaLike = Any
"""A Formula, its text, a number or a sympy expression."""

GRAMMAR = r"""
?start:   sum
?sum:     product | sum "+" product -> add | sum "-" product -> subtract
?product: signed | product "*" signed -> multiply | product "/" signed -> divide
?signed:  power | "-" signed -> negate | "+" signed
?power:   atom | atom ("^" | "**") signed -> raised | atom SUPERSCRIPT -> superscript
?atom:    NUMBER -> decimal | NAME -> name | QUOTED -> quoted | SYMBOL -> symbol | "(" sum ")"
        | NAME "(" sum ("," sum)* ")" -> function | "√" "(" sum ")" -> root

NUMBER:      /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?/
NAME:        /[^\W\d⁰¹²³⁴⁵⁶⁷⁸⁹][^\W⁰¹²³⁴⁵⁶⁷⁸⁹]*'*/
QUOTED:      /`[^`]+`/
SYMBOL.2:    /Symbol\("([^"\\\x00-\x1f]|\\["\\])+"\)/
SUPERSCRIPT: /⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+/
%ignore /\s+/
"""

_TYPESET = str.maketrans("−–×·⋅÷′", "--***/'")
_SPELLINGS = {"ln": "log", **{f"arc{name[1:]}": name for name in FUNCTIONS if name[0] == "a"}}

SHORTHANDS: dict[str, Callable[[Formula], Formula]] = {
    "sec": lambda a: 1 / call("cos", a),
    "csc": lambda a: 1 / call("sin", a),
    "cot": lambda a: call("cos", a) / call("sin", a),
    "sech": lambda a: 1 / call("cosh", a),
    "csch": lambda a: 1 / call("sinh", a),
    "coth": lambda a: 1 / call("tanh", a),
    "log2": lambda a: call("log", a) / call("log", number(2)),
    "log10": lambda a: call("log", a) / call("log", number(10)),
    "sign": lambda a: a / call("abs", a),
}


def parse(source: FormulaLike) -> Formula:
    """The tree of a formula given as text, a number, a sympy expression or a tree."""
    if isinstance(source, Formula):
        return source
    if isinstance(source, str):
        formula = _parse_text(source)
    elif hasattr(source, "free_symbols"):
        from physaudit.formula.symbolic import from_sympy

        formula = from_sympy(source)
    elif isinstance(source, float | Fraction | Decimal) or hasattr(source, "__index__"):
        formula = number(source)
    else:
        raise InputError(f"a formula is text or a sympy expression, not {type(source).__name__}")
    fold(formula, _degree)
    fold(formula, _digits)
    fold(formula, _tower)
    return formula


def function(name: str, args: Sequence[Formula]) -> Formula:
    """A function by any of its usual names, applied to its arguments."""
    known = _SPELLINGS.get(name.lower(), name.lower())
    if known not in FUNCTIONS and known not in SHORTHANDS:
        raise InputError(f"unknown function {name!r}; for a product write {name}*(...)")
    if len(args) != FUNCTIONS.get(known, 1):
        raise InputError(f"{name} takes {FUNCTIONS.get(known, 1)} argument(s), not {len(args)}")
    return SHORTHANDS[known](*args) if known in SHORTHANDS else call(known, *args)


def _parse_text(source: str) -> Formula:
    if len(source) > MAX_LENGTH:
        raise InputError(f"the formula is longer than {MAX_LENGTH:,} characters")
    if max(accumulate((c == "(") - (c == ")") for c in source), default=0) > MAX_NESTING:
        raise InputError(f"the formula nests brackets more than {MAX_NESTING} deep")
    # A quoted name keeps its own dashes and dots.
    plain = re.sub(r"(`[^`]*`)|[^`]+", lambda m: m[1] or m[0].translate(_TYPESET), source)
    try:
        formula: Any = _parser().parse(plain)
    except UnexpectedInput as error:
        raise InputError(_complaint(source, error)) from None
    assert isinstance(formula, Formula)
    return formula


def _complaint(source: str, error: UnexpectedInput) -> str:
    if not source.strip():
        return "the formula is empty"
    if getattr(getattr(error, "token", None), "type", None) == "$END":
        return f"the formula ends too soon, after {source[-30:]!r}: a term or a ) is missing"
    at = error.pos_in_stream or 0
    hint = {",": "decimals take a point", "=": "move both sides to one side"}.get(source[at])
    if source[at].isalnum() or source[at] in "(`":
        hint = "write * between factors"
    message = f"cannot read the formula at character {at + 1}, {source[at : at + 20]!r}"
    return f"{message}: {hint}" if hint else message


def _degree(node: Formula, below: Sequence[float]) -> float:
    """How many times a leaf is in effect multiplied by itself. Refuses towers such as 9^9^9."""
    degree = max(below, default=1.0)
    if isinstance(node, Power):
        degree *= float(min(max(node.exponent, -node.exponent), MAX_DEGREE + 1))
    if degree > MAX_DEGREE:
        raise InputError(f"the formula raises something to a power above {MAX_DEGREE:,}")
    return max(degree, 1.0)


def _digits(node: Formula, below: Sequence[float]) -> float:
    """About how long the longest number would be, were all powers multiplied out."""
    if isinstance(node, Number):
        return len(f"{node.value:f}")
    digits = max(below, default=0.0)
    if isinstance(node, Power):
        digits *= abs(float(node.exponent))
    if digits > MAX_RAISED_DIGITS:
        raise InputError(f"a constant is too large: it has over {MAX_RAISED_DIGITS:,} digits")
    return digits


def _tower(node: Formula, below: Sequence[float]) -> float:
    """How many exponentials a constant stacks up; NaN for a formula that has a symbol."""
    if isinstance(node, Symbol) or math.isnan(sum(below)):
        return math.nan
    grows = isinstance(node, Apply) and node.op in ("exp", "sinh", "cosh", "^")
    height = max(below, default=0) + grows
    if height > MAX_TOWER:
        raise InputError(f"a constant is too large: it stacks more than {MAX_TOWER} exponentials")
    return height


def _binary(op: str) -> Callable[[Any, Formula, Formula], Formula]:
    return lambda _, left, right: Apply(op, (left, right))


@v_args(inline=True)
class _Builder(Transformer[Any, Formula]):
    add, subtract, multiply, divide = map(_binary, "+-*/")

    def negate(self, operand: Formula) -> Formula:
        return -operand

    def raised(self, base: Formula, exponent: Formula) -> Formula:
        return power(base, exponent)

    def superscript(self, base: Formula, digits: str) -> Formula:
        exponent = self.decimal(unicodedata.normalize("NFKC", digits.lstrip("⁻")))
        return power(base, -exponent if digits.startswith("⁻") else exponent)

    def decimal(self, digits: str) -> Formula:
        mantissa, _, tens = digits.lower().partition("e")
        if len(mantissa) > MAX_DIGITS or abs(float(tens or 0)) > MAX_DIGITS:
            raise InputError(f"the number {digits[:20]} is past the limit of {MAX_DIGITS} digits")
        return Number(Decimal(str(digits)))

    def name(self, word: str) -> Formula:
        word = unicodedata.normalize("NFKC", str(word))  # θ₁ is θ1
        return PI if word in ("pi", "π") else Symbol(word)

    def quoted(self, word: str) -> Formula:
        return Symbol(word[1:-1])

    def symbol(self, spelling: str) -> Formula:
        return Symbol(re.sub(r"\\(.)", r"\1", spelling.removeprefix('Symbol("')[:-2]))

    def function(self, name: str, *args: Formula) -> Formula:
        return function(str(name), args)

    def root(self, operand: Formula) -> Formula:
        return call("sqrt", operand)


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", transformer=_Builder())
