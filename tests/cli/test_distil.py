"""Learning from a teacher, and the architectures that a student can have."""

import json
import shutil
import signal

import numpy
import pytest
from program import (
    ROOT,
    TINY,
    TRAINED_ON_9X9,
    keima,
    keima_json,
    metrics,
    settings,
    snapshot,
    wait_for,
)
from records import GAME_WITH_BLUNDER, MOVES, record_of
from safetensors.numpy import load_file

KATAGO_TEACHER = ROOT / "tests/fixtures/katago/15.bin.gz"
SMALL = [
    "--size=7",
    "--threads=1",
    "--device=cpu",
    *settings(net__blocks=1, net__channels=16, train__batch_size=32, rating__share=0),
    *settings(train__generation_rows=200, train__reuse=2),
]
ON_ONE_BOARD = [*SMALL, *settings(distil__main_share=1)]


def info(network):
    return keima_json("net", "info", network)


def distil(run, *flags, teacher=TRAINED_ON_9X9, **options):
    return keima("learn", "--run", run, "--teacher", teacher, *ON_ONE_BOARD, *flags, **options)


@pytest.fixture
def records(tmp_path):
    folder = tmp_path / "records"
    folder.mkdir()
    (folder / "whole.sgf").write_text(GAME_WITH_BLUNDER)
    (folder / "short.sgf").write_bytes(record_of(MOVES.split()[1:11]).serialise())
    return folder


def test_a_student_comes_to_judge_a_game_as_its_teacher_does(tmp_path):
    flags = ["--size=9", *settings(train__generation_rows=2000, train__reuse=4)]
    distil(tmp_path / "run", "--generations=3", "--seed=1", *flags)
    files = []
    for length in range(4, len(MOVES.split())):
        files.append(tmp_path / f"{length}.sgf")
        files[-1].write_bytes(record_of(MOVES.split()[:length]).serialise())

    def outputs(network, key):
        lines = keima("net", "eval", *files, "--net", network, "--json").stdout.splitlines()
        return numpy.array([x or 0 for line in lines for x in json.loads(line)[key]])

    for key in ("policy", "ownership"):
        taught = outputs(TRAINED_ON_9X9, key)
        first, last = (
            numpy.corrcoef(outputs(tmp_path / f"run/nets/00000{number}.safetensors", key), taught)
            for number in (0, 3)
        )
        assert first[0, 1] < 0.3 < 0.5 < last[0, 1], key


def test_a_run_resumes_from_anywhere_with_its_teacher_and_its_labels(tmp_path):
    shutil.copy(KATAGO_TEACHER, tmp_path / "teacher.bin.gz")
    distil("run", "--generations=1", teacher="teacher.bin.gz", cwd=tmp_path)
    run = tmp_path / "run"
    games = keima_json("games", run)["games"]
    keima("learn", "--run", run, "--generations=1", "--threads=1", "--device=cpu")
    first, second = metrics(run)
    assert second["window_rows"] >= first["window_rows"] + 200
    assert second["games"] >= games

    student = info(run)
    assert (student["architecture"], student["encoder"]) == ("nested", "keima-3")
    assert student["capabilities"]["teachers"] == [info(KATAGO_TEACHER)["name"]]
    assert student["capabilities"]["selfplay"] is None
    assert not student["capabilities"]["knows_endings"]


def test_given_games_are_labelled_once_and_trained_on_again(tmp_path, records):
    run = tmp_path / "run"
    log = distil(run, "--games", records, "--generations=2").stderr
    assert ("2 of 2 games left" in log, "learn 2 games by heart" in log) == (True, True)
    assert "0 of 2 games left" in distil(run, "--games", records, "--generations=1").stderr
    assert [line["window_rows"] for line in metrics(run)] == [25 + 11] * 3
    assert keima_json("games", run) == {"games": 2, "positions": 34, "damaged": 0, "duplicates": 0}

    other = distil(run, "--games", records, "--generations=1", teacher=KATAGO_TEACHER)
    assert "2 of 2 games left" in other.stderr
    assert len(info(run)["capabilities"]["teachers"]) == 2


def test_a_student_learns_a_head_only_if_its_teacher_has_it(tmp_path):
    teacher = tmp_path / "teacher"
    keima("train", "--run", teacher, "--generations=1", *TINY, *settings(net__reply_head="true"))
    for name, network in {"with": teacher, "without": TRAINED_ON_9X9}.items():
        distil(tmp_path / name, "--generations=1", "--set=net.reply_head=true", teacher=network)
    assert metrics(tmp_path / "with")[0]["reply_loss"] > 1
    assert not metrics(tmp_path / "without")[0].get("reply_loss")


