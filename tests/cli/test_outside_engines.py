import os
import shlex
import signal
import sys
import time
from pathlib import Path

import pytest
from program import BINARY, counted_result, keima, keima_json, outside_program, sgf_games, wait_for


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


def match(misdeed, log):
    command = shlex.join(
        [sys.executable, str(Path(__file__).with_name("mock_engine.py")), misdeed, str(log)]
    )
    players = [f"--player=mock=gtp:{command}", "--player=random"]
    return [
        "match",
        *players,
        "--size=5",
        "--games=2",
        "--jobs=1",
        "--seed=1",
        "--out",
        log.parent / "out",
    ]


def process_ids(log):
    lines = log.read_text().splitlines() if log.exists() else []
    return [line.split()[1] for line in lines if line.startswith("pid ")]


def assert_all_end(log):
    def is_running(process_id):
        try:
            return Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2][0] != "Z"
        except OSError:
            return False

    deadline = time.monotonic() + 30
    while any(map(is_running, process_ids(log))):
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("misdeed", "reason"),
    [
        ("crash", "out of cheese"),
        ("hang", "gave no reply to 'genmove B' in 2 seconds"),
        ("flood", "flooded its output"),
        ("flood-stderr", "gave no reply"),
        ("cheat", "which is occupied"),
        ("babble", "']\\ Z99', which is no move"),
        ("refuse", "answered 'genmove B' with 'no'"),
    ],
)
def test_a_faulty_engine_forfeits_one_game_and_is_restarted(log, misdeed, reason):
    report = keima_json(*match(misdeed, log), "--set=match.reply_seconds=2")
    first, second = sgf_games(log.parent).values()
    assert first.get_root().get("RE") == "W+F"
    assert reason in first.get_root().get("GC")
    assert second.get_root().get("RE") == counted_result(second)
    assert {rating["name"]: rating["forfeits"] for rating in report["ratings"]} == {
        "mock": 1,
        "random": 0,
    }
    after_the_fault = log.read_text().partition("misbehaved")[2]
    assert "list_commands" in after_the_fault
    assert_all_end(log)


@pytest.mark.parametrize(("misdeed", "first_result"), [("resign", "W+R"), ("chatty", "W+32")])
def test_a_sound_engine_plays_on_in_one_process(log, misdeed, first_result):
    keima(*match(misdeed, log))
    assert next(iter(sgf_games(log.parent).values())).get_root().get("RE") == first_result
    # The other one is the trial before the match.
    assert len(process_ids(log)) == 2
    assert log.read_text().endswith("quit\n")


def test_an_engine_is_told_its_clock_and_loses_on_time(log):
    keima(*match("hang", log), "--clock=2")
    assert next(iter(sgf_games(log.parent).values())).get_root().get("RE") == "W+T"
    assert "time_settings 2 0 0\n" in log.read_text()
    assert "time_left B 2 0\ngenmove B\n" in log.read_text()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_child_outlives_the_match(log, background, stop):
    process = background(*match("hang", log))
    wait_for(lambda: len(process_ids(log)) == 3, process)
    process.send_signal(stop)
    process.communicate(timeout=30)
    assert_all_end(log)
    assert sgf_games(log.parent) == {}


@pytest.mark.parametrize("rules", ["cgos", "chinese"])
def test_gnugo_beats_random_play_and_keima_plays_it_over_gtp(tmp_path, rules):
    flags = "--capture-all-dead --positional-superko" if rules == "cgos" else ""
    gnugo = f"gtp:{outside_program('gnugo')} --mode gtp --level 1 --chinese-rules {flags}"
    own = f"keima=gtp:{shlex.quote(str(BINARY))} gtp --visits 4 --threads 1 --rules {rules}"
    players = ["--player", gnugo, "--player", own, "--player=random", "--gauntlet"]
    report = keima_json(
        "match", *players, "--rules", rules, "--size=7", "--games=2", "--seed=1", "--out", tmp_path
    )
    assert (report["games"], report["pairs"][1]["a"], report["pairs"][1]["wins"]) == (4, "gnugo", 2)
    assert not any(rating["forfeits"] for rating in report["ratings"])


def test_an_engine_that_is_stopped_with_the_match_does_not_forfeit(log, background):
    process = background(*match("hang", log))
    wait_for(lambda: len(process_ids(log)) == 3, process)
    os.kill(int(process_ids(log)[1]), signal.SIGKILL)
    process.terminate()
    process.communicate(timeout=30)
    assert sgf_games(log.parent) == {}


@pytest.mark.slow
def test_an_engine_that_always_forfeits_ends_the_match(tmp_path):
    command = r"gtp:while read line; do printf '= \n\n'; done"
    flags = ["--sprt=0,50", "--jobs=4", "--out", tmp_path, "--log", tmp_path / "gtp.log"]
    done = keima("match", "--player=random", f"--player=mute={command}", *flags, status=1)
    assert "mute has forfeited 20 games in a row" in done.stderr
    assert ": genmove B =" in (tmp_path / "gtp.log").read_text()
