"""Is a formula a conserved quantity, a Hamiltonian or a Lagrangian of a recorded motion?"""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from physaudit.checks.averaging import Motion
from physaudit.checks.balances import Balance, balances, residuals, with_rates
from physaudit.checks.friction import SLOWEST_LOSS, cycle, with_slow_friction
from physaudit.checks.geometry import is_geometric
from physaudit.checks.scatter import structure
from physaudit.checks.spread import Labels, group_means, rms
from physaudit.checks.verdict import MARGIN, TOLERANCE, Interval, Trace, Verdict, judged, percent
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import Formula, summands, symbols, total
from physaudit.mechanics.system import energy
from physaudit.mechanics.trajectory import Array

FEWEST_WINDOWS = 4
ZOOMS, CLOSE_ROWS = (4, 1e6), 10_000
"""A law is also looked at in windows this much narrower, down to single rows, on so many rows."""
SLOW_NOISE = 30
"""Noise that lingers for tens of rows is this many times what its row-to-row part suggests."""

NARROW_MISS = 1.5
"""In tolerances."""
INEXACT = 5
"""An error of more than the tolerance over this is pointed out."""

CLAIMS = {
    "conserved": "it is conserved",
    "hamiltonian": "Hamilton's equations hold",
    "lagrangian": "its Euler-Lagrange equations hold",
}


def check_motion(
    law: Formula,
    kind: str,
    motion: Motion,
    tolerance: float = TOLERANCE,
    whole_state: bool = False,
    damped: bool = False,
) -> Verdict:
    """The verdict on a formula that is not trivial in itself.

    `whole_state` vouches that variables without pairs are a state, and not mere positions. With
    `damped`, the claim is that the law holds together with friction, however strong.
    """
    rows, claim = motion.rows, CLAIMS[kind]
    parts = (
        [] if kind == "conserved" else residuals(law, kind, tuple(rows.rates), rows.pairs).values()
    )
    values = with_rates(rows, {})
    defined = np.all([np.isfinite(evaluate_floats(f, values)) for f in (law, *parts)], axis=0)
    count, undefined = (int(np.sum(motion.judged & mask)) for mask in (defined, ~defined))
    if not count or len((motion := motion.only(defined)).windows) < FEWEST_WINDOWS:
        unknown = Interval(0, np.inf, np.inf)
        result = judged(law, claim, unknown, tolerance, count, undefined)
        few = f"too few rows in a row have trustworthy derivatives to tell whether {claim}"
        return result if undefined else replace(result, reason=few)

    period, core = cycle(motion), _core(law) if kind == "conserved" else law
    fastest = np.inf if damped else SLOWEST_LOSS / period if period else 0
    equations, decay = _equations(core, kind, motion, fastest, tolerance)
    if _error(equations).low <= tolerance:
        motion, equations = _closer(core, kind, motion, equations, fastest, tolerance)
    error = _error(equations)
    result = judged(law, claim, error, tolerance, count, undefined)
    result = replace(result, traces=tuple(_trace(balance, motion) for balance in equations))

    for run, own in _errors_of_runs(equations, motion) if result.verdict != "fails" else ():
        if own.low > MARGIN * tolerance:
            alone = judged(law, claim, own, tolerance, count, 0)
            return replace(
                result, verdict="fails", reason=f"in run {run + 1}, {alone.reason}", error=own
            )
    if error.low > tolerance and _may_be_slow_noise(equations, motion, tolerance):
        why = f"it misses by {error}, but slowly varying noise could account for that"
        return replace(result, verdict="undecided", reason=why)
    steady = kind == "conserved" and result.verdict != "fails" and error.high <= MARGIN * tolerance
    if steady and is_geometric(core, motion, whole_state, equations[0]):
        why = "it is steady, but has no velocity in it: a geometric constraint, not an energy"
        why += "" if rows.pairs else "; if its variables are a whole state, name them with --vars"
        return replace(result, verdict="trivial", reason=why)
    if result.verdict == "holds" and damped:
        result = replace(result, reason=f"{result.reason}, with friction", decay=decay)
    elif result.verdict == "holds" and period:
        decay = _decay_of_energy(law, kind, motion, tolerance) or decay
        loss = f"{decay:.3g} per unit of time, or {percent(-np.expm1(-decay * period))} a cycle"
        slow = replace(result, reason=f"{result.reason}, with slow decay at {loss}", decay=decay)
        result = slow if decay else result
    return replace(result, notes=(*result.notes, *_notes(result, kind, motion)))


def _core(law: Formula) -> Formula:
    """The F of g(F). Either is conserved if the other is, but a flat g would hide F's errors."""
    varying = [part for part in law.args if symbols(part)]
    if len(varying) == 1:
        return _core(varying[0])
    terms = summands(law)
    kept = [sign * term for sign, term in terms if symbols(term)]
    return law if len(kept) == len(terms) else total(kept)  # a large constant would round it away


def _equations(
    law: Formula, kind: str, motion: Motion, fastest: float, tolerance: float
) -> tuple[list[Balance], float]:
    """With slow friction, if that adds up to a noticeable loss; and its rate."""
    plain = balances(law, kind, motion, {})
    damped = [with_slow_friction(b, fastest) if fastest else (b, 0.0) for b in plain]
    decay = max(rate for _, rate in damped)
    if decay * motion.durations.max() < tolerance / MARGIN:
        return plain, 0.0
    return [balance for balance, _ in damped], decay


