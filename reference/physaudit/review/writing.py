"""Puts a report on disk whole or not at all, and never over a file that physaudit did not write."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from physaudit.errors import InputError

SIGNATURE = "Written by physaudit"
"""Near the start of every file that physaudit writes, and may therefore replace."""

_SIGNED_WITHIN = 1024

Content = str | bytes | Mapping[str, Any]
"""A Markdown page, a PNG from `figures.png`, or a JSON document."""


def write_report(folder: str | os.PathLike[str], files: Mapping[str, Content]) -> Path:
    """Write the named files into a folder, and return the path of the first."""
    targets = {Path(folder) / name: _signed(content) for name, content in files.items()}
    refuse_foreign(*targets)
    Path(folder).mkdir(parents=True, exist_ok=True)
    drafts = {target: target.with_name(f".{target.name}.{os.getpid()}.part") for target in targets}
    try:
        for target, draft in drafts.items():
            draft.write_bytes(targets[target])
        try:
            _rename(drafts)
        except KeyboardInterrupt:
            _rename(drafts)  # half of a new report is worse than a late stop
            raise
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
    return next(iter(targets))


def refuse_foreign(*paths: Path) -> None:
    """Raise if any path holds something that physaudit did not write."""
    for path in filter(Path.exists, paths):
        if path.is_file():
            with path.open("rb") as file:
                if SIGNATURE.encode() in file.read(_SIGNED_WITHIN):
                    continue
        raise InputError(f"{path} was not written by physaudit: move it, or write elsewhere")


def _rename(drafts: Mapping[Path, Path]) -> None:
    for target, draft in drafts.items():
        if draft.exists():
            draft.replace(target)


def _signed(content: Content) -> bytes:
    if isinstance(content, bytes):
        return content
    if isinstance(content, str):
        return f"<!-- {SIGNATURE}; the next run replaces this file. -->\n{content}".encode()
    document = {"generator": SIGNATURE, **content}
    return (json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False) + "\n").encode()
