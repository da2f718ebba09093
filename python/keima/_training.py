import inspect
import json
import logging
import re
import signal
import subprocess
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from keima import _child, _settings
from keima._errors import Error, UsageError
from keima._network import Network
from keima._types import FilePath, Json, Progress, Settings, Size

WRONG_USAGE = 2
LOG = logging.getLogger("keima")


@dataclass(frozen=True)
class Training:
    run: Path
    network: Network
    """The run's newest."""
    metrics: list[Json] = field(repr=False)
    """A line of metrics.jsonl for each generation of this call."""


def flags(**values: object) -> list[str]:
    return [f"--{name}={value}" for name, value in _settings.pairs(values)]


def with_argument_names(message: str) -> str:
    """Where a message of the program names one of `train`'s arguments, this drops the dashes."""
    if "`keima " in message:
        return message  # It quotes a whole command.
    names = "|".join(inspect.signature(train).parameters)
    return re.sub(rf"(?<!\S)--({names})\b", r"\1", message)


def forward_log(lines: Iterable[bytes], errors: list[str]) -> None:
    for line in (each.decode(errors="replace").rstrip() for each in lines):
        if line.startswith(_child.ERROR):
            errors.append(with_argument_names(line.removeprefix(_child.ERROR)))
        elif line.startswith(_child.WARNING):
            LOG.warning(line.removeprefix(_child.WARNING))
        else:
            LOG.info(line)


def run_learner(arguments: list[str], progress: Progress | None) -> list[Json]:
    asks_to_stop = _settings.asks_to_stop(progress)
    metrics: list[Json] = []
    errors: list[str] = []
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with _child.start([*arguments, "--json"], signal.SIGTERM, **pipes) as child:
        assert child.stdout is not None
        listener = threading.Thread(target=forward_log, args=(child.stderr, errors), daemon=True)
        listener.start()
        try:
            for line in child.stdout:
                metrics.append(json.loads(line))
                if asks_to_stop(json.loads(line)):
                    child.terminate()
        except BaseException:
            # It saves, and then exits.
            child.terminate()
            child.stdout.read()
            raise
        finally:
            listener.join()
    if child.returncode != 0:
        kind = UsageError if child.returncode == WRONG_USAGE else Error
        raise kind(errors[-1] if errors else f"training {_child.describe_ending(child.returncode)}")
    return metrics


def train(
    run: FilePath,
    *,
    minutes: float | None = None,
    generations: int | None = None,
    size: Size | None = None,
    komi: float | None = None,
    rules: str | None = None,
    games: FilePath | None = None,
    rollback: int | None = None,
    force: bool = False,
    device: str | None = None,
    threads: int | None = None,
    seed: int | None = None,
    config: FilePath | None = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
) -> Training:
    """Starts or resumes a run in a child process: `keima train`, or with `games`, `keima learn`.

    `progress` gets each generation's metrics. Ctrl-C, or an exception there, saves the run first.
    `rollback` and `force` are the command's flags.
    """
    run, games = _settings.path(run), _settings.optional_path(games)
    arguments = ["train" if games is None else "learn"]
    arguments += flags(config=_settings.optional_path(config))
    pairs = _settings.pairs(settings) + _settings.pairs({"game.komi": komi})
    arguments += [f"--set={key}={value}" for key, value in pairs]
    arguments += flags(run=run, games=games, minutes=minutes, generations=generations)
    arguments += flags(size=_settings.board(size), rules=rules)
    arguments += flags(device=device, threads=threads, seed=seed)
    arguments += flags(rollback=rollback) + ["--force"] * force
    metrics = run_learner(arguments, progress)
    return Training(Path(run), Network.load(Path(run)), metrics)