def _closer(
    law: Formula,
    kind: str,
    motion: Motion,
    usual: list[Balance],
    fastest: float,
    tolerance: float,
) -> tuple[Motion, list[Balance]]:
    """Narrower windows, if they show a clear error that the usual ones average away.

    Measured rates are too rough for that, unless the prediction is itself mostly averaged away.
    """
    first = int(np.argmax(motion.judged))
    for zoom in ZOOMS if kind == "conserved" else ZOOMS[-1:]:
        close = replace(motion[first : first + CLOSE_ROWS], zoom=zoom)
        if len(close.windows) < FEWEST_WINDOWS:
            break
        equations, _ = _equations(law, kind, close, fastest, tolerance)
        telling = [
            b
            for b, wide in zip(equations, usual, strict=True)
            if kind == "conserved" or rms(b.expected) > MARGIN * rms(wide.expected)
        ]
        errors = [own for _, own in _errors_of_runs(telling, close)] + [
            _error([b]) for b in telling
        ]
        if any(error.low > MARGIN * tolerance for error in errors):
            return close, equations
    return motion, usual


def _decay_of_energy(law: Formula, kind: str, motion: Motion, tolerance: float) -> float | None:
    """Friction too weak to show in the forces adds up in the energy."""
    if kind == "conserved":
        return None
    level = energy(law, motion.rows.pairs) if kind == "lagrangian" else law
    return check_motion(level, "conserved", motion, tolerance).decay


def _error(equations: list[Balance]) -> Interval:
    """That of the worst equation."""
    errors = [
        Interval.of(
            rms(b.residual), rms(b.noises), _freedom(b.noises), rms(b.scale), rms(b.distortion)
        )
        for b in equations
    ]
    return reduce(Interval.worst, errors)


def _freedom(noises: Array) -> float:
    """How many independent parts the noise has: tr(C)²/tr(C²), for its covariance C.

    The product of two different draws has the mean square tr(C²).
    """
    unit = noises / (rms(noises) or 1)
    products = (unit @ unit.T)[np.triu_indices(len(unit), 1)]
    windows = noises.shape[1]
    return max(1.0, windows**2 / max(rms(products) ** 2, 2 * windows))


def _errors_of_runs(equations: list[Balance], motion: Motion) -> Iterator[tuple[int, Interval]]:
    """A large motion would otherwise hide a failure on a small one."""
    run: Labels = motion.run[motion.windows.rows]
    sizes = np.bincount(run)
    for b in equations if len(sizes) > 1 else ():
        squares = b.residual**2, np.mean(b.noises**2, axis=0), b.scale**2, b.distortion**2
        misfit, noise, scale, bias = (np.sqrt(group_means(square, run)) for square in squares)
        freedom = np.maximum(_freedom(b.noises) * sizes / len(run), 1)
        for i in np.flatnonzero(sizes >= FEWEST_WINDOWS):
            yield int(i), Interval.of(misfit[i], noise[i], freedom[i], scale[i], bias[i])


def _may_be_slow_noise(equations: list[Balance], motion: Motion, tolerance: float) -> bool:
    """A filtered sensor has noise that passes for motion. Unlike a law's error, it does not recur.

    Only in a plane does a motion return to its states often enough to show that. Elsewhere the
    doubt is granted to a narrow miss alone.
    """
    rows, time = motion.rows[motion.windows.rows], motion.time[motion.windows.rows]
    state = [rows.values[z] for z in rows.variables]
    recurs = len(state) <= 2 and motion.cycles >= FEWEST_WINDOWS

    def doubtful(b: Balance) -> bool:
        if rms(b.residual) > min(SLOW_NOISE * rms(b.noises), MARGIN**2 * tolerance * rms(b.scale)):
            return False
        narrow = _error([b]).low < NARROW_MISS * tolerance
        if not recurs:
            return narrow
        pattern, _ = structure(b.residual, state, [time], rms(b.scale))
        return (pattern.low if narrow else pattern.estimate) <= tolerance

    return all(doubtful(b) for b in equations if _error([b]).low > tolerance)


def _notes(result: Verdict, kind: str, motion: Motion) -> Iterator[str]:
    if kind == "hamiltonian" and not motion.rows.canonical:
        yield f"the momentum is taken to be {', '.join(v for _, v in motion.rows.pairs)}"
        if result.verdict == "fails":
            level = check_motion(result.formula, "conserved", motion, result.tolerance)
            if level.verdict == "holds":
                yield "it is conserved, but a Hamiltonian must also have the scale of the momenta"
    if result.verdict == "holds" and result.error and result.error.low > result.tolerance / INEXACT:
        yield f"it is not exact: it misses by at least {percent(result.error.low)}"
    if result.verdict == "holds" and not result.decay and np.ptp(motion.run) == 0:
        yield (
            "one orbit cannot tell this law from others that agree with it there;"
            " runs with other starting points can"
        )


def _trace(balance: Balance, motion: Motion) -> Trace:
    """Runs are laid end to end."""
    elapsed = motion.time[0] + motion.steps.cumsum()
    time = motion.time if np.ptp(motion.run) == 0 else elapsed
    (measured, expected), noise = balance.names, rms(balance.noises)
    time = time[motion.windows.rows]
    return Trace("time", time, measured, balance.measured, expected, balance.expected, noise)
