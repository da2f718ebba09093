"""`python -m keima.cluster`, on real Ray nodes on loopback."""

import json
import os
import re
import signal
import socket
from contextlib import suppress
from pathlib import Path

import pytest
from cluster_support import PACKAGES, Lab, has_ray, wait_until
from program import TINY, keima, keima_json, metrics, settings

from keima import __version__
from lib.stored_games import fault_in, finished_games, unfinished_games


@pytest.fixture
def lab():
    if not has_ray():
        assert os.environ.get("CI") != "true", "Ray is not installed"
        pytest.skip("Ray is not installed; scripts/test installs it")
    with Lab() as lab:
        yield lab


def games_sent(driver):
    return int(re.search(r"The workers sent (\d+) game", driver.stderr())[1])


def selfplay_of(started):
    """Waits for its one `keima selfplay`, and gives the process id."""
    (pid,) = started.wait_for(lambda: started.processes("keima selfplay"), "self-play")
    return pid


def status_of(pid):
    """Its state, and its parent's id."""
    state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
    return state, int(parent)


def listening_addresses(pids):
    sockets = set()
    for pid in pids:
        for descriptor in Path(f"/proc/{pid}/fd").glob("*"):
            with suppress(OSError):
                sockets.add(os.readlink(descriptor))
    addresses = []
    for table in Path("/proc/net").glob("tcp*"):
        for row in map(str.split, table.read_text().splitlines()[1:]):
            if row[3] == "0A" and f"socket:[{row[9]}]" in sockets:
                words = re.findall("." * 8, row[1].partition(":")[0])
                packed = b"".join(bytes.fromhex(word)[::-1] for word in words)
                family = socket.AF_INET if len(packed) == 4 else socket.AF_INET6
                addresses.append(socket.inet_ntop(family, packed).removeprefix("::ffff:"))
    return addresses


def test_a_run_learns_while_a_worker_is_killed_and_a_node_joins(lab, tmp_path):
    run = tmp_path / "my rün"
    head, address = lab.head(cores=1)
    flags = settings(
        net__blocks=2,
        net__channels=16,
        selfplay__visits=16,
        train__generation_rows=600,
        train__batch_size=64,
        train__window_min_rows=4000,
        rating__share=0,
    )
    driver = lab.driver(
        *["--run", run, "--workers=3", "--address", address, "--json", "--minutes=inf"],
        *["--size=5", "--device=cpu", "--threads=1", "--seed=1", *flags],
    )
    driver.wait_for(driver.stdout, "a generation")

    first = selfplay_of(head)
    assert str(tmp_path) not in head.processes()[first]
    (abandoned,) = head.scratch.glob("keima-worker-*")
    os.kill(status_of(first)[1], signal.SIGKILL)
    wait_until(lambda: first not in head.processes(), "self-play to follow its actor")
    driver.wait_to_say("failed: ")
    driver.wait_to_say(" starts on ", times=2)
    assert not abandoned.exists()

    joined = lab.node(address, cores=1)
    selfplay_of(joined)
    driver.wait_to_say(" starts on ", times=3)
    (folder,) = joined.scratch.glob("keima-worker-*")
    goal = max(len(metrics(run)) + 1, 8)
    driver.wait_for(
        lambda: keima_json("net", "info", folder / "latest.safetensors")["generation"] >= goal,
        "a late network to reach the new node",
    )
    driver.wait_for(lambda: any((folder / "games").iterdir()), "a game on the new node")
    driver.process.terminate()
    assert driver.status() == 0, driver.stderr()

    for node in [head, joined]:
        assert not node.processes("keima selfplay")
        assert not list(node.scratch.glob("keima-worker-*"))
    lines = [json.loads(line) for line in driver.stdout().splitlines()]
    assert [line["generation"] for line in lines] == [line["generation"] for line in metrics(run)]
    assert (lines[0]["workers"], max(line["workers"] for line in lines)) == (1, 2)

    stored = keima_json("games", run)
    assert (stored["games"], stored["duplicates"], stored["damaged"]) == (games_sent(driver), 0, 0)
    assert f"with {stored['games']} games" in keima("train", "--run", run, "--generations=0").stderr
    assert keima_json("rate", run, "--every=1000", "--games=2")["played"] > 0
    match = keima_json(
        *["match", "--size=5", "--games=60", "--visits=16", "--out", tmp_path / "match"],
        f"--player=new={run}/latest.safetensors",
        f"--player=old={run}/nets/000000.safetensors",
    )
    assert match["ratings"][0]["name"] == "new"
    assert match["ratings"][0]["low"] > 0


