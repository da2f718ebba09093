"""What users stored with any release must keep opening."""

import json
import shutil

import numpy
import pytest
from program import ROOT, keima, keima_json, metrics, settings, snapshot
from safetensors.numpy import load_file

FIXTURES = ROOT / "tests/fixtures"
# What `net eval --precision fp32` of 0.15.0 printed, rounded to five places.
OUTPUTS = list(map(json.loads, (FIXTURES / "outputs-0.15.jsonl").read_text().splitlines()))


def test_a_run_of_format_1_opens_whole_and_resumes(tmp_path):
    run = shutil.copytree(FIXTURES / "run-1", tmp_path / "run")
    assert keima_json("games", run) == {"games": 3, "positions": 86, "damaged": 0, "duplicates": 0}
    info = keima_json("net", "info", run / "latest.safetensors")
    assert (info["parameters"], info["generation"], info["steps"]) == (5277, 1, 108)

    assert "warning" not in keima("train", "--run", run, "--generations=1", "--device=cpu").stderr
    assert [line["generation"] for line in metrics(run)] == [1, 2]
    assert metrics(run)[1]["window_rows"] > 86
    steps = load_file(run / "checkpoint.safetensors")["learner/muon/steps"].sum()
    assert steps == metrics(run)[1]["samples"] / 16


def test_the_rating_games_of_a_run_of_format_1_are_not_played_again(tmp_path):
    run = shutil.copytree(FIXTURES / "run-1", tmp_path / "run")
    report = keima_json("rate", run, "--games=2", "--visits=16")
    assert (report["played"], report["games"], report["pairs"][0]["a"]) == (0, 2, "gen1")


def test_a_match_of_format_1_resumes(tmp_path):
    folder = shutil.copytree(FIXTURES / "match-1", tmp_path / "match")
    network = FIXTURES / "run-1/latest.safetensors"
    players = [f"--player=net={network}", "--with=net:exploration=2", "--player=a b=rollout"]
    report = keima_json("match", *players, "--size=5", "--games=4", "--out", folder)
    assert (report["played"], report["games"]) == (2, 4)


def test_a_job_that_0_15_left_unfinished_goes_on_through_the_same_stages(tmp_path):
    # It was stopped after two of four generations, in stage 2. Stage 3 starts at 300 rows.
    run = shutil.copytree(FIXTURES / "run-0.15", tmp_path / "run")
    kept = snapshot(run / "nets") | snapshot(run / "games") | snapshot(run / "ratings")
    # A job starts by writing the newest generation again, which converts its metadata.
    newest = run / "nets/000002.safetensors"
    del kept[newest]
    old_info = keima_json("net", "info", newest)
    old_tensors = load_file(newest)
    old_metrics = metrics(run)
    done = keima("train", "--run", run, "--threads=1", *settings(train__decay_share=0))
    assert "warning" not in done.stderr
    assert "at generation 2, for 2 more" in done.stderr
    assert "stage 2, with 4 visits" in done.stderr
    assert kept.items() <= snapshot(run).items()
    assert keima_json("net", "info", newest) == old_info
    numpy.testing.assert_equal(load_file(newest), old_tensors)

    assert metrics(run)[:2] == old_metrics
    third, fourth = metrics(run)[2:]
    assert third["learning_rate"] == pytest.approx(0.008 * 0.5)
    assert fourth["learning_rate"] == pytest.approx(0.008 * 0.35)
    assert third["window_rows"] >= old_metrics[1]["window_rows"] + 2 * 60
    assert fourth["window_rows"] >= third["window_rows"] + 4 * 60
    assert fourth["games"] == keima_json("games", run)["games"]
    # The optimiser has counted every step since the run began, so it was restored.
    steps = load_file(run / "checkpoint.safetensors")["learner/muon/steps"].sum()
    assert steps == fourth["samples"] / 16


def test_the_rating_games_of_0_15_are_not_played_again(tmp_path):
    run = shutil.copytree(FIXTURES / "run-0.15", tmp_path / "run")
    report = keima_json("rate", run, "--games=2", "--visits=8")
    assert (report["played"], report["games"]) == (0, 6)


def test_a_match_of_0_15_resumes_and_keeps_its_games(tmp_path):
    folder = shutil.copytree(FIXTURES / "match-0.15", tmp_path / "match")
    kept = snapshot(folder)
    players = [f"--player=new={FIXTURES / 'run-0.15'}", "--player=random", "--player=rollout"]
    flags = [*players, "--visits=20", "--with=rollout:visits=10", "--size=5", "--out", folder]
    report = keima_json("match", *flags, "--games=4")
    assert (report["played"], report["games"]) == (6, 12)
    assert kept.items() <= snapshot(folder).items()


@pytest.mark.parametrize("released", OUTPUTS, ids=lambda released: released["network"])
def test_a_network_gives_the_outputs_that_it_gave_in_0_15(tmp_path, released):
    record = tmp_path / "position.sgf"
    record.write_text(released["sgf"])
    flags = ["--net", FIXTURES / released["network"], "--device=cpu", "--precision=fp32"]
    outputs = keima_json("net", "eval", record, *flags)
    for name in ["winrate", "score", "policy", "ownership"]:
        assert outputs[name] == pytest.approx(released[name], rel=1e-4, abs=5e-5), name


def test_labels_of_format_2_open_whole_and_are_trained_on(tmp_path):
    labels = FIXTURES / "labels-2.games"
    assert keima_json("games", labels) == {
        "games": 2,
        "positions": 39,
        "damaged": 0,
        "duplicates": 0,
    }
    flags = settings(net__blocks=1, net__channels=8, net__reply_head="true", rating__share=0)
    flags += settings(train__generation_rows=10, train__batch_size=8)
    keima("learn", "--run", tmp_path, "--games", labels, "--generations=1", "--device=cpu", *flags)
    assert metrics(tmp_path)[0]["window_rows"] == 40
    assert metrics(tmp_path)[0]["reply_loss"] > 0


def test_games_of_format_3_open_whole_and_their_ownership_is_trained_on(tmp_path):
    games = FIXTURES / "ownership-3.games"
    assert keima_json("games", games) == {
        "games": 2,
        "positions": 54,
        "damaged": 0,
        "duplicates": 0,
    }

    def loss(td_lambda):
        flags = settings(net__blocks=1, net__channels=8, rating__share=0, train__batch_size=8)
        flags += settings(train__generation_rows=10, train__td_lambda=td_lambda)
        flags += settings(train__value_weight=0, train__score_weight=0)
        run = tmp_path / str(td_lambda)
        keima("learn", "--run", run, "--games", games, "--generations=1", "--seed=1", *flags)
        return metrics(run)[0]["ownership_loss"]

    # With 1, only the final board counts.
    assert loss(0) != pytest.approx(loss(1), rel=1e-3)


def test_a_comparison_of_format_1_knows_the_settings_of_its_runs(tmp_path):
    shutil.copy(FIXTURES / "compare-1.json", tmp_path / "compare.json")
    (tmp_path / "runs/usual").mkdir(parents=True)
    done = keima("compare", "--try=usual", "--minutes=1", "--size=7", "--out", tmp_path, status=2)
    assert "were trained with game.size '5', not '7'" in done.stderr


def test_a_run_from_an_earlier_default_network_resumes_with_the_same_command(tmp_path):
    flags = ["--run", tmp_path, "--size=5", "--generations=0", "--device=cpu"]
    keima("train", *flags, "--from=zero")
    assert "goes on as it is" in keima("train", *flags, "--from=default").stderr
    assert keima_json("net", "info", tmp_path)["started_from"] == "e0bedc2e-20"
