"""Runs small audit folders the way that someone auditing another paper would."""

import json

import pytest

import physaudit.review.plugin  # noqa: F401 (or pytester would import sympy anew for each run)

HEAD = '''"""Squares."""
from physaudit.review.claims import *
PAPER = Source("a paper", "A. Author, *Squares*.")
'''
AUDITS = f"""{HEAD}
@claim("square", PAPER.states("Eq. 1"), "It expands.", expect=HOLDS)
def test_square(evidence):
    evidence.in_favour.equal("For all x:", "(x + 1)^2", "x^2 + 2*x + 1")

@claim("root", PAPER.states("Eq. 2"), "A root undoes it.", expect=CONDITIONAL)
def test_root(evidence):
    evidence.provided("x > 0.").equal("Then:", "sqrt(x^2)", "x", positive=["x"])
    evidence.against.unequal("Otherwise:", "sqrt(x^2)", "x")
"""


def third(body, expect="HOLDS", options=""):
    return (
        f'{HEAD}\n@claim("third", PAPER.prompts("Eq. 3"), "More.", expect={expect}{options})\n'
        f"def test_third(evidence):\n    {body}\n"
    )


@pytest.fixture
def run(pytester, monkeypatch):
    monkeypatch.delenv("PHYSAUDIT_DATA", raising=False)
    monkeypatch.setattr("physaudit.review.evidence.locate", lambda name, data_dir: None)
    pytester.makepyfile(test_squares=AUDITS)
    options = ["-p", "physaudit.review.plugin", "--import-mode=importlib"]
    return lambda *more, **how: pytester.runpytest_inprocess(*options, *more, **how)


def verdicts(folder):
    document = json.loads((folder / "claims.json").read_bytes())
    return {claim["id"]: claim["verdict"] for claim in document["claims"]}


def texts(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_a_whole_run_writes_the_same_review_each_time(run, pytester):
    result, reports = run(), pytester.path / "reports"
    assert result.ret == 0
    result.stdout.fnmatch_lines(["Review: *README.md"])
    assert verdicts(reports) == {"square": "holds", "root": "conditional"}
    first = texts(reports)
    run()
    assert texts(reports) == first


@pytest.mark.parametrize(
    "body",
    [
        "pass",
        'evidence.in_favour.equal("", "x", "2*x")',
        'evidence.in_favour.computed("", 1 > 2)',
        'evidence.in_favour.unequal("", "x + x", "2*x")',
        'evidence.in_favour.undefined("", "1/x")',
        'evidence.against.unequal("", "x", "2*x")',
        'evidence.besides.equal("", "x", "x")',
        'evidence.provided("No counterexample.").equal("", "x", "x")',
        'evidence.in_favour.equal("", "x", "x"); evidence.against.unequal("", "x", "y")',
    ],
)
def test_without_the_evidence_an_audit_is_red_and_gives_no_verdict(run, pytester, body):
    pytester.makepyfile(test_more=third(body))
    assert run().ret == 1
    assert verdicts(pytester.path / "reports" / "local")["third"] == "not-run"
    assert not (pytester.path / "reports" / "claims.json").exists()


@pytest.mark.parametrize(
    ("body", "arguments"),
    [
        ("evidence.in_favour.computed('', True)", ["-k", "square"]),
        ("evidence.in_favour.computed('', True)", ["test_squares.py"]),
        ("evidence.in_favour.computed('', True)", ["test_more.py", "test_squares.py::test_root"]),
        ("assert False", []),
        ("assert False", ["--out", "reports"]),
        ("raise KeyboardInterrupt", []),
        ("evidence.recording('absent.txt')", []),
    ],
)
def test_a_lesser_run_never_replaces_a_whole_review(run, pytester, body, arguments):
    run()
    whole = texts(pytester.path / "reports")
    pytester.makepyfile(test_more=third(body))
    result = run(*arguments, no_reraise_ctrlc=True)
    assert texts(pytester.path / "reports") == whole
    result.stdout.re_match_lines([r"Review: .*local.*not whole|No review was written"])


def test_a_missing_recording_is_green_and_gives_the_command(run, pytester):
    pytester.makepyfile(test_more=third("evidence.recording('absent.txt')"))
    assert run("--out", "mine").ret == 0
    assert verdicts(pytester.path / "mine")["third"] == "not-run"
    assert b"physaudit data fetch" in texts(pytester.path / "mine")["more.md"]


def test_long_campaigns_need_full_and_have_their_own_review(run, pytester):
    pytester.makepyfile(
        test_more=third("evidence.not_checkable('Why.')", "NOT_CHECKABLE", ", long=True")
    )
    run().assert_outcomes(passed=2)
    run("--full").assert_outcomes(passed=3)
    assert "third" not in verdicts(pytester.path / "reports")
    assert verdicts(pytester.path / "reports" / "full") == {"third": "not-checkable"}


def test_the_command_ignores_the_users_pytest_set_up(cli, pytester, monkeypatch):
    (pytester.mkdir("paper") / "test_squares.py").write_text(AUDITS, encoding="utf-8")
    pytester.makeconftest("raise SystemExit('the user has a conftest')")
    pytester.makeini("[pytest]\naddopts = --no-such-option")
    monkeypatch.setenv("PYTEST_ADDOPTS", "--nor-this")
    done = cli("audit", "paper", "--json")
    assert (done.status, len(done.json["claims"])) == (0, 2)
    assert verdicts(pytester.path / "reports")["root"] == "conditional"
    assert not (pytester.path / ".hypothesis").exists()
    assert cli("audit", "nowhere").status == 2
