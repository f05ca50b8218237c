"""A case is one question for an implementation: a formula and the rows to score it on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

from physaudit.errors import InputError
from physaudit.formula.parser import parse
from physaudit.formula.tree import Apply, Formula, Number, Power, Symbol, fold, nodes, number, size
from physaudit.mechanics.trajectory import Pairs

TARGET = "y"
"""The column that `mse` compares the formula with."""

Columns = Mapping[str, Sequence[float]]

Tree = Any
"""A formula in JSON: a number, a name, or a list of an operator and its arguments."""


@dataclass(frozen=True, eq=False)
class Case:
    """Each sample counts as the binary fraction that it is."""

    id: str
    formula: Formula
    values: Columns
    rates: Columns
    pairs: Pairs

    @property
    def rows(self) -> int:
        return len(next(iter(self.values.values())))

    @property
    def bulk(self) -> tuple[int, int, int]:
        """Sorts cases from the smallest up."""
        return len(self.values), size(self.formula), self.rows

    def named(self, id: str) -> Self:
        return replace(self, id=id)

    def keeping(self, rows: Sequence[int]) -> Self:
        """The same case on some of its rows."""

        def pick(columns: Columns) -> Columns:
            return {name: [column[row] for row in rows] for name, column in columns.items()}

        return replace(self, values=pick(self.values), rates=pick(self.rates))

    def to_json(self) -> dict[str, Any]:
        return {
            "formula": str(self.formula),
            "tree": to_tree(self.formula),
            "values": dict(self.values),
            "rates": dict(self.rates),
            "pairs": [list(pair) for pair in self.pairs],
            "target": None if self.pairs else TARGET,
        }

    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> Self:
        pairs = tuple((q, v) for q, v in document["pairs"])
        formula = parse(document["formula"])
        return cls(document["id"], formula, document["values"], document["rates"], pairs)

    def __str__(self) -> str:
        def listed(column: Sequence[float]) -> str:
            shown = ", ".join(repr(sample).removesuffix(".0") for sample in column[:6])
            return f"[{shown}{f', ... {len(column)} rows' * (len(column) > 6)}]"

        columns = {**self.values, **{f"d{name}/dt": rate for name, rate in self.rates.items()}}
        data = (f"{name} = {listed(column)}" for name, column in columns.items())
        return f"f = {self.formula} at {', '.join(data)}"


def to_tree(formula: Formula) -> Tree:
    """The formula for a language that has no parser for it."""

    def branch(node: Formula, below: Sequence[Tree]) -> Tree:
        match node:
            case Number(value):
                return int(value) if value == int(value) else float(value)
            case Symbol(name):
                return name
            case Power(_, exponent):
                return ["^", *below, to_tree(number(exponent))]
        assert isinstance(node, Apply)
        return [node.op, *below]

    return fold(formula, branch)


@lru_cache(maxsize=4096)
def as_delivered(formula: Formula) -> Formula | None:
    """The formula as sympy holds it, or None if it is not real or sympy keeps rewriting it.

    sympy turns x/x into 1. Asking only about what it leaves alone makes the text, the tree and
    the sympy expression one and the same question. `abs` is left out too: sympy writes its second
    derivative with a Dirac delta, which `lambdify` cannot evaluate.
    """
    from physaudit.formula.symbolic import from_sympy, to_sympy

    try:
        delivered = from_sympy(to_sympy(formula))
        settled = from_sympy(to_sympy(delivered)) is delivered
    except InputError:
        return None
    smooth = not any(isinstance(node, Apply) and node.op == "abs" for node in nodes(delivered))
    return delivered if settled and smooth else None
