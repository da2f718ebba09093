"""What users stored with any release must keep opening."""

import shutil

from program import ROOT, keima, keima_json, metrics
from safetensors.numpy import load_file


def test_a_run_of_format_1_opens_whole_and_resumes(tmp_path):
    run = shutil.copytree(ROOT / "tests/fixtures/run-1", tmp_path / "run")
    assert keima_json("games", run) == {"games": 3, "positions": 86, "damaged": 0, "duplicates": 0}
    info = keima_json("net", "info", run / "latest.safetensors")
    assert (info["parameters"], info["generation"], info["steps"]) == (5277, 1, 108)

    assert "warning" not in keima("train", "--run", run, "--generations=1", "--device=cpu").stderr
    assert [line["generation"] for line in metrics(run)] == [1, 2]
    assert metrics(run)[1]["window_rows"] > 86
    steps = load_file(run / "checkpoint.safetensors")["learner/muon/steps"].sum()
    assert steps == metrics(run)[1]["samples"] / 16


def test_the_rating_games_of_a_run_of_format_1_are_not_played_again(tmp_path):
    run = shutil.copytree(ROOT / "tests/fixtures/run-1", tmp_path / "run")
    report = keima_json("rate", run, "--games=2", "--visits=16")
    assert (report["played"], report["games"], report["pairs"][0]["a"]) == (0, 2, "gen1")


def test_a_match_of_format_1_resumes(tmp_path):
    folder = shutil.copytree(ROOT / "tests/fixtures/match-1", tmp_path / "match")
    network = ROOT / "tests/fixtures/run-1/latest.safetensors"
    players = [f"--player=net={network}", "--with=net:exploration=2", "--player=a b=rollout"]
    report = keima_json("match", *players, "--size=5", "--games=4", "--out", folder)
    assert (report["played"], report["games"]) == (2, 4)
