"""`check` against simulated recordings, whose laws are known exactly."""

import json

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.signal import lfilter

from physaudit import InputError, check, score
from physaudit.checks import objectives
from physaudit.checks.verdict import Interval

TIME = np.linspace(0, 30, 900)


def noisy(columns, share=0.01, seed=0):
    rng = np.random.default_rng(seed)
    return {
        name: c + (name != "t") * share * c.std() * rng.standard_normal(len(c))
        for name, c in columns.items()
    }


def oscillator(time=TIME, amplitude=1.0):
    return {"t": time, "x": amplitude * np.cos(time), "v": -amplitude * np.sin(time)}


def solved(rates, time=TIME, **start):
    def field(t, state):
        return rates(t, *state)

    path = solve_ivp(field, time[[0, -1]], list(start.values()), "DOP853", time, rtol=1e-9)
    return {"t": time, **dict(zip(start, path.y, strict=True))}


def joined(*runs):
    return {name: np.concatenate([run[name] for run in runs]) for name in runs[0]}


def saved(columns, folder):
    path = folder / "recording.csv"
    table = np.column_stack(list(columns.values()))
    np.savetxt(path, table, delimiter=",", header=",".join(columns), comments="")
    return path


SPRING = noisy(oscillator())


@pytest.mark.parametrize(
    ("formula", "kind", "verdict"),
    [
        ("v^2 + x^2", "conserved", "holds"),
        ("x*cos(t) - v*sin(t)", "conserved", "holds"),
        ("x_dot^2 + x^2", "conserved", "holds"),
        ("v^2 + 1.2*x^2", "conserved", "fails"),
        ("1e-9*x", "conserved", "fails"),
        ("t", "conserved", "fails"),
        ("(v^2 + 0.8*x^2 - 0.9)^2", "conserved", "fails"),
        ("tanh(9*(v^2 + 2*x^2))", "conserved", "fails"),
        ("x - x", "conserved", "trivial"),
        ("sin(x)^2 + cos(x)^2", "conserved", "trivial"),
        ("sqrt(-4)*x", "conserved", "undecided"),
        ("v^2/2 + x^2/2", "hamiltonian", "holds"),
        ("v^2 + x^2", "hamiltonian", "fails"),
        ("v^2 - x^2 + 7*x*v", "lagrangian", "holds"),
        ("v^2 - 0.8*x^2 + 1e6*x*v", "lagrangian", "fails"),
        ("1e-6*v^2", "lagrangian", "fails"),
        ("v^2 - x^2 + 9*x*cos(30*t)", "lagrangian", "fails"),
        ("1e-30*v^2 + x*v", "lagrangian", "undecided"),
        ("x*v", "lagrangian", "trivial"),
        ("v - x^2", "lagrangian", "trivial"),
        ("v^2 + x^2 - 1", "constraint", "holds"),
        ("v^2 + x^2", "constraint", "fails"),
        ("(x + v)^2 - x^2 - 2*x*v - v^2", "constraint", "trivial"),
    ],
)
def test_verdicts_on_an_oscillator(formula, kind, verdict):
    assert check(formula, SPRING, kind).verdict == verdict


@pytest.mark.parametrize(
    ("formula", "target", "verdict"),
    [("cos(t)", "x", "holds"), ("1.2*cos(t)", "x", "fails"), ("x", "x", "trivial")],
)
def test_predictions(formula, target, verdict):
    assert check(formula, SPRING, target=target).verdict == verdict


def test_a_prediction_that_leaves_out_a_variable_fails():
    a, b = np.random.default_rng(0).uniform(1, 2, (2, 400))
    table = {"a": a, "b": b, "y": a**2 + b / 2}
    assert check("a^2 + b/2", table, target="y").verdict == "holds"
    assert check("a^2 + 0.75", table, target="y").verdict == "fails"


def test_an_error_in_an_overtone_is_not_averaged_away():
    assert check("v^2 + x^2 + 0.6*x^2*v^2", oscillator(), "conserved").verdict == "fails"


