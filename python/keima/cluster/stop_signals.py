"""Turns Ctrl-C, SIGTERM and a hang-up into a request to stop, as the `keima` program does."""

import os
import signal
import time
from types import FrameType


class StopSignals:
    def __init__(self) -> None:
        self._first_time: float | None = None
        signal.signal(signal.SIGINT, self._catch)
        signal.signal(signal.SIGTERM, self._catch)
        # Under `nohup` a hang-up is ignored, and must stay so.
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            signal.signal(signal.SIGHUP, self._catch)

    @property
    def has_come(self) -> bool:
        return self._first_time is not None

    def _catch(self, number: int, _: FrameType | None) -> None:
        if self._first_time is None:
            self._first_time = time.monotonic()
        # Wrappers such as `timeout` deliver one request twice, so a quick repeat does not count.
        elif number == signal.SIGINT and time.monotonic() - self._first_time > 1:
            os._exit(128 + signal.SIGINT)
