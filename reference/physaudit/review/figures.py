"""Figures in one style, drawn without pyplot and so without a screen."""

import io
import warnings
from typing import Any

from matplotlib.figure import Figure
from matplotlib.text import Text

from physaudit.review.writing import SIGNATURE

PANEL_INCHES = (4.2, 3.2)
DOTS_PER_INCH = 110


def panels(columns: int = 1, rows: int = 1, **options: Any) -> tuple[Figure, list[Any]]:
    """A figure and its axes in reading order. Options go to `Figure.subplots`."""
    width, height = PANEL_INCHES
    size = (width * max(columns, 1.6), height * rows)
    figure = Figure(figsize=size, layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **options).flat)
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def png(figure: Figure) -> bytes:
    """The figure as a file for `write_report`. Titles and labels are plain text, never maths."""
    texts = figure.findobj(Text)  # first, because it creates the ticks
    ticks = {text for panel in figure.axes for text in _tick_labels(panel)}
    for text in texts:
        if text not in ticks:
            text.set_parse_math(False)
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # drawn as a box, which says enough
        figure.savefig(file, format="png", dpi=DOTS_PER_INCH, metadata={"Software": SIGNATURE})
    return file.getvalue()


def _tick_labels(panel: Any) -> list[Text]:
    """Those of a logarithmic axis, which matplotlib itself writes as maths."""
    axes = [axis for axis in (panel.xaxis, panel.yaxis) if axis.get_scale() != "linear"]
    ticks = [tick for axis in axes for tick in axis.majorTicks + axis.minorTicks]
    return [label for tick in ticks for label in (tick.label1, tick.label2)]
