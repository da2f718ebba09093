"""Keeps the wanted number of workers playing, as far as the cluster has room for them."""

import math
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray

import keima
from keima.cluster.actor import actor_class
from keima.cluster.console import ClusterError, Console
from keima.cluster.layout import Node, Seat
from keima.cluster.link import Link, describe_failure
from keima.cluster.messages import Parcel, Setup
from keima.cluster.unfinished import UnfinishedMirror

POLL_SECONDS = 0.25
MOST_CALLS_A_SECOND = 500
# After a node's workers have failed once each, and twice. A third round shuts the node out.
RETRY_SECONDS = (1.0, 3.0)
# A worker that has played this long gives its node a clean record.
STEADY_SECONDS = 600
STOP_SECONDS = 30


def live_nodes() -> list[Node]:
    return [
        Node(
            node["NodeID"],
            f"{node['NodeManagerHostname']} ({node['NodeManagerAddress']})",
            int(node["Resources"].get("CPU", 0)),
            int(node["Resources"].get("GPU", 0)),
        )
        for node in ray.nodes()
        if node["Alive"]
    ]


@dataclass
class Slot:
    """A worker's number, which passes from one actor to its replacement."""

    number: int
    link: Link | None = None
    retry_at: float = 0


class Fleet:
    def __init__(
        self,
        workers: int,
        seat: Seat,
        setup: Setup,
        unfinished: Path,
        store: Callable[[Parcel, UnfinishedMirror], None],
        console: Console,
    ) -> None:
        self._slots = [Slot(number) for number in range(1, workers + 1)]
        self._seat = seat
        self._setup = setup
        self._unfinished = unfinished
        self._store = store
        self._console = console
        self._actor_class = actor_class()
        self._network: Any = None
        self._nodes: dict[str | None, Node] = {}
        self._failures: Counter[str | None] = Counter()  # By node.
        self._shut_out: set[str] = set()
        self._is_stopping = False

    def playing(self) -> int:
        return sum(bool(slot.link and slot.link.playing_since) for slot in self._slots)

    def offer(self, network: bytes) -> None:
        # One copy goes to each node, however many workers it has.
        self._network = ray.put(network)

    def step(self, hold: bool) -> None:
        """Takes in the replies that have come, and makes the calls that are due."""
        self._take_replies(0)
        now = time.monotonic()
        poll_seconds = max(POLL_SECONDS, self.playing() / MOST_CALLS_A_SECOND)
        for slot in self._slots:
            link = slot.link
            if link is None and now >= slot.retry_at:
                slot.link = self._new_link()
            elif link and link.call is None:
                has_news = hold != link.was_told_to_hold
                if has_news or now - link.called_at >= poll_seconds:
                    link.ask(self._setup, self._network, hold, stop=False)

    def stop(self) -> None:
        """Ends self-play, and takes in its last games."""
        self._is_stopping = True
        deadline = time.monotonic() + STOP_SECONDS
        while slots := [slot for slot in self._slots if slot.link]:
            for slot in slots:
                assert slot.link
                if not slot.link.may_have_games:
                    self._release(slot)
                elif time.monotonic() > deadline:
                    self._fail(slot, f"it did not stop within {STOP_SECONDS} seconds")
                elif slot.link.call is None:
                    slot.link.ask(self._setup, self._network, hold=False, stop=True)
            self._take_replies(0.1)

    def _new_link(self) -> Link:
        options: dict[str, Any] = {"num_cpus": self._seat.cores, "num_gpus": self._seat.gpus}
        # Ray would otherwise keep a record of every call.
        options["enable_task_events"] = False
        if self._shut_out:
            options["label_selector"] = {"ray.io/node-id": f"!in({','.join(self._shut_out)})"}
        actor = self._actor_class.options(**options).remote()
        return Link(actor, UnfinishedMirror(self._unfinished), len(self._slots))

    def _take_replies(self, seconds: float) -> None:
        calls = {slot.link.call: slot for slot in self._slots if slot.link and slot.link.call}
        if not calls:
            return
        for call in ray.wait(list(calls), num_returns=len(calls), timeout=seconds)[0]:
            slot = calls[call]
            assert slot.link
            try:
                reply = slot.link.reply()
            except ray.exceptions.RayError as error:
                self._fail(slot, describe_failure(error))
                continue
            if isinstance(reply, Parcel):
                self._unpack(slot, slot.link, reply)
            elif reply is not None:
                self._admit(slot, slot.link, *reply)

    def _admit(self, slot: Slot, link: Link, node_id: str, version: str) -> None:
        link.node_id = node_id
        if node_id not in self._nodes:
            self._nodes.update((node.id, node) for node in live_nodes())
        if node_id in self._shut_out:
            # It was already waiting for a place when the node was shut out.
            self._release(slot)
        elif version != f"Keima {keima.__version__}":
            self._release(slot)
            self._shut(node_id, f"it has {version}, and the driver has {keima.__version__}")

    def _unpack(self, slot: Slot, link: Link, parcel: Parcel) -> None:
        if link.playing_since is None and parcel.ending is None:
            self._console.info(f"Worker {slot.number} starts on {self._name(link.node_id)}")
        self._store(parcel, link.unfinished)
        link.confirm(parcel)
        for warning in parcel.warnings:
            self._console.warn(f"worker {slot.number} on {self._name(link.node_id)}: {warning}")
        if parcel.ending is not None and link.was_told_to_stop:
            self._release(slot)
        elif parcel.ending is not None:
            self._fail(slot, parcel.ending)

    def _fail(self, slot: Slot, cause: str) -> None:
        assert slot.link
        node_id, playing_since = slot.link.node_id, slot.link.playing_since
        self._release(slot)
        self._console.warn(f"worker {slot.number} on {self._name(node_id)} failed: {cause}")
        if self._is_stopping:
            return
        if playing_since and time.monotonic() - playing_since >= STEADY_SECONDS:
            self._failures[node_id] = 0
        self._failures[node_id] += 1
        # One mishap may end all the workers of a node, and must count as one.
        node = self._nodes.get(node_id)
        seats = max(1, min(self._seat.count_on(node), len(self._slots))) if node else 1
        rounds = math.ceil(self._failures[node_id] / seats)
        verdict = f"workers failed there {self._failures[node_id]} times in a row: {cause}"
        if rounds <= len(RETRY_SECONDS) and node_id not in self._shut_out:
            slot.retry_at = time.monotonic() + RETRY_SECONDS[rounds - 1]
        elif node_id is None:
            del self._failures[None]
            self._retire(slot, f"actors keep dying as they start: {cause}")
        else:
            self._shut(node_id, verdict)

    def _shut(self, node_id: str, cause: str) -> None:
        """Each of its workers comes here as it fails, and the last may be the cluster's last."""
        is_news = node_id not in self._shut_out
        self._shut_out.add(node_id)
        verdict = f"the node {self._name(node_id)} gets no more workers, as {cause}"
        others = [node for node in live_nodes() if node.id not in self._shut_out]
        if not self.playing() and not any(map(self._seat.count_on, others)):
            raise ClusterError(f"no node is left to play on: {verdict}")
        if is_news:
            self._console.warn(verdict)

    def _retire(self, slot: Slot, cause: str) -> None:
        """For a worker whose actors die before they can say where they are."""
        self._slots = [other for other in self._slots if other is not slot]
        if not self._slots:
            raise ClusterError(f"no worker is left: {cause}")
        self._console.warn(f"going on with one worker fewer, as {cause}")

    def _release(self, slot: Slot) -> None:
        if slot.link:
            slot.link.close()
        slot.link = None

    def _name(self, node_id: str | None) -> str:
        return self._nodes[node_id].name if node_id in self._nodes else "an unknown node"
