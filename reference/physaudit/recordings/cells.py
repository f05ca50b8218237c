"""Splits a file into rows of cells, by the separator and decimal mark that make it numeric."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, product
from pathlib import Path

from charset_normalizer import from_bytes

from physaudit.errors import InputError

MAX_BYTES = 500_000_000
SAMPLE_LINES = 300
ENCODINGS = ["utf_8", "utf_16", "cp1252"]

SEPARATORS = ("\t", ";", ",", "|", " ")
"""In order of preference among equals. A space stands for any run of white space."""

COMMENT = re.compile(r"\s*\"?(#(?!N/A|DIV/0|NUM!|VALUE!)|%|//)+")
EMPTY = {
    "inf",
    "-inf",
    "",
    "-",
    "--",
    "na",
    "n/a",
    "nan",
    "null",
    "none",
    "#n/a",
    "#div/0!",
    "#num!",
    "#value!",
}

_NUMBER = {
    ".": re.compile(r"[-+]?(\d+\.?\d*|\.\d+|[1-9]\d{0,2}(,\d{3})+\.\d+)([eE][-+]?\d+)?"),
    ",": re.compile(r"[-+]?(\d+(,\d+)?|[1-9]\d{0,2}(\.\d{3})+,\d+)([eE][-+]?\d+)?"),
}
_TYPESET = str.maketrans("−", "-", "\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}")
_MAYBE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")

Row = tuple[int, list[str]]
"""A line's number, from 1, and its cells."""


@dataclass(frozen=True)
class Cells:
    rows: Iterator[Row]
    """Those that are not blank. A comment's first cell keeps its mark."""
    decimal: str = "."
    ragged: bool = True
    """Whether a short row means empty cells. Between spaces, nobody knows which are missing."""
    notes: tuple[str, ...] = ()


def is_number(cell: str, decimal: str) -> bool:
    return _NUMBER[decimal].fullmatch(cell.strip().translate(_TYPESET)) is not None


def to_float(cell: str, decimal: str) -> float:
    """The value of a cell that `is_number`."""
    thousands = "," if decimal == "." else "."
    return float(cell.translate(_TYPESET).replace(thousands, "").replace(decimal, "."))


def is_empty(cell: str) -> bool:
    return cell.strip().lower() in EMPTY


def read_cells(path: Path, sheet: str | int | None = None) -> Cells:
    """The cells of a text file or of a workbook's sheet, whatever the file is called."""
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    content = path.read_bytes()
    if content.startswith(b"PK\x03\x04"):
        return _workbook(content, sheet)
    if sheet is not None:
        raise InputError(f"{path} is not an xlsx workbook, so it has no sheets")
    readings = from_bytes(content, cp_isolation=ENCODINGS, threshold=1)
    # Numbers are no language to guess by, and bytes are not valid UTF-8 by chance.
    decoded = next((r for r in readings if r.encoding == "utf_8"), readings.best())
    text = "\0" if decoded is None else str(decoded)
    if "\0" in text:
        raise InputError(f"{path} is neither text nor an xlsx workbook; save it as CSV or xlsx")
    lines = text.splitlines()
    separator, decimal = _dialect(lines)
    return Cells(_split(lines, separator), decimal, ragged=separator != " ")


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if " #" in line and not COMMENT.match(line):
            line = re.sub(r"(?<=\d)\s+#(?!N/A).*", "", line)  # a remark after the last number
        if '"' in line:
            spaced = line.strip().replace("\t", " ") if separator == " " else line
            try:
                cells = next(csv.reader([spaced], delimiter=separator, skipinitialspace=True))
            except csv.Error as error:
                raise InputError(f"line {number}: {error}") from None
        else:
            cells = line.split(None if separator == " " else separator)
        if "".join(cells).strip():
            yield number, cells


def _dialect(lines: list[str]) -> tuple[str, str]:
    ends = lines[:SAMPLE_LINES] + lines[SAMPLE_LINES :: 1 + len(lines) // SAMPLE_LINES]
    sample = [line[:10_000] for line in ends if not COMMENT.match(line)]

    def merit(dialect: tuple[str, str]) -> tuple[int, bool]:
        """Among equals, the dialect in which the header splits like the numbers."""
        rows = list(_split(sample, dialect[0]))
        return _digits(rows, dialect[1]), len({len(row) for _, row in rows}) == 1

    present = [s for s in SEPARATORS if s == " " or any(s in line for line in sample)]
    separator, decimal = max(product(present, ".,"), key=merit)
    if (separator, decimal) == (",", ","):
        _refuse_thousands(_split(sample, ","))
    return separator, decimal


def _digits(rows: Iterable[Row], decimal: str) -> int:
    """How many end up inside numbers."""
    numbers = "".join(cell for _, row in rows for cell in row if is_number(cell, decimal))
    return sum(map(str.isdigit, numbers))


def _refuse_thousands(rows: Iterable[Row]) -> None:
    commas = [c for _, row in rows for c in row if "," in c and c[-1].isdigit()]
    if commas and all(map(_MAYBE_THOUSANDS.fullmatch, commas)):
        raise InputError(
            f"the comma in {commas[0]!r} could mark decimals or thousands; save the file "
            "with decimal points and no thousands separators"
        )


def _workbook(content: bytes, sheet: str | int | None) -> Cells:
    from openpyxl import load_workbook

    try:
        if (
            sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).filelist)
            > MAX_BYTES
        ):
            raise InputError(f"the workbook unpacks to more than {MAX_BYTES // 10**6} MB")
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except (zipfile.BadZipFile, LookupError, OSError, SyntaxError) as error:
        raise InputError(f"the file is not a readable xlsx workbook: {error}") from None

    names = book.sheetnames
    by_key = {str(place): name for place, name in enumerate(names, 1)}
    by_key |= {name.casefold(): name for name in names}
    if sheet is not None and str(sheet).casefold() not in by_key:
        raise InputError(f"unknown sheet {sheet!r}; there are: {', '.join(names)}")
    for chosen in names if sheet is None else [by_key[str(sheet).casefold()]]:
        rows = (
            (number, ["" if value is None else str(value) for value in row])
            for number, row in enumerate(book[chosen].iter_rows(values_only=True), 1)
            if any(value is not None for value in row)
        )
        head = list(islice(rows, SAMPLE_LINES))
        digits = {decimal: _digits(head, decimal) for decimal in ".,"}  # numbers may be text
        if not any(digits.values()):
            continue
        if (decimal := max(digits, key=digits.__getitem__)) == ",":
            _refuse_thousands(head)
        note = f"read the sheet {chosen!r}, one of {len(names)}; --sheet picks another"
        return Cells(chain(head, rows), decimal, notes=(note,) * (sheet is None and len(names) > 1))
    raise InputError("the sheet has no rows of numbers")
