"""A verdict that rests on the prover's answer."""

from dataclasses import dataclass
from typing import Any

from physaudit.proof.outcomes import Outcome, Proved, Refuted


@dataclass(frozen=True)
class Ruling:
    verdict: str
    reason: str
    """What was proved, or the witness, or why there is neither."""
    outcome: Outcome
    notes: tuple[str, ...] = ()

    @property
    def conditions(self) -> tuple[str, ...]:
        """Where the proof applies."""
        return tuple(map(str, self.outcome.conditions)) if isinstance(self.outcome, Proved) else ()

    @property
    def witness(self) -> Refuted | None:
        return self.outcome if isinstance(self.outcome, Refuted) else None

    def __str__(self) -> str:
        lines = [f"{self.verdict}: {self.reason}"]
        lines += [f"wherever {' and '.join(self.conditions)}"] if self.conditions else []
        return "\n".join(lines + [f"note: {note}" for note in self.notes])

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "reason": self.reason,
            "conditions": list(self.conditions),
            "witness": self.witness and self.witness.to_json(),
            "notes": list(self.notes),
        }
