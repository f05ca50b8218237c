"""A recording's columns against time, as `inspect --plot` draws them."""

import os
from pathlib import Path

import numpy as np

from physaudit.errors import InputError
from physaudit.recordings import runs
from physaudit.recordings.recording import Recording
from physaudit.review.figures import panels, png
from physaudit.review.writing import write_report

MOST_PANELS = 12
MOST_POINTS = 20_000


def plot_recording(recording: Recording, file: str | os.PathLike[str]) -> Path:
    """Write a PNG with a panel for each measured column. Runs differ in colour; gaps are blank."""
    path = Path(file)
    if path.suffix.lower() != ".png":
        raise InputError(f"the plot is a PNG file, so {path.name} should end in .png")
    names = (recording.measured or tuple(recording.data))[:MOST_PANELS]
    columns = 1 + (len(names) > 3)
    figure, axes = panels(columns, -(-len(names) // columns), sharex=True)
    figure.set_size_inches(10, 1 + 1.8 * len(axes) / columns)
    timed = recording.clock is not None
    across = recording.time if timed else np.arange(1.0, len(recording) + 1)
    run = recording.run if timed else recording.labelled_run
    stride = 1 + len(recording) // MOST_POINTS
    for panel, name in zip(axes, names, strict=False):
        for rows in runs.stretches(run):
            panel.plot(
                across[rows][::stride], recording.data[name][rows][::stride], ".", markersize=2
            )
        panel.set_title(name, loc="left", fontsize="medium")
    for panel in axes[len(names) :]:
        panel.set_visible(False)
    figure.supxlabel((recording.time_name or "time") if timed else "row", fontsize="medium")
    return write_report(path.parent, {path.name: png(figure)})
