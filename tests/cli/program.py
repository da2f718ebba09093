"""Runs the real program, as a user does."""

import json
import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("KEIMA_BINARY", ROOT / "build/keima"))


def settings(**values):
    """settings(net__blocks=1) is --set net.blocks=1."""
    return [f"--set={key.replace('__', '.')}={value}" for key, value in values.items()]


# A generation of this takes a small part of a second.
TINY = [
    "--size=5",
    "--threads=1",
    "--device=cpu",
    *settings(net__blocks=1, net__channels=8, selfplay__visits=8, selfplay__batch_size=2),
    *settings(train__generation_rows=100, train__batch_size=32),
]


def keima(*arguments, status=0, stdin="", cwd=None, binary=BINARY):
    done = subprocess.run(
        [binary, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        text=True,
        timeout=600,
        cwd=cwd,
    )
    assert done.returncode == status, done.stderr
    return done


def keima_json(*arguments, status=0):
    return json.loads(keima(*arguments, "--json", status=status).stdout)


def start(*arguments, stderr=subprocess.PIPE):
    command = [BINARY, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, text=True)


def wait_for(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.02)


def metrics(run):
    path = run / "metrics.jsonl"
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [json.loads(line) for line in lines]


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
