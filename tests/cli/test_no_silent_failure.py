"""Output that cannot be written, flags that would be dropped, and time spent suspended."""

import json
import shlex
import shutil
import signal
import subprocess
import sys
import time
import unicodedata
from pathlib import Path

import pytest
from program import (
    BINARY,
    TINY,
    keima,
    keima_json,
    metrics,
    sgf_games,
    wait_for,
)

RANDOMS = ["--player=a=random", "--player=b=random", "--games=2", "--size=5"]
QUERY = {"id": "a", "rules": "chinese", "boardXSize": 5, "boardYSize": 5, "moves": []}


def redirected(redirection, *arguments, **options):
    return keima("-c", f'exec "$@" {redirection}', "sh", BINARY, *arguments, binary="sh", **options)


@pytest.mark.parametrize(
    ("redirection", "cause"), [("> /dev/full", "No space left"), (">&-", "Bad file descriptor")]
)
@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        (["--version"], ""),
        (["options"], ""),
        (["sgf", "game.sgf", "--json"], ""),
        (["games", "."], ""),
        (["match", *RANDOMS], ""),
        (["gtp"], "name\n"),
        (["analysis", "--visits=1"], json.dumps(QUERY)),
    ],
)
def test_a_failed_write_to_stdout_is_an_error(tmp_path, arguments, stdin, redirection, cause):
    (tmp_path / "game.sgf").write_text("(;SZ[9];B[ee])")
    done = redirected(redirection, *arguments, stdin=stdin, status=1, cwd=tmp_path)
    assert f"error: cannot write to stdout: {cause}" in done.stderr.splitlines()[-1]


def test_training_saves_before_it_fails_to_write(tmp_path):
    flags = ["--run", tmp_path, "--generations=500", "--json", *TINY]
    assert "cannot write to stdout" in redirected("> /dev/full", "train", *flags, status=1).stderr
    saved = keima_json("net", "info", tmp_path / "checkpoint.safetensors")
    assert 1 <= int(saved["generation"]) == len(metrics(tmp_path)) < 500


def test_a_log_that_cannot_be_written_is_an_error(tmp_path):
    error = keima("match", *RANDOMS, "--log=/dev/full", status=1, cwd=tmp_path).stderr
    assert "cannot write the log" in error


