"""Are two formulas the same law? Exactly, or up to a map that is then named."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from physaudit.checks.maps import Comparison, Finding
from physaudit.checks.ruling import Ruling
from physaudit.errors import InputError
from physaudit.formula.parser import FormulaLike, parse
from physaudit.formula.tree import ONE, Formula, symbols
from physaudit.mechanics.naming import guess_pairs
from physaudit.mechanics.system import TIME
from physaudit.mechanics.trajectory import Pairs, state_order
from physaudit.proof.domain import zero_of
from physaudit.proof.inquiry import Inquiry
from physaudit.proof.outcomes import Proved, Refuted, Undecided
from physaudit.proof.prover import TIME_LIMIT
from physaudit.recordings.names import split_pairs

UP_TO = ("scale", "affine", "function", "gauge")
_COORDINATE = re.compile(r"(x|y|z|q|th|theta|θ|phi|φ)(_?[1-9])?")

Names = str | Iterable[str]
"""Such as "x,v" or ["x", "v"]."""


@dataclass(frozen=True)
class Equivalence(Ruling):
    """`equivalent`, `different` or `undecided`, of a first formula, F, and a second, G."""

    up_to: str | None = None
    map: Formula | None = None
    """F in terms of the symbol G or, if `inverse`, G in terms of F."""
    inverse: bool = False

    def to_json(self) -> dict[str, Any]:
        mapped = self.map and str(self.map)
        return {**super().to_json(), "up_to": self.up_to, "map": mapped, "inverse": self.inverse}


def equiv(
    first: FormulaLike,
    second: FormulaLike,
    up_to: str | None = None,
    *,
    variables: Names = (),
    coords: str | Pairs = (),
    positive: Names = (),
    time_limit: float = TIME_LIMIT,
    seed: int = 0,
) -> Equivalence:
    """Whether two formulas agree wherever both are defined.

    `up_to` allows a map between them: "scale", "affine", "function" or "gauge". Every symbol is a
    variable, unless `variables` or `coords` (such as "x:v") names some. The others are then
    parameters, on which the map may depend.
    """
    F, G = parse(first), parse(second)
    if up_to and up_to not in UP_TO:
        raise InputError(f"cannot compare up to {up_to!r}; there are: {', '.join(UP_TO)}")
    names, pairs, listed = symbols(F, G), split_pairs(coords), _names(variables)
    if len(set(state_order(pairs))) < 2 * len(pairs):
        raise InputError("a coordinate or velocity is named twice; write them as q1:v1,q2:v2")
    inquiry = Inquiry(_names(positive), time_limit, seed)
    for given in ([*listed, *state_order(pairs)], *([name] for name in inquiry.positive)):
        if given and names and not set(given) & set(names):
            raise InputError(f"{given[0]!r} is in neither formula; there are: {', '.join(names)}")
    if up_to == "gauge":
        pairs = pairs or _guessed_pairs(names, listed)
    varying = {*listed, *state_order(pairs), *([TIME] if pairs else [])} or set(names)
    parameters = [name for name in names if name not in varying]

    comparison = Comparison(F, G, [name for name in names if name in varying], inquiry)
    finding = (
        comparison.gauge(pairs) if up_to == "gauge" else getattr(comparison, up_to or "exact")()
    )
    verdict, reason = _verdict(finding, comparison)
    notes = list(_domain_notes(comparison)) if verdict == "equivalent" else []
    if up_to == "gauge":
        notes.append(f"the coordinates are {', '.join(f'{q}:{v}' for q, v in pairs)}")
    if up_to and parameters:
        notes.append(f"taken as constant parameters: {', '.join(parameters)}")
    elif up_to not in (None, "gauge") and verdict == "different" and len(names) > 1:
        notes.append(
            "every symbol was taken to vary; name the variables with --vars if some do not"
        )
    return Equivalence(
        verdict, reason, finding.outcome, tuple(notes), up_to, finding.map, finding.inverse
    )


def _verdict(finding: Finding, comparison: Comparison) -> tuple[str, str]:
    match finding.outcome:
        case Proved():
            return "equivalent", finding.statement
        case Refuted() as witness:
            return "different", witness.sentence(finding.statement)
        case Undecided(reason):
            pass
    f, g, inquiry = comparison.f, comparison.g, comparison.inquiry
    own = [inquiry.decide(ONE + zero_of(h)) for h in (comparison.F, comparison.G)]
    common = inquiry.decide(ONE + comparison.both)
    if not (isinstance(common, Undecided) and common.nowhere_defined):
        return "undecided", reason
    for name, other, outcome in ((f, g, own[0]), (g, f, own[1])):
        if isinstance(outcome, Refuted):
            return "different", f"{other} is undefined wherever {name} is defined"
    return "undecided", "neither formula was found to be defined anywhere"


def _domain_notes(comparison: Comparison) -> Iterator[str]:
    sides = [(comparison.f, comparison.F), (comparison.g, comparison.G)]
    for (name, formula), (other_name, other) in (sides, sides[::-1]):
        if not comparison.inquiry.is_defined(formula, wherever=other):
            yield f"{name} may be undefined where {other_name} has a value"


def _names(names: Names) -> tuple[str, ...]:
    listed = names.split(",") if isinstance(names, str) else map(str, names)
    return tuple(name.strip() for name in listed if name.strip())


def _guessed_pairs(names: tuple[str, ...], variables: tuple[str, ...]) -> Pairs:
    """Pairs by name. A lone y is a coordinate too: as a parameter, it would pass for a gauge."""
    pairs = guess_pairs(names)
    if not pairs and not variables and len(set(names) - {TIME}) > 1:
        raise InputError("cannot tell the coordinates and velocities; name them with --coords q:v")
    lone = variables or (filter(_COORDINATE.fullmatch, names) if pairs else names)
    return pairs + tuple((q, f"{q}_dot") for q in lone if q not in (TIME, *state_order(pairs)))
