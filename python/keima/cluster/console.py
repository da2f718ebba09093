"""Messages, in the style of the `keima` program, whose stderr they share."""

import contextlib
import sys
import time
from pathlib import Path


class ClusterError(Exception):
    """A failure whose message is all that the user needs."""


class Console:
    def __init__(self) -> None:
        self.log: Path | None = None
        self._results = sys.stdout

    def progress(self, text: str) -> None:
        # On a terminal, the learner's live line is in the way.
        erase = "\r\x1b[K" if sys.stderr.isatty() else ""
        # Ctrl-C also ends a `tee` that reads our output, which must not end us before we save.
        with contextlib.suppress(OSError):
            sys.stderr.write(f"{erase}{text}\n")
            sys.stderr.flush()

    def result(self, line: str) -> None:
        with contextlib.suppress(OSError):
            print(line, file=self._results, flush=True)

    def info(self, text: str) -> None:
        self.progress(text)
        self._append("info", text)

    def warn(self, text: str) -> None:
        self.progress(f"keima: warning: {text}")
        self._append("warning", text)

    def error(self, text: str) -> None:
        self.progress(f"keima: error: {text}")
        self._append("error", text)

    def _append(self, level: str, text: str) -> None:
        if self.log is None:
            return
        # A full disk is reported by whatever next fails to write.
        with contextlib.suppress(OSError), self.log.open("a", errors="replace") as log:
            log.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {level}: {text}\n")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
