"""One law of motion after another, from the search on some rows to the check on the others."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from physaudit.checks.verdict import TOLERANCE, Verdict
from physaudit.discovery.assembly import Assembly
from physaudit.discovery.balancing import Fit, Fitted, Fitter
from physaudit.discovery.criteria import EXACT, Balance
from physaudit.discovery.results import Law
from physaudit.discovery.search import PROGRESS, Effort, Outcome, search
from physaudit.discovery.stating import stated
from physaudit.formula.tree import Formula

FEWEST_ROWS = 12
SEARCHED, MEASURED = 160, 4000
"""A search sees at most this many windows, and the constants of its answer that many."""
HOPELESS = 0.6
"""The founders alone approximate a smooth law to a smaller relative error than this."""
RETRIES = 3
"""Further starts after an answer that fails its check. One that holds above the noise gets one."""
SIMILAR = 5
"""True laws of one recording have errors within this factor of each other."""

Judge = Callable[[Law], Verdict]


def held_out(count: int) -> NDArray[np.bool_]:
    """The second and the fifth of six blocks. Single rows would be too like their neighbours."""
    return np.asarray(np.arange(count) * 6 // count % 3 == 1)


@dataclass(frozen=True)
class Finding:
    """The best law of a search, and the verdict of the held-out rows on it."""

    law: Law
    checked: Verdict
    fit: Fit
    fitter: Fitter
    front: Sequence[Fitted]

    @property
    def holds(self) -> bool:
        return self.checked.verdict == "holds"

    @property
    def fails(self) -> bool:
        return self.checked.verdict == "fails"

    @property
    def is_close(self) -> bool:
        """Whether it is worth showing, even if it does not hold."""
        error = self.checked.error
        unseen = error.estimate if error and np.isfinite(error.high) else 0
        return self.holds or max(self.law.error, unseen) < HOPELESS / 2

    @property
    def is_exact(self) -> bool:
        """Whether noise can account for all that it misses."""
        return self.holds and self.checked.error is not None and self.checked.error.low == 0


def credible(findings: list[Finding], is_brief: Callable[[Finding], bool]) -> list[Finding]:
    """The findings up to the first long one. If that is the very first, it is left unconfirmed."""
    if brief := list(takewhile(is_brief, findings)):
        return brief
    if not (findings and findings[0].holds):
        return findings[:1]
    checked = findings[0].checked
    reason = f"{checked.reason}, but so long a formula may only trace the path"
    return [replace(findings[0], checked=replace(checked, verdict="undecided", reason=reason))]


class Hunt:
    """Runs the searches that one answer needs, within one time limit."""

    def __init__(self, effort: Effort) -> None:
        self.effort, self.deadline = effort, time.time() + effort.time_limit
        self.ending = "budget"

    @property
    def is_cut_short(self) -> bool:
        return self.ending in ("time limit", "interrupted")

    def find(
        self,
        balance: Callable[[int], Balance],
        judge: Judge,
        hopeless: float = HOPELESS,
        retry: bool = True,
    ) -> list[Finding]:
        """The best law, unless none is even close. `balance` is told how many windows to use."""
        if self.is_cut_short:
            return []
        criterion, fitter = Assembly(balance(SEARCHED), hopeless), Fitter(balance(MEASURED))

        def concluded(outcome: Outcome[Fitted]) -> list[Finding]:
            try:
                return conclusion(outcome)
            except KeyboardInterrupt:  # the first Ctrl-C stops searching, but keeps the answer
                self.ending = "interrupted"
                return conclusion(outcome)

        def conclusion(outcome: Outcome[Fitted]) -> list[Finding]:
            refits = (fitter.refit(candidate.fit) for candidate in reversed(outcome.front))
            fit = next(filter(None, refits), None)
            fit = fit and fitter.simplified(fit, (rival.fit for rival in outcome.front))
            if fit is None or fit.misfit.error > min(hopeless, HOPELESS):
                return []
            fit = fitter.tuned(fit)
            law = stated(fitter, fit)
            simpler = [rival for rival in outcome.front if rival.size < round(fit.price)]
            front = [*simpler, replace(fit.candidate(), formula=law.formula)]
            return [Finding(law, judge(law), fit, fitter, front)]

        first = self._search(criterion, self.effort.restarts or 1, 0)
        findings = concluded(first)
        if not first.best or first.best.error > hopeless or self.is_cut_short:
            return findings
        holds = any(finding.holds for finding in findings)
        if first.ending == "noise floor" or any(finding.is_exact for finding in findings):
            self.ending = "noise floor"
        elif retry and self.effort.restarts is None:
            second = self._search(criterion, 1 if holds else RETRIES, 1)
            if second.best and second.best.length < first.best.length - PROGRESS:
                return [new for new in concluded(second) if new.holds or not holds] or findings
        return findings

    def independent(
        self,
        balance: Callable[[list[Formula], int], Balance],
        judge: Judge,
        most: int,
        ceiling: float | None = None,
    ) -> list[Finding]:
        """Laws that hold, each independent of those before it, with errors below a ceiling.

        If no ceiling is given, the first law sets one, and is returned even if it does not hold.
        """
        found: list[Finding] = []
        while len(found) < most:
            known, ending = (
                partial(balance, [finding.law.formula for finding in found]),
                self.ending,
            )
            if ceiling is None:
                found = self.find(known, judge, HOPELESS / 2)
                if not (found and found[0].holds):
                    break
                ceiling = SIMILAR * found[0].law.error + EXACT
                continue
            further = self.find(known, judge, max(ceiling, TOLERANCE), retry=False)
            if not (further and further[0].holds and further[0].law.error < ceiling):
                self.ending = self.ending if self.is_cut_short else ending
                break
            found += further
        return found

    def _search(self, criterion: Assembly, restarts: int, attempt: int) -> Outcome[Fitted]:
        left, seed = max(self.deadline - time.time(), 0), 2 * self.effort.seed + attempt
        effort = replace(self.effort, time_limit=left, restarts=restarts, seed=seed)
        outcome = search(criterion, effort)
        self.ending = outcome.ending
        return outcome
