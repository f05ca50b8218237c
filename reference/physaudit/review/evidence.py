"""What an audit records, and the verdict that follows from it.

Each method of `Argument` checks its statement before recording it, and fails the test otherwise.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from physaudit.formula.latex import latex
from physaudit.formula.parser import FormulaLike, parse
from physaudit.formula.tree import ZERO, Formula, Symbol
from physaudit.proof.outcomes import Proved, Refuted, Undecided
from physaudit.proof.prover import decide
from physaudit.recordings.datasets import locate
from physaudit.review import markdown
from physaudit.review.claims import CONDITIONAL, FALSE, HOLDS, NOT_CHECKABLE, Claim, Verdict
from physaudit.review.intervals import Interval
from physaudit.review.trials import try_numerically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LONGEST_LATEX = 420
"""A longer formula would not fit on a page, so the audit's own code stands for it."""


class Kind(StrEnum):
    PROOF = "proof"
    WITNESS = "certified witness"
    COMPUTATION = "computation"
    STATISTICS = "statistics"


@dataclass(frozen=True)
class Finding:
    """One checked statement, and the blocks of Markdown that show it."""

    kind: Kind
    text: str
    details: tuple[str, ...] = ()


@dataclass
class Argument:
    """Findings that bear on a claim in the same way. Texts are Markdown."""

    findings: list[Finding] = field(default_factory=list)

    def equal(
        self,
        text: str,
        left: FormulaLike,
        right: FormulaLike = 0,
        positive: Collection[str] = (),
        called: str = "",
    ) -> None:
        """Prove left = right wherever both are defined, and try it numerically too.

        `called` is LaTeX that stands for the left side, where its expansion would not help.
        """
        __tracebackhide__ = True
        left, right = parse(left), parse(right)
        outcome = decide(left - right, positive=positive)
        assert isinstance(outcome, Proved), f"not proved: {text} ({outcome})"
        try_numerically(left - right, positive)
        needs = [*(f"{latex(Symbol(name))} \\gt 0" for name in positive), *_conditions(outcome)]
        where = f"Side conditions: {', '.join(map(markdown.maths, needs))}." if needs else ""
        details = _relation(left, "=", right, called), where
        self.findings.append(Finding(Kind.PROOF, text, details))

    def unequal(
        self,
        text: str,
        left: FormulaLike,
        right: FormulaLike = 0,
        positive: Collection[str] = (),
        at: Mapping[str, FormulaLike] | None = None,
        called: str = "",
    ) -> None:
        """Refute left = right by a point where they certainly differ; `at` suggests one."""
        __tracebackhide__ = True
        left, right = parse(left), parse(right)
        point = {name: parse(value) for name, value in (at or {}).items()}
        outcome = decide(left - right, positive=positive, at=point or None)
        assert isinstance(outcome, Refuted), f"not refuted: {text} ({outcome})"
        details = _relation(left, r"\not\equiv", right, called), _witness(outcome, right)
        self.findings.append(Finding(Kind.WITNESS, text, details))

    def undefined(self, text: str, formula: FormulaLike, positive: Collection[str] = ()) -> None:
        """Prove that a formula has no value anywhere, because a denominator is identically 0."""
        __tracebackhide__ = True
        outcome = decide(parse(formula), positive=positive)
        assert isinstance(outcome, Undecided), f"it has a value: {text} ({outcome})"
        assert outcome.nowhere_defined, f"not shown to be undefined: {text} ({outcome})"
        self.findings.append(Finding(Kind.PROOF, text))

    def computed(self, text: str, true: Any) -> None:
        """Record the result of a computation. `true` is the condition that the text asserts."""
        __tracebackhide__ = True
        assert true, f"not so: {text}"
        self.findings.append(Finding(Kind.COMPUTATION, text))

    def estimated(
        self,
        text: str,
        interval: Interval,
        *,
        near: float | None = None,
        above: float | None = None,
        below: float | None = None,
    ) -> None:
        """Record an interval that contains `near`, and lies wholly `above` or `below` a bound."""
        __tracebackhide__ = True
        assert (near, above, below) != (None, None, None), "say what the interval should show"
        assert near is None or near in interval, f"{text} {interval} excludes {near}"
        assert above is None or interval.low > above, f"{text} {interval} is not above {above}"
        assert below is None or interval.high < below, f"{text} {interval} is not below {below}"
        self.findings.append(Finding(Kind.STATISTICS, f"{text} {interval}."))


