"""First contact in the real program, on stand-ins. tests/net/contact/ has the faulty devices."""

import fcntl
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from katago_file import write_network
from program import BINARY, ROOT, keima, keima_json, settings

from lib.gtp_process import GtpProcess

NO_GRAPHS = settings(engine__cuda_graphs="false")


@pytest.fixture(autouse=True)
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv("KEIMA_FIRST_CONTACT", str(tmp_path / "kept"))
    return tmp_path / "kept"


def new_network(folder, blocks=1, channels=8):
    path = folder / f"{blocks}x{channels}.safetensors"
    keima("net", "new", f"--blocks={blocks}", f"--channels={channels}", "--out", path)
    return path


@pytest.fixture
def flags(tmp_path):
    return ["--net", new_network(tmp_path), "--device=test:0", *NO_GRAPHS]


def candidates(*flags):
    [table] = keima_json("bench", "--first-contact", "--seconds=600", *flags)["first_contact"]
    return table["candidates"]


def test_bench_shows_the_table_and_reports_the_choice(flags):
    first = keima("bench", "--seconds=0.1", "--size=5", "--json", *flags)
    assert re.search(r"2 of 2, torch fp32 unfused: passed; evals/s \d+ on 9x9", first.stderr)
    report = json.loads(first.stdout)
    [table] = report["first_contact"]
    [chosen] = [each for each in table["candidates"] if each["boards"][0]["chosen"]]
    assert (report["backend"], report["precision"]) == (chosen["backend"], chosen["precision"])
    batch = chosen["boards"][0]["max_batch"]
    assert f"test:0 runs {chosen['name']}, in batches of up to {batch}\n" in first.stderr

    second = keima("bench", "--seconds=0.1", "--size=5", *flags)
    assert "First contact" not in second.stderr
    assert re.search(rf"^  {chosen['name']} +\S+ +\*\d+ \({batch}\)", second.stdout, re.M)
    assert re.search(rf"^Engine +{chosen['name']} on test:0", second.stdout, re.M)
    assert "First contact" in keima("bench", "--first-contact", *flags).stderr


@pytest.mark.parametrize("precision", ["fp16", "bf16"])
@pytest.mark.parametrize("kind", ["deep", "transformer"])
def test_a_right_half_precision_passes_with_room_to_spare(tmp_path, kind, precision):
    network = new_network(tmp_path, 20) if kind == "deep" else write_network(tmp_path, 17)
    place = ["--net", network, "--device=test:0", *NO_GRAPHS]
    found = candidates(*place, f"--precision={precision}")
    assert [each["verdict"] for each in found] == ["passed", "passed"]
    assert all(
        each["error_limit"] / 100 < each["error"] < each["error_limit"] / 2 for each in found
    )


def test_of_two_processes_that_start_together_one_makes_the_contact(flags, background):
    processes = [background("bench", "--seconds=0.05", "--size=5", *flags) for _ in range(2)]
    logs = [process.communicate(timeout=300)[1] for process in processes]
    assert [process.returncode for process in processes] == [0, 0]
    assert sorted("First contact with" in log for log in logs) == [False, True]


def test_gtp_introduces_itself_during_first_contact_and_never_makes_it_again(flags, kept, tmp_path):
    keima("bench", "--first-contact", "--seconds=0.01", *flags, status=1)
    log = tmp_path / "log"
    with (
        next(kept.glob("*.lock")).open("a") as lock,
        log.open("w") as errors,
    ):
        # While the test holds this, first contact cannot end.
        fcntl.flock(lock, fcntl.LOCK_EX)
        with GtpProcess([BINARY, "gtp", "--visits=8", *flags], errors.fileno()) as engine:
            assert engine.ask("protocol_version", "1 name") == "Keima"
            assert "ready for GTP" not in log.read_text()
            fcntl.flock(lock, fcntl.LOCK_UN)
            engine.ask("boardsize 13")
            before_the_clock = log.read_text()
            assert "On 13x13, test:0 runs torch fp32" in before_the_clock
            assert engine.ask("genmove b")
            assert log.read_text() == before_the_clock


@pytest.mark.parametrize(
    ("commands", "replies"), [("name\n2 quit\n", "= Keima\n\n=2 \n\n"), ("", "")]
)
def test_gtp_ends_during_first_contact_if_its_client_does(flags, kept, commands, replies):
    keima("bench", "--first-contact", "--seconds=0.01", *flags, status=1)
    with next(kept.glob("*.lock")).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        done = keima("gtp", *flags, stdin=commands)
    assert done.stdout == replies
    assert "ready for GTP" not in done.stderr


