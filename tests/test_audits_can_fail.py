"""With a mistranscribed formula in place of a fitness, the audits go red."""

import inspect
from pathlib import Path

import pytest

import physaudit.review.plugin  # noqa: F401 (or pytester would import sympy anew for each run)
from physaudit.fitness import definitions, residuals

AUDITS = Path(__file__).parent.parent / "audits"

MISTAKES = [
    # the function, its text, the mistake, and a claim that must notice
    (residuals.prediction_error, "measured - predicted", "measured + predicted", "tutorial-mse"),
    (definitions.squared_error, "error * error", "abs(error)", "tutorial-candidates"),
    (definitions.log_penalty, "-log1p(", "log1p(", "hfit-scale"),
    (definitions.log_penalty, "-log1p(", "-(", "lfit-finds-lagrangian"),
    (residuals.slope, "f.rate(x) / f.rate(y)", "f.rate(y) / f.rate(x)", "eq3-identity"),
    (residuals.paired_derivative, "f.partial(y) * ", "-f.partial(y) * ", "eq5-expansion"),
    (residuals.pairing_ratio, "f, y, [x]", "f, y, []", "eq3-identity"),
    (residuals.pairing, ") - pairing", ") + pairing", "eq2-flat"),
    (residuals.ratio_plus, "+ slope", "- slope", "eq7-from-eq6"),
    (residuals.ratio_plus, " + slope(f, x, y)", "", "eq6-two-variables"),
    (residuals.ratio_minus, "- slope", "+ slope", "eq8-special-lagrangians"),
    (residuals.ratio_minus, " - slope(f, x, y)", "", "eq8-only-special"),
    (residuals.plus_form, "+ f.values", "- f.values", "eq7-g-of-h"),
    (residuals.minus_form, "- f.values", "+ f.values", "eq8-sign"),
    (residuals.newton_as_printed, "- potential", "+ potential", "eq8-sign"),
    (residuals.euler_lagrange, "- f.partial(x)", "+ f.partial(x)", "eq9-chain-rule"),
    (residuals.euler_lagrange, " - f.partial(x)", "", "lfit-true-lagrangian"),
    (residuals.hamilton_q, " - f.rate(x)", "", "hfit-zero-conserved"),
    (residuals.hamilton_p, "+ f.rate(v)", "- f.rate(v)", "hfit-unique"),
    (definitions._hfit, "hq + hp", "hq", "hfit-scale"),
    (residuals.grouped, "+ slope", "- slope", "grouped-pairing"),
    (residuals.grouped, "y, with_y)", "y, [])", "grouped-pairing"),
]


@pytest.mark.parametrize(("function", "right", "wrong", "claim"), MISTAKES)
def test_a_mistake_turns_an_audit_red(pytester, monkeypatch, function, right, wrong, claim):
    (module,) = [
        path for path in AUDITS.glob("test_*.py") if f'"{claim}",'.encode() in path.read_bytes()
    ]
    arguments = [module, "-k", claim, "--out", pytester.path, "-p", "no:cacheprovider"]
    pytester.runpytest_inprocess(*arguments).assert_outcomes(passed=1)

    source = inspect.getsource(function)
    assert source.count(right) == 1
    scope = dict(function.__globals__)
    exec(source.replace(right, wrong), scope)
    monkeypatch.setattr(function, "__code__", scope[function.__name__].__code__)
    result = pytester.runpytest_inprocess(*arguments)
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["E *AssertionError*"])
