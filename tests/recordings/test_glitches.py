import numpy as np
import pytest

from physaudit import load
from physaudit.recordings.glitches import without_glitches

TIME = np.linspace(0, 20, 500)
RANDOM = np.sort(np.random.default_rng(0).uniform(0, 20, 500))
NOISE = 0.01 * np.random.default_rng(1).standard_normal(500)


def test_a_lone_wild_value_is_mended_with_a_warning():
    x = np.sin(TIME) + NOISE
    x[250] = -3
    recording = load({"t": TIME, "x": x})
    assert recording.smoothed().recorded["x"][250] == pytest.approx(np.sin(TIME[250]), abs=0.05)
    assert "1 lone wild value(s) of 'x', the first at time 10.02" in recording.warnings[0]
    assert recording.trajectory().values["x"][250] == -3


def test_a_wild_value_does_not_hide_a_pair():
    v = np.cos(TIME) + NOISE
    v[250] = 40
    assert load({"t": TIME, "x": np.sin(TIME), "v": v}).pairs == (("x", "v"),)


@pytest.mark.parametrize(
    ("time", "column"),
    [
        (TIME, np.sign(np.sin(TIME))),
        (TIME, abs(np.sin(5 * TIME))),
        (TIME, 1 / (0.01 + (TIME - 10) ** 2)),
        (RANDOM, np.sin(RANDOM) + NOISE),
        (TIME, NOISE),
    ],
    ids=["jumps", "bounces", "sharp peak", "random times", "noise"],
)
def test_what_is_no_glitch_is_left_alone(time, column):
    assert np.array_equal(without_glitches(column, time, np.zeros(500, dtype=int)), column)