def test_a_deadline_with_nothing_passed_is_an_error_with_the_table(flags):
    done = keima("bench", "--first-contact", "--seconds=0.01", *flags, status=1)
    assert re.search(r"torch fp32 fused +untried: no time was left", done.stdout)
    assert "test:0 cannot run this network" in done.stderr
    assert "needs a GPU" in keima("bench", "--first-contact", "--device=cpu", status=1).stderr


def test_the_result_goes_to_the_users_cache_folder(flags, tmp_path):
    others = ("KEIMA_FIRST_CONTACT", "KEIMA_CACHE", "XDG_CACHE_HOME")
    variables = {key: value for key, value in os.environ.items() if key not in others}
    command = [BINARY, "bench", "--first-contact", "--seconds=0.01", *flags]
    subprocess.run(command, env=variables | {"HOME": str(tmp_path)}, capture_output=True)
    assert len(list(tmp_path.glob(".cache/keima/first-contact/*.json"))) == 1


@pytest.fixture(scope="module")
def emulated_card(tmp_path_factory):
    """The variables under which the program finds the emulator of Keima's kernels as its driver."""
    if "cuda" not in keima_json("devices")["backends"]:
        pytest.skip("this build has no kernels")
    return {
        "LD_LIBRARY_PATH": str(ROOT / "build/emulator"),
        "KEIMA_FIRST_CONTACT": str(tmp_path_factory.mktemp("emulated")),
    }


@pytest.fixture
def on_emulated_card(emulated_card, kept, monkeypatch):
    for name, value in emulated_card.items():
        monkeypatch.setenv(name, value)


@pytest.mark.usefixtures("on_emulated_card")
def test_auto_finds_the_card_and_plays_on_it_without_loading_libtorch(tmp_path):
    flags = ["--net", new_network(tmp_path)]
    found = candidates(*flags)
    assert [each["name"] for each in found if each["verdict"] == "passed"] == [
        "cuda fp16 fused",
        "cuda fp16 unfused",
    ]
    with GtpProcess(
        [BINARY, "gtp", "--visits=4", *flags, *settings(engine__max_batch=8)]
    ) as engine:
        assert re.fullmatch("[A-E][1-5]|pass", engine.ask("boardsize 5", "genmove b"))
        libraries = Path(f"/proc/{engine.process.pid}/maps").read_text()
    assert "emulator/libcuda" in libraries
    assert "libkeima_torch" not in libraries


@pytest.mark.usefixtures("on_emulated_card")
def test_python_makes_first_contact_through_the_program(tmp_path, monkeypatch):
    if not any((ROOT / "build/python/keima").glob("_core.*.so")):
        pytest.skip("the Python package is not built")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "build/python"))
    script = """
import logging, sys, keima
logging.basicConfig(level=logging.INFO)
network = keima.Network.load(sys.argv[1])
for device in ["cuda", "cpu"]:
    engine = keima.Engine(network, settings={"engine.device": device}, seed=1)
    print(engine.search(keima.Position(5), visits=1).winrate)
"""
    command = [sys.executable, "-c", script, new_network(tmp_path, channels=16)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "2 of 2, cuda fp16 unfused: passed" in done.stderr
    assert "cuda:0 runs cuda fp16" in done.stderr
    on_card, on_cpu = map(float, done.stdout.split())
    assert on_card == pytest.approx(on_cpu, abs=0.005)


@pytest.mark.usefixtures("on_emulated_card")
def test_a_network_that_no_candidate_can_run_goes_to_the_cpu_unless_a_card_is_asked_for(tmp_path):
    if keima_json("devices")["cuda"]:
        pytest.skip("this LibTorch would try to use the emulator")
    flags = ["--net", write_network(tmp_path, 17), "--visits=2", "--size=5"]
    done = keima("gtp", *flags, stdin="genmove b")
    assert (
        "using the CPU, as the GPU is unusable: cuda fp16 fused (and 1 like it): unsuit"
        in done.stderr
    )
    assert done.stdout.startswith("= ")
    named = keima("gtp", *flags, "--backend=cuda", stdin="genmove b", status=1).stderr
    assert "goes to LibTorch" in named
    assert "this LibTorch has no CUDA" in named
    out = ["--games=1", "--out", tmp_path / "games", "--device=cuda"]
    assert "cuda:0 cannot run this network" in keima("selfplay", *flags, *out, status=1).stderr


def test_a_run_of_an_earlier_release_leaves_its_stored_defaults_to_first_contact(run):
    config = run / "config.toml"
    automatic = 'max_batch = 0\ncuda_graphs = "auto"\n'
    assert automatic in config.read_text()
    for stored, wanted in [(256, automatic), (64, 'max_batch = 64\ncuda_graphs = "false"\n')]:
        earlier = f"max_batch = {stored}\ncuda_graphs = false\n"
        config.write_text(config.read_text().replace(automatic, earlier))
        keima("train", "--run", run, "--generations=1", "--device=cpu", "--threads=1")
        assert wanted in config.read_text()
