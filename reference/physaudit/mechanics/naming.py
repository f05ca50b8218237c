"""Which velocity goes with which coordinate, judging by the names that physicists give them."""

import re
from collections.abc import Iterable

from physaudit.errors import InputError
from physaudit.mechanics.trajectory import Pairs

_LENGTHS = ("x", "q", "y", "z", "r", "s")
_ANGLES = ("theta", "th", "θ", "phi", "φ", "o")


def guess_pairs(names: Iterable[str], momenta: bool = False) -> Pairs:
    """The (coordinate, velocity) pairs among some names, or the (coordinate, momentum) pairs.

    `q_dot`, `qdot`, `q'` and `vx` name their coordinate, even one that is absent. `v1` goes with
    `x1` or another length, and `w1` or `omega1` with an angle such as `th1`, if there is one.
    Likewise `px` goes with `x`, and `p1` with a length or an angle.
    """
    known = list(dict.fromkeys(names))
    found = [(_coordinate(name, known, momenta), name) for name in known]
    pairs = [(q, v) for q, v in found if q]
    marked = {q for q, v in pairs if q in v}
    # Beside `theta_dot`, `omega` is a parameter.
    pairs = [(q, v) for q, v in pairs if q in v or q not in marked]
    if len({q for q, _ in pairs}) < len(pairs):
        listed = ", ".join(v for _, v in pairs)
        raise InputError(f"cannot tell which of {listed} are velocities; name them with --coords")
    return tuple(sorted(pairs))


def _coordinate(name: str, known: list[str], momenta: bool) -> str | None:
    letter = "p" if momenta else "v"
    if not momenta and (dotted := re.fullmatch(r"(.+?)(?:_?dot|')", name)):
        return dotted[1]
    if (suffixed := re.fullmatch(letter + r"_?(\D.*)", name)) and (
        suffixed[1] in known or re.fullmatch(r"[xyz]\d*", suffixed[1])
    ):
        return suffixed[1]
    indexed = re.fullmatch(r"(p)(_?\d*)" if momenta else r"(v|w|omega|ω)(_?\d*)", name)
    if not indexed:
        return None
    stem, index = indexed.groups()
    stems = {"p": _LENGTHS + _ANGLES, "v": _LENGTHS + _ANGLES}.get(stem, _ANGLES)
    present = [q + index for q in stems if q + index in known]
    if present:
        return present[0]
    return f"x{index}" if stem == letter and index != "0" else None
