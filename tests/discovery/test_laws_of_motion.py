"""`discover --find`, as a user meets it."""

import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.dynamics import RECORDED, try_recorded
from benchmarks.mechanisms import TUNING, recovered, terms_of
from physaudit import InputError, check, discover, equiv, parse, vet
from physaudit.discovery import criteria
from physaudit.formula.floats import evaluate_floats
from physaudit.mechanics import catalogue
from physaudit.mechanics.simulation import simulate
from physaudit.mechanics.system import from_rates


def recording(system, noise=0.0, rows=1000, **options):
    system = catalogue.system(system) if isinstance(system, str) else system
    orbit, rng = simulate(system, rows, **options), np.random.default_rng(0)
    return {"t": orbit.time} | {z: rng.normal(c, noise * c.std()) for z, c in orbit.values.items()}


def find(columns, kind, **options):
    return discover(columns, find=kind, **{"restarts": 1, **options})


def is_(law, truth, columns, pairs=()):
    return recovered(law.formula, terms_of(truth), columns, pairs, tolerance=0.03)


@pytest.mark.parametrize("name", ["Duffing", "double pendulum", "Kepler"])
@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_lagrangian_from_positions_alone(name, noise):
    [mechanism] = [each for each in TUNING if each.name == name]
    columns, truth = mechanism.draw(seed=0, noise=noise)
    answer = find(columns, "lagrangian")
    assert answer.verdict == "found"
    assert recovered(answer.laws[0].formula, truth, columns, mechanism.pairs)
    assert answer.laws[0].dissipation is None
    assert check(answer.laws[0].formula, columns, "lagrangian").verdict == "holds"


def test_friction_is_reported_beside_the_law():
    columns = recording(from_rates("x=v; v=-3*x-0.2*v"), 0.002, duration=20, start={"x": 1, "v": 0})
    [law] = find(columns, "lagrangian").laws
    assert is_(law, "1: v^2; -3: x^2", columns, [("x", "v")])
    assert evaluate_floats(law.dissipation, {"v": 1.0}) == pytest.approx(0.1, rel=0.03)


def test_friction_too_weak_to_show_in_the_forces_is_reported_too():
    system = from_rates("x=v; v=-3*x-0.002*v")
    columns = recording(system, 0.03, 1500, duration=100, start={"x": 1, "v": 0})
    [law] = find(columns, "lagrangian").laws
    assert evaluate_floats(law.dissipation, {"v": 1.0}) == pytest.approx(0.001, rel=0.3)


