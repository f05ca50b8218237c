"""The review that `check --report` writes."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from physaudit.checks.ruling import Ruling
from physaudit.checks.verdict import SIGMAS, Trace, Verdict
from physaudit.errors import InputError
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import Formula, Symbol, symbols
from physaudit.mechanics.simulation import simulate
from physaudit.mechanics.system import TIME, System
from physaudit.review import markdown as md
from physaudit.review.figures import panels, png
from physaudit.review.writing import write_report

Folder = str | os.PathLike[str]

MOST_POINTS = 3000
BREAK = 0.1
"""No line is drawn across a gap of this share of the axis."""

METHOD = (
    "The model error is the part of the misfit that noise does not explain, as a share of how much"
    f" the law's own terms vary. Its interval spans {SIGMAS:g} standard deviations each way. A law"
    " fails if the whole interval is beyond the tolerance. It holds if the interval reaches"
    " within the tolerance, and its top plus half of its bottom is at most twice the tolerance."
    " Otherwise it is undecided."
)


def review_recording(folder: Folder, result: Verdict, claim: str, source: str) -> Path:
    facts = {"Recording": source, **{k.capitalize(): v for k, v in result.details.items()}}
    blocks = _opening(result, result.formula, claim, facts)
    figures = {}
    if result.traces:
        figures["misfit.png"] = misfit_figure(result.traces)
        caption = "Left: the two sides of each equation. Right: their difference, and the noise."
        blocks += ["## Evidence", md.image(caption, "misfit.png"), caption, "## Method", METHOD]
    return _write(folder, result, blocks, figures)


def review_equations(
    folder: Folder, result: Ruling, formula: Formula, claim: str, system: System
) -> Path:
    facts = {"System": system.name, "Wherever": " and ".join(result.conditions)}
    blocks = _opening(result, formula, claim, facts)
    rates = [{"variable": Symbol(z), "rate of change": rate} for z, rate in system.rates.items()]
    blocks += ["## Equations", md.table(rates)]
    figures = {}
    if figure := _orbit_figure(formula, system):
        figures["orbit.png"] = figure
        caption = "One simulated motion, for illustration. The verdict does not rest on it."
        blocks += [md.image(caption, "orbit.png"), caption]
    return _write(folder, result, blocks, figures)


def _opening(
    result: Verdict | Ruling, formula: Formula, claim: str, facts: dict[str, str]
) -> list[str]:
    return [
        f"# {md.escape(claim)}: {result.verdict}",
        md.maths_block(formula),
        md.facts({"Reason": result.reason, **facts}),
        *(md.facts({"Note": note}) for note in result.notes),
    ]


def _write(
    folder: Folder, result: Verdict | Ruling, blocks: list[str], figures: dict[str, bytes]
) -> Path:
    document = {"version": 1, **result.to_json()}
    return write_report(
        folder, {"README.md": md.page(*blocks), "verdict.json": document, **figures}
    )


def misfit_figure(traces: Sequence[Trace]) -> bytes:
    figure, axes = panels(2, len(traces))
    for trace, sides, misfit in zip(traces, axes[::2], axes[1::2], strict=True):
        shown = np.argsort(trace.abscissa)[:: 1 + len(trace.abscissa) // MOST_POINTS]
        x, measured, expected = trace.abscissa[shown], trace.measured[shown], trace.expected[shown]
        breaks = np.flatnonzero(np.diff(x) > np.ptp(x) * BREAK) + 1
        line = (np.insert(z, breaks, np.nan) for z in (x, expected))
        lines = sides.plot(x, measured, ".", markersize=4) + sides.plot(*line, linewidth=1)
        names = [trace.measured_name, trace.expected_name]
        sides.legend(lines, names, ncols=2, frameon=False, loc="lower left", bbox_to_anchor=(0, 1))
        misfit.axhspan(-2 * trace.noise, 2 * trace.noise, color="0.88")
        misfit.plot(x, measured - expected, ".", markersize=4)
        misfit.set_title("difference; the band is twice the noise", fontsize="medium")
        for panel in (sides, misfit):
            panel.set_xlabel(trace.against)
    return png(figure)


def _orbit_figure(formula: Formula, system: System) -> bytes | None:
    """None unless the system has values for its parameters and a start."""
    try:
        orbit = simulate(system)
    except InputError:
        return None
    known = {TIME: orbit.time, **system.defaults, **orbit.values}
    plotted = set(symbols(formula)) <= set(known)
    figure, axes = panels(1 + plotted)
    lines = [axes[0].plot(orbit.time, z, linewidth=1)[0] for z in orbit.values.values()]
    axes[0].legend(lines, list(orbit.values), loc="upper right")
    axes[0].set(xlabel="time", title="the motion")
    if plotted:
        value = evaluate_floats(formula, known)
        axes[1].plot(orbit.time, value - value[0], linewidth=1)
        axes[1].set(xlabel="time", title="change in the formula")
    return png(figure)
