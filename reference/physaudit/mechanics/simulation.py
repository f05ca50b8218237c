"""Trajectories of a system, whose rates are exact at each sampled state."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from physaudit.errors import InputError
from physaudit.formula.floats import FLOATS, evaluate_floats
from physaudit.formula.tree import Apply, Formula, Power, Symbol, nodes
from physaudit.mechanics.system import TIME, System
from physaudit.mechanics.trajectory import Array, Trajectory

TOLERANCE = 1e-11
"""The integrator's error per step. Invariants then hold to about 1e-9."""


def simulate(
    system: System,
    rows: int = 1000,
    duration: float | None = None,
    start: Mapping[str, float] | None = None,
) -> Trajectory:
    """One orbit at even steps. For other parameters pass `system.with_values({...})`."""
    from scipy.integrate import solve_ivp

    system = system.with_values()
    state = {**system.start, **(start or {})}
    if missing := [*system.parameters, *(z for z in system.variables if z not in state)]:
        raise InputError(f"cannot simulate {system.name} without values for {', '.join(missing)}")
    time = np.linspace(0, duration or system.duration, rows)
    initial = np.array([state[z] for z in system.variables], dtype=float)
    with np.errstate(all="ignore"):
        solution = solve_ivp(
            _vector_field(system),
            (0.0, float(time[-1])),
            initial,
            method="DOP853",
            t_eval=time,
            rtol=TOLERANCE,
            atol=TOLERANCE * float(abs(initial).max() or 1) / 100,
        )
    if not solution.success:
        raise InputError(f"cannot simulate {system.name}: {solution.message}")
    values = dict(zip(system.variables, np.asarray(solution.y, dtype=float), strict=True))
    return replace(at_states(system, values, time), segment=np.zeros(rows, dtype=np.intp))


def at_states(system: System, values: Mapping[str, Array], time: Array | None = None) -> Trajectory:
    """Any states, on one orbit or not, with the rates that the system has there."""
    known = dict(values) if time is None else {TIME: time, **values}
    rates = {z: evaluate_floats(rate, known) for z, rate in system.with_values().rates.items()}
    return Trajectory(values, rates, system.pairs, system.canonical, time)


def _vector_field(system: System) -> Callable[[Any, Any], Any]:
    """The rates as a flat list of steps, since the integrator calls for them very often."""
    leaves: list[Formula] = [Symbol(name) for name in (TIME, *system.variables)]
    ordered = nodes(*leaves, *system.rates.values())
    slot = {node: i for i, node in enumerate(ordered)}
    results = [None if n.args or n in leaves else FLOATS.apply(n, []) for n in ordered]
    steps = [(slot[n], _step(n), slot[n.args[0]], slot[n.args[-1]]) for n in ordered if n.args]

    def field(t: float, state: Array) -> list[Any]:
        results[: len(leaves)] = t, *state
        for target, step, a, b in steps:
            results[target] = step(results[a], results[b])
        return [results[slot[rate]] for rate in system.rates.values()]

    return field


def _step(node: Formula) -> Callable[[Any, Any], Any]:
    """A node's operation, as a function of its first and last arguments."""
    if isinstance(node, Power):
        return lambda a, _: FLOATS.power(a, node.exponent)
    assert isinstance(node, Apply)
    function = FLOATS.functions[node.op]
    return function if len(node.args) == 2 else lambda a, _: function(a)
