import json
from pathlib import Path

import pytest

from physaudit import InputError, parse
from physaudit.review import markdown
from physaudit.review.evidence import Argument
from physaudit.review.figures import panels, png
from physaudit.review.intervals import mean, proportion
from physaudit.review.trials import try_numerically
from physaudit.review.writing import write_report


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_users_text_stays_text_in_a_table():
    shown = markdown.table([{"a|b": "$x$ <b>", "f": parse("abs(x)"), "c": markdown.code("p|`q")}])
    header, _, row = shown.splitlines()
    assert r"a\|b" in header
    assert r"\$x\$ \<b\>" in row
    assert r"`` p\|`q ``" in row
    assert row.replace(r"\|", "").count("|") == 4


def test_users_text_stays_text_in_a_figure(tmp_path):
    figure, (panel,) = panels()
    panel.semilogy([1, 1000], label=r"$\nonsense$")
    panel.set_title(r"$\nonsense$ 振子")
    panel.legend()
    image = png(figure)
    for _ in range(2):  # the second time replaces our own file
        assert write_report(tmp_path, {"a.png": image}).read_bytes().startswith(b"\x89PNG")


def test_a_foreign_file_is_never_replaced(tmp_path):
    (tmp_path / "README.md").write_bytes(b"mine")
    with pytest.raises(InputError, match="not written by physaudit"):
        write_report(tmp_path, {"other.md": "new", "README.md": "new"})
    assert contents(tmp_path) == {"README.md": b"mine"}


@pytest.mark.parametrize("mishap", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_mishap_while_writing_leaves_the_old_report(tmp_path, monkeypatch, mishap):
    write_report(tmp_path, {"a.md": "old", "b.json": {"version": 1}})
    before, write = contents(tmp_path), Path.write_bytes

    def fail_on_the_second(path, data):
        write(path, data[:5])
        if "b.json" in path.name:
            raise mishap

    monkeypatch.setattr(Path, "write_bytes", fail_on_the_second)
    with pytest.raises(type(mishap)):
        write_report(tmp_path, {"a.md": "new", "b.json": {"version": 2}})
    assert contents(tmp_path) == before


def test_an_interrupt_while_renaming_leaves_the_new_report(tmp_path, monkeypatch):
    replace = Path.replace

    def interrupt_once(path, target):
        replace(path, target)
        monkeypatch.undo()
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        write_report(tmp_path, {"a.md": "θ", "b.json": {"version": 2}})
    assert json.loads(contents(tmp_path)["b.json"])["version"] == 2


def test_intervals_match_closed_forms():
    assert proportion([False] * 100).high == pytest.approx(1 - 0.0005 ** (1 / 100))
    assert proportion([True] * 100).low == pytest.approx(0.0005 ** (1 / 100))
    assert mean([-1, 1] * 5000).high == pytest.approx(3.29 / 100, rel=1e-3)


def test_numerical_trials_can_fail():
    assert try_numerically(parse("sin(2*x) - 2*sin(x)*cos(x)")) > 0
    for wrong in ("sin(2*x) - 2*sin(x)*cos(x) + 1e-9", "sqrt(x^2) - x", "sqrt(-1 - x^2)"):
        with pytest.raises(AssertionError):
            try_numerically(parse(wrong))


def test_a_displayed_equation_says_what_its_left_side_is():
    argument = Argument()
    argument.equal("Named.", "sin(th1)^2 + cos(th1)^2 + th2", "1 + th2", called="f")
    argument.equal("Both sides print alike.", "x*y", "y*x")
    named, alike = (finding.details[0] for finding in argument.findings)
    assert r"f = 1 + \theta_{2}" in named
    assert alike == ""
