"""What an audit is about: a source, a claim in it, and the verdicts that a claim can get."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeVar

Test = TypeVar("Test", bound=Callable[..., Any])


class Verdict(StrEnum):
    HOLDS = "holds"
    CONDITIONAL = "conditional"
    FALSE = "false"
    NOT_CHECKABLE = "not-checkable"
    NOT_RUN = "not-run"


HOLDS, CONDITIONAL, FALSE, NOT_CHECKABLE, NOT_RUN = Verdict

MEANINGS = {
    HOLDS: "established as stated",
    CONDITIONAL: "established under natural conditions that the source leaves out, "
    "with a counterexample outside them",
    FALSE: "contradicted by a counterexample, a proof or a statistical bound",
    NOT_CHECKABLE: "opinion, history, or resting on material that is not at hand",
    NOT_RUN: "not checked in this run",
}


@dataclass(frozen=True)
class Source:
    """A publication under audit. `reference` and `caveat` are Markdown, shown in the index."""

    name: str
    reference: str
    caveat: str = ""

    def states(self, place: str) -> "Citation":
        """Cite something that the source says, as in `states("Eq. 8")`."""
        return Citation(self, place, stated=True)

    def prompts(self, place: str) -> "Citation":
        """Cite a question that the source raises but takes no stand on."""
        return Citation(self, place, stated=False)


@dataclass(frozen=True)
class Citation:
    source: Source
    place: str
    stated: bool

    def __str__(self) -> str:
        cited = f"{self.source.name}, {self.place}"
        return cited if self.stated else f"not a statement of the source; it arises from {cited}"


@dataclass(frozen=True)
class Claim:
    id: str
    citation: Citation
    statement: str
    expect: Verdict
    headline: str = ""
    long: bool = False


def claim(
    id: str,
    citation: Citation,
    statement: str,
    *,
    expect: Verdict,
    headline: str = "",
    long: bool = False,
) -> Callable[[Test], Test]:
    """Make a test, which takes the `evidence` fixture, the audit of one claim.

    The test is green when its evidence establishes the expected verdict. `statement` is the claim
    in your own words, in Markdown. A `headline` is the finding in one line, for the index. A
    `long` claim is checked only with --full, and has a review of its own.
    """
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", id):
        raise ValueError(f"a claim's id is lower-case words and hyphens, not {id!r}")

    def attach(test: Test) -> Test:
        test.claim = Claim(id, citation, statement, expect, headline, long)  # type: ignore[attr-defined]
        return test

    return attach


def claim_of(test: object) -> Claim | None:
    found = getattr(test, "claim", None)
    return found if isinstance(found, Claim) else None
