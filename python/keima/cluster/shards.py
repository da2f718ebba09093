"""Takes games out of one folder of shards, and puts them into another, without decoding them."""

import os
import secrets
import time
from datetime import datetime, timezone
from pathlib import Path

from keima.cluster.console import ClusterError

FRAME_MAGIC = b"\x28\xb5\x2f\xfd"
SHARD_BYTES = 64 << 20
SYNC_SECONDS = 3


def frame_end(data: bytes, start: int) -> int | None:
    """Where the zstd frame ends (RFC 8878, section 3.1.1), or None if the data ends first."""
    if not FRAME_MAGIC.startswith(data[start : start + 4]):
        raise ValueError("no game starts there")
    if start + 5 > len(data):
        return None
    descriptor = data[start + 4]
    is_one_segment = descriptor >> 5 & 1
    window_bytes = 1 - is_one_segment
    dictionary_bytes = (0, 1, 2, 4)[descriptor & 3]
    size_bytes = (is_one_segment, 2, 4, 8)[descriptor >> 6]
    checksum_bytes = descriptor & 4
    at = start + 5 + window_bytes + dictionary_bytes + size_bytes
    while at + 3 <= len(data):
        block = int.from_bytes(data[at : at + 3], "little")
        repeats_one_byte = block >> 1 & 3 == 1
        at += 3 + (1 if repeats_one_byte else block >> 3)
        if block & 1:
            return at + checksum_bytes if at + checksum_bytes <= len(data) else None
    return None


def whole_frames(data: bytes) -> list[bytes]:
    frames = []
    start = 0
    while (end := frame_end(data, start)) is not None:
        frames.append(data[start:end])
        start = end
    return frames


class ShardFollower:
    """Gives each game of one writer once, and deletes the shards that it has left behind."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._taken_bytes: dict[Path, int] = {}  # Oldest first, whatever the clock has done.

    def take(self) -> list[bytes]:
        for path in sorted(self._folder.glob("*.games")):
            self._taken_bytes.setdefault(path, 0)
        games = [game for path in self._taken_bytes for game in self._take_from(path)]
        for path in list(self._taken_bytes)[:-1]:
            path.unlink()
            del self._taken_bytes[path]
        return games

    def _take_from(self, path: Path) -> list[bytes]:
        with path.open("rb") as shard:
            shard.seek(self._taken_bytes[path])
            try:
                games = whole_frames(shard.read())
            except ValueError:
                raise ClusterError(
                    f"{path} is damaged after byte {self._taken_bytes[path]}"
                ) from None
        self._taken_bytes[path] += sum(map(len, games))
        return games


class ShardStore:
    """Appends games to shards of its own, as the engine's workers do."""

    def __init__(self, folder: Path, shard_bytes: int = SHARD_BYTES) -> None:
        self._folder = folder
        self._shard_bytes = shard_bytes
        self._path: Path | None = None
        self._unsynced_since: float | None = None

    def add(self, games: list[bytes]) -> None:
        if not games:
            return
        path = self._open_shard()
        # If the disk fills, no later game may follow the half that was written.
        self._path = None
        try:
            with path.open("ab") as shard:
                shard.write(b"".join(games))
        except OSError as error:
            raise ClusterError(f"cannot write {path}: {error.strerror}") from None
        self._path = path
        self._unsynced_since = self._unsynced_since or time.monotonic()

    def sync_when_due(self) -> None:
        if self._unsynced_since and time.monotonic() - self._unsynced_since >= SYNC_SECONDS:
            self.sync()

    def sync(self) -> None:
        self._unsynced_since = None
        if self._path is None:
            return
        try:
            with self._path.open("rb") as shard:
                os.fsync(shard.fileno())
        except FileNotFoundError:
            pass
        except OSError as error:
            raise ClusterError(f"cannot write {self._path}: {error.strerror}") from None

    def _open_shard(self) -> Path:
        # The learner may prune a shard, or set it aside, at any time.
        try:
            if self._path and self._path.stat().st_size < self._shard_bytes:
                return self._path
        except FileNotFoundError:
            pass
        self.sync()
        stamp = datetime.now(timezone.utc).strftime("%Y%m%d-%H%M%S.%f")[:-3]
        return self._folder / f"{stamp}-{secrets.token_hex(6)}.games"
