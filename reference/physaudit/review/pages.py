"""The review as files: an index, a page for each topic, figures, and claims.json."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from physaudit.review.claims import (
    CONDITIONAL,
    FALSE,
    HOLDS,
    MEANINGS,
    NOT_CHECKABLE,
    NOT_RUN,
    Verdict,
)
from physaudit.review.evidence import Argument, Evidence
from physaudit.review.markdown import Markdown, bullets, code, facts, page, table
from physaudit.review.writing import Content

CLAIMS_VERSION = 1
MOST_LINKS = 5
"""A longer list of links is folded away, so that the index fits on one screen."""

_HEADINGS = {
    FALSE: "What is wrong",
    CONDITIONAL: "What needs conditions",
    HOLDS: "What stands",
    NOT_CHECKABLE: "What cannot be checked",
    NOT_RUN: "What was not run",
}


@dataclass
class Entry:
    """One claim's outcome. `excuse` says why a claim is `not-run`."""

    evidence: Evidence
    verdict: Verdict
    command: str
    excuse: str = ""


@dataclass
class Topic:
    """One audit module. Its docstring gives the title and the introduction."""

    name: str
    title: str
    introduction: str
    entries: list[Entry] = field(default_factory=list)


def review_files(
    topics: Sequence[Topic], shortfall: str = "", footnote: str = ""
) -> dict[str, Content]:
    """Every file of a review. `shortfall` says why it is not the whole review, if it is not."""
    files: dict[str, Content] = {"README.md": _index(topics, shortfall, footnote)}
    for topic in topics:
        files[f"{topic.name}.md"] = _topic_page(topic)
        for entry in topic.entries:
            files |= entry.evidence.figures if entry.verdict != NOT_RUN else {}
    claims = [_record(topic, entry) for topic in topics for entry in topic.entries]
    files["claims.json"] = {"version": CLAIMS_VERSION, "complete": not shortfall, "claims": claims}
    return files


def _record(topic: Topic, entry: Entry) -> dict[str, Any]:
    claim, ran = entry.evidence.claim, entry.verdict != NOT_RUN
    return {
        "id": claim.id,
        "verdict": entry.verdict,
        "statement": claim.statement,
        "source": claim.citation.source.name,
        "place": claim.citation.place,
        "stated_by_source": claim.citation.stated,
        "conditions": entry.evidence.conditions if ran else [],
        "evidence": entry.evidence.kinds if ran else [],
        "reason": entry.excuse or entry.evidence.obstacle or None,
        "page": f"{topic.name}.md#{claim.id}",
        "command": entry.command,
    }


def _index(topics: Sequence[Topic], shortfall: str, footnote: str) -> str:
    placed = [(topic, entry) for topic in topics for entry in topic.entries]
    sources = list(dict.fromkeys(entry.evidence.claim.citation.source for _, entry in placed))
    stated = [(topic, entry) for topic, entry in placed if entry.evidence.claim.citation.stated]
    ours = [(topic, entry) for topic, entry in placed if not entry.evidence.claim.citation.stated]
    sections = [
        page(f"## {heading} ({len(found)})", _summary(found)).strip()
        for verdict, heading in _HEADINGS.items()
        if (found := [(topic, entry) for topic, entry in stated if entry.verdict == verdict])
    ]
    used = [verdict for verdict in Verdict if any(e.verdict == verdict for _, e in placed)]
    counts = [
        {"Topic": Markdown(f"[{topic.title}]({topic.name}.md)")}
        | {verdict: sum(e.verdict == verdict for e in topic.entries) for verdict in used}
        for topic in topics
    ]
    return page(
        f"# Review of {' and '.join(source.name for source in sources)}",
        f"> **Not the whole review:** {shortfall}" if shortfall else "",
        *sections,
        f"## Questions beyond what the sources state ({len(ours)})" if ours else "",
        _summary(ours),
        "## Topics",
        table(counts),
        bullets(f"{code(verdict)}: {MEANINGS[verdict]}." for verdict in used),
        "Each proof is exact, and is also tried in floating point. Each witness is exact or "
        "certified by ball arithmetic. A computation checks the cases that it names, no more.",
        footnote,
        "## Sources",
        bullets(f"{source.reference} {source.caveat}".strip() for source in sources),
    )


def _summary(placed: Sequence[tuple[Topic, Entry]]) -> str:
    """A line for each headline, and links to the other claims."""
    lines, rest = [], []
    for topic, entry in placed:
        claim = entry.evidence.claim
        link = f"[{claim.id}]({topic.name}.md#{claim.id})"
        if claim.headline and entry.verdict != NOT_RUN:
            lines.append(f"{claim.headline} ({link})")
        else:
            rest.append(link)
    listed = ", ".join(rest)
    if len(rest) > MOST_LINKS:
        summary = f"{len(rest)} {'more' if lines else 'claims'}"
        listed = f"<details><summary>{summary}</summary>\n\n{listed}\n\n</details>"
    elif rest and lines:
        listed = f"Also: {listed}."
    return page(bullets(lines), listed).strip()


def _topic_page(topic: Topic) -> str:
    overview = [
        {
            "Claim": Markdown(f"[{claim.id}](#{claim.id})"),
            "Where": claim.citation.place if claim.citation.stated else "not stated by the source",
            "Verdict": entry.verdict,
        }
        for entry in topic.entries
        for claim in [entry.evidence.claim]
    ]
    sections = [block for entry in topic.entries for block in _section(entry)]
    return page(
        f"# {topic.title}", "[Index](README.md)", topic.introduction, table(overview), *sections
    )


def _section(entry: Entry) -> list[str]:
    evidence, claim, ran = entry.evidence, entry.evidence.claim, entry.verdict != NOT_RUN
    head = [
        f"## {claim.id}",
        f"> {claim.statement}",
        facts(
            {
                "Source": str(claim.citation),
                "Verdict": Markdown(f"**{entry.verdict}**"),
                "Conditions": Markdown(" ".join(evidence.conditions) if ran else ""),
                "Reason": Markdown(entry.excuse or evidence.obstacle),
                "Evidence": ", ".join(evidence.kinds) if ran else "",
                "Rerun": code(entry.command),
            }
        ),
    ]
    if not ran:
        return head
    conditional = entry.verdict == CONDITIONAL
    return [
        *head,
        *_argument("Under these conditions" if conditional else "In favour", evidence.in_favour),
        *_argument("Outside them" if conditional else "Against", evidence.against),
        *_argument("Besides", evidence.besides),
        *evidence.exhibits,
    ]


def _argument(heading: str, argument: Argument) -> list[str]:
    """Findings are paragraphs: GitHub does not render displayed maths inside a list."""
    blocks = [block for finding in argument.findings for block in (finding.text, *finding.details)]
    return [f"### {heading}", *blocks] if blocks else []
