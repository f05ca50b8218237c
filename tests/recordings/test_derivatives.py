import numpy as np
import pandas as pd
import pytest

from physaudit import InputError, inspect, load

T = np.linspace(0, 20, 800)


def noise(size, seed=0):
    return np.random.default_rng(seed).normal(size=size)


def error(found, true):
    return np.sqrt(np.mean((found - true) ** 2)) / np.std(true)


@pytest.mark.parametrize("scheme", ["spline", "central"])
@pytest.mark.parametrize("labelled", [True, False])
def test_no_derivative_crosses_a_join(scheme, labelled):
    slopes, lengths = [1.0, -2.0, 3.0], [40, 6, 25]
    runs = [
        pd.DataFrame({"t": T[:n], "x": 100 * k + k * T[:n], "trial": f"run {k}"})
        for k, n in zip(slopes, lengths, strict=True)
    ]
    table = pd.concat(runs).drop(columns=[] if labelled else ["trial"])
    rates = load(table, derivatives=scheme).trajectory().rates["x"]
    assert rates == pytest.approx(np.repeat(slopes, lengths))


def test_no_default_derivative_crosses_a_gap():
    t = np.delete(T, slice(300, 340))
    table = {"t": t, "x": np.sin(t) + 50 * (t > 8)}
    assert load(table).trajectory().rates["x"] == pytest.approx(np.cos(t), abs=1e-8)
    assert inspect(table).gaps == ((1, T[299], T[340]),)


def test_dropped_frames_and_uneven_steps_are_no_gaps():
    for t in (np.delete(T, np.arange(5, 800, 37)), 20 * np.linspace(0.05, 1, 500) ** 2):
        assert inspect({"t": t, "x": np.sin(t)}).gaps == ()


def test_noisy_uneven_samples_give_good_accelerations():
    t = np.sort(np.random.default_rng(1).uniform(0, 20, 2000))
    smoothed = load({"t": t, "x": np.sin(t) + 0.01 * noise(2000)}).smoothed(["x_dot"])
    rows = smoothed.trusted
    assert error(smoothed.trajectory.rates["x_dot"][rows], -np.sin(t)[rows]) < 0.03
    assert smoothed.noise["x"] == pytest.approx(0.01, rel=0.1)


def test_replicas_scatter_as_much_as_the_estimate_errs():
    smoothed = load({"t": T, "x": np.sin(T) + 0.02 * noise(800)}).smoothed()
    estimate, rows = smoothed.trajectory.rates["x"], smoothed.trusted
    replica = smoothed.replica(np.random.default_rng(5)).rates["x"]
    assert 0.4 < error(replica[rows], estimate[rows]) / error(estimate[rows], np.cos(T)[rows]) < 2


@pytest.mark.parametrize("omega", [0.3, 300])
def test_long_recordings_are_smoothed_at_their_own_scale(omega):
    t = np.linspace(0, 100, 120_000)
    smoothed = load({"t": t, "x": np.sin(omega * t) + 0.01 * noise(len(t))}).smoothed()
    rows = smoothed.trusted
    assert error(smoothed.trajectory.rates["x"][rows], omega * np.cos(omega * t)[rows]) < 0.02


def test_units_and_the_origin_of_time_do_not_matter():
    x = np.sin(T) + 0.01 * noise(800)
    plain = load({"t": T, "x": x}).trajectory().rates["x"]
    other = load({"t": 1000 * T + 1e7, "x": 1e-6 * x + 3}).trajectory().rates["x"]
    assert other * 1e9 == pytest.approx(plain, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "scale", "options"),
    [
        ("theta", 1, {}),
        ("theta", 1, {"angles": "theta"}),
        ("theta", 180 / np.pi, {}),
        ("theta (deg)", 180 / np.pi, {}),
        ("theta", 180 / np.pi, {"angles": "theta", "derivatives": "central"}),
    ],
)
def test_an_angle_that_wraps_turns_at_7(name, scale, options):
    wrapped = (7 * T + np.pi) % (2 * np.pi) - np.pi
    rates = load({"t": T, name: scale * wrapped}, **options).trajectory().rates
    assert rates["theta"] == pytest.approx(7)


def test_a_swing_in_degrees_takes_its_velocity_along():
    table = {"t": T, "a": 40 * np.sin(T), "w": 40 * np.cos(T)}
    assert load(table, angles="a").data["w"] == pytest.approx(np.radians(table["w"]))
    assert load(table, angles="a:rad").data["a"] == pytest.approx(table["a"])
    assert load(table).data["a"] == pytest.approx(table["a"])


@pytest.mark.parametrize("column", [np.pi * np.sin(T), np.pi * np.sign(np.sin(T)), noise(800)])
def test_what_is_no_angle_is_left_alone(column):
    assert load({"t": T, "x": column}).data["x"] == pytest.approx(column)


def test_pairs_come_from_the_data():
    x, v = np.sin(2 * T), 2 * np.cos(2 * T)
    assert load({"t": T, "b": v, "c": -4 * x, "a": x + 0.02 * noise(800)}).pairs == (("a", "b"),)
    assert load({"t": T, "x": np.cos(T), "y": np.sin(T)}).pairs == ()
    momenta = load({"t": T, "q": x, "p": 3 * v})
    assert (momenta.pairs, momenta.canonical) == ((("q", "p"),), True)


@pytest.mark.parametrize(
    ("v", "coords", "cause"),
    [
        (np.cos(T), "v:x", "wrong order: write --coords x:v"),
        (1000 * np.cos(T), "x:v", "1e\\+03 times"),
        (-np.cos(T), "x:v", "wrong order|-1 times"),
        (noise(800), "x:v", "does not follow"),
    ],
)
def test_an_impossible_pair_is_a_warning_for_scores_and_an_error_for_verdicts(v, coords, cause):
    recording = load({"t": T, "x": np.sin(T), "v": v}, coords=coords)
    assert recording.trajectory().pairs == (tuple(coords.split(":")),)
    assert recording.warnings
    with pytest.raises(InputError, match=cause):
        recording.smoothed()


def test_an_understated_velocity_gives_way_to_the_position():
    table = {"t": T, "x": np.sin(T), "v": 0.85 * np.cos(T)}
    assert load(table).smoothed().trajectory.values["v"] == pytest.approx(np.cos(T), abs=1e-8)
    assert "0.850 times" in str(inspect(table))


def test_names_definitions_and_windows():
    table = {"Time (s)": T, "Camera: X (mm)": 1000 * T**2}
    recording = load(table, let="y=X/1000", coords="y", window="5:10")
    trajectory = recording.trajectory(["y_dot", "Time"])
    assert trajectory.pairs == (("y", "y_dot"),)
    assert trajectory.values["y_dot"] == pytest.approx(2 * trajectory.values["Time"])
    assert 5 <= trajectory.time.min() < trajectory.time.max() <= 10
    with pytest.raises(InputError, match="one column"):
        recording.trajectory(["X", "x"])


def test_inspect_command_plots(cli, tmp_path):
    pd.DataFrame({"t": T, "$x|<b>$": np.sin(T)}).to_csv(tmp_path / "a.csv", index=False)
    done = cli("inspect", tmp_path / "a.csv", "--plot", tmp_path / "a.png", "--json")
    assert (done.status, done.json["rows"], done.json["runs"]) == (0, 800, 1)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
