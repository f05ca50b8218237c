"""Replies of the adapter protocol: one JSON object a line, from a program that may do anything."""

import json
import math
import reprlib
from collections.abc import Mapping
from typing import Any

VERSION = 1
GENETIC = "genetic"
"""In place of a fitness's name: the operators of the genetic algorithm."""

MAX_LINE = 8_000_000
"""Bytes in one reply. The longest honest one, a batch of trees, is under a tenth of this."""

Message = Mapping[str, Any]

FAULTS = {
    "raises": "raises an error where it should answer",
    "crashes": "crashes or exits before it answers",
    "hangs": "hangs: it gives no answer before the timeout",
    "rubbish": "prints or returns something that is not a valid reply",
    "unrepeatable": "gives different answers to the same case: it is random, or keeps state",
    "changes-inputs": "changes (mutates) the inputs that it is given",
}

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 200


class Fault(Exception):
    """The implementation gave no usable answer. `id` is a key of FAULTS."""

    def __init__(self, id: str, detail: str) -> None:
        super().__init__(detail)
        self.id, self.detail = id, detail


def brief(anything: object) -> str:
    """Foreign text or data, short and with no control characters."""
    return _BRIEF.repr(anything)


def decode(line: bytes) -> Message:
    """The object on a line of a program's output."""
    if len(line) > MAX_LINE:
        raise Fault("rubbish", f"a line is longer than {MAX_LINE:,} bytes")
    try:
        reply = json.loads(line)
    except (ValueError, RecursionError):
        reply = None
    if not isinstance(reply, dict):
        shown = brief(line.decode(errors="replace").rstrip())
        raise Fault("rubbish", f"{shown} is not a JSON object; logs belong on standard error")
    return reply


def field(reply: Message, key: str) -> Any:
    """What was asked for, unless the reply reports an error or lacks it."""
    if reply.get("error") is not None:
        raise Fault("raises", brief(reply["error"]))
    if key not in reply:
        raise Fault("rubbish", f'the reply has no "{key}": {brief(reply)}')
    return reply[key]


def score_in(reply: Message) -> float:
    """The score that a reply gives. Null means undefined."""
    value = field(reply, "value")
    if value is not None and type(value) not in (int, float):
        raise Fault("rubbish", f"the value {brief(value)} is not a number")
    return math.nan if value is None else float(str(value))  # an int past 1e308 becomes infinity
