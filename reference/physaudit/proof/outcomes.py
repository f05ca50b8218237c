"""The three answers to "is this formula zero wherever it is defined?"."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from physaudit.formula.tree import Formula

Relation = Literal["!=", ">=", ">", "<=", "<", "="]


@dataclass(frozen=True)
class Condition:
    """`formula` stands in this relation to zero."""

    formula: Formula
    relation: Relation

    def __str__(self) -> str:
        return f"{self.formula} {self.relation} 0"


@dataclass(frozen=True)
class Proved:
    """Zero at every point that meets the conditions, and there is such a point."""

    conditions: tuple[Condition, ...] = ()

    def __str__(self) -> str:
        where = " and ".join(map(str, self.conditions))
        return f"proved wherever {where}" if where else "proved"

    def to_json(self) -> dict[str, Any]:
        return {"outcome": "proved", "conditions": list(map(str, self.conditions))}


@dataclass(frozen=True)
class Refuted:
    """Defined, and certainly not zero, at a point."""

    point: Mapping[str, Formula]
    value: Formula | None
    """The exact value there, unless it is too long to be of use."""
    enclosure: str
    """An interval that contains the value and not zero."""
    instances: Mapping[str, Formula] = field(default_factory=dict)
    """What was put for each unspecified function, in terms of its arguments u1, u2, ..."""
    rounded: str | None = None
    """A symbol whose value is the root of an equation, and is given only to some digits."""

    @property
    def place(self) -> str:
        """The witness in words, such as "x = 1, v = 0"; empty if the formula is a constant."""
        return ", ".join(
            f"{name} = {value}{'...' if name == self.rounded else ''}"
            for name, value in {**self.instances, **self.point}.items()
        )

    def sentence(self, subject: str) -> str:
        """Such as "df/dt is 2 at x = 1, v = 0"."""
        at = f" at {self.place}" if self.place else ""
        return f"{subject} is {self.value or self.enclosure}{at}"

    def __str__(self) -> str:
        return f"refuted: {self.sentence('the value')}"

    def to_json(self) -> dict[str, Any]:
        return {
            "outcome": "refuted",
            "point": {name: str(value) for name, value in self.point.items()},
            "instances": {name: str(f) for name, f in self.instances.items()},
            "rounded": self.rounded,
            "value": self.value and str(self.value),
            "enclosure": self.enclosure,
        }


@dataclass(frozen=True)
class Undecided:
    """Neither a proof nor a witness was found."""

    reason: str
    nowhere_defined: bool = False
    """Proved to have no value anywhere, as when a denominator is identically zero."""

    def __str__(self) -> str:
        return f"undecided: {self.reason}"

    def to_json(self) -> dict[str, Any]:
        return {
            "outcome": "undecided",
            "reason": self.reason,
            "nowhere_defined": self.nowhere_defined,
        }


Outcome = Proved | Refuted | Undecided
