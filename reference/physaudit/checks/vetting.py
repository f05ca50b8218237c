"""Is a fitness sound? Probes it on systems whose laws are known, by its behaviour alone."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from physaudit.checks.beds import SYSTEMS, TARGET, bed
from physaudit.checks.contest import Contest, Subject, contests
from physaudit.checks.probes import PROBES, Witness
from physaudit.checks.sensitivities import SENSITIVITIES, suited_to
from physaudit.checks.user_function import UserFunction, call_function, describe, load_function
from physaudit.errors import InputError
from physaudit.fitness.definitions import Fitness, named
from physaudit.fitness.scoring import score
from physaudit.formula.tree import Formula
from physaudit.mechanics import catalogue
from physaudit.mechanics.trajectory import Trajectory


@dataclass(frozen=True)
class Finding:
    """A fault, with a witness on each system that shows it."""

    probe: str
    meaning: str
    witnesses: tuple[Witness, ...]

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "witnesses": [witness.to_json() for witness in self.witnesses]}


@dataclass(frozen=True)
class Information:
    """Whether the fitness depends on something besides the formula."""

    probe: str
    depends: bool | None
    """None if the law leads on no system, so that there is nothing to disturb."""
    detail: str


@dataclass(frozen=True)
class Vetting:
    """What the probes found."""

    fitness: str
    kind: str
    lower_is_better: bool
    systems: tuple[str, ...]
    findings: tuple[Finding, ...]
    information: tuple[Information, ...]

    @property
    def sound(self) -> bool:
        """No probe found a witness. That is evidence, not proof."""
        return not self.findings

    def to_json(self) -> dict[str, Any]:
        return {
            **vars(self),
            "sound": self.sound,
            "findings": [finding.to_json() for finding in self.findings],
            "information": list(map(asdict, self.information)),
        }

    def __str__(self) -> str:
        lines = [
            f"{self.fitness} is {'sound' if self.sound else 'not sound'} for {self.kind} laws",
            f"  {'lower' if self.lower_is_better else 'higher'} is better;"
            f" tried on {', '.join(self.systems)}",
        ]
        for finding in self.findings:
            lines += ["", f"{finding.probe}: {finding.meaning}"]
            lines += [f"  {witness}" for witness in finding.witnesses]
        lines += ["", "for information"]
        lines += [f"  {note.probe}: {note.detail}" for note in self.information]
        return "\n".join(lines)


def vet(
    fitness: str | Fitness | UserFunction,
    kind: str | None = None,
    *,
    lower_is_better: bool = False,
    systems: Sequence[str] = (),
    seed: int = 0,
    progress: Callable[[str], None] | None = None,
) -> Vetting:
    """Probe a built-in fitness, a `path.py:function`, or a function.

    `kind` is the kind of law that the fitness should find; a built-in one knows its own.
    `systems` limits the probes to some of the usual systems.
    """
    if isinstance(fitness, str) and not (":" in fitness or fitness.endswith(".py")):
        fitness = named(fitness)
    if isinstance(fitness, Fitness):
        name, kind = fitness.name, _known(kind or fitness.seeks)
        subject = _built_in(fitness, kind, lower_is_better)
    else:
        name, function, kind = describe(fitness), load_function(fitness), _known(kind)
        subject = Subject(
            lambda f, rows: call_function(function, f, rows.values, rows.rates, rows.pairs),
            lower_is_better,
        )

    systems = _chosen(systems, kind)
    trials = [contests(subject, bed(kind, system, seed), seed) for system in systems]
    findings = []
    for probe, (attempt, meaning) in PROBES.items():
        if progress:
            progress(f"{name}: trying {probe}")
        if witnesses := tuple(filter(None, map(attempt, trials))):
            findings.append(Finding(probe, meaning, witnesses))
    information = _information(trials, kind)
    return Vetting(name, kind, subject.lower_is_better, systems, tuple(findings), information)


def _known(kind: str | None) -> str:
    if kind is None or kind not in SYSTEMS:
        raise InputError(f"say with --as what the fitness should find: {', '.join(SYSTEMS)}")
    return kind


def _chosen(systems: Sequence[str], kind: str) -> tuple[str, ...]:
    given = [systems] if isinstance(systems, str) else systems
    names = tuple(dict.fromkeys(catalogue.system(name).name for name in given))
    if unsuited := [name for name in names if name not in SYSTEMS[kind]]:
        raise InputError(f"{kind} laws are tried on {', '.join(SYSTEMS[kind])}, not {unsuited[0]}")
    return names or SYSTEMS[kind]


def _built_in(fitness: Fitness, kind: str, lower_is_better: bool) -> Subject:
    if (kind == "explicit") != (fitness.seeks == "explicit"):
        raise InputError(f"{fitness.name} cannot score {kind} laws: use --as {fitness.seeks}")
    if lower_is_better and not fitness.lower_is_better:
        raise InputError(f"for {fitness.name} higher is better: leave out --lower-is-better")

    def value(formula: Formula, rows: Trajectory) -> float:
        result = score(fitness, formula, rows, target=TARGET if kind == "explicit" else None).value
        return math.nan if result is None else result

    return Subject(value, fitness.lower_is_better)


def _information(trials: Sequence[Sequence[Contest]], kind: str) -> tuple[Information, ...]:
    """Each probe runs where the law leads, and stops at the first system that shows an effect."""
    leading = (next((c for c in trial if c.law_leads and not c.flat), None) for trial in trials)
    fair = list(filter(None, leading))

    def ask(probe: str) -> Information:
        attempt, unaffected = SENSITIVITIES[probe]
        if not fair:
            return Information(probe, None, "not tried, since the law leads on no system")
        for contest in fair:
            if effect := attempt(contest):
                return Information(probe, True, f"{contest.bed.system.name}: {effect}")
        return Information(probe, False, unaffected)

    return tuple(map(ask, suited_to(kind)))
