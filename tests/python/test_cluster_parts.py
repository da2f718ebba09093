"""The parts of keima.cluster that need no Ray."""

import errno
import fcntl
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from cluster_support import PACKAGES, wait_until
from program import ROOT, TINY, keima, keima_json

from keima.cluster.console import ClusterError
from keima.cluster.layout import Node, Seat, choose_seat, learner_threads
from keima.cluster.learner import Learner
from keima.cluster.messages import Setup
from keima.cluster.pacing import Balance, Intake, Pacer
from keima.cluster.shards import ShardFollower, ShardStore, whole_frames
from keima.cluster.unfinished import UnfinishedMirror
from keima.cluster.worker import Worker
from lib.stored_games import fault_in, finished_games, unfinished_games

OLD_RUN = ROOT / "tests/fixtures/run-1"
NETWORK = (OLD_RUN / "latest.safetensors").read_bytes()


@pytest.fixture(scope="module")
def shard():
    (path,) = (OLD_RUN / "games").iterdir()
    return path.read_bytes()


def test_a_shard_that_is_cut_anywhere_gives_the_whole_games_before_the_cut(shard):
    games = whole_frames(shard)
    assert len(games) == keima_json("games", OLD_RUN)["games"] > 1
    assert b"".join(games) == shard
    for cut in range(len(games[0]) + len(games[1])):
        assert whole_frames(shard[:cut]) == games[: cut >= len(games[0])]


def test_a_game_of_several_zstd_blocks_is_one_frame(tmp_path):
    flat_targets = ["--set=selfplay.gumbel_scale=0.001", "--set=selfplay.max_moves_per_point=1"]
    keima("net", "new", "--blocks=1", "--channels=4", "--out", tmp_path / "net")
    keima(
        *["selfplay", "--out", tmp_path, "--games=2", "--size=19", "--visits=2", "--device=cpu"],
        *["--net", tmp_path / "net", "--seed=1", *flat_targets],
    )
    games = ShardFollower(tmp_path).take()
    assert len(games) == 2
    # A frame states the size of its contents here, and a block holds up to 128 KB.
    assert max(int.from_bytes(game[5:9], "little") for game in games if game[4] >> 5 == 5) > 1 << 17


def test_a_follower_gives_each_game_once_and_deletes_finished_shards(tmp_path, shard):
    first, second, *_ = whole_frames(shard)
    follower = ShardFollower(tmp_path)
    (tmp_path / "b.games").write_bytes(first + second[:9])
    assert (follower.take(), follower.take()) == ([first], [])
    (tmp_path / "b.games").write_bytes(first + second)
    # The clock was set back, so the newer shard sorts first.
    (tmp_path / "a.games").write_bytes(first)
    assert follower.take() == [second, first]
    assert [path.name for path in tmp_path.iterdir()] == ["a.games"]
    (tmp_path / "a.games").write_bytes(first + b"scratch")
    with pytest.raises(ClusterError, match=f"a.games is damaged after byte {len(first)}"):
        follower.take()


def test_a_store_starts_another_shard_when_one_is_full_or_gone(tmp_path, shard):
    first, second, third, *_ = whole_frames(shard)
    store = ShardStore(tmp_path, shard_bytes=len(first) + 1)
    store.add([first])
    next(tmp_path.iterdir()).unlink()
    for game in [first, second, third]:
        store.add([game])
    store.sync()
    assert {path.read_bytes() for path in tmp_path.iterdir()} == {first + second, third}
    shutil.rmtree(tmp_path)
    with pytest.raises(ClusterError, match=r"cannot write .*\.games: No such file"):
        store.add([first])