def test_a_separate_worker_labels_for_a_run(tmp_path, background):
    distil(tmp_path, "--generations=1")
    before = keima_json("games", tmp_path)["games"]
    flags = ["--run", tmp_path, "--device=cpu", "--threads=1"]
    assert keima_json("selfplay", *flags, "--games=5")["games"] == 5
    assert keima_json("games", tmp_path)["games"] == before + 5

    worker = background("selfplay", *flags, "--json")
    wait_for(lambda: len(list((tmp_path / "games").iterdir())) == 3, worker)
    worker.send_signal(signal.SIGINT)
    done = json.loads(worker.communicate()[0])
    assert done["positions"] == done["evals"] > 0, "a stop loses no label"


def test_labels_are_made_and_learnt_on_a_stand_in_gpu(tmp_path):
    distil(tmp_path, "--generations=2", "--device=test:0", *settings(distil__batch_size=8))
    assert info(tmp_path)["generation"] == 2


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labels")
    flags = ["--size=7", "--device=cpu", "--seed=1", *settings(distil__main_share=0.9)]
    keima("selfplay", "--teacher", TRAINED_ON_9X9, "--out", folder, "--games=60", *flags)
    return folder


@pytest.mark.parametrize("architecture", ["residual", "nested", "hybrid", "transformer"])
def test_each_architecture_learns_from_stored_labels_and_plays(tmp_path, labels, architecture):
    flags = [*SMALL, *settings(net__architecture=architecture, net__blocks=3), "--generations=3"]
    log = keima("learn", "--run", tmp_path, "--games", labels, "--seed=1", *flags).stderr
    assert ("LibTorch trains" in log) == (architecture in ("hybrid", "transformer"))
    assert info(tmp_path)["architecture"] == architecture
    first, _, last = metrics(tmp_path)
    assert last["policy_loss"] < first["policy_loss"]
    assert keima("gtp", "--net", tmp_path, "--visits=4", stdin="genmove b\n").stdout[0] == "="


def test_only_the_convolutional_architectures_grow(tmp_path, labels):
    for architecture, status in {"nested": 0, "transformer": 2}.items():
        small = tmp_path / f"{architecture}.safetensors"
        keima("net", "new", "--architecture", architecture, "--channels=8", "--out", small)
        flags = [*SMALL, "--from", small, "--generations=1", *settings(net__blocks=3)]
        done = keima(
            "learn", "--run", tmp_path / architecture, "--games", labels, *flags, status=status
        )
    assert "its design cannot grow" in done.stderr
    grown = info(tmp_path / "nested")
    assert (grown["architecture"], grown["blocks"], grown["channels"]) == ("nested", 3, 16)
    other = ["--run", tmp_path / "nested", "--games", labels, "--set=net.architecture=hybrid"]
    assert "the network's is nested" in keima("learn", *other, "--device=cpu", status=2).stderr


def test_growing_does_not_put_off_the_next_checkpoint(tmp_path, labels):
    flags = ["--run", tmp_path, "--games", labels, "--generations=1", "--device=cpu", "--threads=1"]
    keima("learn", *flags, *(flag for flag in SMALL if flag not in flags))
    assert "grows" in keima("learn", *flags, "--set=net.blocks=2").stderr
    first, second = (generation["samples"] for generation in metrics(tmp_path))
    assert second == 2 * first


def test_mistakes_are_refused_before_a_folder_is_made(tmp_path):
    run = tmp_path / "run"
    assert "absent.bin.gz" in distil(run, teacher=tmp_path / "absent.bin.gz", status=1).stderr
    assert "no game records" in distil(run, "--games", tmp_path, status=1).stderr
    assert "has no effect" in distil(run, "--set=selfplay.visits=8", status=2).stderr
    assert "has no effect" in distil(run, "--rules=japanese", status=2).stderr
    assert not run.exists()


def test_self_play_does_not_take_over_a_students_run_but_can_start_from_it(tmp_path):
    distil(tmp_path / "run", "--generations=1")
    assert "--from" in keima("train", "--run", tmp_path / "run", status=2).stderr
    flags = [flag for flag in TINY if "net." not in flag]
    flags += settings(train__stage_rows="inf")
    keima(
        "train", "--run", tmp_path / "next", "--from", tmp_path / "run", "--generations=1", *flags
    )
    capabilities = info(tmp_path / "next")["capabilities"]
    assert (capabilities["selfplay"]["size"], len(capabilities["teachers"])) == (5, 1)
    assert capabilities["selfplay"]["other_sizes"] == [19]


@pytest.mark.parametrize("command", ["learn", "learn --rollback=1", "selfplay --games=1"])
def test_a_teacher_does_not_take_over_a_run_of_self_play(run, command):
    before = snapshot(run)
    assert "--from" in keima(*command.split(), "--run", run, "--teacher=zero", status=2).stderr
    assert snapshot(run) == before


