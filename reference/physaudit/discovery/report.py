"""The review that `discover --report` writes, for every kind of law."""

import os
from pathlib import Path

from physaudit.checks.law_report import misfit_figure
from physaudit.discovery.results import SHOWN_DIGITS, Discovery, Law
from physaudit.formula.printer import text
from physaudit.recordings.recording import Recording
from physaudit.review import markdown as md
from physaudit.review import writing
from physaudit.review.figures import panels, png

SMALLEST_SHOWN = 1e-16
"""An exact fit has no place on a logarithmic axis."""


def write_report(
    discovery: Discovery, recording: Recording, directory: str | os.PathLike[str]
) -> Path:
    """Write README.md, its figures and discovery.json, and return the path of the page."""
    facts = {
        "Reason": discovery.reason,
        "Rows": str(len(recording)),
        "The search ended": discovery.ending,
    }
    blocks = [f"# Search for a law: {discovery.verdict}", md.facts(facts)]
    blocks += [md.facts({"Note": note}) for note in discovery.notes]
    blocks += [md.facts({"Warning": warning}) for warning in discovery.warnings]
    for count, law in enumerate(discovery.laws, 1):
        heading = "Law" if discovery.verdict == "found" else "Unconfirmed law"
        blocks += [f"## {heading} {count}", *_law(law, discovery.name)]

    figures = {}
    if discovery.laws and discovery.traces:
        figures["held-out.png"] = misfit_figure(discovery.traces)
        caption = "The first law on rows that the search never saw, and what it leaves unexplained."
        blocks += ["## Held-out rows", md.image(caption, "held-out.png"), caption]
    if discovery.laws and len(discovery.front) > 1:
        figures["front.png"] = _front_figure(discovery)
        caption = "The most accurate formula of each size that the search met."
        rows = [
            {"size": c.size, "relative error": c.error, "formula": md.code(text(c.formula, 4))}
            for c in discovery.short_front
        ]
        blocks += ["## Accuracy against size", md.image(caption, "front.png"), md.table(rows, 2)]
    document = {"version": 1, **discovery.to_json()}
    files: dict[str, writing.Content] = {"README.md": md.page(*blocks), "discovery.json": document}
    return writing.write_report(directory, {**files, **figures})


def _law(law: Law, name: str) -> list[str]:
    facts = {
        "Relative error": f"{law.error:.2g}",
        "Rayleigh's dissipation function": md.maths(law.dissipation) if law.dissipation else "",
    }
    constants = [
        {
            "constant of": md.code(constant.role),
            "value": constant.value,
            "standard error": f"{constant.uncertainty:.2g}",
            "taken as": constant.rounded or "",
        }
        for constant in law.constants
    ]
    return [
        md.maths_block(law.formula),
        md.code_block(f"{name} = {text(law.formula)}"),
        md.facts(facts),
        md.table(constants, SHOWN_DIGITS) if constants else "",
    ]


def _front_figure(discovery: Discovery) -> bytes:
    figure, [panel] = panels()
    sizes = [candidate.size for candidate in discovery.front]
    errors = [max(candidate.error, SMALLEST_SHOWN) for candidate in discovery.front]
    panel.plot(sizes, errors, "o-", drawstyle="steps-post", label="the best of each size")
    answer = max(discovery.laws[0].error, SMALLEST_SHOWN)
    panel.axhline(answer, color="0.5", linestyle=":", label="the answer")
    panel.set(xlabel="size", ylabel="relative error", yscale="log")
    panel.legend(frameon=False)
    return png(figure)