@pytest.mark.parametrize(
    ("rates", "law", "drag"),
    [("x=v; v=-16*x-v", "1: v^2; -16: x^2", 0.5), ("x=v; v=-9.8-2*v", "1: v^2; -19.6: x", 1)],
)
def test_strong_friction_is_part_of_the_claim(rates, law, drag):
    columns = recording(from_rates(rates), duration=3, start={"x": 1, "v": 4})
    answer = find(columns, "lagrangian")
    assert answer.verdict == "found"
    assert is_(answer.laws[0], law, columns, [("x", "v")])
    assert evaluate_floats(answer.laws[0].dissipation, {"v": 1.0}) == pytest.approx(drag, rel=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_noise_on_a_steady_motion_is_no_force(seed):
    t = np.linspace(0, 10, 1000)
    columns = {"t": t, "x": np.random.default_rng(seed).normal(1 + 2 * t, 0.01)}
    assert str(find(columns, "lagrangian").laws[0].formula) == "x_dot**2/2"


@pytest.mark.parametrize(("rows", "noise"), [(28, 0), (200, 0.002)])
def test_a_projectile_has_equal_masses_and_a_steady_momentum(rows, noise):
    t, rng = np.linspace(0, 1, rows), np.random.default_rng(0)
    x, y = rng.normal([1 + 2 * t, 5 * t - 4.9 * t**2], noise)
    laws = find({"t": t, "x": x, "y": y}, "conserved").laws
    assert is_(laws[0], "1: x'^2; 1: y'^2; 19.6: y", {"x": x, "y": y})
    assert "x_dot" in [str(law.formula) for law in laws]


@pytest.mark.parametrize(("second", "metre"), [(1e3, 1e3), (1 / 60, 1e-4)])
def test_units_and_offsets_change_nothing(second, metre):
    columns = recording("harmonic-oscillator", 0.005)
    scaled = {"t": 1e4 + second * columns["t"], "x": metre * columns["x"]}
    [law] = find(scaled, "conserved").laws
    assert is_(law, f"1: x'^2; {3 / second**2}: x^2", scaled)


def test_an_orbit_has_three_independent_invariants():
    answer = find(recording("kepler"), "conserved")
    assert len(answer.laws) == 3
    for law in answer.laws:
        assert check(law.formula, kind="conserved", system=_KEPLER).verdict == "holds"
    assert equiv(answer.laws[1].formula, "x*vy - y*vx", up_to="scale").verdict == "equivalent"


_KEPLER = catalogue.system("kepler").with_values()


def test_an_invariant_of_a_state_without_velocities():
    columns = recording(from_rates("x=x-x*y/2; y=x*y/4-y"), duration=25, start={"x": 2, "y": 1})
    [law] = find(columns, "conserved", vars="x,y").laws
    assert is_(law, "1: log(x); -0.25: x; 1: log(y); -0.5: y", columns)


def test_an_attractor_is_no_invariant():
    lorenz = from_rates("x=10*(y-x); y=x*(28-z)-y; z=x*y-8*z/3")
    columns = recording(lorenz, rows=1500, duration=15, start={"x": 1, "y": 3, "z": 20})
    assert find(columns, "conserved", vars="x,y,z").verdict == "undecided"


def test_a_hamiltonian_from_momenta_has_their_scale():
    columns = recording(from_rates("q=p/2.5; p=-7*sin(q)"), duration=20, start={"q": 2, "p": 0})
    [law] = find(columns, "hamiltonian", coords="q:p", canonical=True).laws
    assert equiv(law.formula, "p^2/5 - 7*cos(q)").verdict == "equivalent"


def test_a_hamiltonian_that_is_a_ratio_comes_through_the_lagrangian():
    system = catalogue.system("compound-double-pendulum-momenta").with_values()
    columns = recording(system, rows=1500)
    [law] = find(columns, "hamiltonian", coords="th1:p1,th2:p2", canonical=True).laws
    anywhere = dict(
        zip(system.variables, np.random.default_rng(0).normal(0, 3, (4, 50)), strict=True)
    )
    true = evaluate_floats(system.invariants["energy"], anywhere)
    assert evaluate_floats(law.formula, anywhere) == pytest.approx(true, rel=1e-3, abs=1e-3)


def test_velocities_that_are_no_momenta_have_no_hamiltonian():
    answer = find(recording("double-pendulum"), "hamiltonian")
    assert (answer.verdict, answer.laws) == ("none", ())
    assert "--find lagrangian" in answer.reason


def test_a_circle_of_whole_pixels():
    angle = np.random.default_rng(0).uniform(0, 2 * np.pi, 600)
    columns = {"x": np.round(1200 + 600 * np.cos(angle)), "y": np.round(900 + 600 * np.sin(angle))}
    [law] = find(columns, "constraint").laws
    assert is_(law, "1: x^2; 1: y^2; -2400: x; -1800: y", columns)
    assert check(law.formula, columns, "constraint").verdict == "holds"


@pytest.mark.parametrize("noise", [0.01, 0.03])
def test_a_noisy_line_beats_formulas_that_ripple(noise):
    t, rng = np.linspace(0, 12, 500), np.random.default_rng(0)
    columns = {"x": rng.normal(t, noise * t.std()), "y": rng.normal(2 * t, 2 * noise * t.std())}
    [law] = find(columns, "constraint").laws
    assert is_(law, "1: x; -0.5: y", columns)


@pytest.mark.parametrize("kind", ["lagrangian", "hamiltonian", "conserved", "constraint"])
@pytest.mark.parametrize("shape", [np.asarray, np.cumsum])
def test_noise_and_random_walks_have_no_law(kind, shape):
    rng = np.random.default_rng(0)
    columns = {"t": np.arange(400) / 50} | {z: shape(rng.normal(size=400)) for z in "xy"}
    answer = find(columns, kind)
    assert (answer.verdict, answer.laws) == ("none", ())


def test_a_smooth_motion_that_defeats_the_search_is_undecided():
    t = np.linspace(0, 40, 1500)
    x = np.sin(t) + np.sin(np.sqrt(7) * t) + np.sin(np.sqrt(19) * t) / 2
    assert find({"t": t, "x": x}, "lagrangian").verdict == "undecided"


def test_no_time_is_no_verdict():
    answer = discover(recording("double-pendulum", 0.01), find="conserved", time_limit=0)
    assert answer.ending == "time limit"
    assert answer.verdict != "none"


def test_worker_processes_give_the_same_answer():
    columns = recording("pendulum", 0.01, rows=300)
    alone, shared = (find(columns, "lagrangian", restarts=3, jobs=jobs) for jobs in (1, 2))
    assert alone.to_json() == shared.to_json()


@pytest.mark.parametrize("kind", ["lagrangian", "hamiltonian", "conserved", "constraint"])
def test_the_criteria_pass_vet(kind):
    assert vet(getattr(criteria, f"{kind}_fitness"), kind).sound


def test_too_many_coordinates_are_refused():
    t = np.linspace(0, 9, 99)
    with pytest.raises(InputError, match="--coords"):
        find({"t": t, **{f"q{k}": np.sin(t * np.sqrt(k)) for k in range(2, 10)}}, "lagrangian")


def test_the_command_and_its_report(cli, tmp_path):
    table = pd.DataFrame(recording("pendulum", 0.002)).drop(columns="omega")
    table.rename(columns={"theta": "<b>|$x$"}).to_csv(tmp_path / "a.csv", index=False)
    report = tmp_path / "report"
    run = cli("discover", tmp_path / "a.csv", "--find", "lagrangian", "--report", report, "--json")
    assert (run.status, run.json["verdict"]) == (0, "found")
    assert "cos" in str(parse(run.json["laws"][0]["formula"]))
    assert json.loads((report / "discovery.json").read_text(encoding="utf-8"))["version"] == 1
    assert {path.name for path in report.glob("*.png")} == {"held-out.png", "front.png"}


@pytest.mark.parametrize("known", RECORDED, ids=lambda known: known.name)
def test_the_known_law_of_each_public_recording(known, outside_data):
    _, outcome = try_recorded((known, 0))
    assert outcome["recovered"]
