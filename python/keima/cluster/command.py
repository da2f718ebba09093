"""`python -m keima.cluster`."""

import signal
import sys
from collections.abc import Sequence

from keima.cluster.arguments import parse
from keima.cluster.connection import connect, local_agents
from keima.cluster.console import ClusterError, Console
from keima.cluster.last_will import last_will


def main(words: Sequence[str]) -> int:
    request = parse(words)
    console = Console()
    # Ray prints notices there, and stdout is for JSON.
    sys.stdout = sys.stderr
    try:
        connect(request.address)
        # It imports Ray, which `connect` had to prepare for.
        from keima.cluster.driver import drive

        with last_will(local_agents()):
            return drive(request, console)
    except (ClusterError, OSError) as error:
        console.error(str(error))
        return 1
    except KeyboardInterrupt:
        # Ray was still starting, and nothing had been written.
        return 128 + signal.SIGINT
