"""The GPU path, on stand-ins that run LibTorch on the CPU and defer all work."""

import json
import re
import shlex
import subprocess

import pytest
from program import ROOT, TINY, keima, keima_json, metrics, settings
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

TWO = "--device=test:0,test:1"


@pytest.mark.parametrize("graphs", ["false", "true"])
def test_the_stand_in_agrees_with_the_reference(graphs):
    flags = ["--seconds=0.1", "--size=5", "--device=test:0", *settings(engine__cuda_graphs=graphs)]
    report = keima_json("bench", "--check", *flags)
    assert (report["device"], report["backend"], report["precision"]) == ("test:0", "torch", "fp32")
    assert report["policy_kl"] < 1e-8
    assert report["value_error"] < 1e-5


@pytest.mark.parametrize("device", ["--device=cpu", TWO])
def test_selfplay_takes_the_flags_that_bench_suggests(tmp_path, device):
    text = keima("bench", "--seconds=0.1", "--size=5", "--threads=2", device).stdout
    flags = shlex.split(re.search(r"^Suggested +(.*) \(", text, re.M)[1])
    assert flags[:2] in (["--threads", "1"], ["--threads", "2"])
    assert ("engine.max_batch" in flags[-1]) == (device == TWO)
    played = keima_json("selfplay", "--out", tmp_path, "--games=2", "--size=5", device, *flags)
    assert played["games"] == 2


def gpu_check(*flags):
    return subprocess.run([ROOT / "scripts/gpu-check", *flags], capture_output=True, text=True)


def test_gpu_check_runs_to_its_end_on_the_cpu():
    done = gpu_check("--device=cpu", "--seconds=4", "--minutes=60")
    assert done.returncode == 0, done.stdout + done.stderr
    for words in [
        "Candidates in bf16",
        "transformer",
        "times that",
        "6 moves",
        "1x8 on 19x19, with",
    ]:
        assert words in done.stdout


def test_gpu_check_stops_at_its_deadline():
    done = gpu_check("--device=cpu", "--minutes=0.0001")
    assert done.returncode == 1
    assert "NOT DONE by the deadline (see --minutes): " in done.stdout


def test_gpu_check_fails_with_no_gpu():
    if keima_json("devices")["gpus"] > 0:
        pytest.skip("this machine has a GPU")
    done = gpu_check()
    assert done.returncode == 1
    assert "no GPU can be used" in done.stdout


def test_matches_and_gtp_run_on_two_devices(tmp_path):
    flags = ["--games=6", "--visits=8", "--size=7", "--out", tmp_path, "--set=engine.max_batch=2"]
    assert (
        keima_json("match", "--player=default", "--player=random", TWO, *flags)["pairs"][0]["wins"]
        == 6
    )
    assert re.fullmatch(
        r"= [C-G][3-7]\n\n", keima("gtp", TWO, "--visits=100", stdin="genmove b").stdout
    )


def test_training_goes_on_beside_selfplay_and_shows_the_load(tmp_path, background):
    process = background(
        "train", "--run", tmp_path, *TINY, TWO, "--threads=2", "--set=engine.cuda_graphs=true"
    )
    while "loss" not in (line := process.stderr.readline()):
        assert line
    process.terminate()
    assert process.wait(timeout=60) == 0
    assert re.search(r"GPU [1-9]\d*% [1-9]\d*%, (learner waits \d+%|learner is behind)", line)
    assert f"with {keima_json('games', tmp_path)['games']} games" in process.stderr.read()
    keima("train", "--run", tmp_path, "--generations=1", TWO, *settings(train__generation_rows=400))
    assert metrics(tmp_path)[-1]["samples"] > 0


def network_with_a_huge_stem(path, factor):
    keima("net", "new", "--blocks=1", "--channels=8", "--out", path)
    with safe_open(path, "np") as file:
        metadata = {key: value for key, value in file.metadata().items() if key != "checksum"}
    tensors = load_file(path)
    tensors["stem.conv.weight"] *= factor
    save_file(tensors, path, metadata)
    return path


def test_a_position_that_overflows_fp16_is_evaluated_again(tmp_path):
    path = network_with_a_huge_stem(tmp_path / "huge.safetensors", 1e8)
    flags = ["--device=test:0", "--precision=fp16", "--net", path]
    query = {"id": "a", "moves": [], "boardXSize": 5, "boardYSize": 5, "maxVisits": 4}
    result = keima("analysis", *flags, stdin=json.dumps(query | {"rules": "chinese"}) + "\n")
    assert json.loads(result.stdout)["moveInfos"]
    assert "evaluated in fp32" in result.stderr


def test_an_output_that_is_not_finite_stops_a_worker_before_it_writes(tmp_path):
    path = network_with_a_huge_stem(tmp_path / "huge.safetensors", 3e38)
    flags = ["--device=test:0", "--precision=fp16", "--net", path, "--games=4", "--size=5"]
    assert "not finite" in keima("selfplay", "--out", tmp_path / "games", *flags, status=1).stderr
    assert list((tmp_path / "games").iterdir()) == []
