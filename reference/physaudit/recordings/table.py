"""Finds the block of numbers among a file's rows, and the header above it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from physaudit.errors import InputError
from physaudit.recordings.cells import COMMENT, Cells, Row, is_empty, is_number, to_float
from physaudit.recordings.names import is_time

MAX_COLUMNS = 2000
HEAD_ROWS = 1000
"""The block of numbers must begin within so many rows."""
CHUNK_ROWS = 500
"""With more rows alive at once, the garbage collector triples the time to read a file."""

_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[/^°²·].*|[-1%]?|[kcmµμun]?(m|s|g|rad|N|V|A|J|W|Hz|Pa|K)"
    r"|deg(rees?)?|radians?|sec(onds?)?|min|h|met(er|re)s?|px|pixels?|in|ft|units?"
)


@dataclass(frozen=True)
class Table:
    """Columns of floats, with NaN for an empty cell, or of text labels. Names may repeat."""

    names: list[str]
    columns: list[NDArray[Any]]
    lines: NDArray[np.intp]
    """Where each row stands in its file, for messages."""
    named: range | None = None
    """The columns that a header names, if it leaves some out."""
    notes: tuple[str, ...] = ()


def from_cells(cells: Cells) -> Table:
    """The table in some rows, without its title, comments, units row and repeated headers."""
    head = list(islice(cells.rows, HEAD_ROWS))
    start, width, numeric = _block(head, cells.decimal)
    if width > MAX_COLUMNS:
        raise InputError(f"the table has {width} columns; the limit is {MAX_COLUMNS}")
    body = chain(head[start:], cells.rows)
    chunks = list(_chunks(body, width, numeric, cells))
    lines, *columns = (np.concatenate(parts) for parts in zip(*chunks, strict=True))

    above = [row for _, row in head[:start]]
    header, named = _header(above, width, cells.ragged), None
    if not header and not cells.ragged and above and _has_trial_and_time(columns):
        # Schmidt and Lipson's layout: the header leaves out the trial, the time, and any extras.
        given = _uncommented(above[-1])
        if 0 < len(given) <= width - 2 and all(name.isidentifier() for name in given):
            header, named = ["trial", "t", *given], range(2, 2 + len(given))
    names = [*header, *[""] * (width - len(header))]
    names = [name or f"c{place}" for place, name in enumerate(names, 1)]
    return Table(names, columns, lines, named or (None if header else range(0)), cells.notes)


def _block(head: Sequence[Row], decimal: str) -> tuple[int, int, set[int]]:
    """The first data row's index, the table's width, and which columns hold numbers."""
    rows = [[] if COMMENT.match(cells[0]) else cells for _, cells in head]
    kinds = [[None if is_empty(c) else is_number(c, decimal) for c in row] for row in rows]
    with_numbers = [kind for kind in kinds if any(kind)]
    if not with_numbers:
        raise InputError("the file has no rows of numbers")
    later = with_numbers[len(with_numbers) // 4 :]  # a title may hold numbers too
    width = max(Counter(map(len, later)).most_common(1)[0][0], len(later[0]))
    votes = Counter((i, k) for kind in later for i, k in enumerate(kind) if k is not None)
    numeric = {i for i in range(width) if votes[i, True] >= votes[i, False]}

    def is_data(kind: list[bool | None]) -> bool:
        found = [k for i, k in enumerate(kind) if i in numeric]
        return found.count(True) > found.count(False)

    kept = [i for i, kind in enumerate(kinds) if kind]
    for place, i in enumerate(kept):
        if is_data(kinds[i]) and (
            len(kinds[i]) >= width or (place and not any(kinds[kept[place - 1]]))
        ):
            following = [kinds[j] for j in kept[place + 1 : place + 2]]
            if all(map(any, following)):
                return i, width, numeric
    raise InputError("the file has no block of numbers with the same columns in each row")


def _chunks(
    rows: Iterator[Row], width: int, numeric: set[int], cells: Cells
) -> Iterator[list[NDArray[Any]]]:
    """Line numbers and columns, a chunk at a time, so that the text of all cells is never held."""
    while chunk := list(islice(rows, CHUNK_ROWS)):
        kept = [
            (line, _fitted(line, row, width, cells)) for line, row in chunk if _is_data(row, cells)
        ]
        if kept:
            lines = [line for line, _ in kept]
            columns = zip(*(row for _, row in kept), strict=True)
            yield [
                np.array(lines),
                *(
                    _numbers(column, lines, cells.decimal)
                    if i in numeric
                    else np.array(column, object)
                    for i, column in enumerate(columns)
                ),
            ]


def _is_data(row: list[str], cells: Cells) -> bool:
    """Not a comment, a repeated header or a closing remark."""
    if row[0][:1].isdigit() and row[0][-1].isdigit():
        return True
    return not COMMENT.match(row[0]) and any(is_number(cell, cells.decimal) for cell in row)


def _fitted(line: int, row: list[str], width: int, cells: Cells) -> list[str]:
    if len(row) == width:
        return row
    if "".join(row[width:]).strip() or (len(row) < width and not cells.ragged):
        raise InputError(f"line {line} has {len(row)} cells, but the table has {width} columns")
    return (row + [""] * width)[:width]


def _numbers(column: Sequence[str], lines: Sequence[int], decimal: str) -> NDArray[np.float64]:
    joined = "\n".join(column)
    try:
        if "_" not in joined and not (decimal == "," and "." in joined):
            return np.array(joined.replace(decimal, ".").split("\n"), dtype=float)
    except ValueError:
        pass  # an empty cell, or a bad one: look at each

    def number(cell: str, line: int) -> float:
        if is_empty(cell):
            return np.nan
        if not is_number(cell, decimal):
            raise InputError(f"line {line}: {cell.strip()[:30]!r} is not a number like the others")
        return to_float(cell, decimal)

    return np.array(list(map(number, column, lines)))


def _header(above: Sequence[list[str]], width: int, ragged: bool) -> list[str]:
    """The nearest row with a cell for each column. A row of units below it joins its names."""
    rows = [_uncommented(row) for row in above]
    if not ragged:  # "Time (s)" was split at its space
        rows = [
            re.findall(r"[^\0]+(?:\0[(\[][^\0]*[)\]])?", "\0".join(row))
            if len(row) > width
            else row
            for row in rows
        ]
        rows = [[cell.replace("\0", " ") for cell in row] for row in rows]
    fitting = [
        (row + [""] * width)[:width]
        for row in rows
        if not any(row[width:]) and (len(row) == width or (ragged and 2 * len(row) > width))
    ]
    if not fitting:  # unless the last columns are empty, and their separators were left out
        return rows[-1][:width] if ragged and rows and any(map(is_time, rows[-1][:width])) else []
    last = fitting.pop()
    titled = [row for row in fitting if 2 * sum(map(bool, row)) > width]
    if titled and all(map(_UNIT.fullmatch, last)):
        units = [unit.strip("()[]") for unit in last]
        return [
            f"{name} ({unit})" if unit else name
            for name, unit in zip(titled[-1], units, strict=True)
        ]
    return titled[-1] if titled and 2 * sum(map(bool, last)) <= width else last


def _uncommented(row: list[str]) -> list[str]:
    mark = COMMENT.match(row[0])
    first = row[0][mark.end() :] if mark else row[0]
    cells = [first, *row[1:]] if first.strip() or not mark else row[1:]
    return [" ".join(cell.split()) for cell in cells]


def _has_trial_and_time(columns: Sequence[NDArray[Any]]) -> bool:
    if len(columns) < 3 or columns[0].dtype == object or columns[1].dtype == object:
        return False
    steps = np.diff(columns[0])
    return bool(np.all(columns[0] % 1 == 0) and np.all(steps >= 0) and np.mean(steps == 0) > 0.5)


def from_columns(source: Any) -> Table:
    """The table in a DataFrame, a dict of arrays or a two-dimensional array."""
    if hasattr(source, "reset_index") and source.index.name is not None:
        source = source.reset_index()
    if hasattr(source, "items"):
        names, given = [str(name) for name, _ in source.items()], [c for _, c in source.items()]
    elif np.ndim(source) == 2:
        given = list(np.asarray(source).T)
        names = [f"c{place}" for place in range(1, len(given) + 1)]
    else:
        raise InputError("a recording is a file, a DataFrame, a dict of arrays or a 2-D array")
    columns = [np.asarray(column) for column in given]
    if not columns or {c.shape for c in columns} != {(columns[0].size,)} or not columns[0].size:
        raise InputError("the columns must be one-dimensional, not empty, and of one length")
    if any(column.dtype.kind == "c" for column in columns):
        raise InputError("the columns must be real, not complex")
    columns = [c.astype(float) if c.dtype.kind in "biuf" else _labels(c) for c in columns]
    named = None if hasattr(source, "items") else range(0)
    return Table(names, columns, np.arange(1, len(columns[0]) + 1), named)


def _labels(column: NDArray[Any]) -> NDArray[Any]:
    if column.dtype.kind in "mM":
        return np.asarray((column - column[0]) / np.timedelta64(1, "s"))
    try:
        return column.astype(float)
    except (TypeError, ValueError):
        return column.astype(str).astype(object)
