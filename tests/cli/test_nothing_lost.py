"""Runs that are killed, damaged, out of disk or diverging."""

import json
import os
import random
import resource
import shutil
import signal
import struct
import subprocess
import sys
import time

import pytest
from program import BINARY, ROOT, TINY, keima, keima_json, metrics, settings, snapshot, wait_for


def cut(data, _):
    return data[: len(data) // 2]


def flip(data, generator):
    at = generator.randrange(len(data))
    return data[:at] + bytes([data[at] ^ 1 << generator.randrange(8)]) + data[at + 1 :]


def overwrite(path, data):
    """Dates the damage an hour back, since zeros in a fresh shard may be data on its way."""
    path.write_bytes(data)
    os.utime(path, (time.time() - 3600,) * 2)


def limited(kind, limit, *arguments):
    return subprocess.run(
        [BINARY, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(kind, (limit, limit)),
    )


def generation(path):
    return keima_json("net", "info", path)["generation"]


def test_a_run_survives_kills():
    subprocess.run(
        [sys.executable, ROOT / "scripts/kill-test", "--kills=6", "--long-every=6"], check=True
    )


def test_an_unfinished_job_goes_on_where_its_schedule_was(tmp_path, background):
    process = background("train", "--run", tmp_path, "--generations=60", *TINY)
    wait_for(lambda: len(metrics(tmp_path)) >= 3, process)
    process.kill()
    process.wait()
    done = generation(tmp_path / "checkpoint.safetensors")
    assert f"for {60 - done} more" in keima("train", "--run", tmp_path, "--threads=1").stderr
    assert metrics(tmp_path)[-1]["generation"] == 60
    assert metrics(tmp_path)[-1]["learning_rate"] < 0.001
    process = background("train", "--run", tmp_path)
    assert "for 60 more" in process.stderr.readline()


def test_a_damaged_checkpoint_and_network_are_set_aside(run):
    for name in ["checkpoint.safetensors", "nets/000002.safetensors"]:
        (run / name).write_bytes((run / name).read_bytes()[:-1] + b"?")
    damaged = (run / "checkpoint.safetensors").read_bytes()
    done = keima("train", "--run", run, "--generations=2")
    assert "latest.safetensors with a new optimiser" in done.stderr
    assert generation(run / "latest.safetensors") == 4
    assert (run / "damaged/checkpoint.safetensors.1.damaged").read_bytes() == damaged
    assert (run / "damaged/000002.safetensors.1.damaged").exists()


def test_a_checkpoint_of_a_newer_format_is_not_taken_for_damage(run):
    path = run / "checkpoint.safetensors"
    path.write_bytes(path.read_bytes().replace(b'"format_version":"1"', b'"format_version":"2"'))
    before = snapshot(run)
    assert "needs a newer Keima" in keima("train", "--run", run, status=1).stderr
    assert snapshot(run) == before


@pytest.mark.parametrize("scratch", [b"scratch", bytes(20)])
def test_a_damaged_shard_is_set_aside_and_its_other_games_are_kept(run, scratch):
    games = keima_json("games", run)["games"]
    (shard,) = (run / "games").iterdir()
    data = shard.read_bytes()
    overwrite(shard, data[:50] + scratch + data[50 + len(scratch) :])
    assert "kept its readable games" in keima("train", "--run", run, "--generations=0").stderr
    assert keima_json("games", run) | {"positions": 0} == {
        "games": games - 1,
        "positions": 0,
        "damaged": 0,
        "duplicates": 0,
    }
    assert len(list((run / "damaged").iterdir())) == 1


@pytest.mark.parametrize("harm", [cut, flip])
@pytest.mark.parametrize(
    "pattern",
    [
        "checkpoint.*",
        "latest.*",
        "nets/*2.*",
        "games/*",
        "metrics.jsonl",
        "config.toml",
        "ratings/*/match.json",
        "ratings/*/*.sgf",
    ],
)
def test_a_harmed_file_lets_the_run_go_on_or_is_named(run, tmp_path, pattern, harm):
    keima("rate", run, "--games=2")
    for seed in range(1 if harm is cut else 3):
        copy = shutil.copytree(run, tmp_path / str(seed))
        path = min(copy.glob(pattern))
        overwrite(path, harm(path.read_bytes(), random.Random(seed)))
        before = snapshot(copy)
        done = subprocess.run(
            [BINARY, "train", "--run", copy, "--generations=1", *TINY],
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode == 0:
            assert generation(copy / "latest.safetensors") >= 3
            assert keima_json("games", copy)["damaged"] == 0
        else:
            # Settings are not guessed, and a changed name may be a later release's.
            assert pattern == "config.toml" or "newer Keima" in done.stderr, done.stderr
            assert path.name in done.stderr
            assert snapshot(copy) == before


@pytest.mark.parametrize("file_bytes", [20_000, 300_000])
def test_a_full_disk_stops_the_run_cleanly(run, file_bytes):
    games = keima_json("games", run)["games"]
    done = limited(
        resource.RLIMIT_FSIZE, file_bytes, "train", "--run", run, "--minutes=5", "--threads=1"
    )
    assert done.returncode == 1
    assert "error: cannot write" in done.stderr.splitlines()[-1]
    assert not list(run.rglob("*.tmp"))
    assert keima_json("games", run)["games"] >= games
    before = generation(run / "checkpoint.safetensors")
    assert "warning" not in keima("train", "--run", run, "--generations=1").stderr
    assert metrics(run)[-1]["generation"] == before + 1


def diverge(run, rate, decay, status):
    """Each step multiplies the weights by 1 - rate * decay."""
    flags = settings(
        train__learning_rate=rate, train__weight_decay=decay, train__reuse=60, train__decay_share=0
    )
    return keima("train", "--run", run, "--generations=1", "--threads=1", *flags, status=status)


def test_a_loss_that_is_not_finite_rolls_back(run):
    steps = keima_json("net", "info", run / "latest.safetensors")["steps"]
    assert diverge(run, 1, 3, 0).stderr.count("goes back to generation 2") == 1
    assert metrics(run)[-1]["learning_rate"] == 0.5
    assert (
        metrics(run)[-1]["samples"]
        == 32 * keima_json("net", "info", run / "latest.safetensors")["steps"]
        > 32 * steps
    )


def test_training_that_keeps_diverging_publishes_nothing(run):
    networks = snapshot(run / "nets")
    latest = (run / "latest.safetensors").read_bytes()
    assert "stays at generation 2" in diverge(run, 10, 10, 1).stderr
    assert (snapshot(run / "nets"), (run / "latest.safetensors").read_bytes()) == (networks, latest)


def test_pruning_keeps_the_window_the_totals_and_some_old_networks(run):
    flags = settings(train__window_max_rows=300, train__keep_networks=2, train__prune_games="true")
    (old_shard,) = (run / "games").iterdir()
    keima("train", "--run", run, "--generations=21", "--threads=1", *flags)
    assert [int(path.stem) for path in sorted((run / "nets").iterdir())] == [*range(11), 20, 22, 23]
    assert not old_shard.exists()
    keima("train", "--run", run, "--generations=1")
    before, after = metrics(run)[-2:]
    assert after["window_rows"] == 300
    assert after["games"] > max(before["games"], keima_json("games", run)["games"])


@pytest.mark.parametrize(("shape", "end"), [([2**40, 2**40], 16), ([2**28], 2**30), ([-1], 16)])
def test_a_network_that_claims_absurd_sizes_is_refused_in_little_memory(tmp_path, shape, end):
    header = json.dumps({"w": {"dtype": "F32", "shape": shape, "data_offsets": [0, end]}}).encode()
    for length in [len(header), 2**62]:
        (tmp_path / "net").write_bytes(struct.pack("<Q", length) + header + bytes(16))
        done = limited(resource.RLIMIT_AS, 2**30, "net", "info", tmp_path / "net")
        assert done.returncode == 1
        assert "cannot load the network" in done.stderr


def test_a_worker_waits_out_a_damaged_network_and_follows_new_settings(run, tmp_path, background):
    (run / "latest.safetensors").write_bytes(b"damaged")
    worker = background("selfplay", "--run", run, "--threads=1", "--device=cpu")
    assert "waiting for the learner to replace it" in worker.stderr.readline()
    keima("learn", "--run", run, "--generations=0")
    assert "Playing 5x5" in worker.stderr.readline()
    keima("learn", "--run", run, "--generations=0", "--size=4")
    while "Playing 4x4" not in (line := worker.stderr.readline()):
        assert line
    before = keima_json("games", run)["games"]
    wait_for(lambda: keima_json("games", run)["games"] > before, worker)
    worker.terminate()
    assert worker.wait(timeout=60) == 0
    keima("games", run, "--sgf", tmp_path / "sgf")
    assert any("SZ[4]" in path.read_text() for path in (tmp_path / "sgf").rglob("*.sgf"))


def test_workers_come_and_go_while_a_learner_learns(tmp_path, background):
    def worker():
        return background("selfplay", "--run", tmp_path, "--threads=1", "--device=cpu", "--seed=1")

    workers = [worker() for _ in range(3)]
    assert "Waiting for a learner" in workers[0].stderr.readline()
    flags = settings(
        net__blocks=2,
        net__channels=16,
        selfplay__visits=16,
        train__generation_rows=1500,
        train__batch_size=64,
        train__window_min_rows=4000,
    )
    learner = background(
        "learn",
        "--run",
        tmp_path,
        "--size=5",
        "--threads=1",
        "--device=cpu",
        "--generations=16",
        *flags,
    )
    for moment in [2, 5, 8]:
        wait_for(lambda moment=moment: len(metrics(tmp_path)) >= moment, learner)
        workers.pop(0).kill()
        workers.append(worker())
    assert learner.wait(timeout=600) == 0
    for each in workers:
        each.send_signal(signal.SIGTERM)
        assert each.wait(timeout=60) == 0

    # The workers share a seed, so some games were written twice.
    stored = keima_json("games", tmp_path)
    assert stored["duplicates"] > 0
    keima("learn", "--run", tmp_path, "--generations=0")
    assert (
        f"with {stored['games']} games"
        in (tmp_path / "train.log").read_text().split("Finished")[-1]
    )
    final = keima_json("net", "info", tmp_path / "latest.safetensors")
    assert final["samples"] <= 3 * final["rows"] + 16 * 32
    players = [
        f"--player=new={tmp_path}/latest.safetensors",
        f"--player=old={tmp_path}/nets/000000.safetensors",
    ]
    match = keima_json(
        "match", *players, "--size=5", "--games=60", "--visits=16", "--out", tmp_path / "match"
    )
    assert match["ratings"][0]["name"] == "new"
    assert match["ratings"][0]["low"] > 0
