"""A recorded motion, split into the rows that a search sees and the rows that judge its answer."""

from dataclasses import replace
from functools import partial

import numpy as np

from physaudit.checks.averaging import Motion
from physaudit.checks.motion import check_motion
from physaudit.discovery.criteria import Hamiltonian, Lagrangian
from physaudit.discovery.hunt import FEWEST_ROWS, Finding, Hunt, Judge, held_out
from physaudit.discovery.stating import stated
from physaudit.discovery.windows import Windows
from physaudit.recordings.recording import Recording

DRAWS = 4
"""Of fresh noise: enough to gauge its size."""


class Study:
    def __init__(self, recording: Recording, hunt: Hunt, paired: bool) -> None:
        """With `paired`, variables that have no velocities are taken to be coordinates."""
        self.recording, self.hunt = recording, hunt
        self.rng = np.random.default_rng(hunt.effort.seed)
        smoothed = recording.smoothed(paired=paired)
        run = recording.run[recording._complete(map(recording.find, smoothed.recorded))]
        self.motion = Motion.of(smoothed, run, held_out(len(run)), self.rng)
        searched = self.motion.only(~self.motion.judged)
        self.training, self._draws = searched.rows, searched.draws[:DRAWS]

    @property
    def obstacle(self) -> str | None:
        """Why no search could succeed."""
        if len(self.training) < FEWEST_ROWS:
            return "too few rows in a row have trustworthy derivatives"
        for q, _ in self.training.pairs:
            if np.allclose(self.training.values[q], self.training.values[q][0], 1e-11, 0):
                return f"{q} never moves; choose the coordinates with --coords"
        return None

    def windows(self, most: int) -> Windows:
        return Windows.smooth(self.training, most, self._draws)

    def judge(self, kind: str) -> Judge:
        declared = bool(self.recording.given_variables)
        return partial(check_motion, kind=kind, motion=self.motion, whole_state=declared)

    def mechanics(self) -> list[Finding]:
        """The Hamiltonian if there are momenta, and otherwise the Lagrangian."""
        if self.training.canonical:
            return self.hunt.find(lambda n: Hamiltonian(self.windows(n)), self.judge("hamiltonian"))
        return self.hunt.find(lambda n: Lagrangian(self.windows(n)), self.judge("lagrangian"))

    def energy(self, mechanics: Finding, kind: str) -> Finding:
        """The energy of what `mechanics` found, checked as a law of this kind."""
        law = stated(mechanics.fitter, mechanics.fit, as_energy=not self.training.canonical)
        return replace(mechanics, law=law, checked=self.judge(kind)(law.formula), front=())
