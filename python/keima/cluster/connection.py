"""Starts a local Ray, or joins a cluster."""

import contextlib
import logging
import os
import re
import secrets
import signal
import socket
import threading
from collections.abc import Iterator
from typing import Any

from keima.cluster.console import ClusterError, Console

CONNECT_SECONDS = 10
JOIN_SECONDS = 90
# The release whose source shows that import_private_ray keeps it to this machine. pyproject.toml
# asks for the same.
CHECKED_RAY = "2.61"


def connect(address: str | None) -> None:
    """Call this before anything imports Ray, which reads its environment then."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address is None:
        # Keeps other users of this machine out.
        os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32))
        # Otherwise Ray runs its workers at a low priority, which `train` does not.
        os.environ.setdefault("RAY_worker_niceness", "0")
        ray = import_private_ray()
        # If Ray found a TPU, it would ask a metadata address for its details.
        options = {"address": "local", "include_dashboard": False, "resources": {"TPU": 0}}
    else:
        if address != "auto":
            require_listener(address)
        ray = import_ray()
        options = {"address": address}
    try:
        with contextlib.nullcontext() if address is None else never_stuck(address):
            ray.init(**options, log_to_driver=False, logging_level=logging.ERROR)
    except Exception as error:
        what = "start Ray" if address is None else f"join the Ray cluster at {address}"
        hint = " (set RAY_TMPDIR to a shorter path)" if "AF_UNIX" in str(error) else ""
        raise ClusterError(f"cannot {what}: {' '.join(str(error).split())}{hint}") from None


@contextlib.contextmanager
def never_stuck(address: str) -> Iterator[None]:
    """If another server has that port, Ray waits for ever, where no exception can reach it."""

    def give_up() -> None:
        Console().error(
            f"what listens at {address} has not answered as Ray in {JOIN_SECONDS} seconds"
        )
        os._exit(1)

    timer = threading.Timer(JOIN_SECONDS, give_up)
    timer.start()
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)


def import_ray() -> Any:
    try:
        import ray
    except ModuleNotFoundError as error:
        raise ClusterError(f"a cluster needs Ray ({error}): pip install 'keima[cluster]'") from None
    return ray


def import_private_ray() -> Any:
    """Ray, set so that the nodes that this process starts neither listen nor call outside."""
    # Despite the name it holds on Linux. Ray then takes 127.0.0.1 for its address, and does not
    # look for its route to a public one.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    ray = import_ray()
    if not ray.__version__.startswith(f"{CHECKED_RAY}."):
        raise ClusterError(
            f"Keima can keep only Ray {CHECKED_RAY} from calling outside this machine, and this is "
            f"Ray {ray.__version__}: pip install 'ray=={CHECKED_RAY}.*', or give --address"
        )
    from ray._private.node import Node

    # With the dashboard and usage reports both off, this server would still start, only to ask
    # three clouds' metadata addresses where it is. Ray has no setting for that.
    Node.start_api_server = lambda *_, **__: None
    return ray


def local_agents() -> list[int]:
    """Those of a Ray that this process started."""
    import psutil  # Ray's own copy.

    agents = []
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if re.search(r"^ray::\w+Agent|agent(/main)?\.py", " ".join(process.cmdline()[:3])):
                agents.append(process.pid)
    return agents


def require_listener(address: str) -> None:
    """Ray itself would go on trying for many minutes."""
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise ClusterError(f"no Ray cluster answers at {address}: {error}") from None
