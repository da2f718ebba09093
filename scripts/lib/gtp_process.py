"""A GTP engine in a child process, for tests and benchmarks."""

import subprocess
from collections.abc import Sequence
from types import TracebackType
from typing import IO


class GtpError(Exception):
    pass


class GtpProcess:
    def __init__(self, command: Sequence[object], stderr: int = subprocess.DEVNULL) -> None:
        pipe = subprocess.PIPE
        words = [str(word) for word in command]
        self.process = subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=stderr, text=True)
        assert self.process.stdin and self.process.stdout
        self.input: IO[str] = self.process.stdin
        self.output: IO[str] = self.process.stdout

    def __enter__(self) -> "GtpProcess":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.process.kill()
        self.process.communicate()

    def send(self, *lines: str) -> None:
        self.input.write("".join(line + "\n" for line in lines))
        self.input.flush()

    def line(self) -> str:
        line = self.output.readline()
        if not line:
            raise GtpError("the engine has ended")
        return line.removesuffix("\n")

    def rest(self) -> list[str]:
        """The lines up to the end of the reply."""
        return list(iter(self.line, ""))

    def reply(self) -> str:
        text = "\n".join(self.rest())
        if not text.startswith("="):
            raise GtpError(text)
        return text[1:].lstrip("0123456789").strip()

    def ask(self, *commands: str) -> str:
        """Sends them all at once, and gives the last one's reply."""
        self.send(*commands)
        return [self.reply() for _ in commands][-1]
