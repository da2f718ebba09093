"""Runs that change as they age, and runs that start from a network."""

import json
import re
import shutil

import numpy
import pytest
from program import ROOT, TINY, for_fixed_set, keima, keima_json, metrics, settings, snapshot
from safetensors.numpy import load_file


def info(network):
    return keima_json("net", "info", network)


def size_of(network):
    return info(network)["blocks"], info(network)["channels"]


@pytest.fixture
def lone_parent(finished_run, tmp_path):
    """A network that is in no run, and so brings no replay window."""
    return shutil.copy(finished_run / "latest.safetensors", tmp_path / "parent.safetensors")


def test_a_run_grows_and_slows_by_stages_over_any_jobs(tmp_path):
    flags = [*TINY, *settings(train__stage_rows=90, train__decay_share=0, train__warmup_steps=0)]
    keima("train", "--run", tmp_path, "--generations=1", "--seed=1", *flags)
    assert size_of(tmp_path / "latest.safetensors") == (1, 8)
    assert "The network grows" in keima("train", "--run", tmp_path, "--threads=1").stderr
    assert size_of(tmp_path / "latest.safetensors") == (4, 32)
    first, *_, last = metrics(tmp_path)
    assert last["learning_rate"] == pytest.approx(first["learning_rate"] * 0.5)
    assert "network grows" not in keima("train", "--run", tmp_path, "--threads=1").stderr


def test_a_config_file_replaces_the_stages_and_the_run_keeps_them(tmp_path):
    config = tmp_path / "my.toml"
    config.write_text('[train]\nstages = """\\\n  1 2x12 1 0.25 1, \\\n  1000 3x12 1 0.1 1"""\n')
    run = tmp_path / "run"
    flags = [*TINY, *settings(train__stage_rows=90, train__decay_share=0, train__warmup_steps=0)]
    keima("train", "--run", run, "--config", config, "--generations=1", *flags)
    keima("train", "--run", run, "--threads=1")
    assert size_of(run / "latest.safetensors") == (2, 12)
    assert [line["learning_rate"] for line in metrics(run)] == [0.008, 0.002]

    config.write_text('[train]\nstages = "1 2x12 1 0.25 1, 5 3x12 1 0.1"\n')
    refused = keima("train", "--run", run, "--config", config, status=2)
    assert "my.toml:2: train.stages, stage 3: it must be START" in refused.stderr


@pytest.mark.parametrize(("generations", "size"), [(3, (1, 8)), (4, (4, 32))])
def test_growth_that_falls_due_late_in_a_job_waits(tmp_path, generations, size):
    # It is due at the third generation, which starts two thirds or a half of the way through.
    flags = [*TINY, *settings(train__generation_rows=300, train__stage_rows=550)]
    keima("train", "--run", tmp_path, f"--generations={generations}", "--seed=1", *flags)
    assert size_of(tmp_path / "latest.safetensors") == size


def test_a_stage_sets_the_visits_of_self_play_workers_and_the_gate(finished_run, tmp_path):
    def most_visits(games):
        keima("games", games, "--sgf", tmp_path / f"sgf-{games.name}")
        texts = "".join(path.read_text() for path in tmp_path.glob(f"sgf-{games.name}/*.sgf"))
        # The count includes what a search inherits from the last one.
        return max(map(int, re.findall(r"(\d+) visits", texts)))

    assert 8 <= most_visits(finished_run) <= 12
    parent = finished_run / "latest.safetensors"
    old = settings(train__stage_rows=1, net__grow="false", train__generation_rows=5)
    flags = ["--from", parent, *TINY, *old]
    done = keima(
        "train",
        "--run",
        tmp_path / "own",
        *flags,
        "--generations=1",
        *settings(train__gate_games=2),
    )
    assert "with 24 visits" in done.stderr
    assert most_visits(tmp_path / "own") >= 24
    (gate,) = (tmp_path / "own/gating").iterdir()
    assert "24" in gate.name

    keima("learn", "--run", tmp_path / "shared", *flags, "--generations=0")
    keima("selfplay", "--run", tmp_path / "shared", "--games=2", "--threads=1")
    assert most_visits(tmp_path / "shared") >= 24


