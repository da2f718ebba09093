import json
import os
import pty
import re
import shlex
import shutil
import signal
import subprocess
import termios
import tomllib

import pytest
from program import (
    ROOT,
    TINY,
    for_fixed_set,
    keima,
    keima_json,
    metrics,
    settings,
    snapshot,
    wait_for,
)
from safetensors.numpy import load_file

HEADS = ["policy", "value", "score", "ownership"]


def test_a_run_leaves_its_folder_and_the_command_that_plays_it(tmp_path):
    folder = tmp_path / "it's here"
    folder.mkdir()
    done = keima("train", "--generations=3", *TINY, cwd=folder)
    run = folder / "runs/5x5"
    assert sorted(path.name for path in (run / "nets").iterdir()) == [
        f"00000{generation}.safetensors" for generation in range(4)
    ]
    assert (run / "latest.safetensors").read_bytes() == (
        run / "nets/000003.safetensors"
    ).read_bytes()
    config = tomllib.loads((run / "config.toml").read_text())
    assert "int16" in config["keima"]["engine"]
    assert config["keima"]["commit"] in keima("--version").stdout
    assert "\r" not in done.stderr

    lines = metrics(run)
    assert [line["generation"] for line in lines] == [1, 2, 3]
    assert lines[-1]["games"] == keima_json("games", run)["games"]
    for key in ["seconds", "samples", "evals_per_second", "loss", "fresh_loss"]:
        assert lines[-1][key] > 0
    assert all(lines[-1][f"{kind}{head}_loss"] > 0 for head in HEADS for kind in ["", "fresh_"])

    command = shlex.split(done.stdout.removeprefix("Play it with:"))
    played = subprocess.run(
        command, input="boardsize 5\ngenmove b\n", capture_output=True, text=True
    )
    assert re.fullmatch(r"= \n\n= ([A-E][1-5]|pass)\n\n", played.stdout)


@pytest.mark.slow
def test_a_short_run_beats_its_own_first_network(tmp_path):
    small = settings(net__blocks=2, net__channels=16, selfplay__visits=16)
    quick = settings(train__generation_rows=1500, train__batch_size=64, train__window_min_rows=4000)
    keima(
        "train",
        "--run",
        tmp_path,
        "--size=6",
        "--generations=14",
        "--seed=1",
        "--threads=1",
        "--device=cpu",
        *small,
        *quick,
    )

    players = [
        f"--player=new={tmp_path}/latest.safetensors",
        f"--player=old={tmp_path}/nets/000000.safetensors",
    ]
    flags = ["--size=6", "--games=32", "--visits=16", "--seed=1", "--device=cpu"]
    report = keima_json("match", *players, *flags, "--out", tmp_path / "match")
    assert report["pairs"][0]["wins"] >= 28


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_resumes(tmp_path, background, stop):
    process = background("train", "--run", tmp_path, *TINY)
    wait_for(lambda: len(metrics(tmp_path)) >= 2, process)
    process.send_signal(stop)
    output, _ = process.communicate(timeout=60)
    if stop != signal.SIGKILL:
        assert process.returncode == 0
        assert "gtp --net" in output
    before = keima_json("net", "info", tmp_path / "checkpoint.safetensors")
    games = keima_json("games", tmp_path)["games"]

    done = keima("train", "--run", tmp_path, "--generations=2", "--json")
    resumed = [json.loads(line) for line in done.stdout.splitlines()]
    assert resumed == metrics(tmp_path)[-2:]
    assert [line["generation"] - before["generation"] for line in resumed] == [1, 2]
    assert resumed[0]["samples"] > before["samples"]
    assert resumed[0]["seconds"] > before["seconds"]
    assert resumed[0]["window_rows"] > before["rows"]
    after = keima_json("net", "info", tmp_path / "latest.safetensors")
    assert after["channels"] == 8
    assert (
        load_file(tmp_path / "checkpoint.safetensors")["learner/muon/steps"].sum() == after["steps"]
    )
    counted = keima_json("games", tmp_path)
    assert counted["games"] > games
    assert counted["duplicates"] == 0


def test_resuming_with_the_same_seed_plays_new_games(run):
    keima("train", "--run", run, "--generations=1", "--seed=1")
    assert keima_json("games", run)["duplicates"] == 0


def test_minutes_replace_the_stored_number_of_generations(run):
    keima("train", "--run", run, "--minutes=0.01")
    config = tomllib.loads((run / "config.toml").read_text())["train"]
    assert (config["minutes"], config["generations"]) == (0.01, float("inf"))


def test_a_flag_for_generations_lifts_the_minutes_of_a_config_file(run, tmp_path):
    (tmp_path / "my.toml").write_text("[train]\nminutes = 0\n")
    done = keima("train", "--run", run, "--config", tmp_path / "my.toml", "--generations=1")
    assert "generation 2, for 1 more:" in done.stderr
    assert metrics(run)[-1]["generation"] == 3


def test_stored_settings_suit_another_machine_and_changes_are_logged(run):
    keima("train", "--run", run, "--generations=0", *settings(engine__cache_mb=5, train__reuse=7))
    keima("train", "--run", run)
    engine = tomllib.loads((run / "config.toml").read_text())["engine"]
    assert (engine["cache_mb"], engine["vector_target"], engine["seed"]) == (5, "auto", -1)
    assert "train.reuse changes from 2.5 to 7" in (run / "train.log").read_text()