@dataclass
class Evidence:
    """All that one audit has recorded."""

    claim: Claim
    data_dir: str | None = None
    jobs: int = 1
    """How many processes a campaign may use."""
    in_favour: Argument = field(default_factory=Argument)
    against: Argument = field(default_factory=Argument)
    besides: Argument = field(default_factory=Argument)
    """Corrections and context, which do not move the verdict."""
    conditions: list[str] = field(default_factory=list)
    obstacle: str = ""
    exhibits: list[str] = field(default_factory=list)
    figures: dict[str, bytes] = field(default_factory=dict)
    lacks_data: bool = False

    def provided(self, conditions: str) -> Argument:
        """The argument in favour, which needs these conditions that the source leaves out."""
        self.conditions.append(conditions)
        return self.in_favour

    def not_checkable(self, reason: str) -> None:
        self.obstacle = reason

    def table(self, caption: str, rows: Any, digits: int = 4) -> None:
        """Show a DataFrame or a list of dicts."""
        self.exhibits += [caption, markdown.table(rows, digits)]

    def figure(self, caption: str, figure: "Figure") -> None:
        from physaudit.review.figures import png

        name = f"{self.claim.id}{f'-{len(self.figures) + 1}' if self.figures else ''}.png"
        self.figures[name] = png(figure)
        self.exhibits += [markdown.image(self.claim.id, name), caption]

    def find(self, name: str) -> Path | None:
        """A public recording, or None; the review is then marked as made without the data."""
        path = locate(name, self.data_dir)
        self.lacks_data |= path is None
        return path

    def recording(self, name: str) -> Path:
        """A public recording. Without it the audit stops here, and the claim is `not-run`."""
        __tracebackhide__ = True
        path = self.find(name)
        if path is None:
            pytest.skip(f"It needs the recording `{name}`: run `physaudit data fetch` first.")
        return path

    @property
    def kinds(self) -> list[Kind]:
        """The kinds of evidence on which the verdict rests."""
        used = {finding.kind for finding in self.in_favour.findings + self.against.findings}
        return [kind for kind in Kind if kind in used]

    @property
    def verdict(self) -> Verdict | None:
        """None if the evidence is missing, incomplete or at odds with itself."""
        recorded = self.in_favour.findings, self.conditions, self.against.findings, self.obstacle
        return _VERDICTS.get(tuple(map(bool, recorded)))


_VERDICTS: dict[tuple[bool, ...], Verdict] = {
    # in favour, under conditions, against, obstacle
    (True, False, False, False): HOLDS,
    (True, True, True, False): CONDITIONAL,
    (False, False, True, False): FALSE,
    (False, False, False, True): NOT_CHECKABLE,
}


def _typeset(formula: Formula) -> str:
    """The catalogue spells θ₁ as th1, which LaTeX would show as t times h₁."""
    return re.sub(r"\bth(?=_\{)", r"\\theta", latex(formula))


def _relation(left: Formula, sign: str, right: Formula, called: str) -> str:
    sides = [called or _typeset(left), _typeset(right)]
    if sides[0] == sides[1]:
        return ""
    if len(sides[0]) + len(sides[1]) > LONGEST_LATEX:
        return "The formulas are too long to print; they are in the audit's code."
    return markdown.maths_block(f" {sign} ".join(sides))


def _conditions(proof: Proved) -> list[str]:
    signs = {"!=": r"\neq", ">": r"\gt", ">=": r"\geq", "<": r"\lt", "<=": r"\leq", "=": "="}
    shown = [f"{_typeset(c.formula)} {signs[c.relation]} 0" for c in proof.conditions]
    return [c if len(c) < LONGEST_LATEX else r"\text{a further denominator} \neq 0" for c in shown]


def _witness(refutation: Refuted, right: Formula) -> str:
    point = [f"{_typeset(Symbol(z))} = {latex(value)}" for z, value in refutation.point.items()]
    point += [f"{latex(Symbol(g))} = {latex(f)}" for g, f in refutation.instances.items()]
    value = (
        markdown.code(refutation.enclosure)
        if refutation.value is None
        else markdown.maths(refutation.value)
    )
    where = f"At {', '.join(map(markdown.maths, point))}, the" if point else "The"
    return f"{where} {'value' if right is ZERO else 'difference'} is {value}."