def test_a_run_on_a_fixed_set_takes_a_teacher_only_if_it_began_on_labels(tmp_path, labels, records):
    for name, games in [("games", records), ("labels", labels)]:
        keima("learn", "--run", tmp_path / name, "--games", games, *SMALL, "--generations=1")
    assert "--from" in distil(tmp_path / "games", status=2).stderr
    distil(tmp_path / "labels", "--generations=1")
    assert len(metrics(tmp_path / "labels")) == 2


def test_a_teachers_name_is_treated_as_any_networks(tmp_path):
    assert "b10c128" in distil("run", teacher="b10c182", cwd=tmp_path, status=1).stderr
    shutil.copy(TRAINED_ON_9X9, tmp_path / "zero")
    assert "using ./zero" in distil("run", "--generations=1", teacher="zero", cwd=tmp_path).stderr


def test_a_run_goes_on_with_its_labels_once_its_teacher_is_gone(tmp_path):
    teacher, run = shutil.copy(TRAINED_ON_9X9, tmp_path), tmp_path / "run"
    distil(run, "--generations=1", teacher=teacher)
    (tmp_path / TRAINED_ON_9X9.name).unlink()
    flags = ["--run", run, "--games", run, "--generations=1", "--device=cpu"]
    assert TRAINED_ON_9X9.name in keima("learn", *flags, status=1).stderr
    keima("learn", *flags, "--set=distil.teacher=")
    assert info(run)["trained_on"].startswith("the labels of")


def test_a_run_named_after_its_teacher_does_not_teach_itself(tmp_path):
    for _ in range(2):
        distil("zero", "--generations=1", teacher="zero", cwd=tmp_path)
    assert len(info(tmp_path / "zero/latest.safetensors")["capabilities"]["teachers"]) == 1


def test_a_worker_refuses_settings_that_its_run_has_no_use_for(tmp_path, run):
    distil(tmp_path / "student", "--generations=1")
    for folder, flag in [(tmp_path / "student", "--visits=8"), (run, "--set=distil.batch_size=1")]:
        refusal = keima("selfplay", "--run", folder, "--games=1", "--device=cpu", flag, status=2)
        assert "has no effect" in refusal.stderr


def test_only_labels_alone_count_as_teaching(tmp_path, labels, records):
    flags = [*SMALL, "--generations=1", "--games", labels]
    keima("learn", "--run", tmp_path / "pure", *flags)
    keima("learn", "--run", tmp_path / "mixed", *flags, "--games", records)
    assert info(tmp_path / "pure")["trained_on"].startswith("the labels of")
    assert info(tmp_path / "mixed")["trained_on"] == "a fixed set of games"


def test_a_parent_gains_the_inputs_for_the_rules_and_is_trained_gently_at_first(tmp_path):
    flags = [flag for flag in ON_ONE_BOARD if "net." not in flag]
    flags += settings(train__warmup_steps=0, train__decay_share=0)
    teacher = ["--teacher", TRAINED_ON_9X9]
    keima("learn", "--run", tmp_path, *teacher, "--from=zero", "--generations=1", *flags)
    student = info(tmp_path)
    assert (student["encoder"], student["blocks"], student["channels"]) == ("keima-3", 6, 48)
    assert metrics(tmp_path)[0]["learning_rate"] == pytest.approx(0.0004)


@pytest.mark.parametrize(("start", "rate"), [(["--from=zero"], 0.0004), ([], 0.004)])
def test_a_few_stored_labels_are_gentle_on_a_parent_too(tmp_path, labels, start, rate):
    flags = ["--games", labels, "--generations=1", "--size=7", "--device=cpu", "--threads=1"]
    flags += settings(train__warmup_steps=0, train__decay_share=0, train__generation_rows=100)
    keima("learn", "--run", tmp_path, *start, *flags, "--set=rating.share=0")
    assert metrics(tmp_path)[0]["learning_rate"] == pytest.approx(rate)


@pytest.mark.parametrize("growth", [[], ["--set=net.blocks=11"]])
def test_a_few_steps_leave_a_parents_running_statistics_nearly_as_they_were(tmp_path, growth):
    flags = [flag for flag in ON_ONE_BOARD if "net." not in flag]
    flags += ["--teacher", TRAINED_ON_9X9, "--from=default", "--set=train.reuse=0.5"]
    keima("learn", "--run", tmp_path, "--generations=1", "--seed=1", *flags, *growth)
    parent = load_file(ROOT / "weights/default.safetensors")
    student = load_file(tmp_path / "latest.safetensors")
    assert (len(student) > len(parent)) == bool(growth)
    changes = [student[name] / parent[name] - 1 for name in parent if name.endswith(".variance")]
    assert 0 < numpy.abs(numpy.concatenate(changes)).mean() < 0.01