def test_names_that_sympy_reserves_are_ordinary():
    t = TIME / 10
    fall = {"t": t, "x": 3 * t - t**2, "w": 3 - 2 * t}
    fitted = check("I*w^2/2 + E*x", fall, "conserved", fit="I,E").fitted
    assert fitted["E"].value / fitted["I"].value == pytest.approx(2)
    _, x, v = oscillator().values()
    table = {"t": TIME, "N": x, "S": v, "gamma": 2 + x, "lambda": 1 / (2 + x)}
    assert check("N^2 + S^2 + gamma*lambda", table, "conserved").verdict == "holds"
    assert check("N^2 + S^2 + gamma/lambda", table, "conserved").verdict == "fails"


@pytest.mark.parametrize(
    ("second", "metre", "origin"), [(20, 1, 0), (1000, 1000, 0), (1e-9, 1e-9, 0), (1, 1, 1.7e9)]
)
@pytest.mark.parametrize(
    ("formula", "kind", "verdict"),
    [
        ("v^2 + {}*x^2", "conserved", "holds"),
        ("v^2 - {}*x^2", "lagrangian", "holds"),
        ("v^2 + 1.2*{}*x^2", "conserved", "fails"),
        ("v^2 - 0.8*{}*x^2", "lagrangian", "fails"),
    ],
)
def test_units_and_the_origin_of_time_change_nothing(second, metre, origin, formula, kind, verdict):
    t, x, v = SPRING.values()
    other = {"t": origin + t * second, "x": x * metre, "v": v * metre / second}
    result = check(formula.format(second**-2), other, kind)
    assert result.verdict == verdict
    assert result.error.high == pytest.approx(
        check(formula.format(1), SPRING, kind).error.high, 0.01
    )


@pytest.mark.parametrize("scale", ["1e-30", "-7", "1e30"])
@pytest.mark.parametrize(
    ("formula", "kind"),
    [
        ("v^2 + 1.1*x^2", "conserved"),
        ("v^2 - 1.1*x^2", "lagrangian"),
        ("v^2 + 1.1*x^2 - 1", "constraint"),
    ],
)
def test_the_scale_of_a_formula_changes_nothing(scale, formula, kind):
    plain, scaled = (check(f, SPRING, kind) for f in (formula, f"{scale}*({formula})"))
    assert scaled.verdict == plain.verdict
    assert scaled.error.high == pytest.approx(plain.error.high)


def test_a_large_constant_changes_nothing():
    assert check("1e20 + v^2 + x^2", SPRING, "conserved").verdict == "holds"
    assert check("1e20 + v^2 + 2*x^2", SPRING, "conserved").verdict == "fails"


def test_the_stated_accuracy_covers_the_real_error():
    result = check("v^2 - 0.97*x^2", noisy(oscillator(), 0.001), "lagrangian")
    assert result.verdict == "holds"
    assert 0.02 < result.error.low < 0.03 < result.error.high < 0.04
    assert "not exact" in str(result)
    assert check("v^2 - 0.97*x^2", oscillator(), "lagrangian", tolerance=0.01).verdict == "fails"


@pytest.mark.parametrize(
    ("low", "high", "verdict"), [(0, 0.09, "holds"), (0.04, 0.2, "undecided"), (0.06, 1, "fails")]
)
def test_an_interval_decides_only_when_it_can(low, high, verdict):
    assert Interval(low, low, high).verdict(0.05) == verdict


def test_a_planet_keeps_its_energy_although_another_pulls_on_it():
    def rates(t, x, y, vx, vy):
        dx, dy = 5 * np.cos(0.09 * t) - x, 5 * np.sin(0.09 * t) - y
        sun, other = -(np.hypot(x, y) ** -3), 1e-3 * np.hypot(dx, dy) ** -3
        return vx, vy, sun * x + other * dx, sun * y + other * dy

    orbit = solved(rates, x=1, y=0, vx=0, vy=1.02)
    assert check("vx^2/2 + vy^2/2 - 1/sqrt(x^2 + y^2)", orbit, "conserved").verdict == "holds"
    assert check("vx^2/2 + vy^2/2 - 1.2/sqrt(x^2 + y^2)", orbit, "conserved").verdict == "fails"


def damped(drag):
    return noisy(solved(lambda t, x, v: (v, -x - drag * v), x=1, v=0), 0.003)


@pytest.mark.parametrize(("law", "kind"), [("v^2 + x^2", "conserved"), ("v^2 - x^2", "lagrangian")])
def test_slow_friction_is_named_with_its_rate(law, kind):
    result = check(law, damped(0.04), kind)
    assert result.verdict == "holds"
    assert result.decay == pytest.approx(0.04, rel=0.05)
    assert "slow decay" in result.reason
    assert check(law, SPRING, kind).decay is None


