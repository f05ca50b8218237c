"""A file as people save it gives the clean file's numbers, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from physaudit import InputError, inspect, load

T = np.arange(12) / 4
X = np.round(np.cos(T) - 0.5, 4)
ROWS = [(f"{t:.2f}", f"{x:.4f}") for t, x in zip(T, X, strict=True)]


def body(separator=",", decimal=".", end="\n", quote=""):
    cells = [[quote + cell.replace(".", decimal) + quote for cell in row] for row in ROWS]
    return "".join(separator.join(row) + end for row in cells)


def saved(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "data.txt"
    path.write_bytes(text.encode(encoding))
    return path


FORMS = {
    "plain": "t,x\n" + body(),
    "semicolons and decimal commas": "t;x\n" + body(";", ","),
    "tabs and decimal commas under a title": "Run 3, 2 May 2024\n\nt\tx\n" + body("\t", ","),
    "spaces and decimal commas": "t x\n" + body("   ", ","),
    "quoted decimal commas": '"t","x"\n' + body(",", ",", quote='"'),
    "comma and space": "t, x\n" + body(", "),
    "windows": "T,X\r\n" + body(end="\r\n"),
    "old mac": "t,x\r" + body(end="\r"),
    "units in names": "Time (s) x (m)\n" + body(" "),
    "units row": "Time,x\ns,m\n" + body(),
    "units row under a padded title": "Lab 2,\ntime,x\n[s],[m]\n" + body(),
    "settings above": "rate,4\ngain,2.5\n\nt,x\n" + body(),
    "commented header": "# made by a logger\n# t x\n" + body(" "),
    "empty rows": "t,x\n,\n" + body(end="\n\n,\n"),
    "trailing separators": "t;x;\n" + body(";", end=";\n"),
    "remarks": "t x\n" + body(" ", end=" # fine\n% so far\n") + "End of data\n",
    "typeset minus": "t,x\n" + body().replace("-", "−"),
    "labels": "t,x,note\n" + body(end=",all is well\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_table(tmp_path, form):
    recording = load(saved(tmp_path, FORMS[form]))
    assert recording.time == pytest.approx(T)
    assert recording.columns(["x"])["x"] == pytest.approx(X)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    recording = load(saved(tmp_path, "t;Höhe (µm)\n" + body(";", ","), encoding))
    assert list(recording.data) == ["t", "Höhe (µm)"]


def test_a_workbook_under_any_name(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"t": T, "x": -X}).to_excel(book, sheet_name="first", index=False)
        pd.DataFrame({"t": T, "x": X}).to_excel(book, sheet_name="Ball", index=False, startrow=2)
    path = (tmp_path / "book.xlsx").rename(tmp_path / "book.xls")
    assert load(path, sheet="ball").data["x"] == pytest.approx(X)
    assert "'first', one of 2" in load(path).warnings[0]
    with pytest.raises(InputError, match="first, Ball"):
        load(path, sheet="3")


def test_a_workbook_with_a_cover_sheet_and_numbers_as_text(tmp_path):
    book = Workbook()
    book.active.append(["Notes on the lab"])
    sheet = book.create_sheet("Data")
    for row in [["t", "x"], ["0,5", "1,25"], ["1,0", "-2,5"]]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    recording = load(tmp_path / "a.xlsx")
    assert list(recording.data["x"]) == [1.25, -2.5]
    assert "'Data'" in recording.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        't,x\n0,"1,200.5"\n1,-3.0\n',
        "t\tx\n0\t1\N{NO-BREAK SPACE}200,5\n1\t−3,0\n",
        "t,x,never filled\n0,1200.5\n1,-3\n",
    ],
)
def test_grouped_digits_and_a_header_that_is_too_long(tmp_path, text):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    assert list(load(tmp_path / "a.csv").data["x"]) == [1200.5, -3]


def test_no_header_and_no_time(tmp_path):
    path = saved(tmp_path, "".join(f"{x},{t}\n" for t, x in ROWS))
    assert list(load(path).data) == ["c1", "c2"]
    with pytest.raises(InputError, match="--rate"):
        load(path).trajectory()
    assert load(path, rate=4).time == pytest.approx(T)
    assert load(path, time="c2").time == pytest.approx(T)


def test_a_header_that_leaves_out_trial_and_time(tmp_path):
    path = saved(tmp_path, "% x\n" + "".join(f" {k} {t} {x} 7\n" for k in "01" for t, x in ROWS))
    found = inspect(path)
    assert found.to_json()["columns"] == ["trial", "t", "x", "c4"]
    assert (found.runs, found.recording.variables) == ((12, 12), ("x",))


def test_clock_times(tmp_path):
    rows = "".join(f"2024-05-02T10:00:{t:05.2f},{x}\n" for t, x in zip(T, X, strict=True))
    assert load(saved(tmp_path, "timestamp,x\n" + rows)).time == pytest.approx(T)


@pytest.mark.parametrize(
    "header", ["t Run #1,x Run #1,t Run #2,x Run #2", "t,x,t,x", "t1,x1,t2,x2"]
)
def test_runs_side_by_side(tmp_path, header):
    rows = [f"{t},{x}," + (f"{t},{x}" if i < 7 else ",") for i, (t, x) in enumerate(ROWS)]
    found = inspect(saved(tmp_path, "\n".join([header, *rows])))
    assert found.runs == (12, 7)
    assert found.recording.data["x"] == pytest.approx([*X, *X[:7]])


def test_an_empty_cell_leaves_out_its_row_only_where_it_is_needed(tmp_path):
    recording = load(saved(tmp_path, "t,x,y\n0,1,\n1,2,5\n2,NA,6\n3,4,7\n"))
    assert list(recording.columns(["x"])["x"]) == [1, 2, 4]
    assert list(recording.columns(["x", "y"])["y"]) == [5, 7]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no rows of numbers"),
        ("t,x\n", "no rows of numbers"),
        ("\0\1\2" * 50, "neither text"),
        ("PK\3\4junk", "not a readable xlsx"),
        ("t,x\n" + body() + "3,oops\n", "line 14: 'oops'"),
        ("t,x,y\nabout 0,1,2\n1,2,3\n2,3,4\n", "line 2: 'about 0'"),
        ("t,x\n" + body() + "3,1,5\n", "line 14 has 3 cells"),
        ("t x\n" + body(" ") + "3\n", "line 14 has 1 cells"),
        ("t;x\n" + body(";", ",") + "3;1.234\n", "line 14: '1.234'"),
        ('t,x\n1,"1,234"\n2,"2,500"\n', "decimals or thousands"),
        ("t,x\n" + body().replace("2.00,", "1.60,"), "runs backwards at line 10"),
        ("t,x\n" + body().replace("2.00,", "1.75,"), "repeats at line 10"),
        ("t,x\n" + "".join(reversed(body().splitlines(True))), "runs backwards at line 3"),
        ("t,x,x\n" + body(end=",1\n"), "called 'x'"),
    ],
)
def test_bad_files_get_one_line_and_status_2(cli, tmp_path, text, cause):
    done = cli("inspect", saved(tmp_path, text))
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert cause in done.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"coords": "q"}, "unknown column 'q'; there are: t, x"),
        ({"coords": "x:x"}, "twice"),
        ({"coords": "x", "canonical": True}, "momentum"),
        ({"rate": 0}, "above zero"),
        ({"window": "a:b"}, "T0:T1"),
        ({"window": "9:"}, "no row"),
        ({"let": "x"}, "NAME=FORMULA"),
        ({"angles": "x:grad"}, "deg or rad"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        load({"t": T, "x": X}, **options)


CELLS = st.sampled_from(["1", "2,5", "-3.5", "", "t", "x", "run", '"', "#", "% a", "1e999", "(s)"])


@given(st.lists(st.lists(CELLS, max_size=4), max_size=9), st.sampled_from(",;\t "))
def test_any_table_is_read_or_refused(tmp_path_factory, rows, separator):
    path = saved(tmp_path_factory.getbasetemp(), "\n".join(map(separator.join, rows)))
    try:
        found = inspect(path)
    except InputError as error:
        assert str(error)
    else:
        assert found.to_json()["rows"] == sum(found.runs) > 0
        assert str(found)
