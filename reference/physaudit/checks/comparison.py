"""Vetted fitnesses side by side, for the terminal and as a Markdown report."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from physaudit.checks.probes import PROBES, Witness, shown
from physaudit.checks.sensitivities import SENSITIVITIES
from physaudit.checks.vetting import Vetting, vet
from physaudit.fitness.definitions import FITNESSES
from physaudit.review import markdown
from physaudit.review.writing import write_report

VERSION = 1

_DEPENDS = {True: "yes", False: "no", None: "not tried"}


@dataclass(frozen=True)
class Comparison:
    """Some fitnesses under the same probes."""

    vettings: tuple[Vetting, ...]

    def to_json(self) -> dict[str, Any]:
        return {"fitnesses": [vetting.to_json() for vetting in self.vettings]}

    def __str__(self) -> str:
        from tabulate import tabulate

        rows = [
            (v.fitness, v.kind, ", ".join(f.probe for f in v.findings) or "none: it is sound")
            for v in self.vettings
        ]
        return tabulate(rows, headers=["fitness", "seeks", "findings"])

    def write(self, folder: str | os.PathLike[str]) -> Path:
        """Write README.md and vetting.json into a folder."""
        page = markdown.page("# Fitnesses under the probes", self.markdown())
        document = {"version": VERSION, **self.to_json()}
        return write_report(folder, {"README.md": page, "vetting.json": document})

    def markdown(self) -> str:
        """The tables and every witness, under second-level headings."""
        return markdown.page(
            "## Findings",
            "A cell counts the systems on which the probe has a witness. A fitness with none is"
            " called sound, which is evidence and not proof.",
            markdown.table(list(map(_findings, self.vettings))),
            markdown.facts({probe: meaning for probe, (_, meaning) in PROBES.items()}),
            "## Sensitivities",
            "These have no bearing on soundness. They are tried where the law scores best.",
            markdown.table(list(map(_sensitivities, self.vettings))),
            markdown.facts({p: f"no means that {fact}" for p, (_, fact) in SENSITIVITIES.items()}),
            *map(_section, self.vettings),
        ).rstrip()


def compare_built_in(seed: int = 0, progress: Callable[[str], None] | None = None) -> Comparison:
    """Every built-in fitness, each vetted for the kind of law that it seeks."""
    return Comparison(tuple(vet(name, seed=seed, progress=progress) for name in FITNESSES))


def _findings(vetting: Vetting) -> dict[str, str]:
    counts = {f.probe: f"{len(f.witnesses)} of {len(vetting.systems)}" for f in vetting.findings}
    return {
        "fitness": vetting.fitness,
        "seeks": vetting.kind,
        "sound": "yes" if vetting.sound else "no",
        **{probe: counts.get(probe, "-") for probe in PROBES},
    }


def _sensitivities(vetting: Vetting) -> dict[str, str]:
    depends = {note.probe: note.depends for note in vetting.information}
    return {"fitness": vetting.fitness} | {p: _DEPENDS[depends.get(p)] for p in SENSITIVITIES}


def _section(vetting: Vetting) -> str:
    better = "Lower" if vetting.lower_is_better else "Higher"
    blocks = [
        f"## {markdown.escape(vetting.fitness)}",
        f"{better} is better. Tried on {', '.join(vetting.systems)}.",
    ]
    for finding in vetting.findings:
        blocks += [f"### {finding.probe}", markdown.table(list(map(_row, finding.witnesses)))]
    effects = {note.probe: note.detail for note in vetting.information if note.depends}
    if effects:
        blocks += ["### For information", markdown.facts(effects)]
    return markdown.page(*blocks).rstrip()


def _row(witness: Witness) -> dict[str, str]:
    return {
        "system": witness.system,
        "formula": markdown.code(witness.formula),
        "its score": shown(witness.score),
        "the law's": shown(witness.law_score),
        "why it is a witness": witness.reason,
    }
