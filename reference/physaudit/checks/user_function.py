"""A fitness written by the user: loading it from `path.py:function`, and calling it."""

import inspect
import math
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from importlib.machinery import SourceFileLoader
from importlib.util import module_from_spec, spec_from_loader
from pathlib import Path
from typing import Any

import numpy as np

from physaudit.errors import InputError
from physaudit.formula.symbolic import to_sympy
from physaudit.formula.tree import Formula
from physaudit.mechanics.trajectory import Pairs

UserFunction = Callable[[Any, dict[str, Any], dict[str, Any], list[tuple[str, str]]], Any]
"""fitness(formula, values, rates, pairs): a sympy expression, columns by name, their d/dt, and
(coordinate, velocity) names. It returns one number, and NaN for undefined."""

PARAMETERS = ("formula", "values", "rates", "pairs")
MAX_MESSAGE_LENGTH = 200


class FunctionFailed(Exception):
    """The user's function raised, or returned something other than a number."""


def load_function(
    source: str | Callable[..., Any], parameters: Sequence[str] = PARAMETERS
) -> Callable[..., Any]:
    """The function that `path.py:function` names, or the one given. Its signature is checked."""
    function = _from_file(source) if isinstance(source, str) else source
    try:
        inspect.signature(function).bind(*parameters)
    except TypeError:
        raise InputError(
            f"{describe(source)} must be a function of ({', '.join(parameters)})"
        ) from None
    except ValueError:
        pass  # compiled functions may have no signature
    return function


def describe(source: str | UserFunction) -> str:
    """What to call the function in a report."""
    return source if isinstance(source, str) else getattr(source, "__name__", type(source).__name__)


def call_function(
    function: UserFunction,
    formula: Formula,
    values: Mapping[str, Any],
    rates: Mapping[str, Any],
    pairs: Pairs,
) -> float:
    """The function's answer. It gets copies, which it is free to change."""
    columns = [{z: np.array(c, dtype=float) for z, c in each.items()} for each in (values, rates)]
    expression = to_sympy(formula)
    with _users_code():
        answer = function(expression, columns[0], columns[1], list(pairs))
    return as_number(answer)


def as_number(answer: Any) -> float:
    """What a function returned, as a float. None counts as NaN."""
    if answer is None:
        return math.nan
    try:
        number = np.asarray(answer).item()
        if not isinstance(number, str | bytes):
            return float(number)
    except (TypeError, ValueError, OverflowError):
        pass
    raise FunctionFailed(f"it returned {_one_line(repr(answer))}, not one real number")


def _from_file(source: str) -> Any:
    file, _, name = source.rpartition(":")
    if not file or not name.isidentifier():
        raise InputError(f"{source!r} does not name a function: write it as path.py:function")
    path = Path(file).expanduser().resolve()
    if not path.is_file():
        raise InputError(f"there is no file {file}")

    loader = SourceFileLoader(f"physaudit_user_{path.stem}", str(path))
    spec = spec_from_loader(loader.name, loader)
    assert spec is not None
    module = sys.modules[loader.name] = module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # like a script, it may import the files beside it
    try:
        with _users_code():
            # Not `exec_module`, whose cache misses an edit made within the same second.
            exec(loader.source_to_code(path.read_bytes(), str(path)), vars(module))
    except FunctionFailed as failure:
        raise InputError(f"cannot load {file}: {failure}") from None

    if not hasattr(module, name):
        found = [
            key
            for key, value in vars(module).items()
            if inspect.isfunction(value) and value.__module__ == loader.name
        ]
        raise InputError(f"{file} has no function {name!r}; it has: {', '.join(found) or 'none'}")
    return getattr(module, name)


@contextmanager
def _users_code() -> Iterator[None]:
    """Its prints must not spoil `--json`, and its 0/0 is a result, not a warning."""
    try:
        with redirect_stdout(sys.stderr), warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            yield
    except (Exception, SystemExit) as error:
        raise FunctionFailed(_one_line(f"{type(error).__name__}: {error}")) from error


def _one_line(message: str) -> str:
    line = " ".join(message.split())
    return line if len(line) <= MAX_MESSAGE_LENGTH else f"{line[:MAX_MESSAGE_LENGTH]}..."
