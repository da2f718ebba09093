"""Finds the package's own `keima` program. All that needs Torch runs there, in its own process."""

import os
import sys
from pathlib import Path
from typing import NoReturn

PACKAGE = Path(__file__).parent


def command(*arguments: object) -> list[str]:
    return [str(PACKAGE / "bin" / "keima"), *map(str, arguments)]


def environment() -> dict[str, str]:
    return dict(os.environ)


def main() -> NoReturn:
    words = command(*sys.argv[1:])
    os.execve(words[0], words, environment())
