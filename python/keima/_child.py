"""Runs the `keima` program as a child that cannot outlive this process."""

import ctypes
import os
import signal
import subprocess
from collections.abc import Sequence
from typing import Any

from keima import _program

PR_SET_PDEATHSIG = 1
# How the program begins such lines on stderr.
WARNING = "keima: warning: "
ERROR = "keima: error: "


def start(
    arguments: Sequence[object], on_our_death: signal.Signals, **options: Any
) -> "subprocess.Popen[bytes]":
    """Linux sends the signal when the calling thread ends, so that must outlive the child."""
    prctl = ctypes.CDLL(None).prctl
    parent = os.getpid()

    def share_our_fate() -> None:
        prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(on_our_death))
        if os.getppid() != parent:
            os._exit(1)

    return subprocess.Popen(
        _program.command(*arguments),
        env=_program.environment(),
        stdin=subprocess.DEVNULL,
        preexec_fn=share_our_fate,
        **options,
    )


def describe_ending(status: int) -> str:
    if status < 0:
        return f"was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"