@pytest.mark.parametrize("closed", ["2>&-", "<&- 2>&-", "<&- >&- 2>&-"])
def test_no_file_takes_the_place_of_a_closed_stream(tmp_path, closed):
    flags = ["selfplay", "--out", tmp_path, "--games=100000", "--size=5", "--visits=4"]
    with subprocess.Popen(["sh", "-c", f'exec "$@" {closed}', "sh", BINARY, *flags]) as process:
        try:
            wait_for(lambda: any(path.is_file() for path in tmp_path.rglob("*")), process)
            streams = [Path(f"/proc/{process.pid}/fd/{each}").readlink() for each in range(3)]
        finally:
            process.terminate()
    assert streams[2] == Path("/dev/null")
    assert not any(stream.is_relative_to(tmp_path) for stream in streams)
    assert keima_json("games", tmp_path)["damaged"] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["match", *RANDOMS, "--out", "a", "--out", "b"], "given both 'a' and 'b'"),
        (["analysis", "-model", "a", "--net", "b"], "--net takes one value"),
        (["match", *RANDOMS, "--force=false"], "--force takes no value"),
    ],
)
def test_no_value_of_a_flag_is_dropped(tmp_path, arguments, cause):
    assert cause in keima(*arguments, status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_a_suspended_match_loses_no_game_on_time(tmp_path):
    """The engine stops the match while it is on the clock, for longer than it has."""
    engine = tmp_path / "engine.py"
    engine.write_text(
        "import os, signal, sys, time\n"
        "for line in sys.stdin:\n"
        "    if line.startswith('genmove') and os.path.exists(sys.argv[1]):\n"
        "        match = int(open(sys.argv[1]).read())\n"
        "        os.remove(sys.argv[1])\n"
        "        os.kill(match, signal.SIGSTOP)\n"
        "        time.sleep(3)\n"
        "        os.kill(match, signal.SIGCONT)\n"
        "        print('= resign\\n', flush=True)\n"
        "    else:\n"
        "        print('=\\n', flush=True)\n"
    )
    command = shlex.join([sys.executable, str(engine), str(tmp_path / "pid")])
    flags = [f"--player=a=gtp:{command}", "--player=random", "--games=1", "--clock=1.5"]
    script = f'echo $$ > {shlex.quote(str(tmp_path / "pid"))}; exec "$@"'
    keima("-c", script, "sh", BINARY, "match", *flags, "--out", tmp_path / "match", binary="sh")
    [game] = sgf_games(tmp_path / "match").values()
    assert game.root.get("RE") == "W+R"


def test_a_suspended_run_still_has_its_minutes(tmp_path, background):
    process = background("train", "--run", tmp_path, "--minutes=0.1", *TINY)
    wait_for(lambda: metrics(tmp_path), process)
    process.send_signal(signal.SIGSTOP)
    time.sleep(6)
    before = len(metrics(tmp_path))
    process.send_signal(signal.SIGCONT)
    wait_for(lambda: len(metrics(tmp_path)) >= before + 3, process)


@pytest.mark.parametrize(
    ("players", "names"),
    [
        (["./lr=0.01", "lr=0.02"], ["lr=0.01", "lr=0.02"]),
        (["lr0.01", "lr0.02"], ["lr0.01", "lr0.02"]),
        (["lr0.01/", "a/b=./lr=0.01"], ["lr0.01", "a/b"]),
        (["lr0.01/latest.safetensors", "random"], ["latest", "random"]),
        (["lr0.01/latest.safetensors", "lr0.02/latest.safetensors"], None),
    ],
)
def test_a_player_is_named_as_the_user_knows_it(finished_run, tmp_path, players, names):
    for folder in ["lr=0.01", "lr=0.02", "lr0.01", "lr0.02"]:
        shutil.copytree(finished_run, tmp_path / folder)
    first = (names or players)[0]
    flags = [f"--player={player}" for player in players]
    flags += [f"--with={first}:visits=1", f"--anchor={first}", "--visits=2", "--games=1"]
    report = json.loads(keima("match", *flags, "--json", cwd=tmp_path).stdout)
    assert [report["pairs"][0][side] for side in "ab"] == (names or players)
    assert report["anchor"] == first


def test_a_name_is_one_player_in_either_unicode_form(tmp_path):
    composed, apart = (unicodedata.normalize(form, "Zoë") for form in ("NFC", "NFD"))
    (tmp_path / "event.csv").write_text(
        f"black,white,net\n{composed},Bo,1\nBo,{apart},2\nBo,{composed.upper()},3\n"
    )
    players = keima_json("duplicate", tmp_path / "event.csv")["players"]
    assert {each["name"]: each["games"] for each in players} == {composed: 3, "Bo": 3}

    flags = ["match", "--games=1", "--size=5", "--out", tmp_path / "match", "--player=random"]
    twice = [f"--player={name}=random" for name in (composed, apart)]
    assert "two players are named" in keima(*flags, *twice, status=2).stderr
    assert keima_json(*flags, twice[0], f"--anchor={apart}")["anchor"] == composed
    assert "another Unicode form" in keima(*flags, twice[1], status=2).stderr


@pytest.mark.parametrize("is_resumed", [False, True])
def test_a_match_replaces_only_its_own_games(tmp_path, is_resumed):
    command = ["match", *RANDOMS, "--out", tmp_path]
    path = tmp_path / "0001_a_vs_b.sgf"
    if is_resumed:
        keima(*command)
    path.write_text("(;SZ[9]C[My notes];B[ee])")
    assert "--force" in keima(*command, status=1).stderr
    assert "My notes" in path.read_text()
    keima(*command, "--force")
    path.write_bytes(path.read_bytes()[:20])
    assert keima_json(*command)["played"] == 1


def test_a_game_that_cannot_be_saved_goes_on_and_then_fails(tmp_path):
    folder = tmp_path / "games"
    command = [BINARY, "gtp", "--device=cpu", "--visits=2", "--save", folder]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        wait_for(folder.exists, process)
        folder.rmdir()
        folder.touch()
        replies, log = process.communicate("genmove b\ngenmove w\nquit\n")
    assert (process.returncode, replies.count("=")) == (1, 3)
    assert "could not be saved" in log.splitlines()[-1] and str(folder) in log.splitlines()[-1]