@pytest.mark.parametrize(
    ("drag", "law"), [(0.5, "v^2 + x^2"), (-0.03, "v^2 + x^2"), (0.04, "v^2 + 1.3*x^2")]
)
def test_friction_excuses_no_fast_decay_no_growth_and_no_wrong_law(drag, law):
    assert check(law, damped(drag), "conserved").verdict == "fails"


def test_a_fly_by_has_no_cycle_to_lose_energy_in():
    def rates(t, x, y, vx, vy):
        return vx, vy, -x * np.hypot(x, y) ** -3, -y * np.hypot(x, y) ** -3

    orbit = solved(rates, x=1, y=0.1, vx=0.2, vy=1.35)
    assert check("1.2*vy*(x*vy - y*vx) - x/sqrt(x^2 + y^2)", orbit, "conserved").verdict == "fails"


def test_one_orbit_gets_a_note_and_a_second_tells_the_impostor():
    impostor, two = "(v^2 + x^2 - 1)*x", joined(oscillator(), oscillator(amplitude=0.5))
    assert "one orbit" in str(check(impostor, oscillator(), "conserved"))
    assert check(impostor, two, "conserved").verdict == "fails"
    assert check("v^2 + x^2", two, "conserved").notes == ()


def test_a_large_run_does_not_hide_a_failure_in_a_small_one():
    small = {"t": TIME, "x": 0.01 * np.cos(2 * TIME), "v": -0.02 * np.sin(2 * TIME)}
    result = check("v^2 + x^2", joined(oscillator(), small), "conserved")
    assert result.verdict == "fails"
    assert "run 2" in result.reason


@pytest.mark.parametrize("angle", [TIME, np.sin(TIME)], ids=["circling", "swinging"])
def test_a_geometric_constraint_is_no_energy(angle):
    bob = noisy({"t": TIME, "x": np.sin(angle), "y": -np.cos(angle)}, 0.002)
    assert check("x^2 + y^2", bob, "conserved").verdict == "trivial"
    assert check("x^2 + y^2 - 1", bob, "constraint").verdict == "holds"


def test_a_state_without_velocities_is_no_geometric_constraint():
    hunt = solved(lambda t, x, y: (x - x * y, x * y - y), x=2, y=1)
    assert check("x - log(x) + y - log(y)", hunt, "conserved").verdict == "holds"
    t, x, y = oscillator().values()
    assert check("x^2 + y^2", {"t": t, "x": x, "y": y}, "conserved", vars="x,y").verdict == "holds"


def test_columns_that_the_formula_leaves_out_are_ignored_unless_named():
    both = {**SPRING, "y": np.cos(3 * TIME), "vy": -3 * np.sin(3 * TIME)}
    result = check("v^2 - x^2", both, "lagrangian")
    assert result.verdict == "holds"
    assert "the formula says nothing of y" in result.notes
    assert check("v^2 - x^2", both, "lagrangian", coords="x:v,y:vy").verdict == "trivial"


OFFSET = {**oscillator(), "x": 0.477 + np.cos(TIME)}


@pytest.mark.parametrize(("sign", "kind"), [("+", "conserved"), ("-", "lagrangian")])
def test_a_spring_about_an_offset(sign, kind):
    result = check(f"v^2 {sign} k*(x - c)^2", noisy(OFFSET), kind, fit="k,c")
    assert result.verdict == "holds"
    assert [f.value for f in result.fitted.values()] == pytest.approx([1, 0.477], rel=0.01)
    assert check(f"v^2 {sign} k*x^2", noisy(OFFSET), kind, fit="k").verdict == "fails"


@pytest.mark.parametrize("rows", [150, 900])
def test_uncertainties_match_the_scatter_of_fits(rows):
    clean = {name: column[:rows] for name, column in OFFSET.items()}
    fits = [
        check("v^2 - k*(x - c)^2", noisy(clean, seed=seed), "lagrangian", fit="k,c").fitted
        for seed in range(12)
    ]
    for name, true in (("k", 1), ("c", 0.477)):
        deviations = [(fit[name].value - true) / fit[name].uncertainty for fit in fits]
        assert 0.4 < np.sqrt(np.mean(np.square(deviations))) < 2


