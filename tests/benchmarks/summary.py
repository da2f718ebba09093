"""Runs a command of Keima's for a benchmark, with no limit on its time."""

import json
import subprocess
import sys

from program import BINARY


def summary_of(*arguments):
    """The last line of its JSON."""
    done = subprocess.run([BINARY, *map(str, arguments), "--json"], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"keima {arguments[0]} failed:\n{done.stderr[-2000:]}")
    return json.loads(done.stdout.splitlines()[-1])
