"""`keima compare`."""

import json
import math
import signal
import statistics
import subprocess
from html.parser import HTMLParser

import pytest
from program import BINARY, TINY, keima, metrics, wait_for
from sgfmill import sgf

QUICK = [*TINY, "--minutes=0.005", "--seeds=2", "--games=8", "--visits=2", "--set=rating.share=0"]
TRIALS = ["--try", "usual", "--try", "wide=--set net.channels=16 --set 'train.stages=1 1x16 1 1 1'"]


def compare(folder, *flags, status=0):
    return keima("compare", *QUICK, "--out", folder, *flags, status=status)


def rows_of(page):
    rows = []

    class Tables(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag != "script"
            if tag == "tr":
                rows.append([])

        def handle_data(self, text):
            if self.lasttag in ("td", "th") and text.strip():
                rows[-1].append(text)

    Tables().feed(page.read_text())
    return rows


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("compare") / "trials"
    return folder, json.loads(compare(folder, *TRIALS, "--json").stdout)


def test_each_trial_has_a_run_with_its_own_settings_for_each_seed(compared):
    folder, result = compared
    assert [(trial["name"], trial["seeds"]) for trial in result["trials"]] == [
        ("usual", 2),
        ("wide", 2),
    ]
    for trial, channels in zip(result["trials"], (8, 16), strict=True):
        assert trial["low"] < trial["elo"] < trial["high"]
        assert trial["settings"]["net.channels"] == str(channels)
        for seed in (1, 2):
            config = (folder / f"runs/{trial['name']}/seed-{seed}/config.toml").read_text()
            assert f"\nchannels = {channels}\n" in config
            assert f"\nseed = {seed}\n" in config
            assert "\nminutes = 0.005\n" in config


def test_the_scores_are_those_of_the_stored_games(compared):
    folder, result = compared
    games = [sgf.Sgf_game.from_bytes(path.read_bytes()) for path in folder.glob("games/*.sgf")]
    assert len(games) == 2 * 2 * 2 * 8
    for trial in result["trials"]:
        for run in trial["runs"]:
            assert [pair["name"] for pair in run["against"]] == ["default", "usual-1-copy"]
            for pair in run["against"]:
                winners = [
                    game.get_player_name(game.get_winner())
                    for game in games
                    if game.get_winner()
                    and {game.get_player_name(colour) for colour in "bw"}
                    == {f"{trial['name']}/seed-{run['seed']}", pair["name"]}
                ]
                assert pair["losses"] == winners.count(pair["name"])
                assert pair["wins"] == len(winners) - pair["losses"]


def test_the_page_lists_only_the_settings_that_differ(compared):
    rows = rows_of(compared[0] / "report.html")
    start = rows.index(["Setting", "usual", "wide"])
    assert rows[start + 1] == ["net.channels", "8", "16"]
    assert rows[start + 2][::2] == ["train.stages", "1 1x16 1 1 1"]
    assert rows[start + 3][0] == "Trial"


def test_the_same_command_trains_and_plays_nothing_again(compared):
    folder, result = compared
    again = compare(folder, *TRIALS, "--json")
    assert json.loads(again.stdout) == result
    assert "Training" not in again.stderr
    assert len(list(folder.glob("runs/*/*/jobs/*"))) == 4


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--try", "wide=--set net.channels=24"], "net.channels '16', not '24'"),
        ([*TRIALS, "--minutes=0.01"], "train.minutes '0.005', not '0.01'"),
    ],
)
def test_runs_of_other_settings_are_not_reused(compared, flags, cause):
    assert cause in compare(compared[0], *flags, status=2).stderr


def test_a_named_opponent_gives_students_interval_and_its_name_stays_text(tmp_path):
    name = "<script>&"
    done = compare(tmp_path, "--try=only", "--seeds=3", f"--player={name}=random", "--json")
    (trial,) = json.loads(done.stdout)["trials"]
    margins = [run["against"][0]["margin"]["points"] for run in trial["runs"]]
    reach = 4.303 * statistics.stdev(margins) / math.sqrt(3)
    assert trial["margin"]["high"] == pytest.approx(statistics.mean(margins) + reach, abs=0.4)
    assert trial["gain"] is None
    assert f"Against {name}" in rows_of(tmp_path / "report.html")[-4]


def test_a_stopped_run_goes_on_to_its_planned_end(tmp_path):
    flags = [flag for flag in QUICK if "minutes" not in flag] + ["--minutes=0.04", "--try=only"]
    run = tmp_path / "runs/only/seed-1"
    with subprocess.Popen([BINARY, "compare", *flags, "--out", tmp_path, "--json"]) as first:
        wait_for(lambda: len(metrics(run)) >= 2, first)
        first.send_signal(signal.SIGINT)
    assert first.returncode == 0
    assert "Stopped and saved" in (run / "train.log").read_text()
    assert not (tmp_path / "runs/only/seed-2").exists()
    before = metrics(run)

    assert "95% intervals" in keima("compare", *flags, "--out", tmp_path).stdout
    assert metrics(run)[: len(before)] == before
    assert "Resuming" in (run / "train.log").read_text()
    assert "Finished" in (run / "train.log").read_text()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "needs --try"),
        (["--try=a", "--try=A"], "two trials are named"),
        (["--try=../a="], "--try needs NAME=FLAGS"),
        (["--try=a=--set train.resue=4"], "the trial a: unknown key 'train.resue'"),
        (["--try=a=--minutes 3"], "--minutes is not for a trial"),
        (["--try=a=--set engine.seed=3"], "engine.seed is not for a trial"),
        (["--try=a=--run elsewhere"], "--run is not for a trial"),
        (["--try=a=--from absent.safetensors"], "absent.safetensors"),
        (["--try=a=--set 'train.reuse=4"], "open quote"),
        (["--try=a=--size $(touch made)"], "a shell would act on"),
        (["--try=a", "--seeds=1"], "at least 2"),
        (["--try=a", "--games=5"], "even"),
        (["--try=a", "--minutes=inf"], "not inf"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(tmp_path, flags, cause):
    done = keima("compare", *QUICK, "--out=trials", *flags, status=2, cwd=tmp_path)
    assert cause in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_users_page_is_not_replaced(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert "--force" in compare(tmp_path, "--try=a", status=1).stderr
    assert (tmp_path / "report.html").read_text() == "mine"


def test_a_run_that_fails_is_named_with_its_cause(tmp_path):
    done = compare(tmp_path, "--try=a=--set train.reply_weight=1", status=1)
    assert "runs/a/seed-1" in done.stderr
    assert "needs a reply head" in done.stderr
