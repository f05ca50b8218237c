"""The public recordings: where a copy is, and how to get one. They are not part of physaudit."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from physaudit.errors import InputError

ADDRESS = (
    "https://raw.githubusercontent.com/erwincoumans/tiny-differentiable-simulator/"
    "8381b8c9ad7f0a959548e4982eb8a63431a842d2/data/"
)
REMOTE_FOLDERS = {
    "schmidt-lipson": "schmidt-lipson-exp-data",
    "ibm-double-pendulum": "ibm-double-pendulum/original/dpc_dataset_csv",
}

Folder = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Fetched:
    folder: Path
    names: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {"folder": str(self.folder), "files": list(self.names)}

    def __str__(self) -> str:
        return f"{len(self.names)} recordings, with the right checksums, are in {self.folder}"


def checksums() -> dict[str, str]:
    """The SHA-256 of each recording, by its path within the data folder."""
    listing = files("physaudit.data").joinpath("checksums.txt").read_text(encoding="utf-8")
    return {name: digest for digest, name in map(str.split, listing.splitlines())}


def data_folder(data_dir: Folder = None) -> Path:
    """The given folder, else PHYSAUDIT_DATA, else the user's cache."""
    if named := data_dir or os.environ.get("PHYSAUDIT_DATA"):
        return Path(named)
    import pooch

    return Path(pooch.os_cache("physaudit"))


def locate(name: str, data_dir: Folder = None) -> Path | None:
    """A recording that is already here, or None. Nothing is downloaded."""
    folder = data_folder(data_dir)
    path = next((p for p in (folder / name, folder / Path(name).name) if p.is_file()), None)
    expected = checksums().get(name)
    if path and expected and hashlib.sha256(path.read_bytes()).hexdigest() != expected:
        raise InputError(f"{path} is not the published file; move it, and run physaudit data fetch")
    return path


def fetch_data(
    data_dir: Folder = None, url: str | None = None, progress: Callable[[str], None] | None = None
) -> Fetched:
    """Download the recordings that are missing. `url`, or PHYSAUDIT_DATA_URL, names a mirror."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    folder = data_folder(data_dir)
    address = (url or os.environ.get("PHYSAUDIT_DATA_URL") or ADDRESS).rstrip("/")
    for name, digest in checksums().items():
        if locate(name, folder):
            continue
        if progress:
            progress(f"fetching {name}")
        group, file = name.split("/")
        try:
            pooch.retrieve(
                f"{address}/{REMOTE_FOLDERS[group]}/{file}", digest, file, folder / group
            )
        except (OSError, ValueError) as error:
            cause = "its checksum is wrong" if "hash" in str(error) else str(error)[:200]
            raise InputError(f"cannot fetch {name} from {address}: {cause}") from None
    return Fetched(folder, tuple(checksums()))