def test_a_new_run_grows_its_parent_only_when_asked_or_once_it_has_games(lone_parent, tmp_path):
    flags = ["--from", lone_parent, *TINY, "--generations=1", "--seed=1"]
    flags += settings(train__stage_rows=90, train__generation_rows=10)
    keima("train", "--run", tmp_path / "waits", *flags)
    assert size_of(tmp_path / "waits/latest.safetensors") == (1, 8)
    keima("train", "--run", tmp_path / "waits", "--generations=30", "--threads=1")
    assert size_of(tmp_path / "waits/latest.safetensors") == (4, 32)
    keima("train", "--run", tmp_path / "asked", *flags, *settings(net__blocks=2))
    assert size_of(tmp_path / "asked/latest.safetensors") == (2, 8)


def test_a_network_can_be_kept_at_its_size(tmp_path):
    flags = settings(train__stage_rows=1, net__grow="false")
    keima("train", "--run", tmp_path, "--generations=2", *TINY, *flags)
    assert size_of(tmp_path / "latest.safetensors") == (1, 8)


def test_a_resumed_run_grows_when_asked_and_never_shrinks(run):
    keima("train", "--run", run, "--generations=1", *settings(net__blocks=2, net__channels=12))
    assert size_of(run / "latest.safetensors") == (2, 12)
    before = snapshot(run)
    refused = keima("train", "--run", run, *settings(net__channels=8), status=2)
    assert "net.channels is 8, but the network has 12" in refused.stderr
    assert snapshot(run) == before


def test_a_run_starts_from_a_network_on_a_larger_board(finished_run, tmp_path):
    parent = finished_run / "latest.safetensors"
    command = ["train", "--run", tmp_path, "--from", parent, *TINY, "--size=7", "--generations=1"]
    keima(*command)
    first = tmp_path / "nets/000000.safetensors"
    numpy.testing.assert_equal(load_file(first), load_file(parent))
    assert info(first)["run_id"] != info(parent)["run_id"]
    child = info(tmp_path / "latest.safetensors")
    assert child["games"] == info(parent)["games"] + keima_json("games", tmp_path)["games"]
    assert child["trained_on"] == "self-play on 7x7, cgos rules, komi 7 (also on sizes 5)"
    selfplay = {"size": 7, "other_sizes": [5], "komi": 7, "rules": "cgos"}
    assert child["capabilities"]["selfplay"] == selfplay

    assert "Resuming" in keima(*command).stderr
    refused = keima("train", "--run", tmp_path, "--from=default", status=2)
    assert "did not start from that network" in refused.stderr


def test_a_run_from_a_network_takes_smaller_steps_until_its_window_fills(lone_parent, tmp_path):
    flat = settings(train__decay_share=0, train__warmup_steps=0, train__learning_rate=0.01)
    window = settings(train__window_min_rows=200, train__window_max_rows=200)
    flags = ["--from", lone_parent, *TINY, *flat, *window]
    flags += settings(train__generation_rows=10)
    keima("train", "--run", tmp_path, *flags, "--generations=30", "--seed=1", "--threads=1")
    rates = [line["learning_rate"] for line in metrics(tmp_path)]
    assert rates == sorted(rates)
    assert 0.001 <= rates[0] < 0.005
    assert rates[-1] == pytest.approx(0.01)


def test_an_empty_window_leaves_a_tenth_of_the_rate_and_a_fixed_set_all_of_it(
    finished_run, tmp_path
):
    flags = ["--from=default", *TINY, "--generations=1"]
    flags += settings(train__decay_share=0, train__warmup_steps=0, train__learning_rate=0.01)
    flags = [flag for flag in flags if not flag.startswith("--set=net.")]
    flags += settings(train__stage_rows="inf", train__generation_rows=10)
    done = keima("train", "--run", tmp_path / "own", *flags)
    assert "0% full, so the learning rate is cut to 10%" in done.stderr
    assert metrics(tmp_path / "own")[0]["learning_rate"] == pytest.approx(0.001)
    flags = for_fixed_set(flags)
    done = keima("learn", "--run", tmp_path / "fixed", "--games", finished_run / "games", *flags)
    assert "is cut" not in done.stderr
    assert metrics(tmp_path / "fixed")[0]["learning_rate"] == pytest.approx(0.01)


