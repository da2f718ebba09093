"""The Ray actor that holds a worker."""

from typing import Any

import ray


def actor_class() -> Any:
    # Ray sends a local class by value. This one names nothing of Keima's until it is called, so
    # it can answer from a node that has another version, or none.
    class KeimaWorker:
        def __init__(self) -> None:
            self._worker: Any = None

        def greet(self) -> tuple[str, str]:
            """Gives the node's id, and the Keima that it has."""
            node_id = ray.get_runtime_context().get_node_id()
            try:
                import keima

                return node_id, f"Keima {keima.__version__}"
            except Exception as error:
                return node_id, f"no working Keima ({error})"

        def exchange(self, setup: Any, network: Any, confirmed: int, hold: bool, stop: bool) -> Any:
            from keima.cluster.worker import Worker

            if self._worker is None:
                self._worker, network = Worker(setup, network), None
            return self._worker.exchange(confirmed, network, hold, stop)

    return ray.remote(KeimaWorker)
