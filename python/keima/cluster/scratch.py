"""A worker's private folder on its own node."""

import contextlib
import fcntl
import os
import shutil
import tempfile
from pathlib import Path

PREFIX = "keima-worker-"


class Scratch:
    """It is locked while in use, so one that a killed worker left is known, and swept away."""

    def __init__(self) -> None:
        for folder in Path(tempfile.gettempdir()).glob(PREFIX + "*"):
            remove_if_abandoned(folder)
        self.path = Path(tempfile.mkdtemp(prefix=PREFIX))
        self._lock = os.open(self.path, os.O_RDONLY)
        # With no locks, nothing is swept either.
        with contextlib.suppress(OSError):
            fcntl.flock(self._lock, fcntl.LOCK_EX)
        (self.path / "claimed").touch()

    def write(self, name: str, contents: bytes) -> None:
        temporary = self.path / f".{name}.tmp"
        temporary.write_bytes(contents)
        temporary.replace(self.path / name)

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        os.close(self._lock)


def remove_if_abandoned(folder: Path) -> None:
    with contextlib.suppress(OSError):
        if folder.lstat().st_uid != os.getuid() or not (folder / "claimed").exists():
            return
        lock = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(folder)
        finally:
            os.close(lock)
