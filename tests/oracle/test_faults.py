"""Implementations that crash, hang, flood or talk rubbish: each gets a finding, in bounded time."""

import json
import runpy
import sys
import threading
from itertools import count
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import physaudit
from physaudit.oracle import genetic
from physaudit.oracle.adapters import Adapter
from physaudit.oracle.protocol import Fault, decode, score_in

ADAPTERS = Path(__file__).parents[2] / "examples" / "adapters"
mse = runpy.run_path(str(ADAPTERS / "sympy_fitness.py"))["mse"]

PROGRAM = """
import json, os, runpy, sys, time
score = runpy.run_path(sys.argv[1])["score"]
input(); print('{"protocol": 1}', flush=True)
for request in map(json.loads, sys.stdin):
    reply = {"id": request["id"], "value": score("mse", request)}
    if "sqrt" in request["formula"] and len(request["values"]["t"]) == 3:
        %s
    print(json.dumps(reply), flush=True)
"""


def conform(implementation, **options):
    return physaudit.conform("mse", implementation, examples=1, **options)


def python(source):
    return [sys.executable, "-S", "-c", source, ADAPTERS / "adapter.py"]


@pytest.mark.parametrize(
    ("act", "id", "detail"),
    [
        ("sys.exit('out of cheese')", "crashes", "status 1, after saying 'out of cheese'"),
        ("time.sleep(600)", "hangs", "no reply within 2 s"),
        ("print('debug')", "rubbish", "'debug' is not a JSON object"),
        ("while True: os.write(1, b'x' * 65536)", "rubbish", "longer than"),
        ("reply['id'] = 0", "rubbish", 'lacks "id"'),
        ("reply['value'] = '1'", "rubbish", "not a number"),
        ("reply['error'] = 'no\\x1b[2J'", "raises", "no\\x1b[2J"),
    ],
)
def test_one_bad_case_is_one_finding_and_the_run_goes_on(act, id, detail):
    result = conform(python(PROGRAM % act), timeout=2 if id == "hangs" else 30)
    (finding,) = result.findings
    assert (finding.id, finding.cases) == (id, ("mse/negative-root",))
    assert detail in finding.evidence[-1]
    assert result.checked == result.planned


def test_a_flood_on_standard_error_is_harmless():
    assert conform(python(PROGRAM % "sys.stderr.write('x' * 3_000_000)"))


@pytest.mark.parametrize(
    ("source", "id"),
    [
        ("pass", "crashes"),
        ("import time; time.sleep(600)", "hangs"),
        ("while True: print('y')", "rubbish"),
        ("input(); print('{\"protocol\": 2}')", "rubbish"),
        ("input(); print('{\"protocol\": 1}')", "crashes"),
    ],
)
def test_a_program_that_never_answers_is_given_up(source, id):
    result = conform(python(source), timeout=0.2 if id == "hangs" else 30)
    assert [finding.id for finding in result.findings] == [id]
    assert result.checked < result.planned
    assert not result.excusing([id]).conforms


def changes_its_rows(formula, values, rates, pairs):
    answer = mse(formula, values, rates, pairs)
    values["y"] -= 1
    return answer


@pytest.mark.parametrize(
    ("function", "id"),
    [
        (lambda *inputs: 1 / 0, "raises"),
        (lambda *inputs: sys.exit(), "raises"),
        (lambda *inputs: [1.0, 2.0], "rubbish"),
        (lambda *inputs: 1j, "rubbish"),
        (changes_its_rows, "changes-inputs"),
    ],
)
def test_a_function_that_misbehaves(function, id):
    result = conform(function)
    assert [finding.id for finding in result.findings] == [id]
    assert result.checked == result.planned


def test_a_function_that_keeps_state():
    calls = count()
    result = conform(lambda *inputs: mse(*inputs) + (next(calls) == 0))
    assert result.findings[0].id == "unrepeatable"


def test_a_function_that_spins_is_stopped():
    spinning = []

    def spins(*inputs):
        spinning.append(threading.current_thread())
        while True:
            pass

    assert [finding.id for finding in conform(spins, timeout=0.3).findings] == ["hangs"]
    for thread in spinning:
        thread.join(30)
        assert not thread.is_alive()


def test_prints_are_discarded_with_a_warning(capsys):
    result = conform(lambda *inputs: print("debug") or mse(*inputs))
    assert result.conforms
    assert "prints" in result.warnings[0]
    assert capsys.readouterr().out == ""


def test_a_file_that_prints_and_kills_its_process_leaves_the_json_clean(cli, tmp_path):
    (tmp_path / "loud.py").write_text(
        f"import os, runpy\nprint('loading')\n"
        f"mse = runpy.run_path({str(ADAPTERS / 'sympy_fitness.py')!r})['mse']\n"
        "def f(formula, values, rates, pairs):\n"
        "    os.write(1, b'noise')\n"
        "    if values['y'].max() == 1e4 and len(values['y']) == 3:\n"
        "        os._exit(3)\n"
        "    return mse(formula, values, rates, pairs)\n",
        encoding="utf-8",
    )
    run = cli("conform", "mse", f"{tmp_path / 'loud.py'}:f", "--json", "--examples", "1")
    assert run.status == 1
    assert run.json["diagnoses"] == ["This crashes or exits before it answers."]
    assert run.json["checked"] == run.json["planned"]


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["id", "value", "error"]), inner)
    ),
)
AWKWARD = [b"[" * 100_000, b'{"value": 1%s}' % (b"0" * 400), b'{"value": %s}' % (b"9" * 5000)]


@given(st.binary() | ANY_JSON.map(lambda d: json.dumps(d).encode()) | st.sampled_from(AWKWARD))
def test_any_line_is_a_score_or_a_printable_fault(line):
    try:
        assert type(score_in(decode(line))) is float
    except Fault as fault:
        assert fault.detail.isprintable()


class Repeating(Adapter):
    """Gives one tree, whatever it is asked."""

    def __init__(self, tree):
        super().__init__("repeating", timeout=1)
        self.tree = tree

    def _exchange(self, request):
        return {"trees": [self.tree] * request["count"]}


ALMOST_TREES = st.recursive(
    st.sampled_from(["a", "b", 1, "", 1e308, 10**400]) | ANY_JSON,
    lambda inner: st.tuples(st.sampled_from(["+", "/", "+-", ""]) | inner, inner, inner).map(list),
    max_leaves=4,
)


@given(ALMOST_TREES)
@example("\x1b[2J")
def test_any_reply_for_a_tree_gives_a_printable_finding(tree):
    with mock.patch.object(genetic, "DRAWS", 40):
        result = genetic.examine(Repeating(tree), 0, lambda message: None)
    assert not result.conforms
    assert all(line.isprintable() for line in str(result).split("\n"))