@pytest.fixture
def start_worker(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    workers = []

    def start(network=NETWORK, device="cpu", **more):
        config = (OLD_RUN / "config.toml").read_bytes()
        workers.append(Worker(Setup(config, device, 1, **more), network))
        return workers[-1]

    yield start
    for worker in workers:
        worker.exchange(-1, None, hold=False, stop=True)


def collect(worker, parcels, until, network=None, stop=False):
    def fetch():
        parcels.append(worker.exchange(len(parcels), network, hold=False, stop=stop))
        return until(parcels[-1])

    wait_until(fetch, "a parcel")


def test_a_parcel_whose_reply_was_lost_comes_again_and_no_game_is_lost(start_worker, tmp_path):
    worker, parcels = start_worker(), []
    (folder,) = tmp_path.iterdir()
    collect(worker, parcels, lambda parcel: parcel.games)
    sent = sum(len(parcel.games) for parcel in parcels)
    wait_until(lambda: keima_json("games", folder)["games"] > sent, "another game")
    assert worker.exchange(len(parcels) - 1, None, hold=False, stop=True) == parcels[-1]
    written = b"".join(path.read_bytes() for path in folder.glob("games/*"))
    collect(worker, parcels, lambda parcel: parcel.ending, stop=True)
    assert b"".join(game for parcel in parcels for game in parcel.games) == written
    assert not folder.exists()


def test_a_workers_unfinished_games_reach_the_run_and_go_on_in_one_other(start_worker, tmp_path):
    run = shutil.copytree(OLD_RUN, tmp_path / "run")

    def play(worker, mirror):
        parcels = []
        collect(worker, parcels, lambda parcel: parcel.games)
        collect(worker, parcels, lambda parcel: parcel.ending, stop=True)
        for parcel in parcels:
            mirror.apply(parcel.unfinished)
            ShardStore(run / "games").add(parcel.games)
        return unfinished_games(run)

    # A worker saves nothing if the stop finds all of its games at their first move.
    first = UnfinishedMirror(run / "unfinished")
    saved = wait_until(lambda: play(start_worker(), first), "an unfinished game")
    assert UnfinishedMirror(run / "unfinished").take_share(1) == {}
    first.release()

    second = UnfinishedMirror(run / "unfinished")
    left = play(start_worker(unfinished=second.take_share(2)), second)
    assert fault_in(saved, finished_games(run) + left) is None
    assert set(saved).isdisjoint(left)
    assert len(list(run.glob("unfinished/*.unfinished"))) == (1 if left else 0)


def test_workers_play_different_games_although_the_run_has_a_seed(start_worker, tmp_path):
    assert "\nseed = 1\n\n[game]" in (OLD_RUN / "config.toml").read_text()
    (tmp_path / "games").mkdir()
    store = ShardStore(tmp_path / "games")
    for worker in [start_worker(), start_worker()]:
        parcels = []
        collect(worker, parcels, lambda parcel: parcel.games)
        store.add(parcels[-1].games)
    assert keima_json("games", tmp_path / "games")["duplicates"] == 0


def test_a_worker_passes_on_warnings_and_the_cause_of_its_failure(start_worker):
    worker, parcels = start_worker(network=b"damaged"), []
    collect(worker, parcels, lambda parcel: parcel.warnings)
    assert "waiting for the learner to replace it" in parcels[-1].warnings[0]
    collect(worker, parcels, lambda parcel: parcel.games, network=NETWORK)

    worker, parcels = start_worker(device="cuda:99"), []
    collect(worker, parcels, lambda parcel: parcel.ending)
    assert "exited with status 1: cannot use the device cuda:99" in parcels[-1].ending


def test_the_learner_says_what_it_has_taken_in_and_when_it_waits(tmp_path):
    learner = Learner(tmp_path, ["--generations=1", *TINY])

    def next_intake():
        return Intake(**wait_until(lambda: learner.next_line(1), "a line")["intake"])

    try:
        assert next_intake() == Intake(waiting=True, games=0, rows=0, generation_rows=100)
        keima("selfplay", "--run", tmp_path, "--games=20", "--threads=1", "--device=cpu")
        while (intake := next_intake()).waiting:
            assert 0 < intake.rows < 100
        assert intake.rows >= 100
        assert 0 < intake.games <= 20
    finally:
        learner.stop()
        assert learner.wait() == 0


def test_workers_are_held_only_while_a_busy_learner_has_a_backlog():
    pacer = Pacer(Intake(waiting=True, games=1000, rows=1000, generation_rows=100))
    pacer.add_games(500)
    assert not pacer.must_hold()
    # This job's games have ten rows, where earlier ones had one.
    training = Intake(waiting=False, games=1010, rows=1100, generation_rows=100)
    pacer.hear(training)
    pacer.add_games(14)
    assert not pacer.must_hold()
    pacer.add_games(1)
    pacer.hear(training)
    assert pacer.must_hold()
    pacer.hear(Intake(waiting=False, games=1025, rows=1250, generation_rows=100))
    assert not pacer.must_hold()


def test_the_side_that_the_other_waits_for_is_the_bottleneck():
    balance = Balance()
    balance.add(3, waiting=True, held=False)
    balance.add(1, waiting=False, held=True)
    assert balance.text() == "self-play is the bottleneck (learner waits 75%, workers held 25%)"
    balance.add(6, waiting=False, held=True)
    assert balance.figures() == {
        "bottleneck": "learner",
        "learner_waiting_share": 0.3,
        "workers_held_share": 0.7,
    }


@pytest.mark.parametrize(
    ("nodes", "workers", "device", "seat"),
    [
        ([(16, 0)], 3, "auto", Seat(4, 0)),
        ([(2, 0)], 2, "auto", Seat(1, 0)),
        ([(0, 0)], 100, "auto", Seat(1, 0)),
        ([(8, 0), (64, 8), (48, 4)], 12, "auto", Seat(8, 1)),
        ([(64, 8)], 7, "cpu", Seat(8, 0)),
        ([(8, 0)], 100, "cuda", Seat(4, 1)),
        ([(0, 0), (64, 0), (64, 0)], 2, "auto", Seat(64, 0)),
        ([(16, 1)], 1, "auto", Seat(14, 1)),
    ],
)
def test_cores_are_shared_out(nodes, workers, device, seat):
    nodes = [Node("", "", *node) for node in nodes]
    assert choose_seat(nodes, nodes[0], workers, device, None) == seat


def test_the_learner_gets_the_cores_that_no_worker_can():
    assert learner_threads(16, Node("", "", 16, 0), 3, Seat(4, 0)) == 4
    assert learner_threads(16, Node("", "", 0, 0), 100, Seat(4, 0)) == 16
    assert learner_threads(2, Node("", "", 2, 0), 2, Seat(1, 0)) == 1


def refusal(tmp_path, *flags, status, ray="None"):
    """`ray` is an expression for what takes that module's place."""
    hiding_ray = (
        f"import runpy, sys, types; sys.modules['ray'] = {ray}; runpy.run_module('keima.cluster')"
    )
    done = subprocess.run(
        [sys.executable, "-c", hiding_ray, "--run", tmp_path / "run", *flags],
        cwd=PACKAGES,
        capture_output=True,
        text=True,
    )
    assert done.returncode == status, done.stderr
    assert not (tmp_path / "run").exists()
    return done.stderr.splitlines()[-1]


def test_without_ray_the_extra_is_named(tmp_path):
    assert "pip install 'keima[cluster]'" in refusal(tmp_path, "--workers=1", status=1)


@pytest.mark.parametrize("version", ["2.6.1", "2.62.0", "2.610.0"])
def test_a_local_ray_of_an_unchecked_version_is_refused(tmp_path, version):
    ray = f"types.SimpleNamespace(__version__='{version}')"
    message = refusal(tmp_path, "--workers=1", status=1, ray=ray)
    wanted = re.search(rf"this is Ray {version}: pip install '(ray==.*)'", message)[1]
    assert f'cluster = ["{wanted}"]' in (ROOT / "pyproject.toml").read_text()
    assert wanted in (ROOT / "scripts/pins.txt").read_text().splitlines()


@pytest.mark.parametrize(("owner", "name"), [(fcntl, "flock"), (Path, "read_bytes")])
def test_unfinished_games_that_another_machine_has_deleted_are_passed_over(
    tmp_path, monkeypatch, owner, name
):
    def stale(*_):
        raise OSError(errno.ESTALE, "Stale file handle")

    (tmp_path / "run-1.unfinished").write_bytes(b"games")
    mirror = UnfinishedMirror(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(owner, name, stale)
        assert mirror.take_share(1) == {}
    mirror.release()
    assert mirror.take_share(1) == {"run-1.unfinished": b"games"}
    mirror.release()


def test_an_address_where_nothing_listens_is_named(tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        message = refusal(tmp_path, "--workers=1", "--address", address, status=1)
    assert f"no Ray cluster answers at {address}" in message


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--workers=0", "--workers: must be a whole number from 1"),
        ("--address=head", "--address: must be the head node's HOST:PORT"),
        ("--minuets=1", "--minuets"),
    ],
)
def test_a_wrong_flag_is_named(tmp_path, flag, message):
    assert message in refusal(tmp_path, "--workers=1", flag, status=2)
