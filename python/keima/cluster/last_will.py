"""What must be done if the driver ends with no chance to do anything."""

import contextlib
import subprocess
from collections.abc import Iterator, Sequence

SCRIPT = """read -r _ && exit
[ $# -eq 0 ] || kill -KILL "$@" 2>/dev/null
echo "keima: error: the driver was killed, or its Ray node died. Run it again to resume" >&2"""


@contextlib.contextmanager
def last_will(agents: Sequence[int]) -> Iterator[None]:
    """Ray ends a driver without a word when its node dies. And a local Ray dies with its driver,
    but for its agents, which spend a minute trying to report that.
    """
    # The pipe closes however we end, but holds a line only if we said goodbye.
    executor = subprocess.Popen(
        ["sh", "-c", SCRIPT, "keima-last-will", *map(str, agents)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        yield
    finally:
        executor.communicate(b"goodbye\n")
