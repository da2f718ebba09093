"""Mirrors the workers' files of unfinished games in the run's folder, without decoding them."""

import errno
import fcntl
import os
from pathlib import Path
from typing import BinaryIO

from keima.cluster.console import ClusterError
from keima.cluster.messages import Change

PATTERN = "run-*.unfinished"
# NFS gives the second for a file that another machine has deleted.
DELETED = (errno.ENOENT, errno.ESTALE)


class UnfinishedFollower:
    """On a worker's node. Gives what has changed in its files, starting from those it was given."""

    def __init__(self, folder: Path, given: dict[str, bytes]) -> None:
        self._folder = folder
        # While a file is open, the one that replaces it cannot have its inode.
        self._open: dict[str, BinaryIO] = {}
        folder.mkdir()
        for name, contents in given.items():
            self._open[name] = (folder / name).open("w+b", buffering=0)
            self._open[name].write(contents)

    def take(self) -> dict[str, Change]:
        changes = {}
        for name in self._open.keys() | {path.name for path in self._folder.glob(PATTERN)}:
            if change := self._change_in(name):
                changes[name] = change
        return changes

    def close(self) -> None:
        for file in self._open.values():
            file.close()

    def _change_in(self, name: str) -> Change | None:
        path, known = self._folder / name, self._open.get(name)
        try:
            if known and os.path.samestat(os.fstat(known.fileno()), path.stat()):
                added = known.read()
                return Change(added, replaces=False) if added else None
            self._open[name] = path.open("rb", buffering=0)
            change = Change(self._open[name].read(), replaces=True)
        except FileNotFoundError:
            self._open.pop(name, None)
            change = Change(b"", replaces=True)
        if known:
            known.close()
        return change


class UnfinishedMirror:
    """Beside the run. Holds one worker's files under the locks that the engine's workers use."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._locks: dict[str, BinaryIO] = {}

    def take_share(self, workers: int) -> dict[str, bytes]:
        """Free files, up to this worker's share of them all."""
        paths = sorted(self._folder.glob(PATTERN))
        taken: dict[str, bytes] = {}
        for path in paths:
            if len(taken) * workers < len(paths) and self._lock(path.name):
                try:
                    taken[path.name] = path.read_bytes()
                except OSError as error:
                    if error.errno not in DELETED:
                        raise
        return taken

    def apply(self, changes: dict[str, Change]) -> None:
        for name, change in changes.items():
            path = self._folder / name
            try:
                self._folder.mkdir(exist_ok=True)
                if name in self._locks or self._lock(name):
                    self._write(path, change)
            except OSError as error:
                raise ClusterError(f"cannot write {path}: {error.strerror}") from None

    def release(self) -> None:
        while self._locks:
            self._locks.popitem()[1].close()

    def _write(self, path: Path, change: Change) -> None:
        if not change.replaces:
            with path.open("ab") as file:
                file.write(change.contents)
        elif change.contents:
            temporary = path.with_name(f".{path.name}.tmp")
            with temporary.open("wb") as file:
                file.write(change.contents)
                file.flush()
                os.fsync(file.fileno())
            temporary.replace(path)
        else:
            path.unlink(missing_ok=True)
            path.with_name(f"{path.name}.lock").unlink(missing_ok=True)
            self._locks.pop(path.name).close()

    def _lock(self, name: str) -> bool:
        lock = (self._folder / f"{name}.lock").open("ab")
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            # Other errors mean that this file system has no locks, as the learner has warned.
            if error.errno in (errno.EWOULDBLOCK, *DELETED):
                lock.close()
                return False
        self._locks[name] = lock
        return True