def test_parameters_that_the_data_cannot_fix_are_marked():
    scaled = check("m*v^2 + k*x^2", SPRING, "conserved", fit="m,k").fitted
    assert (scaled["m"].value, scaled["m"].uncertainty) == (1, 0)
    product = check("v^2 + a*b*x^2", SPRING, "conserved", fit="a,b").fitted
    assert product["a"].uncertainty == np.inf
    near_zero = check("cos(t + c)", oscillator(), target="x", fit="c").fitted
    assert near_zero["c"].uncertainty < 1e-9


def test_a_fit_is_judged_on_rows_that_it_never_saw(monkeypatch):
    seen, original = [], objectives.of_motion

    def spy(law, kind, motion):
        seen.append(motion.time[motion.judged])
        return original(law, kind, motion)

    monkeypatch.setattr(objectives, "of_motion", spy)
    result = check("v^2 + k*x^2", SPRING, "conserved", fit="k")
    assert len(seen[0]) + result.rows == check("v^2 + x^2", SPRING, "conserved").rows
    assert not np.isin(result.traces[0].abscissa, seen[0]).any()


def test_a_flexible_formula_cannot_pass_on_noise():
    x, y = np.random.default_rng(0).standard_normal((2, 16))
    powers = " + ".join(f"a{n}*x^{n}" for n in range(7))
    result = check(powers, {"x": x, "y": y}, target="y", fit=[f"a{n}" for n in range(7)])
    assert result.verdict != "holds"


@pytest.mark.parametrize(
    ("formula", "kind"), [("x_dot^2 + k*x^2", "conserved"), ("x_dot^2 - k*x^2", "lagrangian")]
)
@pytest.mark.parametrize("wander", [np.asarray, np.cumsum])
def test_noise_has_no_law(formula, kind, wander):
    x = wander(np.random.default_rng(0).standard_normal(len(TIME)))
    assert check(formula, {"t": TIME, "x": x}, kind, fit="k").verdict in ("fails", "undecided")


@pytest.mark.parametrize(
    "columns", [oscillator(TIME[:6]), {"t": TIME, "x": TIME * 0 + 1, "v": TIME * 0}]
)
def test_too_little_motion_decides_nothing(columns):
    assert check("v^2 + x^2", columns, "conserved").verdict == "undecided"


def spiked(column):
    return column + 30 * (np.arange(len(column)) % 300 == 100)


def filtered(column):
    white = np.random.default_rng(int(column[0])).standard_normal(len(column))
    return column + lfilter([0.004], [1, -0.9], white)


DENSE = np.linspace(0, 30, 9000)
SENSORS = {
    "six rows a cycle": oscillator(np.arange(200.0)),
    "random times": noisy(oscillator(np.sort(np.random.default_rng(0).uniform(0, 30, 900)))),
    "stairs": {z: c if z == "t" else np.round(c * 15) / 15 for z, c in oscillator(DENSE).items()},
    "glitches": {z: c if z == "t" else spiked(c) for z, c in SPRING.items()},
    "filtered": {z: c if z == "t" else filtered(c) for z, c in oscillator().items()},
}


@pytest.mark.parametrize("sensor", SENSORS)
def test_poor_sensors(sensor):
    assert check("v^2 + x^2", SENSORS[sensor], "conserved").verdict == "holds"
    assert check("v^2 + 1.4*x^2", SENSORS[sensor], "conserved").verdict == "fails"


def test_a_rotor_is_judged_by_its_ripple():
    rotor = solved(lambda t, x, v: (v, -9.8 * np.sin(x)), TIME / 2, x=0, v=8)
    rotor = {z: c if z == "t" else filtered(c) for z, c in rotor.items()}
    assert check("v^2/2 - 9.8*cos(x)", rotor, "conserved").verdict == "holds"
    assert check("v", rotor, "conserved").verdict == "fails"


def test_a_wheel_that_wraps_feels_no_force():
    wheel = {"t": TIME, "th": (7 * TIME + np.pi) % (2 * np.pi) - np.pi}
    assert check("th - 7*t", wheel, "conserved").verdict == "holds"
    assert check("th_dot^2", wheel, "lagrangian").verdict == "holds"
    assert check("th_dot^2 + 9*cos(th)", wheel, "lagrangian").verdict == "fails"
    assert check("th_dot^2/2 - 9*cos(th)", wheel, "conserved").verdict == "fails"


