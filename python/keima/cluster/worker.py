"""A worker's side: `keima selfplay --run` on a private copy of the run's settings and network."""

import signal
import subprocess

from keima import _child
from keima.cluster.messages import Parcel, Setup
from keima.cluster.scratch import Scratch
from keima.cluster.shards import ShardFollower
from keima.cluster.unfinished import UnfinishedFollower

STOP_SECONDS = 10


class Worker:
    def __init__(self, setup: Setup, network: bytes) -> None:
        self._scratch = Scratch()
        folder = self._scratch.path
        self._scratch.write("config.toml", setup.config)
        self._scratch.write("latest.safetensors", network)
        self._games = ShardFollower(folder / "games")
        self._unfinished = UnfinishedFollower(folder / "unfinished", setup.unfinished)
        self._parcel = Parcel(number=0)
        self._last_words: str | None = None
        arguments = [
            "selfplay",
            f"--run={folder}",
            # Read as a run's, the file would not give its back end and precision.
            f"--config={folder / 'config.toml'}",
            f"--device={setup.device}",
            f"--threads={setup.threads}",
            # Workers with one seed would play the same games.
            "--set=engine.seed=-1",
        ]
        with (folder / "output").open("wb") as output:
            # A paused process can draw a hang-up on its whole group, so it gets its own.
            self._process = _child.start(
                arguments,
                signal.SIGKILL,
                stdout=subprocess.DEVNULL,
                stderr=output,
                start_new_session=True,
            )
        self._output = (folder / "output").open(errors="replace")

    def exchange(self, confirmed: int, network: bytes | None, hold: bool, stop: bool) -> Parcel:
        """Safe to repeat, so a call whose reply was lost neither loses a game nor doubles one."""
        if self._parcel.ending is not None:
            return self._parcel
        if network is not None:
            self._scratch.write("latest.safetensors", network)
        if stop:
            self._stop()
        else:
            # Unlike a restart, a pause keeps the searches and the cache.
            self._process.send_signal(signal.SIGSTOP if hold else signal.SIGCONT)
        if confirmed == self._parcel.number:
            self._parcel = self._pack(confirmed + 1)
        return self._parcel

    def _stop(self) -> None:
        self._process.terminate()
        self._process.send_signal(signal.SIGCONT)
        try:
            self._process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _pack(self, number: int) -> Parcel:
        # Asked first, so that the last parcel has all that was written.
        status = self._process.poll()
        games = self._games.take()
        # Read after the games, so that none of those is still listed as unfinished.
        unfinished = self._unfinished.take()
        warnings = self._read_warnings()
        if status is None:
            return Parcel(number, games, warnings, unfinished)
        self._unfinished.close()
        self._output.close()
        self._scratch.remove()
        ending = f"self-play {_child.describe_ending(status)}"
        ending = ": ".join(filter(None, [ending, self._last_words]))
        return Parcel(number, games, warnings, unfinished, ending)

    def _read_warnings(self) -> list[str]:
        warnings = []
        for line in self._output.read().splitlines():
            if line.startswith(_child.WARNING):
                warnings.append(line.removeprefix(_child.WARNING))
            elif line.startswith(("Playing ", "Going on ", "Saved ")) or line.endswith(" evals/s"):
                self._last_words = None
            elif line.strip():
                # A loader or a library that aborts has its own wording.
                self._last_words = line.strip().removeprefix(_child.ERROR)
        return warnings
