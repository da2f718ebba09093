"""Shares a cluster's cores and GPUs among the workers and the learner."""

from collections.abc import Sequence
from dataclasses import dataclass

from keima.cluster.console import counted

GPU_LEARNER_CORES = 2  # One drives the GPU, and one draws batches.


@dataclass(frozen=True)
class Node:
    id: str
    name: str
    cores: int
    gpus: int


@dataclass(frozen=True)
class Seat:
    """What one worker takes."""

    cores: int
    gpus: int

    def count_on(self, node: Node) -> int:
        by_cores = node.cores // self.cores
        return min(by_cores, node.gpus) if self.gpus else by_cores

    def __str__(self) -> str:
        return ("a GPU and " if self.gpus else "") + counted(self.cores, "core")


def choose_seat(
    nodes: Sequence[Node], own_node: Node | None, workers: int, device: str, threads: int | None
) -> Seat:
    """`own_node` is the learner's, where cores must be left for it."""
    gpu_nodes = [node for node in nodes if node.gpus]
    gpus = int(device == "cuda" or (device == "auto" and bool(gpu_nodes)))
    if threads:
        return Seat(threads, gpus)
    if gpus:
        # No GPU may be left idle for want of cores.
        shares = [
            (each.cores - GPU_LEARNER_CORES * (each is own_node)) // each.gpus for each in gpu_nodes
        ]
        return Seat(max(1, min(shares, default=4)), 1)
    seats = workers + bool(own_node and own_node.cores)
    for cores in range(max((node.cores for node in nodes), default=1), 1, -1):
        if sum(node.cores // cores for node in nodes) >= seats:
            return Seat(cores, 0)
    return Seat(1, 0)


def learner_threads(machine_cores: int, own_node: Node | None, workers: int, seat: Seat) -> int:
    """The cores here that no worker can get. Its threads are slow when they must share."""
    seats = min(workers, seat.count_on(own_node)) if own_node else 0
    return max(1, machine_cores - seats * seat.cores)
