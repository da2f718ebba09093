"""The learner: `keima learn`, beside the driver, on the run's folder."""

import json
import os
import select
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from keima import _child


class Learner:
    def __init__(self, run: Path, flags: Sequence[str]) -> None:
        arguments = ["learn", f"--run={run}", "--json", "--intake", *flags]
        # On SIGTERM it saves, so even the driver's sudden death loses no training.
        self._process = _child.start(arguments, signal.SIGTERM, stdout=subprocess.PIPE)
        assert self._process.stdout
        self._pipe = self._process.stdout.fileno()
        self._unread = b""
        self.has_ended = False

    def next_line(self, seconds: float) -> dict[str, Any] | None:
        """Its next JSON line, if one comes in that time."""
        if b"\n" not in self._unread and select.select([self._pipe], [], [], seconds)[0]:
            data = os.read(self._pipe, 1 << 16)
            self.has_ended = not data
            self._unread += data
        while b"\n" in self._unread:
            line, _, self._unread = self._unread.partition(b"\n")
            # A library, such as CUDA's, may write there too.
            if line.startswith(b'{"'):
                return dict(json.loads(line))
        return None

    def stop(self) -> None:
        self._process.terminate()

    def wait(self) -> int:
        while not self.has_ended:
            self.next_line(1)
        return self._process.wait()
