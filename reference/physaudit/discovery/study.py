"""A recorded motion, split into the rows that a search sees and the rows that judge its answer."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from physaudit.checks.averaging import Motion
from physaudit.checks.holdout import halves, is_short
from physaudit.checks.motion import check_motion
from physaudit.checks.spread import rms
from physaudit.checks.verdict import Verdict
from physaudit.discovery.balancing import SLIGHT, TRACEABLE
from physaudit.discovery.criteria import EXACT, Balance, Hamiltonian, Lagrangian
from physaudit.discovery.hunt import FEWEST_ROWS, HOPELESS, Finding, Hunt, Judge, held_out
from physaudit.discovery.legendre import hamiltonian_of
from physaudit.discovery.results import Law
from physaudit.discovery.stating import degree, stated
from physaudit.discovery.windows import Windows
from physaudit.formula.tree import summands, total
from physaudit.recordings.names import VELOCITY_SUFFIX
from physaudit.recordings.recording import Recording

FEW_ROWS = 150
"""Blocks of so few rows are too brief to judge the accelerations of a short motion."""
ONE_WAY = 0.9
"""The mean sign of a rate that never turns, but for noise."""
ERRATIC = 0.4
"""A share of a signal. Noise and random walks exceed it at every degree of smoothing."""


class Study:
    def __init__(self, recording: Recording, hunt: Hunt, paired: bool) -> None:
        """With `paired`, variables that have no velocities are taken to be coordinates."""
        self.recording, self.hunt = recording, hunt
        self.rng = np.random.default_rng(hunt.effort.seed)
        smoothed = recording.smoothed(paired=paired)
        self.motion = Motion.of(smoothed, self.rng, held_out(len(smoothed.run)))
        self._smoothed = smoothed
        detailed = Motion.of(smoothed.finer(), self.rng, held_out(len(smoothed.run)))
        self._searched = detailed.only(~detailed.judged)
        if paired and 2 * FEWEST_ROWS < len(self.motion.run) < FEW_ROWS and is_short(self.motion):
            self._searched, self.motion = halves(smoothed, self.motion, self.rng)
        self.training = self._searched.rows

    @property
    def obstacle(self) -> str | None:
        """Why no search could succeed."""
        if len(self.training) < FEWEST_ROWS:
            return "too few rows in a row have trustworthy derivatives"
        for q, _ in self.training.pairs:
            if np.allclose(self.training.values[q], self.training.values[q][0], 1e-11, 0):
                return f"{q} never moves; choose the coordinates with --coords"
        return None

    @cached_property
    def is_erratic(self) -> bool:
        """Whether each column is mostly noise, or has a rate that depends on the smoothing."""
        rows, rival, smoothed = self.motion.rows, self.motion.rival, self._smoothed
        used = {column for column, _ in smoothed.origins.values()}
        noisy = {z for z in used if smoothed.noise[z] > ERRATIC * smoothed.recorded[z].std()}
        rough = {
            smoothed.origins[z][0]
            for z, rate in rows.rates.items()
            if rms(rival.rates[z] - rate) > ERRATIC * rms(rate)
        }
        integrals = {q for q, v in rows.pairs if v in used}  # smoother than their velocities
        return used - integrals <= noisy | rough

    def windows(self, most: int) -> Windows:
        return Windows.smooth(self._searched, most)

    def judge(self, kind: str) -> Judge:
        declared = bool(self.recording.given_variables)
        check = partial(check_motion, kind=kind, motion=self.motion, whole_state=declared)

        def judge(law: Law) -> Verdict:
            alone = check(law.formula)
            if alone.verdict == "holds" or law.dissipation is None or kind == "conserved":
                return alone
            return check(law.formula, damped=True)

        return judge

    def mechanics(self) -> list[Finding]:
        """The Hamiltonian if there are momenta, and otherwise the Lagrangian."""
        if not self.training.canonical:
            return self._find(Lagrangian, "lagrangian")
        direct = self._find(Hamiltonian, "hamiltonian")
        if direct and direct[0].is_exact:
            return direct
        held = [finding for finding in direct + self._transformed() if finding.holds]
        return sorted(held, key=lambda finding: finding.law.error)[:1] or direct

    def _find(self, balance: Callable[[Windows], Balance], kind: str) -> list[Finding]:
        # A smooth motion deserves patience: some laws fit only once most of their terms are in.
        hopeless = HOPELESS if self.is_erratic else np.inf
        findings = self.hunt.find(lambda n: balance(self.windows(n)), self.judge(kind), hopeless)
        findings = [self._plainest(finding, kind) for finding in findings]
        return [replace(finding, law=self._with_decay(finding)) for finding in findings]

    def _plainest(self, finding: Finding, kind: str) -> Finding:
        """On a motion that does not come back, a force of position can trace noise or friction.

        So there a simpler law wins if it holds, and misses little or little more.
        An exact law has no rival.
        """
        rows, fitter, error = self.training, finding.fitter, finding.law.error
        one_way = all(abs(np.sign(rows.rates[q]).mean()) > ONE_WAY for q, _ in rows.pairs)
        if error < 100 * EXACT or not (one_way or self.motion.cycles < 1):
            return finding
        allowed = min(max(TRACEABLE * error, SLIGHT), HOPELESS)
        for rival in filter(None, (fitter.refit(rival.fit) for rival in finding.front[:-1])):
            fit = fitter.simplified(rival, ())
            plainer = self._rechecked(replace(finding, fit=fit), stated(fitter, fit), kind)
            if plainer.is_exact or (plainer.holds and fit.misfit.error < allowed):
                simpler = [rival for rival in finding.front if rival.size <= round(fit.price)]
                return replace(plainer, front=simpler)
        return finding

    def _transformed(self) -> list[Finding]:
        """The Hamiltonian of the Lagrangian that the coordinates obey."""
        velocities = tuple((q, q + VELOCITY_SUFFIX) for q, _ in self.recording.pairs)
        positions = replace(self.recording, given_pairs=velocities, given_canonical=False)
        lagrangians = [f for f in Study(positions, self.hunt, paired=True).mechanics() if f.holds]
        laws = [(finding, hamiltonian_of(finding, self.training)) for finding in lagrangians]
        return [self._rechecked(finding, law, "hamiltonian") for finding, law in laws]

    def _with_decay(self, finding: Finding) -> Law:
        """Friction too weak to show in the forces still drains the energy.

        It is taken to be viscous: with the dissipation function γT, for the kinetic energy T,
        energy decays at the rate γ.
        """
        law, decay, pairs = finding.law, finding.checked.decay, self.training.pairs
        if law.dissipation is not None or not decay:
            return law
        kinetic = [(sign, term) for sign, term in summands(law.formula) if degree(term, pairs) == 2]
        return replace(law, dissipation=float(f"{decay:.3g}") * total(s * t for s, t in kinetic))

    def energy(self, mechanics: Finding, kind: str) -> Finding:
        """The energy of what `mechanics` found, checked as a law of this kind."""
        law = mechanics.law
        if not self.training.canonical:
            law = stated(mechanics.fitter, mechanics.fit, as_energy=True)
            law = replace(law, dissipation=law.dissipation or mechanics.law.dissipation)
        return self._rechecked(mechanics, law, kind)

    def _rechecked(self, finding: Finding, law: Law, kind: str) -> Finding:
        return replace(finding, law=law, checked=self.judge(kind)(law), front=())
