"""Markdown for GitHub. Plain strings are escaped wherever they go, so users' text stays text."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from physaudit.formula.tree import Formula


class Markdown(str):
    """Text that is already markup, and is not escaped again."""


def escape(text: str) -> Markdown:
    """Text that shows as it was typed, on one line."""
    if isinstance(text, Markdown):
        return text
    return Markdown(re.sub(r"([\\`*_\[\]<>|$&~#])", r"\\\1", " ".join(text.split())))


def code(text: object) -> Markdown:
    """An inline code span, fenced by more backticks than it holds."""
    line = " ".join(str(text).split())
    fence = _fence(line, 1)
    return Markdown(f"{fence} {line} {fence}" if "`" in line else f"`{line}`")


def code_block(text: str, language: str = "") -> Markdown:
    fence = _fence(text, 3)
    return Markdown(f"{fence}{language}\n{text}\n{fence}")


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def maths(formula: Formula | str) -> Markdown:
    """Inline maths, from a formula or from LaTeX."""
    return Markdown(f"$`{_latex(formula)}`$")


def maths_block(formula: Formula | str) -> Markdown:
    """Displayed maths, from a formula or from LaTeX."""
    return code_block(_latex(formula), "math")


def _latex(formula: Formula | str) -> str:
    if isinstance(formula, Formula):
        from physaudit.formula.latex import latex

        formula = latex(formula)
    # A bar would end a table cell, and GitHub refuses \operatorname.
    return formula.replace("|", r"\vert ").replace(r"\operatorname", r"\mathrm")


def table(rows: Any, digits: int = 4) -> Markdown:
    """A table from a DataFrame or a list of dicts. Formulas become maths; None, "undefined"."""
    import pandas as pd

    frame = pd.DataFrame(rows, dtype=object).map(lambda cell: _cell(cell, digits))
    frame.columns = pd.Index([escape(str(name)) for name in frame.columns])
    return Markdown(frame.to_markdown(index=False, tablefmt="github", disable_numparse=True))


def _cell(cell: object, digits: int) -> str:
    if isinstance(cell, Formula):
        return maths(cell)
    if cell is None or cell != cell:
        return "undefined"
    if isinstance(cell, float):
        return f"{cell + 0:.{digits}g}"
    return re.sub(r"(?<!\\)\|", r"\\|", escape(cell if isinstance(cell, str) else str(cell)))


def bullets(items: Iterable[str]) -> Markdown:
    """A list of items that are already Markdown."""
    return Markdown("\n".join(f"- {item}" for item in items))


def image(description: str, file_name: str) -> Markdown:
    return Markdown(f"![{escape(description)}]({file_name})")


def facts(fields: Mapping[str, str]) -> Markdown:
    """A list of labelled values, which are escaped unless they are `Markdown`."""
    return bullets(f"**{label}:** {escape(value)}" for label, value in fields.items() if value)


def page(*blocks: str) -> str:
    """Blocks of Markdown, with the empty ones left out."""
    return "\n\n".join(block for block in blocks if block) + "\n"
