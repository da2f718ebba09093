"""The driver's end of one worker's actor. No method waits."""

import dataclasses
import textwrap
import time
from typing import Any

import ray

from keima.cluster.messages import Parcel, Setup
from keima.cluster.unfinished import UnfinishedMirror


class Link:
    def __init__(self, actor: Any, unfinished: UnfinishedMirror, workers: int) -> None:
        self._actor = actor
        self.unfinished = unfinished
        self._workers = workers
        self._given: dict[str, bytes] = {}
        self.node_id: str | None = None  # Known once the actor has found a place and answered.
        self.may_have_games = False
        self.playing_since: float | None = None
        self.call: Any = actor.greet.remote()
        self.called_at = 0.0
        self.was_told_to_hold = self.was_told_to_stop = False
        self._confirmed = 0
        self._network: Any = None
        self._network_on_its_way: Any = None

    def ask(self, setup: Setup, network: Any, hold: bool, stop: bool) -> None:
        if self.node_id is None:
            self.call = self._actor.greet.remote()
        else:
            if not self.may_have_games:
                self._given = self.unfinished.take_share(self._workers)
            self.may_have_games = True
            self.call = self._actor.exchange.remote(
                None if self.playing_since else dataclasses.replace(setup, unfinished=self._given),
                None if network is self._network else network,
                self._confirmed,
                hold,
                stop,
            )
        self.called_at = time.monotonic()
        self.was_told_to_hold, self.was_told_to_stop = hold, stop
        self._network_on_its_way = network

    def reply(self) -> Any:
        """That of the finished call, or None if it was lost on the way."""
        call, self.call = self.call, None
        try:
            return ray.get(call)
        except ray.exceptions.ActorUnavailableError:
            # Ray says later if the actor is dead. Until then its games in progress are worth more.
            return None

    def confirm(self, parcel: Parcel) -> None:
        self._confirmed = parcel.number
        self._given = {}
        self._network = self._network_on_its_way
        self.playing_since = self.playing_since or time.monotonic()

    def close(self) -> None:
        ray.kill(self._actor)
        self.unfinished.release()


def describe_failure(error: Exception) -> str:
    if isinstance(error, ray.exceptions.RayTaskError):
        return str(error.cause) or repr(error.cause)
    # Ray lists the actor's particulars, indented, between a stock sentence and the cause.
    lines = [line for line in str(error).splitlines() if line and not line[0].isspace()]
    return textwrap.shorten(" ".join(lines[1:] or lines), 400, placeholder=" ...")
