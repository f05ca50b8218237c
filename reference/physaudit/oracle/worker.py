"""Answers requests with a user's Python function.

`python -m physaudit.oracle.worker path.py:function` does so as a program, so that whatever the
function does to its process cannot end the run.
"""

import copy
import io
import json
import os
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import numpy as np

from physaudit.checks.user_function import FunctionFailed, as_number, load_function
from physaudit.errors import InputError
from physaudit.formula.parser import parse
from physaudit.formula.symbolic import to_sympy
from physaudit.oracle.protocol import GENETIC, VERSION, Message, brief

TARGET_COPIES = ("x", "target")
"""The signature has no target, so `mse` finds the column under each name that one would guess."""


class Sink(io.TextIOWrapper):
    """Standard output that keeps nothing but the fact that it was used."""

    used = False

    def __init__(self) -> None:
        super().__init__(io.BytesIO(), encoding="utf-8")

    def write(self, text: str) -> int:
        self.used = True
        return len(text)


@contextmanager
def hushed() -> Iterator[Sink]:
    """Keep a function's prints out of the report."""
    with redirect_stdout(Sink()) as sink:
        yield sink


def loaded(source: str | Callable[..., Any], subject: str) -> Callable[..., Any]:
    """The function, once its signature is known to suit."""
    if subject != GENETIC:
        return load_function(source)
    return load_function(source, ("operation", "parents", "operands", "probability", "rng"))


def respond(function: Callable[..., Any], request: Message) -> Message:
    """The reply that the function gives to one request."""
    try:
        with np.errstate(all="ignore"):
            return (_operate if "operation" in request else _score)(function, request)
    except (Exception, SystemExit) as error:
        return {"error": f"{type(error).__name__}: {error}"}


def _score(function: Callable[..., Any], request: Message) -> Message:
    values, rates = dict(request["values"]), request["rates"]
    if target := request["target"]:
        measured = values.pop(target)
        values |= dict.fromkeys([*TARGET_COPIES, target], measured)
        rates = dict.fromkeys(values, [0.0] * len(measured))
    arrays = (
        {z: np.array(columns[z], dtype=float) for z in columns} for columns in (values, rates)
    )
    inputs = (*arrays, [tuple(pair) for pair in request["pairs"]])
    before = copy.deepcopy(inputs)
    answer = function(to_sympy(parse(request["formula"])), *inputs)
    return {"value": _number(answer), "changed_inputs": not _same(inputs, before)}


def _number(answer: Any) -> float | str:
    """Anything else is sent as text, which the reader of the reply rejects."""
    try:
        return as_number(answer)
    except FunctionFailed:
        return brief(answer)


def _same(now: tuple[Any, ...], before: tuple[Any, ...]) -> bool:
    """Adding an entry to a dict harms no caller, so only the original entries are compared."""
    columns = zip(now[:2], before[:2], strict=True)
    kept = all(np.array_equal(new.get(z), old[z]) for new, old in columns for z in old)
    return kept and now[2] == before[2]


def _operate(function: Callable[..., Any], request: Message) -> Message:
    rng = random.Random(request["seed"])
    arguments = json.dumps([request[key] for key in ("parents", "operands", "probability")])
    trees = [
        function(request["operation"], *json.loads(arguments), rng) for _ in range(request["count"])
    ]
    return {"trees": json.loads(json.dumps(trees))}  # tuples become lists


def main(location: str) -> None:
    # The protocol keeps the real streams to itself; even C code then prints to standard error.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(reply: Message) -> None:
        print(json.dumps(reply), file=replies, flush=True)

    hello = json.loads(requests.readline())
    try:
        function = loaded(location, hello["fitness"])
    except (InputError, OSError) as error:
        send({"error": str(error)})
        return
    send({"protocol": VERSION})
    for request in map(json.loads, requests):
        with hushed() as sink:
            send({"id": request["id"], **respond(function, request), "printed": sink.used})


if __name__ == "__main__":
    main(sys.argv[1])
