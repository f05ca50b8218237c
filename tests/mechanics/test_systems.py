import numpy as np
import pytest

from physaudit import InputError, parse
from physaudit.formula.arithmetic import substitute
from physaudit.formula.floats import evaluate_floats
from physaudit.mechanics import catalogue
from physaudit.mechanics.naming import guess_pairs
from physaudit.mechanics.simulation import simulate
from physaudit.mechanics.system import from_lagrangian, from_rates
from physaudit.proof.outcomes import Proved
from physaudit.proof.prover import decide, exact_value


@pytest.mark.parametrize("name", [n for n in catalogue.NAMES if n != "damped-oscillator"])
def test_invariants_are_proved_and_survive_simulation(name):
    system = catalogue.system(name)
    orbit = simulate(system, rows=50, duration=1)
    assert system.invariants
    for invariant in system.invariants.values():
        assert isinstance(decide(system.rate_of(invariant), positive=system.parameters), Proved)
        assert np.ptp(evaluate_floats(substitute(invariant, system.defaults), orbit.values)) < 1e-7


def test_double_pendulum_accelerations_match_a_separate_calculation():
    rates = catalogue.system("double-pendulum").with_values({"g": 1}).rates
    state = {"th1": "atan2(3, 4)", "th2": "atan2(4, 3)", "w1": "1", "w2": "2"}
    point = {name: parse(value) for name, value in state.items()}
    assert [337 * exact_value(rates[w], point) for w in ("w1", "w2")] == [299, -651]


def test_damped_oscillator_matches_its_closed_form():
    system = catalogue.system("Damped Oscillator").with_values({"k": 5, "c": 2})
    orbit = simulate(system, start={"x": 1, "v": -1}, duration=3)
    assert orbit.values["x"] == pytest.approx(
        np.exp(-orbit.time) * np.cos(2 * orbit.time), abs=1e-9
    )
    assert orbit.rates["x"] == pytest.approx(orbit.values["v"])


def test_explicit_time_drives_a_system():
    orbit = simulate(from_lagrangian("v^2/2 + x*t"), start={"x": 0, "v": 0}, duration=2)
    assert orbit.values["x"] == pytest.approx(orbit.time**3 / 6, abs=1e-9)


@pytest.mark.parametrize(
    ("rates", "pairs", "canonical"),
    [
        ("x=v; v=-k*x", (("x", "v"),), False),
        ("dx/dt = v\nv' = -x;", (("x", "v"),), False),
        ("q=p/m; p=-k*q", (("q", "p"),), True),
        ("x=x-x*y; y=x*y-y", (), False),
    ],
)
def test_pairs_are_read_from_rates(rates, pairs, canonical):
    system = from_rates(rates)
    assert (system.pairs, system.canonical) == (pairs, canonical)


@pytest.mark.parametrize(
    ("names", "pairs"),
    [
        ("v omega x", {"x": "v"}),
        ("theta omega g", {"theta": "omega"}),
        ("theta theta_dot omega", {"theta": "theta_dot"}),
        ("th1 w1 th2 w2", {"th1": "w1", "th2": "w2"}),
        ("x vx vy v0", {"x": "vx", "y": "vy"}),
        ("r r' phidot", {"r": "r'", "phi": "phidot"}),
    ],
)
def test_pairs_are_guessed_from_names(names, pairs):
    assert dict(guess_pairs(names.split())) == pairs


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: from_rates("x"), "not a rate"),
        (lambda: from_rates("x=1; x=2"), "twice"),
        (lambda: from_rates(" "), "no rates"),
        (lambda: from_lagrangian("x*v"), "degenerate"),
        (lambda: from_lagrangian("a*b"), "--coords"),
        (lambda: from_lagrangian("v^2/2 - g*h"), "--coords q:v"),
        (lambda: catalogue.system("nope"), "kepler"),
        (lambda: simulate(from_rates("x=k")), "without values for k, x"),
    ],
)
def test_bad_systems_name_their_cause(build, cause):
    with pytest.raises(InputError, match=cause):
        build()


@pytest.mark.parametrize(
    ("text", "velocity"),
    [
        ("dx/dt = v, dv/dt = -atan2(x, 1)", "v"),
        ("x_dot = v; vdot = -atan2(x, 1)", "v"),
        ("x = x_dot; x_dot = -atan2(x, 1)", "x_dot"),
        ("x_ddot = -atan2(x, 1)", "x_dot"),
        ("x'' = -atan2(x, 1)", "x'"),
    ],
)
def test_rates_as_physicists_write_them(text, velocity):
    system = from_rates(text)
    assert system.rates == {"x": parse(velocity), velocity: parse("-atan2(x, 1)")}
    assert system.pairs == (("x", velocity),)