def test_a_config_that_the_user_put_in_the_folder_is_obeyed_and_kept(tmp_path):
    text = "# mine\n[engine]\nseed = 77\n[train]\ngenerations = 0\n"
    (tmp_path / "config.toml").write_text(text)
    keima("train", "--run", tmp_path, *TINY)
    assert tomllib.loads((tmp_path / "config.toml").read_text())["keima"]["seed"] == 77
    assert (tmp_path / "config.original.toml").read_text() == text


def test_deleting_old_games_keeps_the_totals(run):
    before = keima_json("net", "info", run / "latest.safetensors")
    shutil.rmtree(run / "games")
    keima("train", "--run", run, "--generations=1")
    after = keima_json("net", "info", run / "latest.safetensors")
    assert after["games"] == before["games"] + keima_json("games", run)["games"]
    assert after["rows"] == before["rows"] + metrics(run)[-1]["window_rows"]


def test_a_run_goes_on_after_losing_its_checkpoint_and_the_end_of_its_metrics(run):
    first = (run / "nets/000000.safetensors").read_bytes()
    (run / "checkpoint.safetensors").unlink()
    with (run / "metrics.jsonl").open("a") as file:
        file.write('{"generation": 3, "sec')
    assert "no checkpoint" in keima("train", "--run", run, "--generations=1").stderr
    assert [line["generation"] for line in metrics(run)] == [1, 2, 3]
    assert (run / "nets/000000.safetensors").read_bytes() == first


def test_the_progress_line_is_live_on_a_terminal(tmp_path, background):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 120))
    process = background("train", "--run", tmp_path, *TINY, stderr=theirs)
    os.close(theirs)
    shown = b""
    while shown.count(b"loss") < 3:
        shown += os.read(ours, 4096)
    process.kill()
    os.close(ours)
    totals = rb"\r\d+:\d\d left, gen \d+, (Elo [-+]\d+ \([a-z \d]+\)|not rated yet), \d+ games, "
    assert re.search(totals + rb"loss [\d.]+, \S+ evals/s(, \S+ samples/s)?\x1b\[K\r", shown)


def test_a_learner_and_a_worker_share_a_folder(tmp_path, background):
    learner = background("learn", "--run", tmp_path, *TINY)
    wait_for((tmp_path / "latest.safetensors").exists, learner)
    before = snapshot(tmp_path)
    assert "another learner" in keima("train", "--run", tmp_path, status=1).stderr
    assert snapshot(tmp_path) == before

    worker = background("selfplay", "--run", tmp_path, "--threads=1", "--json")

    def has_used_a_trained_network():
        sgf = tmp_path / "sgf"
        keima("games", tmp_path / "games", "--sgf", sgf)
        return any(re.search(r"PB\[Keima \w+-[1-9]", path.read_text()) for path in sgf.glob("*"))

    wait_for(has_used_a_trained_network, worker)
    worker.terminate()
    assert json.loads(worker.communicate()[0])["games"] == keima_json("games", tmp_path)["games"]
    assert metrics(tmp_path)[0]["games"] > 0


def test_a_learner_with_too_few_rows_waits_for_more(tmp_path, background):
    flags = [*TINY, "--generations=1", *settings(train__generation_rows=400)]
    learner = background("learn", "--run", tmp_path, "--intake", *flags)
    wait_for((tmp_path / "latest.safetensors").exists, learner)
    keima("selfplay", "--run", tmp_path, "--games=1", "--threads=1")
    while (intake := json.loads(learner.stdout.readline())["intake"])["games"] == 0:
        pass
    assert intake["waiting"]
    background("selfplay", "--run", tmp_path, "--threads=1")
    learner.communicate(timeout=120)
    assert learner.returncode == 0
    assert metrics(tmp_path)[0]["window_rows"] >= 400


def test_learn_fits_a_fixed_set_and_measures_games_held_out(tmp_path):
    # Enough that some are held out, whatever the built-in network plays.
    keima("selfplay", "--out", tmp_path / "games", "--games=150", "--size=5", "--seed=1")
    keima("selfplay", "--out", tmp_path / "more", "--games=150", "--size=4", "--seed=1")
    flags = [*for_fixed_set(TINY), *settings(train__generation_rows=600, net__reply_head="true")]
    games = ["--games", tmp_path / "games", "--games", tmp_path / "more"]
    keima("learn", "--run", tmp_path / "run", *games, "--generations=4", *flags)
    first, *_, last = metrics(tmp_path / "run")
    assert last["games"] == 300
    assert last["loss"] < first["loss"]
    assert last["reply_loss"] < first["reply_loss"]
    assert last["fresh_policy_loss"] < first["fresh_policy_loss"]


@pytest.mark.parametrize("preset", sorted((ROOT / "configs").glob("*.toml")), ids=lambda p: p.stem)
@pytest.mark.slow
def test_each_preset_runs_scaled_down(tmp_path, preset):
    scaled = [flag for flag in TINY if not flag.startswith("--size")]
    if "gate_games" in preset.read_text():
        scaled += settings(train__gate_games=4)
    keima("train", "--run", tmp_path, "--config", preset, "--generations=1", *scaled)
    wanted = tomllib.loads(preset.read_text())
    stored = tomllib.loads((tmp_path / "config.toml").read_text())
    assert wanted["game"].items() <= stored["game"].items()
    assert metrics(tmp_path)[0]["games"] > 0


def test_the_cpu_preset_is_the_default(tmp_path):
    keima("train", "--run", tmp_path, "--generations=0", "--minutes=10")
    stored = tomllib.loads((tmp_path / "config.toml").read_text())
    for section, values in tomllib.loads((ROOT / "configs/9x9-cpu.toml").read_text()).items():
        assert values.items() <= stored[section].items()
