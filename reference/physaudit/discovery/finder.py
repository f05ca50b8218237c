"""`discover`: from a recording to its law."""

import math
import os
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from typing import Unpack

from physaudit.checks.verdict import KINDS
from physaudit.discovery.prediction import find_formula
from physaudit.discovery.results import Discovery
from physaudit.discovery.search import Effort
from physaudit.errors import InputError
from physaudit.recordings.loading import ReadOptions, Source, load

TIME_LIMIT, MOTION_TIME_LIMIT = 10, 30


def discover(
    source: Source,
    *,
    find: str | None = None,
    target: str | None = None,
    time_limit: float | None = None,
    restarts: int | None = None,
    seed: int = 0,
    jobs: int = 1,
    executor: Executor | None = None,
    report: str | os.PathLike[str] | None = None,
    progress: Callable[[str], None] | None = None,
    **options: Unpack[ReadOptions],
) -> Discovery:
    """The simplest law that a file or table supports: a formula for `target`, or one of KINDS.

    The search stops at the noise floor, or after `time_limit` seconds: by default 10 for a target
    and 30 otherwise. `restarts` bounds the work instead, and then the answer is the same for any
    number of `jobs`, which run on `executor` if there is one. `report` names a folder for plots.
    """
    if (find is None) == (target is None) or find not in (None, *KINDS):
        raise InputError(f"give either --target COL, or --find with one of: {', '.join(KINDS)}")
    effort = Effort(
        seconds(time_limit, restarts, TIME_LIMIT if target else MOTION_TIME_LIMIT),
        restarts, seed, jobs, executor, progress,
    )  # fmt: skip
    recording = load(source, **options)
    if target is not None:
        columns = recording.columns([*recording.inputs(target), target])
        discovery = find_formula(columns, target, effort)
    else:
        from physaudit.discovery.motion import find_law_of_motion

        discovery = find_law_of_motion(recording, str(find), effort)
    warnings = tuple(dict.fromkeys([*recording.warnings, *discovery.warnings]))
    discovery = replace(discovery, warnings=warnings)
    if report is not None:
        from physaudit.discovery.report import write_report

        write_report(discovery, recording, report)
    return discovery


def seconds(time_limit: float | None, restarts: int | None, default: float = TIME_LIMIT) -> float:
    """The time limit in force. A budget of restarts lifts the default, so that it is repeatable."""
    return time_limit if time_limit is not None else math.inf if restarts else default
