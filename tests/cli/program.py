"""Runs the real program, as a user does."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from sgfmill import sgf, sgf_moves

ROOT = Path(__file__).resolve().parents[2]
TRAINED_ON_9X9 = ROOT / "tests/fixtures/4x32.safetensors"
BINARY = Path(os.environ.get("KEIMA_BINARY", ROOT / "build/keima"))
# The benchmarks must not measure the network that their user chose with `keima net use`.
os.environ["KEIMA_NETWORKS"] = os.path.join(os.devnull, "networks")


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


def for_fixed_set(flags):
    """Without those that `learn --games` refuses."""
    return [flag for flag in flags if not flag.startswith("--set=selfplay.")]


REPEATABLE = {"--set", "--config", "--player", "--with", "--games", "--allow-host", "--try"}


def command_line(arguments):
    """Leaves out a --flag=value, such as one of TINY, that a later use of the flag replaces."""
    words = list(map(str, arguments))
    names = [word.partition("=")[0] for word in words]
    repeatable = REPEATABLE - (set() if words[:1] == ["learn"] else {"--games"})
    return [
        word
        for index, (word, name) in enumerate(zip(words, names, strict=True))
        if not (word.startswith("--") and "=" in word)
        or name in repeatable
        or name not in names[index + 1 :]
    ]


def keima(*arguments, status=0, stdin="", cwd=None, binary=BINARY):
    done = subprocess.run(
        [binary, *command_line(arguments)],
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
    command = [BINARY, *command_line(arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, text=True)


def wait_for(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.02)


def outside_program(name):
    """Skips the test if the program is absent, but fails it in CI."""
    path = shutil.which(name, path=os.environ["PATH"] + ":/usr/games")
    if path is None:
        assert os.environ.get("CI") != "true", f"{name} is not installed"
        pytest.skip(f"{name} is not installed")
    return path


def sgf_games(folder):
    """By file name, as sgfmill reads them."""
    paths = sorted(folder.rglob("*.sgf"))
    return {path.name: sgf.Sgf_game.from_bytes(path.read_bytes()) for path in paths}


def counted_result(game):
    """Replays the game on sgfmill's board, and counts every stone alive."""
    board, moves = sgf_moves.get_setup_and_moves(game)
    for colour, point in moves:
        if point:
            board.play(*point, colour)
    lead = board.area_score() - game.get_komi()
    return f"{'B' if lead > 0 else 'W'}+{abs(lead):g}" if lead else "0"


def metrics(run):
    path = run / "metrics.jsonl"
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [json.loads(line) for line in lines]


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
