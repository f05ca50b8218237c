import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from physaudit import InputError, inspect
from physaudit.recordings import datasets

NAME, CONTENT = "schmidt-lipson/made_up.txt", b"% x\n0 0 1\n"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A server on loopback with one made-up file, and that file's place on it."""
    file = tmp_path / "served" / "schmidt-lipson-exp-data" / "made_up.txt"
    file.parent.mkdir(parents=True)
    file.write_bytes(CONTENT)
    monkeypatch.setattr(datasets, "checksums", lambda: {NAME: hashlib.sha256(CONTENT).hexdigest()})
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("PHYSAUDIT_DATA_URL", f"http://127.0.0.1:{server.server_port}")
        yield file
        server.shutdown()


def test_fetch_downloads_once(cli, mirror, tmp_path):
    folder = tmp_path / "copy"
    assert datasets.locate(NAME, folder) is None
    assert cli("data", "fetch", "--data-dir", folder).status == 0
    mirror.unlink()
    assert cli("data", "fetch", "--data-dir", folder).status == 0
    assert datasets.locate(NAME, folder).read_bytes() == CONTENT


@pytest.mark.parametrize(("content", "cause"), [(b"tampered", "checksum"), (None, "404")])
def test_a_bad_download_leaves_nothing(cli, mirror, tmp_path, content, cause):
    mirror.write_bytes(content) if content else mirror.unlink()
    done = cli("data", "fetch", "--data-dir", tmp_path / "copy")
    assert done.status == 2
    assert cause in done.err.splitlines()[-1]
    assert not [path for path in (tmp_path / "copy").rglob("*") if path.is_file()]


def test_an_altered_copy_is_neither_used_nor_replaced(mirror, tmp_path):
    (tmp_path / "made_up.txt").write_bytes(b"mine")
    with pytest.raises(InputError, match="not the published file"):
        datasets.fetch_data(tmp_path)
    assert (tmp_path / "made_up.txt").read_bytes() == b"mine"


def test_checksums_are_those_of_the_published_files(outside_data):
    assert all(datasets.locate(name, outside_data) for name in datasets.checksums())


@pytest.mark.parametrize(
    ("name", "rows", "runs", "pairs"),
    [
        ("schmidt-lipson/circle_1.txt", 360, 1, ""),
        ("schmidt-lipson/sphere_1.txt", 2000, 2, ""),
        ("schmidt-lipson/linear_h_1.txt", 512, 1, "x:v"),
        ("schmidt-lipson/lienar_a_1.txt", 512, 1, "x:v"),
        ("schmidt-lipson/pendulum_h_1.txt", 493, 1, "o:v"),
        ("schmidt-lipson/pendulum_a_1.txt", 493, 1, "o:a"),
        ("schmidt-lipson/double_linear_h_1.txt", 821, 1, "x1:v1 x2:v2"),
        ("schmidt-lipson/double_pend_h_1.txt", 2516, 2, "o1:w1 o2:w2"),
        ("schmidt-lipson/real_linear_h_1.txt", 870, 1, "x:v"),
        ("schmidt-lipson/real_linear_a_1.txt", 870, 1, "x:v"),
        ("schmidt-lipson/real_pend_h_1.txt", 556, 1, "o:v"),
        ("schmidt-lipson/real_pend_a_1.txt", 556, 1, "o:w"),
        ("schmidt-lipson/real_pend_circle_1.txt", 600, 1, ""),
        ("schmidt-lipson/real_double_linear_h_1.txt", 495, 1, "x1:v1 x2:v2"),
        ("schmidt-lipson/real_double_pend_h_1.txt", 1520, 2, "o1:w1 o2:w2"),
        ("ibm-double-pendulum/0.csv", 17782, 1, ""),
        ("lab/desilva_ball_drops.xls", 88, 2, "Height (m):Velocity (m/s)"),
        ("lab/loggerpro_video_pendulum.csv", 2094, 1, None),
        ("lab/pasco_torsion_damped.csv", 3175, 10, None),
        ("lab/period_vs_length.txt", 57, 1, ""),
        ("lab/tracker_rolling_ball.txt", 51, 1, ""),
    ],
)
def test_outside_files_need_no_options(outside_data, name, rows, runs, pairs):
    found = inspect(outside_data / name).to_json()
    assert (found["rows"], found["runs"]) == (rows, runs)
    assert pairs in (None, " ".join(map(":".join, found["pairs"])))
