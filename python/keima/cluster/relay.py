"""Carries networks from a running learner to the workers, and their games back."""

import json
import os
import time
from typing import Any

from keima.cluster.arguments import Request
from keima.cluster.console import ClusterError, Console, counted
from keima.cluster.fleet import Fleet
from keima.cluster.layout import Seat
from keima.cluster.learner import Learner
from keima.cluster.messages import Parcel, Setup
from keima.cluster.pacing import Balance, Intake, Pacer
from keima.cluster.shards import ShardStore
from keima.cluster.stop_signals import StopSignals
from keima.cluster.unfinished import UnfinishedMirror

TICK_SECONDS = 0.1
PROGRESS_SECONDS = 10


class Relay:
    def __init__(
        self, request: Request, seat: Seat, learner: Learner, first: Intake, console: Console
    ) -> None:
        self._request = request
        self._seat = seat
        self._learner = learner
        self._console = console
        self._pacer = Pacer(first)
        self._shards = ShardStore(request.run / "games")
        config = (request.run / "config.toml").read_bytes()
        setup = Setup(config, "cuda" if seat.gpus else "cpu", seat.cores)
        unfinished = request.run / "unfinished"
        self._fleet = Fleet(request.workers, seat, setup, unfinished, self._store, console)
        # While it is open, a folder that takes its place cannot have its inode.
        self._games_folder = os.open(request.run / "games", os.O_RDONLY)
        self._network_stamp: tuple[int, int] | None = None
        self._games = 0
        self._job, self._generation, self._recent = Balance(), Balance(), Balance()
        self._timed_until = time.monotonic()

    def run(self, signals: StopSignals) -> None:
        try:
            while not (self._learner.has_ended or signals.has_come):
                self._step()
        finally:
            self._learner.stop()
            self._fleet.stop()
            self._shards.sync()
        while not self._learner.has_ended:
            self._hear_learner()
        games = counted(self._games, "game")
        self._console.info(f"The workers sent {games}. Over this job, {self._job.text()}")

    def _step(self) -> None:
        self._hear_learner()
        self._offer_new_network()
        if self._network_stamp is not None:
            self._fleet.step(self._pacer.must_hold())
        self._shards.sync_when_due()
        if self._recent.seconds >= PROGRESS_SECONDS:
            self._console.progress(self._progress_text())
            self._recent = Balance()

    def _progress_text(self) -> str:
        playing, wanted = self._fleet.playing(), self._request.workers
        workers = counted(wanted, "worker")
        if playing < wanted:
            workers = f"{playing} of {workers} (each needs {self._seat})"
        rate = self._recent.games / self._recent.seconds
        return f"{workers}, {rate:.1f} games/s, {self._recent.text()}"

    def _hear_learner(self) -> None:
        line = self._learner.next_line(TICK_SECONDS)
        now = time.monotonic()
        for balance in (self._job, self._generation, self._recent):
            balance.add(
                now - self._timed_until, self._pacer.intake.waiting, self._pacer.must_hold()
            )
        self._timed_until = now
        while line:
            if "intake" in line:
                self._pacer.hear(Intake(**line["intake"]))
            else:
                self._end_generation(line)
            line = self._learner.next_line(0)

    def _end_generation(self, metrics: dict[str, Any]) -> None:
        if self._request.json:
            figures = {"workers": self._fleet.playing(), **self._generation.figures()}
            self._console.result(json.dumps(metrics | figures, separators=(",", ":")))
        self._generation = Balance()

    def _offer_new_network(self) -> None:
        try:
            with (self._request.run / "latest.safetensors").open("rb") as network:
                status = os.fstat(network.fileno())
                stamp = (status.st_ino, status.st_mtime_ns)
                if stamp != self._network_stamp:
                    self._fleet.offer(network.read())
                    self._network_stamp = stamp
        except FileNotFoundError:
            pass  # The learner is replacing a damaged one.

    def _store(self, parcel: Parcel, unfinished: UnfinishedMirror) -> None:
        folder, games = self._request.run / "games", parcel.games
        if not (folder.exists() and os.path.samestat(folder.stat(), os.fstat(self._games_folder))):
            raise ClusterError(f"{folder} was removed or replaced while this job ran")
        # In this order, a kill cannot leave a game both finished and unfinished.
        unfinished.apply(parcel.unfinished)
        self._shards.add(games)
        self._pacer.add_games(len(games))
        self._recent.games += len(games)
        self._games += len(games)
