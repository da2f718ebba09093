"""Finds the package's own `keima` program. All that needs Torch runs there, in its own process."""

import importlib.util
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

PACKAGE = Path(__file__).parent


def command(*arguments: object) -> list[str]:
    return [str(PACKAGE / "bin" / "keima"), *map(str, arguments)]


def environment() -> dict[str, str]:
    """Tells the program where this Python's PyTorch is. Importing it would take seconds."""
    variables = dict(os.environ)
    torch = importlib.util.find_spec("torch")
    if torch and torch.origin and not variables.get("KEIMA_PYTORCH"):
        variables["KEIMA_PYTORCH"] = str(Path(torch.origin).parent)
    return variables


def main() -> NoReturn:
    # Python ignores these, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    words = command(*sys.argv[1:])
    os.execve(words[0], words, environment())