def test_lingering_noise_in_dense_positions_is_not_taken_for_motion():
    time = np.linspace(0, 12, 2000)
    positions = {"t": time, "x": filtered(np.cos(time))}
    assert check("x_dot^2 - x^2", positions, "lagrangian").verdict == "holds"
    assert check("x_dot^2 - 1.2*x^2", positions, "lagrangian").verdict == "fails"


def test_a_steady_momentum_is_measured_against_its_size():
    t = TIME / 20
    throw = noisy({"t": t, "x": 3 * t, "y": 8 * t - 4.9 * t**2, "vy": 8 - 9.8 * t}, 0.03)
    throw["vx"] = 3 + 0.05 * np.random.default_rng(1).standard_normal(len(t))
    assert check("vx", throw, "conserved").verdict == "holds"
    assert check("vy", throw, "conserved").verdict == "fails"


def test_a_drive_belongs_in_the_law():
    driven = noisy(solved(lambda t, x, v: (v, -4 * x + np.cos(1.3 * t)), x=0.5, v=0))
    assert check("v^2/2 - 2*x^2 + x*cos(1.3*t)", driven, "lagrangian").verdict == "holds"
    assert check("v^2/2 - 2*x^2", driven, "lagrangian").verdict == "fails"


def test_a_printed_formula_scores_and_checks_the_same(cli, tmp_path):
    file = saved(noisy(OFFSET), tmp_path)
    fit = cli("check", "v^2-k*(x-c)^2", file, "--as", "lagrangian", "--fit", "k,c", "--json").json
    again = cli("check", fit["formula"], file, "--as", "lagrangian", "--json").json
    assert (again["verdict"], again["formula"]) == ("holds", fit["formula"])
    law = check("v^2-k*(x-c)^2", file, "lagrangian", fit="k,c").formula
    assert cli("score", "lfit", fit["formula"], file, "--json").json["value"] == pytest.approx(
        score("lfit", law, file).value, rel=1e-12
    )


@pytest.mark.parametrize(
    ("formula", "status", "verdict"),
    [
        ("v^2+x^2", 0, "holds"),
        ("-x", 1, "fails"),
        ("x-x", 1, "trivial"),
        ("log(-x^2)", 3, "undecided"),
    ],
)
def test_the_command_and_its_report(cli, tmp_path, formula, status, verdict):
    file, folder = saved(SPRING, tmp_path), tmp_path / "review"
    done = cli("check", formula, file, "--as", "conserved", "--json", "--report", folder)
    assert (done.status, done.json["verdict"]) == (status, verdict)
    assert json.loads((folder / "verdict.json").read_text())["verdict"] == verdict
    page = (folder / "README.md").read_text(encoding="utf-8")
    assert f"# Checked as conserved: {verdict}" in page
    assert (
        ("(misfit.png)" in page) == (folder / "misfit.png").exists() == (verdict in "holds fails")
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["v^2+k*x^2", "--as", "conserved"], "unknown column 'k'"),
        (["v^2+x^2", "--as", "conserved", "--coords", "v:x"], "wrong order"),
        (["v^2+x^2", "--as", "conserved", "--fit", "k"], "not in the formula"),
        (["v^2+x^2", "--as", "conserved", "--fit", "x"], "is a column"),
        (["v^2+x^2", "--as", "conserved", "--tolerance", "5"], "give 0.02"),
        (["v^2+x^2", "--as", "conserved", "--system", "pendulum"], "one thing"),
        (["v^2+x^2"], "--as"),
        (["9^9^9", "--as", "conserved"], "power"),
        (["(" * 10_000 + "x" + ")" * 10_000, "--as", "conserved"], "longer"),
        (["(" * 5000 + "x" + ")" * 5000, "--as", "conserved"], "deep"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(cli, tmp_path, arguments, cause):
    done = cli("check", arguments[0], saved(SPRING, tmp_path), *arguments[1:])
    assert (done.status, done.out, len(done.err.splitlines())) == (2, "", 1)
    assert cause in done.err


def test_time_that_runs_backwards_is_refused():
    with pytest.raises(InputError, match="runs backwards"):
        check("v^2 + x^2", oscillator(TIME[::-1]), "conserved")