def test_a_run_finishes_and_then_shuts_out_an_old_node_and_a_failing_one(lab, tmp_path):
    (tmp_path / "old/keima").mkdir(parents=True)
    (tmp_path / "old/keima/__init__.py").write_text(
        f"__version__ = '0.0.1'; __path__ = [{str(PACKAGES / 'keima')!r}]"
    )
    head, address = lab.head(cores=2)
    run = tmp_path / "run"
    flags = ["--run", run, "--workers=3", "--address", address, *TINY]
    driver = lab.driver(*(flag for flag in flags if flag != "--size=5"), "--size=99")
    assert (driver.status(), run.exists()) == (2, False)
    assert "--size must be" in driver.stderr()
    driver = lab.driver(*flags, "--generations=2")
    assert (driver.status(), len(metrics(run)), driver.stdout()) == (0, 2, "")

    lab.node(address, cores=1, packages=tmp_path / "old")
    driver = lab.driver(*flags, "--minutes=inf")
    driver.wait_to_say(f"as it has Keima 0.0.1, and the driver has {__version__}")
    while driver.process.poll() is None:
        wait_until(lambda: head.processes("keima selfplay") or driver.process.poll(), "a restart")
        for pid in head.processes("keima selfplay"):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    assert driver.status() == 1
    assert driver.stderr().count("Keima 0.0.1") == 1
    verdict = driver.stderr().splitlines()[-1]
    assert "error: no node is left to play on" in verdict
    assert " times in a row: self-play was ended by signal 9" in verdict
    assert "5 times in a row" in (run / "train.log").read_text()
    assert "Stopped and saved" in driver.stderr()


def test_a_local_ray_keeps_to_loopback_holds_its_workers_and_leaves_nothing(lab, tmp_path):
    flags = ["--run", tmp_path, "--workers=1", "--worker-threads=1", "--minutes=inf"]
    # This learner cannot finish a generation before the worker is far ahead.
    slow = settings(train__reuse=1000, train__batch_size=2)
    driver = lab.driver(*flags, *TINY, *slow)
    worker = selfplay_of(driver)
    driver.wait_for(lambda: status_of(worker)[0] == "T", "the worker to be held")
    addresses = listening_addresses(driver.processes())
    assert set(addresses) == {"127.0.0.1"}
    # That is the server that would ask cloud metadata addresses.
    assert not driver.processes("dashboard.py")

    os.killpg(driver.process.pid, signal.SIGINT)
    assert driver.status() == 0, driver.stderr()
    wait_until(lambda: not driver.processes(), "its processes to end")
    assert "is the bottleneck" in driver.stderr()
    assert "keima: " not in driver.stderr()
    assert keima_json("games", tmp_path)["games"] == games_sent(driver) > 0
    saved = unfinished_games(tmp_path / "unfinished")
    assert saved

    done = len(metrics(tmp_path))
    driver = lab.driver(*flags, "--device=cpu", *settings(train__reuse=3, train__batch_size=32))
    driver.wait_for(lambda: len(metrics(tmp_path)) >= done + 3, "generations after resuming")
    driver.process.kill()
    # Left to themselves, Ray's agents would take a minute.
    wait_until(lambda: not driver.processes(), "its processes to end", seconds=50)
    assert "error: the driver was killed" in driver.stderr()
    assert f"Resuming {tmp_path} at generation {done}" in driver.stderr()
    assert "Stopped and saved" in driver.stderr()
    assert keima_json("games", tmp_path)["duplicates"] == 0
    assert fault_in(saved, finished_games(tmp_path)) is None
