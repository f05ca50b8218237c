"""What `conform` returns: as text, as JSON and as a Markdown report."""

import os
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from physaudit.errors import InputError
from physaudit.review.markdown import bullets, code, code_block, escape, facts, page

_LISTED = 12
"""Failing cases that a report names for one finding."""


@dataclass(frozen=True)
class Finding:
    """One way in which the implementation is wrong."""

    id: str
    words: str
    """They complete the sentence "This ..."."""
    cases: tuple[str, ...]
    evidence: tuple[str, ...]
    """Lines that show the smallest failing case."""
    smallest: dict[str, Any] | None = None
    """That case as a request of the protocol."""
    known: bool = False

    @property
    def diagnosis(self) -> str:
        return f"This {self.words}."

    def __str__(self) -> str:
        label = f"{self.id}: {len(self.cases)} failing{', known' * self.known}"
        return "\n    ".join([f"{self.diagnosis} [{label}]", *self.evidence])


@dataclass(frozen=True)
class Conformance:
    """The verdict on an implementation. It is true in an `if` when the implementation conforms."""

    fitness: str
    implementation: str
    checked: int
    planned: int
    """More than `checked` if the run gave up on an implementation that kept failing to answer."""
    method: str
    findings: tuple[Finding, ...]
    reading: str | None = None
    """How it settles what the source leaves open."""
    warnings: tuple[str, ...] = ()

    @property
    def conforms(self) -> bool:
        return self.checked == self.planned and all(finding.known for finding in self.findings)

    @property
    def diagnoses(self) -> list[str]:
        """One sentence for each finding that is not a known failure."""
        return [finding.diagnosis for finding in self.findings if not finding.known]

    def __bool__(self) -> bool:
        return self.conforms

    def assert_conforms(self) -> None:
        """For a test suite: fail with the whole diagnosis."""
        __tracebackhide__ = True
        if not self.conforms:
            raise AssertionError(str(self))

    def excusing(self, known: Collection[str]) -> "Conformance":
        """The verdict when these findings and cases are known to fail. Stale entries warn."""
        findings = tuple(
            replace(f, known=f.id in known or set(f.cases) <= set(known)) for f in self.findings
        )
        failing = {id for finding in findings for id in (finding.id, *finding.cases)}
        # One file may serve several fitnesses, and a run that stopped early proves nothing stale.
        ours = (id for id in known if id.rpartition("/")[0] in ("", self.fitness))
        stale = [id for id in ours if id not in failing and self.checked == self.planned]
        notes = (f"the known failure {id!r} is stale: it does not fail" for id in stale)
        return replace(self, findings=findings, warnings=(*self.warnings, *notes))

    @property
    def _verdict(self) -> str:
        if not self.conforms:
            return f"does not conform to {self.fitness}"
        return f"conforms to {self.fitness}" + ", apart from known failures" * bool(self.findings)

    @property
    def _tally(self) -> str:
        failed = len({case for finding in self.findings for case in finding.cases})
        if self.checked < self.planned:
            return (
                f"gave up after {self.checked} of {self.planned} checks, of which {failed} failed"
            )
        return f"{self.checked - failed} of {self.checked} checks passed: {self.method}"

    def __str__(self) -> str:
        lines = [f"{self.implementation} {self._verdict}", self._tally]
        lines += [f"reading: {self.reading}"] if self.reading else []
        return "\n  ".join([*lines, *map(str, self.findings)])

    def to_json(self) -> dict[str, Any]:
        return {"conforms": self.conforms, "diagnoses": self.diagnoses, **asdict(self)}

    def to_markdown(self) -> str:
        summary = {"Checks": self._tally, "Reading taken": self.reading or ""}
        return page(
            f"# {code(self.implementation)} {self._verdict}",
            facts(summary),
            bullets(f"**Warning:** {escape(warning)}" for warning in self.warnings),
            *(block for finding in self.findings for block in _section(finding)),
        )


def _section(finding: Finding) -> Sequence[str]:
    listed = ", ".join(map(code, finding.cases[:_LISTED]))
    more = len(finding.cases) - _LISTED
    return [
        f"## {code(finding.id)}{' (known failure)' * finding.known}",
        escape(finding.diagnosis),
        code_block("\n".join(finding.evidence)),
        f"Failing: {listed}{f' and {more} more' * (more > 0)}.",
    ]


def read_known_failures(path: str | os.PathLike[str]) -> list[str]:
    """One id a line, of a finding or of a case. `#` starts a comment."""
    try:
        lines = Path(path).read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"cannot read the known failures in {path}: {error}") from None
    return [entry for line in lines if (entry := line.partition("#")[0].strip())]
