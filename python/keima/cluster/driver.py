"""One job of a run: starts the learner, and then the relay to its workers."""

import dataclasses
import signal

import ray

from keima import _child, _core
from keima.cluster.arguments import Request
from keima.cluster.console import ClusterError, Console, counted
from keima.cluster.fleet import live_nodes
from keima.cluster.layout import choose_seat, learner_threads
from keima.cluster.learner import Learner
from keima.cluster.pacing import Intake
from keima.cluster.relay import Relay
from keima.cluster.stop_signals import StopSignals


def drive(request: Request, console: Console) -> int:
    """Gives the exit status. Ray must be connected."""
    nodes = live_nodes()
    own_id = ray.get_runtime_context().get_node_id()
    own_node = next((node for node in nodes if node.id == own_id), None)
    seat = choose_seat(
        nodes, own_node, request.workers, request.worker_device, request.worker_threads
    )
    room = sum(map(seat.count_on, nodes))
    # No node can join a Ray of our own.
    if room < request.workers and request.address is None:
        if room == 0:
            raise ClusterError(f"a worker needs {seat}, which this machine does not have")
        console.warn(f"a worker needs {seat}, so this machine has room for only {room}")
        request = dataclasses.replace(request, workers=room)
    threads = learner_threads(_core.core_count(), own_node, request.workers, seat)

    signals = StopSignals()
    learner = Learner(request.run, [f"--set=engine.threads={threads}", *request.learner_flags])
    try:
        # Its first line shows that it holds the run's lock, and has stored settings and a network.
        first = None
        while not (first or learner.has_ended or signals.has_come):
            first = learner.next_line(0.1)
        if first:
            console.log = request.run / "train.log"
            console.info(
                f"Asking Ray for {counted(request.workers, 'worker')}, each with {seat}. "
                f"Its {counted(len(nodes), 'node')} can hold {room} now."
            )
            Relay(request, seat, learner, Intake(**first["intake"]), console).run(signals)
    finally:
        learner.stop()
        status = learner.wait()
    if status >= 0:
        return status
    # Until it has something to save, a signal simply ends it.
    if signals.has_come and -status in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        return 0
    raise ClusterError(f"the learner {_child.describe_ending(status)}. Run this again to resume")
