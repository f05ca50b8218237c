"""Loading and calling a fitness that the user wrote."""

import math

import numpy as np
import pytest
import sympy

from physaudit import InputError, parse
from physaudit.checks.user_function import FunctionFailed, call_function, load_function

SIGNATURE = "def fitness(formula, values, rates, pairs):"


def call(function, values=None):
    return call_function(
        function, parse("x*v"), values or {"x": [1, 2]}, {"x": [3, 4]}, (("x", "v"),)
    )


def test_a_file_may_import_its_neighbour_and_is_read_afresh(tmp_path):
    (tmp_path / "neighbouring_weights.py").write_text("WEIGHT = 10", encoding="utf-8")
    for factor in (1, 2):
        text = f"from neighbouring_weights import WEIGHT\n{SIGNATURE} return {factor} * WEIGHT"
        (tmp_path / "mine.py").write_text(text, encoding="utf-8")
        assert call(load_function(f"{tmp_path / 'mine.py'}:fitness")) == 10 * factor


@pytest.mark.parametrize(
    ("text", "name", "complaint"),
    [
        (f"{SIGNATURE} return 0", "mine.py", "path.py:function"),
        (f"{SIGNATURE} return 0", "other.py:fitness", "there is no file"),
        (f"{SIGNATURE} return 0", "mine.py:fitnes", "it has: fitness"),
        ("def fitness(:", "mine.py:fitness", "SyntaxError"),
        ("import not_installed_here", "mine.py:fitness", "ModuleNotFoundError"),
        ("raise SystemExit(3)", "mine.py:fitness", "SystemExit"),
        ("def fitness(formula): return 0", "mine.py:fitness", "formula, values, rates, pairs"),
        ("fitness = 3", "mine.py:fitness", "must be a function"),
    ],
)
def test_what_cannot_be_loaded_is_refused_in_one_line(tmp_path, text, name, complaint):
    (tmp_path / "mine.py").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=complaint) as refusal:
        load_function(str(tmp_path / name))
    assert "\n" not in str(refusal.value)


def test_the_function_gets_real_symbols_and_copies_and_cannot_print_to_standard_output(capsys):
    def fitness(formula, values, rates, pairs):
        print("working")
        assert formula == math.prod(sympy.symbols("x v", real=True))
        assert pairs == [("x", "v")]
        values["x"] *= rates["x"]
        return values["x"].sum()

    values = {"x": np.array([1.0, 2.0])}
    assert call(fitness, values) == 11
    assert list(values["x"]) == [1, 2]
    assert capsys.readouterr() == ("", "working\n")


@pytest.mark.parametrize("answer", [0.5, np.float32(0.5), np.array([0.5]), sympy.Rational(1, 2)])
def test_any_real_number_is_an_answer(answer):
    assert call(lambda *_: answer) == 0.5


@pytest.mark.parametrize("answer", ["0.5", [1, 2], 1j, sympy.Symbol("x")])
def test_anything_else_is_a_failure(answer):
    with pytest.raises(FunctionFailed, match="not one real number"):
        call(lambda *_: answer)


def test_none_is_undefined_and_an_exception_is_named():
    assert math.isnan(call(lambda *_: None))
    with pytest.raises(FunctionFailed, match="ZeroDivisionError"):
        call(lambda *_: 1 / 0)
