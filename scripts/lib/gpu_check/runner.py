"""Runs the commands of the check under one deadline, and prints each result as it comes."""

import contextlib
import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[3]
Json = dict[str, Any]
# It gives its line of the report, or raises a StepError.
Step = Callable[[], str]


class StepError(Exception):
    pass


@dataclass
class Runner:
    build: Path
    folder: Path  # For scratch files.
    deadline: float  # By time.monotonic.
    longest_command: float  # So that one that hangs leaves time for the others.
    running: set[int] = field(default_factory=set)  # Their process groups.

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def limit(self) -> float:
        return max(0, min(self.longest_command, self.seconds_left()))

    def run(self, *command: object, limit: float | None = None, **variables: str) -> str:
        """Gives its stdout. At the limit it is ended, with all that it has started."""
        words = [str(word) for word in command]
        limit = self.limit() if limit is None else limit
        try:
            process = subprocess.Popen(
                words,
                env=os.environ | variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            raise StepError(str(error)) from None
        self.running.add(process.pid)
        try:
            output, errors = process.communicate(timeout=limit)
            failure = f"exit status {process.returncode} from" if process.returncode else ""
        except subprocess.TimeoutExpired:
            end_group(process.pid)
            output, errors = process.communicate()
            failure = f"after {limit:.0f} seconds, no time was left for"
        self.running.discard(process.pid)
        if failure:
            shown = [*output.splitlines()[-30:], *errors.splitlines()[-20:]]
            raise StepError("\n    ".join([f"{failure} {' '.join(words)}", *shown]))
        return output

    def keima(self, *arguments: object, **variables: str) -> list[Json]:
        output = self.run(self.build / "keima", *arguments, "--json", limit=None, **variables)
        return [json.loads(line) for line in output.splitlines()]

    def shell_function(self, *command: str) -> str:
        """Runs a function of the scripts' library, which may take all the time that is left."""
        script = 'source "$0"; prepare_environment; "$@"'
        library = ROOT / "scripts/lib/common.sh"
        return self.run("bash", "-c", script, library, *command, limit=self.seconds_left())

    def network(self, blocks: int, channels: int) -> Path:
        path = self.folder / f"{blocks}x{channels}.safetensors"
        if not path.exists():
            self.keima("net", "new", f"--blocks={blocks}", f"--channels={channels}", "--out", path)
        return path

    def stop(self) -> None:
        """The commands have sessions of their own, so Ctrl-C does not reach them."""
        self.deadline = 0
        for group in list(self.running):
            end_group(group)


def end_group(group: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)


class Report:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.failed: list[str] = []
        self.missed: list[str] = []

    def add(self, label: str, step: Step) -> None:
        if self.runner.seconds_left() <= 0:
            self.missed.append(label)
            return
        try:
            text = step()
        except StepError as error:
            is_late = self.runner.seconds_left() <= 0
            (self.missed if is_late else self.failed).append(label)
            text = f"{'STOPPED' if is_late else 'FAILED'}: {error}"
        print(f"{label:27} {text}\n", end="", flush=True)

    def add_side_by_side(self, steps: Mapping[str, Step], at_once: int) -> None:
        with ThreadPoolExecutor(at_once) as pool:
            list(pool.map(self.add, steps, steps.values()))

    def verdict(self) -> str:
        parts = [f"FAILED: {', '.join(self.failed)}"] if self.failed else []
        if self.missed:
            parts.append(f"NOT DONE by the deadline (see --minutes): {', '.join(self.missed)}")
        return ". ".join(parts) or "All passed"
