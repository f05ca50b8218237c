"""What the report on bingo-nasa says of it is true of the real package."""

import importlib
import json
import math
from pathlib import Path

import numpy as np
import pytest

from physaudit import parse
from physaudit.checks.beds import bed
from physaudit.formula.floats import FLOATS
from physaudit.formula.jet import Jet

pytest.importorskip("bingo", reason="needs the optional extra: pip install '.[bingo]'")

ROOT = Path(__file__).parents[2]


@pytest.fixture
def report(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples" / "fitnesses")
    return importlib.import_module("bingo_report")


@pytest.mark.parametrize("formula", ["x^3 - 2*y*vx + sin(vy)/3", "cosh(x - vx)/(2 + y^2) - 0.7*vy"])
def test_the_two_formulas_are_what_bingo_computes(report, formula):
    rows = bed("conserved", "henon-heiles", 0).orbits[0]
    f = Jet(parse(formula), rows.values, rows.rates, FLOATS)
    u = np.array([f.partial(z) * rate for z, rate in rows.rates.items()])
    pairs = [
        np.mean(np.log1p(abs(u.sum(axis=0) / (rows.rates[j] * f.partial(i)))))
        for i in rows.rates
        for j in rows.rates
        if i != j
    ]
    normalised = np.mean(abs(u.sum(axis=0)) / abs(u).sum(axis=0))
    assert report.loss(report.implicit, formula, rows) == pytest.approx(normalised)
    assert report.loss(report.schmidt, formula, rows) == pytest.approx(max(pairs))


def test_an_exact_law_gets_the_worst_score_from_one_class_only(report):
    assert report.loss(report.schmidt, "2*x - y", report.line()) == math.inf
    assert report.loss(report.implicit, "2*x - y", report.line()) == 0


def test_one_row_at_rest_changes_both_sharply(report):
    rows, law, wrong = report.oscillation(), "25*x^2 + v^2", "25*x^2 + 2*v^2"
    assert report.loss(report.implicit, law, rows[1:]) < 1e-12
    assert report.loss(report.implicit, law, rows) == math.inf
    assert (
        report.loss(report.schmidt, wrong, rows) < report.loss(report.schmidt, wrong, rows[1:]) / 4
    )


def test_the_committed_findings_are_not_stale(report, tmp_path):
    def findings(folder):
        document = json.loads((folder / "vetting.json").read_text(encoding="utf-8"))
        return {v["fitness"]: [f["probe"] for f in v["findings"]] for v in document["fitnesses"]}

    report.main(tmp_path)
    assert findings(tmp_path) == findings(ROOT / "reports" / "vetting" / "bingo")
