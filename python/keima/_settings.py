"""Turns Python's arguments into settings for the extension, which checks them."""

import os
from collections.abc import Callable

from keima import _core, _program
from keima._errors import UsageError
from keima._types import FilePath, Json, Progress, Settings, Size

NATIVE = {"engine.device": "cpu", "engine.backend": "native"}

# First contact with a GPU needs a child process, and this process is not the program.
_core.set_trial_program(os.path.realpath(_program.command()[0]))


def text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    word = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
    if "\0" in word:
        raise UsageError(f"{word!r} holds a null character")
    return word


def path(value: FilePath) -> str:
    return os.path.expanduser(os.fsdecode(value))


def optional_path(value: FilePath | None) -> str | None:
    return None if value is None else text(path(value))


def board(size: Size | None) -> int | str | None:
    if not isinstance(size, tuple | list):
        return size
    if len(size) != 2:
        raise UsageError(f"a size is one number, or a width and a height, not {size}")
    return f"{size[0]}x{size[1]}"


def pairs(settings: Settings | None) -> list[tuple[str, str]]:
    return [(key, text(value)) for key, value in (settings or {}).items() if value is not None]


def arguments(values: Settings) -> list[_core.Assignment]:
    """An error calls each by the last part of its key, which must be the name of its argument."""
    return [_core.Assignment(key, value, key.rpartition(".")[2]) for key, value in pairs(values)]


def assignments(settings: Settings | None) -> list[_core.Assignment]:
    """The user's `settings`, held to the back ends that need no LibTorch."""
    return [_core.Assignment(key, value, "") for key, value in pairs(settings) + place(settings)]


def given(
    caller: str,
    config: FilePath | None,
    settings: Settings | None,
    named: Settings,
    default_threads: int | None,
) -> _core.GivenSettings:
    """The `named` arguments override `settings`, and those the default threads and `config`."""
    defaults = assignments(NATIVE) + arguments({"engine.threads": default_threads})
    values = defaults + assignments(settings) + arguments(named)
    return _core.GivenSettings(caller, optional_path(config), values)


def place(settings: Settings | None) -> list[tuple[str, str]]:
    """The device and the back end, if the settings name either.

    The extension never loads LibTorch, since the user's own copy may have another ABI.
    """
    named = {}
    for key, value in pairs(settings):
        name = key.removeprefix("engine.")
        if name not in ("device", "backend"):
            continue
        if value not in ("auto", "cpu", "native") and not value.startswith("cuda"):
            raise UsageError(
                f"{key} cannot be '{value}' inside Python. For LibTorch, give "
                "keima.torch.evaluator(module) as the network, or use the keima command"
            )
        named[f"engine.{name}"] = value
    chosen = {key: value for key, value in named.items() if value != "auto"}
    if any(value.startswith("cuda") for value in chosen.values()):
        return pairs({"engine.device": "cuda", "engine.backend": "cuda", **chosen})
    return pairs(NATIVE) if named else []


def is_false(answer: object) -> bool:
    """NumPy's and PyTorch's booleans count, but None and 0 do not."""
    return (isinstance(answer, bool) or "bool" in str(getattr(answer, "dtype", ""))) and not answer


def asks_to_stop(progress: Progress | None) -> Callable[[Json], bool]:
    """It passes on only what is new, and nothing after a stop."""
    last: Json | None = None
    stopped = False

    def report(figures: Json) -> bool:
        nonlocal last, stopped
        if progress is not None and figures != last and not stopped:
            last = dict(figures)
            stopped = is_false(progress(figures))
        return stopped

    return report
