"""A machine that has an NVIDIA driver, and no GPU that Keima can use."""

import pytest
from program import ROOT, TINY, keima

AUTOMATIC = [flag for flag in TINY if flag != "--device=cpu"]


@pytest.fixture(autouse=True)
def unusable_gpu(monkeypatch):
    monkeypatch.setenv("LD_PRELOAD", str(ROOT / "build/libdriver_stand_in.so"))
    # On a machine with working GPUs, this names one that does not exist.
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "999")


@pytest.mark.parametrize(
    "command",
    [
        ["train", "--generations=0", *AUTOMATIC, "--run"],
        ["learn", "--generations=0", *AUTOMATIC, "--run"],
        ["selfplay", "--games=1", "--size=5", "--out"],
    ],
    ids=lambda command: command[0],
)
def test_a_job_stops_before_it_writes_unless_it_is_given_the_cpu(tmp_path, command):
    error = keima(*command, tmp_path / "folder", status=1).stderr
    assert "the GPU is unusable: " in error
    assert "--device cpu" in error
    assert list(tmp_path.iterdir()) == []
    assert "unusable" not in keima(*command, tmp_path / "folder", "--device=cpu").stderr


@pytest.mark.parametrize("visible", ["", "-1", "NoDevFiles"])
def test_a_job_that_is_given_no_gpu_uses_the_cpu(tmp_path, monkeypatch, visible):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert "unusable" not in keima("selfplay", "--games=1", "--size=5", "--out", tmp_path).stderr


def test_a_worker_does_not_wait_for_its_learner_to_say_so(tmp_path):
    assert "the GPU is unusable: " in keima("selfplay", "--run", tmp_path, status=1).stderr


def test_play_goes_on_with_a_warning():
    done = keima("gtp", "--visits=1", stdin="genmove b")
    assert done.stdout.startswith("= ")
    assert "using the CPU, as the GPU is unusable" in done.stderr
