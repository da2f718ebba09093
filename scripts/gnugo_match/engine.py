"""A GTP engine in a child process."""

import contextlib
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from typing import Self

# Far beyond any real move, so that only an engine that hangs meets it.
REPLY_SECONDS = 1800.0


class EngineError(Exception):
    pass


class Engine:
    def __init__(self, name: str, command: Sequence[str], timeout: float = REPLY_SECONDS) -> None:
        self.name = name
        self._timeout = timeout
        self._timed_out = False
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed in __exit__)
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                text=True,
                errors="replace",
            )
        except OSError as error:
            self._log.close()
            raise EngineError(f"cannot start {command[0]}: {error.strerror}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            self._process.communicate("quit\n", timeout=5)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._log.close()

    def ask(self, command: str) -> str:
        """Returns the text of a successful reply; anything else raises EngineError."""
        watchdog = threading.Timer(self._timeout, self._give_up)
        watchdog.start()
        try:
            reply = self._exchange(command)
        finally:
            watchdog.cancel()
        if reply is None:
            raise EngineError(f"{self.name} {self._cause_of_death()} on '{command}'{self._said()}")
        if not reply.startswith("="):
            raise EngineError(f"{self.name} answered '{command}' with '{reply}'")
        return reply[1:].strip()

    def _exchange(self, command: str) -> str | None:
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(BrokenPipeError):  # the read below finds the engine gone
            print(command, file=self._process.stdin, flush=True)
        reply = ""
        for line in self._process.stdout:
            if reply and not line.strip():
                return reply.strip()
            reply = (reply + line).lstrip()
        return None

    def _give_up(self) -> None:
        self._timed_out = True
        self._process.kill()

    def _cause_of_death(self) -> str:
        if self._timed_out:
            return f"was silent for {self._timeout:g} s"
        try:
            return f"ended with status {self._process.wait(timeout=5)}"
        except subprocess.TimeoutExpired:
            return "closed its output"

    def _said(self) -> str:
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return f": {lines[-1]}" if lines else ""