def test_a_job_that_is_too_short_for_a_game_says_so(tmp_path):
    flags = ["--run", tmp_path, "--from=default", "--size=19", "--threads=1"]
    done = keima("train", *flags, "--minutes=0.005")
    assert "(0 new)" in done.stderr
    assert "The time ran out before there were enough games to train on" in done.stderr
    assert "time ran out" not in keima("train", *flags, "--generations=0").stderr


def test_a_run_folder_stands_for_its_latest_network(finished_run):
    assert info(finished_run) == info(finished_run / "latest.safetensors")


def test_games_stored_between_jobs_are_not_taken_for_the_parents(finished_run, tmp_path):
    parent = finished_run / "latest.safetensors"
    keima("learn", "--run", tmp_path, "--from", parent, *TINY, "--generations=0")
    keima("selfplay", "--run", tmp_path, "--games=3", "--threads=1")
    keima("train", "--run", tmp_path, "--generations=1")
    child = info(tmp_path / "latest.safetensors")
    assert child["games"] == info(parent)["games"] + keima_json("games", tmp_path)["games"]
    assert child["rows"] == metrics(tmp_path)[-1]["window_rows"] > info(parent)["rows"]


def test_a_parent_that_learnt_from_a_fixed_set_is_as_old_as_its_samples(finished_run, tmp_path):
    fixed = ["--run", tmp_path / "fixed", "--games", finished_run / "games"]
    keima("learn", *fixed, *for_fixed_set(TINY), "--generations=2")
    flags = ["--from", tmp_path / "fixed/latest.safetensors", *settings(train__stage_rows=100)]
    done = keima("train", "--run", tmp_path / "next", *TINY, *flags, "--generations=0")
    assert "stage 2, with 8 visits and a learning rate of up to 0.004" in done.stderr
    assert "warning" not in done.stderr

    again = ["--run", tmp_path / "fixed", *settings(train__stage_rows=100), "--generations=1"]
    done = keima("train", *again, *TINY)
    assert "stage 2, with 8 visits and a learning rate of up to 0.004" in done.stderr
    assert "is cut to 10%" in done.stderr


@pytest.mark.parametrize(
    ("parent", "cause"),
    [(ROOT / "tests/fixtures/katago-1.safetensors", "not train them"), ("absent", "absent")],
)
def test_a_bad_parent_leaves_no_folder(tmp_path, parent, cause):
    assert cause in keima("train", "--run", tmp_path / "run", "--from", parent, status=1).stderr
    assert not (tmp_path / "run").exists()


def test_a_network_of_mixed_sizes_warns_only_beyond_them(tmp_path):
    mixed = settings(selfplay__other_sizes="3:0.3,7:0.3")
    keima("train", "--run", tmp_path, "--generations=2", "--seed=1", *TINY, *mixed)
    keima("games", tmp_path, "--sgf", tmp_path / "sgf")
    texts = [path.read_text() for path in (tmp_path / "sgf").glob("*.sgf")]
    assert all(any(f"SZ[{size}]" in text for text in texts) for size in (3, 5, 7))

    query = {"id": "q", "rules": "cgos", "komi": 7, "moves": [], "maxVisits": 1}
    lines = [json.dumps(query | {"boardXSize": size, "boardYSize": size}) for size in (6, 9)]
    done = keima("analysis", "--net", tmp_path / "latest.safetensors", stdin="\n".join(lines))
    assert "trained on 3x3 to 7x7, so it will be weaker on 9x9" in done.stderr
    assert "6x6" not in done.stderr


@pytest.mark.parametrize("sizes", ["13", "26:0.1", "13:0.6,19:0.6", "13:-1", "13:nan"])
def test_bad_sizes_are_refused(tmp_path, sizes):
    flags = ["--out", tmp_path, "--games=1", *settings(selfplay__other_sizes=sizes)]
    done = keima("selfplay", *flags, status=2)
    assert "selfplay.other_sizes" in done.stderr
