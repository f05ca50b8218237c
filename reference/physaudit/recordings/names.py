"""Column names: what a header means, and which column a typed name answers to."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence

from physaudit.errors import InputError

_UNIT = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")
_TIME = re.compile(
    r"(t|time|timestamp|elapsed([ _]time)?|seconds?|zeit|temps|tiempo|tempo|tid|tijd)"
    r"(\s*[_/ ]\s*(in )?([mµun]?s|sec|seconds|min|h|d|days?|years?))?"
)
_RUN = re.compile(r"(run|trial|drop|orbit|trajectory|experiment)[ _]?(#|id|no\.?|number)?")

VELOCITY_SUFFIX = "_dot"

Coords = str | Iterable[str | tuple[str, str]] | Mapping[str, str]


def unit(name: str) -> str:
    """The `s` of `Time (s)`, or the `deg` of `theta_deg`."""
    found = _UNIT.search(name) or re.search(r"[_/ ](deg(rees)?([_/]s)?|rad([_/]s)?)$", name)
    return found[1].strip() if found else ""


def short(name: str) -> str:
    """The `Time` of `VideoAnalysis: Time (s)`."""
    return unicodedata.normalize("NFKC", _UNIT.sub("", name).rpartition(": ")[2]).strip() or name


def is_time(name: str) -> bool:
    return _TIME.fullmatch(short(name).lower()) is not None


def is_run(name: str) -> bool:
    return _RUN.fullmatch(short(name).lower()) is not None


def is_cartesian(name: str) -> bool:
    return short(name).lower().rstrip("0123456789_") in ("x", "y", "z")


def _loose(name: str) -> str:
    return re.sub(r"\W+", "_", short(name)).strip("_").casefold()


_SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    short,
    _loose,
    lambda name: _loose(name.split(",")[0]),
)


def matches(typed: str, names: Sequence[str]) -> list[str]:
    """The columns that answer to a name: exactly, else without a unit, else in any letter case."""
    for spelling in _SPELLINGS:
        wanted = typed if spelling is str or spelling is short else _loose(typed)
        if found := [name for name in names if spelling(name) == wanted]:
            return found
    return []


def resolve(typed: str, names: Sequence[str]) -> str:
    """The one column that answers to a name."""
    found = matches(typed.strip("`"), names)
    if len(found) > 1:
        raise InputError(f"{typed!r} could mean {_listed(found, ' or ')}; give one in full")
    if not found:
        raise InputError(f"unknown column {typed!r}; there are: {_listed(names, ', ')}")
    return found[0]


def _listed(names: Sequence[str], joint: str) -> str:
    shown = [name if name.isidentifier() else f"`{name[:60]}`" for name in names[:20]]
    return joint.join(shown) + (", ..." if len(names) > len(shown) else "")


def split(listed: str | Iterable[str] | None, separator: str = ",") -> list[str]:
    """The items of an option. A separator inside backticks or brackets is part of a name."""
    if listed is None or not isinstance(listed, str):
        return list(listed or ())
    items = re.findall(rf"(?:`[^`]*`|\([^()]*\)|[^{separator}])+", listed)
    return [item.strip() for item in items if item.strip()]


def split_pairs(coords: Coords | None, columns: Sequence[str] = ()) -> tuple[tuple[str, str], ...]:
    """The pairs of `--coords q1:v1,q2`, as typed. A column's own name may hold a colon."""
    if isinstance(coords, str):
        coords = split(coords)
    pairs = []
    for item in coords.items() if isinstance(coords, Mapping) else coords or ():
        if isinstance(item, str):
            colon = r":(?! )" if any(": " in name for name in columns) else ":"
            parts = [item] if matches(item, columns) else re.split(colon, item)
        else:
            parts = list(item)
        if not 1 <= len(parts) <= 2:
            raise InputError(f"--coords takes q:v or q, not {':'.join(parts)!r}")
        q, v, *_ = (*(str(part).strip() for part in parts), "")
        pairs.append((q, v or q + VELOCITY_SUFFIX))
    return tuple(pairs)
