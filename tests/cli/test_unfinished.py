"""Games, rows and steps that one job leaves to the next."""

import os
import shutil
import signal

import pytest
from program import ROOT, TINY, keima, keima_json, metrics, settings, snapshot, wait_for
from safetensors import safe_open

from lib.stored_games import fault_in, finished_games, unfinished_games

NO_SMALL_BOARDS = settings(selfplay__size_schedule="")
ONE_THREAD = ["--threads=1", "--device=cpu"]
OFTEN = settings(selfplay__save_seconds=0.02)


def all_games(folder):
    return finished_games(folder) + unfinished_games(folder)


def checkpoint_note(run, key):
    with safe_open(run / "checkpoint.safetensors", "np") as file:
        return float(file.metadata()[key])


def freeze_during_a_saved_game(workers, run):
    """Tiny games can all finish between two saves, and a kill then leaves none to take up."""

    def try_to_freeze():
        for worker in workers:
            worker.send_signal(signal.SIGSTOP)
            os.waitid(os.P_PID, worker.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        if unfinished_games(run):
            return True
        for worker in workers:
            worker.send_signal(signal.SIGCONT)
        return False

    wait_for(try_to_freeze, workers[0])


def test_the_next_job_finishes_the_games_and_one_seed_begins_none_again(tmp_path):
    # No game can finish in so few steps, so each job starts with the same totals.
    slow = [*TINY, "--size=19", "--seed=1", *settings(selfplay__visits=100), *NO_SMALL_BOARDS]
    slow.remove("--size=5")
    earlier = []
    while len(earlier) < 4:
        done = keima("train", "--run", tmp_path, "--minutes=0.003", *slow)
        assert fault_in(earlier, all_games(tmp_path)) is None
        earlier = all_games(tmp_path)
    assert "the unfinished ones too" in done.stderr
    quick = settings(selfplay__visits=2, selfplay__max_moves_per_point=0.5)
    flags = [*quick, *settings(train__generation_rows=1500), "--seed=1", *ONE_THREAD]
    done = keima("train", "--run", tmp_path, "--generations=1", *flags)
    assert "Going on with 4 unfinished games" in done.stderr
    assert fault_in(earlier, finished_games(tmp_path)) is None
    assert fault_in([], all_games(tmp_path)) is None


def test_each_unfinished_game_goes_on_in_exactly_one_of_several_workers(run, background):
    earlier = all_games(run)
    for stop in [signal.SIGKILL, signal.SIGTERM, signal.SIGKILL]:
        workers = [background("selfplay", "--run", run, *ONE_THREAD, *OFTEN) for _ in range(3)]
        for worker in workers:
            assert "Playing" in worker.stderr.readline()
        goal = keima_json("games", run)["games"] + 40
        wait_for(lambda goal=goal: keima_json("games", run)["games"] > goal, workers[0])
        freeze_during_a_saved_game(workers, run)
        for worker in workers:
            worker.send_signal(stop)
            worker.send_signal(signal.SIGCONT)
        assert not any("warning" in worker.communicate()[1] for worker in workers)
        assert unfinished_games(run)
        assert fault_in(earlier, all_games(run)) is None
        earlier = all_games(run)

    # One worker takes up the games of all three, as it finds room for them.
    worker = background("selfplay", "--run", run, *ONE_THREAD, *OFTEN)
    wait_for(lambda: fault_in(earlier, finished_games(run)) is None, worker)
    # A file whose games had all finished has its turn too.
    wait_for(lambda: len(list((run / "unfinished").glob("*.unfinished"))) <= 1, worker)
    worker.terminate()
    assert worker.wait() == 0
    assert len(list((run / "unfinished").iterdir())) <= 2


def test_a_folder_of_games_goes_on_only_under_the_same_settings(tmp_path, background):
    (tmp_path / "mine.unfinished").write_text("a user's file")
    flags = ["--out", tmp_path, "--size=5", "--visits=8", "--seed=1", *ONE_THREAD]
    worker = background("selfplay", *flags, "--games=1000000")
    wait_for(lambda: list(tmp_path.glob("*.games")), worker)
    worker.terminate()
    assert "unfinished games for the next start" in worker.communicate()[1]
    users = (tmp_path / "mine.unfinished").rename(tmp_path / "mine.txt")
    saved = unfinished_games(tmp_path)

    keima("selfplay", "--out", tmp_path, "--size=4", "--games=2", *ONE_THREAD)
    assert unfinished_games(tmp_path) == saved
    users.rename(tmp_path / "mine.unfinished")
    played = keima_json("selfplay", *flags, f"--games={len(saved) + 5}")
    assert played["games"] == len(saved) + 5
    assert fault_in(saved, finished_games(tmp_path)) is None
    assert keima_json("games", tmp_path)["duplicates"] == 0
    left = [path for path in tmp_path.iterdir() if path.suffix != ".games"]
    assert [path.read_text() for path in left] == ["a user's file"]


def test_damage_costs_only_the_game_that_it_is_in(run):
    (path,) = run.glob("unfinished/*.unfinished")
    saved = len(unfinished_games(run))
    data = path.read_bytes()
    path.write_bytes(data[:40] + b"scratch" + data[47:])
    done = keima("train", "--run", run, "--generations=1", *ONE_THREAD)
    assert f"{path.name} is damaged at byte 0" in done.stderr
    assert f"Going on with {saved - 1} unfinished" in done.stderr


def test_unfinished_games_of_format_1_go_on(tmp_path):
    """Two games are in progress, one was stored, and a kill kept one from its shard."""
    run = shutil.copytree(ROOT / "tests/fixtures/run-1", tmp_path / "run")
    shutil.copytree(ROOT / "tests/fixtures/unfinished-1", run / "unfinished")
    saved = unfinished_games(run)
    done = keima("selfplay", "--run", run, "--games=2", *ONE_THREAD)
    assert "Going on with 2 unfinished games" in done.stderr
    assert (len(saved), keima_json("games", run)["games"]) == (3, 3 + 3)
    assert fault_in(saved, finished_games(run)) is None
    assert not snapshot(run / "unfinished")


def test_steps_that_a_stop_cuts_off_are_taken_by_the_next_job(tmp_path):
    flags = [*TINY, *settings(train__reuse=1000, rating__share=0)]
    while not metrics(tmp_path):
        keima("train", "--run", tmp_path, "--minutes=0.002", *flags)
    first = keima_json("net", "info", tmp_path)
    owed = checkpoint_note(tmp_path, "leg_samples_owed")
    assert owed > 0
    assert first["samples"] + owed == pytest.approx(1000 * min(first["rows"], 200), abs=32)
    keima("train", "--run", tmp_path, "--generations=1", *settings(train__reuse=0.01), *ONE_THREAD)
    assert metrics(tmp_path)[-1]["samples"] == pytest.approx(first["samples"] + owed, abs=32)
    assert checkpoint_note(tmp_path, "leg_samples_owed") == 0


def test_a_few_rows_wait_for_more_and_make_no_generation(run):
    before = keima_json("net", "info", run)
    large = settings(train__generation_rows=1_000_000)
    keima("train", "--run", run, "--minutes=0.004", *large, *ONE_THREAD)
    assert keima_json("net", "info", run) == before
    waited = checkpoint_note(run, "leg_later_seconds")
    small = settings(train__generation_rows=100)
    keima("train", "--run", run, "--generations=1", *small, *ONE_THREAD)
    assert keima_json("net", "info", run)["games"] == keima_json("games", run)["games"]
    assert metrics(run)[-1]["seconds"] > before["seconds"] + waited > before["seconds"]


@pytest.mark.parametrize(("batch", "games"), [(0, 6), (16, 32)])
def test_a_cpu_plays_few_large_games_at_once_unless_asked(run, background, batch, games):
    shutil.rmtree(run / "unfinished")
    plain = settings(selfplay__opening_share=0, selfplay__handicap_share=0)
    keima("learn", "--run", run, "--generations=0", *settings(selfplay__batch_size=batch))
    keima("learn", "--run", run, "--size=19", "--generations=0", *plain, *NO_SMALL_BOARDS)
    worker = background("selfplay", "--run", run, *ONE_THREAD, *OFTEN)
    wait_for(lambda: len(unfinished_games(run)) >= games, worker)
    worker.terminate()
    assert worker.wait() == 0
    assert len(unfinished_games(run)) <= games
