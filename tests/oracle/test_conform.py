"""`conform` on right and wrong implementations of the fitnesses."""

import json
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import physaudit
from physaudit.fitness.definitions import FITNESSES
from physaudit.mechanics.trajectory import Trajectory
from physaudit.oracle.generation import random_cases
from physaudit.oracle.readings import describe, readings_of

HERE = Path(__file__).parent
ADAPTERS = HERE.parents[1] / "examples" / "adapters"
WRONG = runpy.run_path(str(HERE / "wrong_fitnesses.py"))["WRONG"]
RIGHT = runpy.run_path(str(HERE / "right_fitnesses.py"))["RIGHT"]
EXAMPLE = runpy.run_path(str(ADAPTERS / "sympy_fitness.py"))
BY_NAME = {function.__name__: function for _, function, _ in WRONG}
UNNAMED = {"wrong-value", "hides-undefined", "false-undefined"}

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js on the PATH")


pytestmark = pytest.mark.filterwarnings("ignore:Mean of empty slice")


def conform(fitness, implementation, **options):
    """The vectors and a few random cases. benchmarks/conformance.py runs the full count."""
    return physaudit.conform(fitness, implementation, examples=3, **options)


@pytest.mark.parametrize(("fitness", "function", "names"), WRONG, ids=list(BY_NAME))
def test_a_wrong_implementation_is_caught_and_never_misnamed(fitness, function, names):
    result = conform(fitness, function)
    found = {finding.id for finding in result.findings}
    assert not result.conforms
    assert found == names if names else found <= UNNAMED


def test_four_in_five_of_at_least_thirty_are_named():
    assert len(WRONG) >= 30
    assert sum(bool(names) for *_, names in WRONG) >= 0.8 * len(WRONG)


@pytest.mark.parametrize(("fitness", "function", "reading"), RIGHT)
def test_another_order_or_reading_conforms_and_is_named(fitness, function, reading):
    result = conform(fitness, function)
    result.assert_conforms()
    assert re.search(reading, result.reading or "")


@pytest.mark.parametrize("fitness", FITNESSES)
def test_the_sympy_example_conforms(fitness):
    conform(fitness, EXAMPLE[fitness.replace("-", "_")]).assert_conforms()


@pytest.mark.parametrize("fitness", ["mse", "hfit", "lfit"])
def test_the_python_program_conforms(fitness):
    conform(fitness, [sys.executable, ADAPTERS / "adapter.py"]).assert_conforms()


@needs_node
@pytest.mark.parametrize("fitness", [*FITNESSES, "genetic"])
def test_the_javascript_program_conforms(fitness):
    conform(fitness, ["node", ADAPTERS / "adapter.mjs"]).assert_conforms()


@pytest.mark.parametrize("fitness", FITNESSES)
def test_our_own_score_conforms_under_the_first_reading(fitness):
    def ours(formula, values, rates, pairs):
        rows, target = Trajectory(values, rates, tuple(pairs)), None if pairs else "y"
        value = physaudit.score(fitness, formula, rows, target=target).value
        return float("nan") if value is None else value

    result = conform(fitness, ours)
    result.assert_conforms()
    first = describe(readings_of(FITNESSES[fitness])[:1])
    assert all(clause in first for clause in (result.reading or "").split("; "))


def test_a_failure_is_shrunk_to_a_case_that_can_be_checked_by_eye():
    (finding,) = conform("hfit", BY_NAME["hfit_force_sign"]).findings
    assert finding.diagnosis == "This matches Eq. 11 with the sign of HP reversed."
    assert finding.smallest["formula"] == "q"
    assert finding.smallest["values"] == finding.smallest["rates"] == {"q": [1], "v": [1]}
    assert finding.evidence[1].endswith("got -0.693147180559945")


def test_random_cases_follow_the_seed():
    def drawn(seed):
        return [case.to_json() for case in random_cases(FITNESSES["hfit"], 5, seed)]

    assert drawn(1) == drawn(1) != drawn(2)


def test_known_failures_excuse_findings_or_cases_and_stale_ones_warn(tmp_path):
    known = tmp_path / "known.txt"
    known.write_text("# ours\nstand-in  # a penalty\n\nhfit/one-row\nlfit/huge\n", encoding="utf-8")
    result = conform("hfit", BY_NAME["hfit_big_penalty"], known_failures=known)
    assert result.conforms
    assert result.diagnoses == []
    assert result.warnings == ("the known failure 'hfit/one-row' is stale: it does not fail",)

    clipped = conform("hfit", BY_NAME["hfit_clips"])
    assert not clipped.excusing(["hfit/huge"])
    assert clipped.excusing(["hfit/huge", "hfit/stiff"])


def test_the_pytest_form_fails_with_the_diagnosis():
    with pytest.raises(AssertionError, match="square root of the mean squared error"):
        conform("mse", BY_NAME["rmse"]).assert_conforms()


def test_the_command_writes_its_report_and_nothing_else(tmp_path):
    location = f"{HERE / 'wrong_fitnesses.py'}:mae"
    command = [sys.executable, "-m", "physaudit", "conform", "mse", location, "--examples", "5"]
    done = subprocess.run(
        [*command, "--json", "--report", "r.md"], cwd=tmp_path, capture_output=True
    )
    document = json.loads(done.stdout)
    assert (done.returncode, document["conforms"]) == (1, False)
    assert document["diagnoses"] == ["This takes the mean absolute error, not the squared."]
    assert [path.name for path in tmp_path.iterdir()] == ["r.md"]
    assert document["diagnoses"][0] in (tmp_path / "r.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["nonsense", "f.py:f"], "unknown fitness"),
        (["mse", "absent.py:f"], "no file absent.py"),
        (["mse", "--", "no-such-program-anywhere"], "is not a program"),
        (["mse", "f.py:f", "--timeout", "nan"], "timeout"),
        (["mse", "f.py:f", "--known-failures", "absent.txt"], "cannot read the known failures"),
        (["mse", "f.py:f", "--report", __file__], "not written by physaudit"),
    ],
)
def test_bad_input_is_one_line(cli, arguments, complaint):
    run = cli("conform", *arguments)
    assert run.status == 2
    assert complaint in run.err.splitlines()[-1]
