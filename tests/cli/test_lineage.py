"""A run's own folder, its line of generations, and what it inherits."""

import re
import shutil
import signal
import tomllib

import numpy
import pytest
from program import ROOT, TINY, keima, keima_json, metrics, settings, snapshot, wait_for
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from lib.stored_games import finished_games, shard_games

ONE_THREAD = ["--threads=1", "--device=cpu"]
ANY_NETWORK = [flag for flag in TINY if not flag.startswith("--set=net.")]
FLAT = settings(train__decay_share=0, train__warmup_steps=0)


def info(network):
    return keima_json("net", "info", network)


def refused(run, *flags, status=1, command="train"):
    before = snapshot(run)
    error = keima(command, "--run", run, *flags, status=status).stderr
    assert snapshot(run) == before
    return error


def generations_of(games):
    return {int(name.split("-")[1]) for game in games for name in game.networks}


@pytest.mark.parametrize(
    "name",
    ["report.html", "metrics.jsonl", "train.log", "latest.safetensors", "nets/000000.safetensors"],
)
def test_a_users_file_in_a_new_runs_way_is_replaced_only_by_force(tmp_path, name):
    (tmp_path / "nets").mkdir()
    shutil.copy(ROOT / "tests/fixtures/4x32.safetensors", tmp_path / name)
    error = refused(tmp_path, *TINY, "--generations=1")
    assert f"{name} exists" in error
    assert "--force" in error
    keima("train", "--run", tmp_path, *TINY, "--generations=1", "--force")
    assert (info(tmp_path)["generation"], info(tmp_path)["channels"]) == (1, 8)
    assert len(metrics(tmp_path)) == 1
    theirs = (ROOT / "tests/fixtures/4x32.safetensors").read_bytes()
    assert (tmp_path / "replaced/0001" / name).read_bytes() == theirs


@pytest.mark.parametrize(
    "parts", [["nets", "games", "metrics.jsonl", "latest.safetensors"], ["checkpoint.safetensors"]]
)
def test_a_part_of_a_run_resumes_even_with_force(run, tmp_path, parts):
    copy = tmp_path / "copy"
    copy.mkdir()
    for name in parts:
        (run / name).rename(copy / name)
    done = keima("train", "--run", copy, *TINY, "--generations=1", "--force")
    assert "has no config.toml" in done.stderr
    assert info(copy)["generation"] == 3
    assert not (copy / "replaced").exists()


def test_a_refusal_names_every_file_and_points_to_from(finished_run, tmp_path):
    names = ["latest.safetensors", "metrics.jsonl", "report.html"]
    for name in names:
        shutil.copy(finished_run / name, tmp_path)
    error = refused(tmp_path, *TINY)
    assert all(str(tmp_path / name) in error for name in names)
    assert f"--from {tmp_path}/latest.safetensors" in error


def test_a_users_report_in_an_existing_run_is_replaced_only_by_force(run):
    (run / "report.html").write_text("mine")
    assert "report.html exists" in refused(run, "--generations=0")
    keima("train", "--run", run, "--generations=0", "--force")
    assert (run / "replaced/0001/report.html").read_text() == "mine"
    assert info(run)["generation"] == 2
    keima("train", "--run", run, "--generations=0")


def test_a_users_other_files_stay(tmp_path):
    for name in [".notes.2024.tmp", "nets/.a.1.tmp", "games/a.sgf", "jobs/0001.toml"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("mine")
    (tmp_path / "config.original.toml").write_text("mine")
    (tmp_path / "shared.toml").write_text("[train]\nreuse = 3\n")
    theirs = snapshot(tmp_path)
    (tmp_path / "config.toml").symlink_to("shared.toml")
    for _ in range(2):
        keima("train", "--run", tmp_path, *TINY, "--generations=1")
    assert theirs.items() <= snapshot(tmp_path).items()
    assert (tmp_path / "config.original.2.toml").read_text() == "[train]\nreuse = 3\n"


@pytest.mark.parametrize("command", ["train", "learn", "selfplay"])
@pytest.mark.parametrize("hangs_up", [True, False])
def test_a_suspended_job_writes_nothing_into_a_new_run(run, background, command, hangs_up):
    limit = [] if command == "selfplay" else ["--minutes=inf"]
    old = background(command, "--run", run, *ONE_THREAD, *limit)
    assert re.match("Resuming|Playing", old.stderr.readline())
    old.send_signal(signal.SIGSTOP)
    shutil.rmtree(run)
    keima("train", "--run", run, *TINY, "--generations=1")
    before = snapshot(run)
    if hangs_up:
        old.send_signal(signal.SIGHUP)
    old.send_signal(signal.SIGCONT)
    assert "error" in old.communicate(timeout=60)[1]
    assert old.returncode == 1
    assert snapshot(run) == before


def test_an_older_checkpoint_is_refused_until_it_is_rolled_back_to(run):
    older = (run / "checkpoint.safetensors").read_bytes()
    steps = info(run)["steps"]
    keima("train", "--run", run, "--generations=2", *ONE_THREAD)
    (run / "checkpoint.safetensors").write_bytes(older)
    assert "is generation 2, but the run has reached generation 4" in refused(run)
    keima("train", "--run", run, "--rollback=2", "--generations=0")
    assert load_file(run / "checkpoint.safetensors")["learner/muon/steps"].sum() == steps


def test_a_latest_network_that_is_newer_than_all_else_is_not_lost(run):
    newest = load_file(run / "latest.safetensors")
    (run / "nets/000002.safetensors").unlink()
    shutil.copy(run / "nets/000001.safetensors", run / "checkpoint.safetensors")
    assert "is generation 1, but the run has reached generation 2" in refused(run)
    (run / "checkpoint.safetensors").unlink()
    keima("train", "--run", run, "--generations=1", *ONE_THREAD)
    assert [line["generation"] for line in metrics(run)] == [1, 2, 3]
    numpy.testing.assert_equal(load_file(run / "nets/000002.safetensors"), newest)


@pytest.mark.parametrize("gate", [0, 2])
def test_an_older_latest_network_is_refused(run, gate):
    flags = settings(train__gate_games=gate, train__gate_score=0)
    keima("train", "--run", run, "--generations=1", *ONE_THREAD, *flags)
    shutil.copy(run / "nets/000002.safetensors", run / "latest.safetensors")
    assert "give --rollback 2" in refused(run)
    (run / "latest.safetensors").unlink()
    keima("train", "--run", run, "--generations=0")
    assert info(run)["generation"] == 3


@pytest.mark.parametrize("name", ["checkpoint.safetensors", "latest.safetensors"])
def test_a_network_from_a_fork_or_another_run_is_refused(run, tmp_path, name):
    fork = shutil.copytree(run, tmp_path / "fork")
    for seed, folder in enumerate([run, fork]):
        keima("train", "--run", folder, "--generations=1", f"--seed={seed}", *ONE_THREAD)
    for source in [fork / name, ROOT / "tests/fixtures/4x32.safetensors"]:
        shutil.copy(source, run / name)
        assert f"{name} is not one of this run's generations" in refused(run)


def test_a_rollback_sets_aside_all_that_came_later(run):
    gate = settings(train__gate_games=2, train__gate_score=0)
    keima("train", "--run", run, "--generations=3", *ONE_THREAD, *gate)
    keima("rate", run, "--games=2", "--every=1")
    assert "there is no" in refused(run, "--rollback=9", status=2)
    assert "must be a generation's number" in refused(run, "--rollback=x", status=2)
    before, games, lines = snapshot(run), finished_games(run), metrics(run)
    assert generations_of(games) == {0, 1, 2, 3, 4}

    keima("train", "--run", run, "--rollback=2", "--generations=0")
    (aside,) = (run / "rolled-back").iterdir()
    assert sorted(int(path.stem) for path in (run / "nets").iterdir()) == [0, 1, 2]
    assert (run / "latest.safetensors").read_bytes() == before[run / "nets/000002.safetensors"]
    assert metrics(run) == lines[:2]
    assert set(finished_games(run)) == {game for game in games if max(generations_of([game])) <= 2}
    assert not list(run.glob("unfinished/*.unfinished"))
    for folder in ["ratings", "gating"]:
        assert not list((run / folder).rglob("*gen[345]-*"))
        assert list((aside / folder).rglob("*gen5-*"))
    assert list((run / "ratings").rglob("*gen2-*"))
    kept = set(snapshot(run).values())
    lost = {path.name for path, contents in before.items() if contents not in kept}
    assert lost <= {"config.toml", "train.log", "report.html", "match.json"}

    keima("train", "--run", run, "--generations=1", *ONE_THREAD)
    assert [line["generation"] for line in metrics(run)] == [1, 2, 3]
    assert metrics(run)[-1]["games"] == keima_json("games", run)["games"]


@pytest.mark.parametrize("force", [[], ["--force"]])
def test_a_repeated_rollback_resumes_its_job(run, background, force):
    command = ["train", "--run", run, "--rollback=1", "--minutes=inf", *ONE_THREAD, *force]
    for _ in range(2):
        wanted = len(metrics(run)) + 1
        job = background(*command)
        wait_for(lambda wanted=wanted: len(metrics(run)) >= wanted, job)
        job.terminate()
        assert job.wait() == 0
    assert "is unfinished, so it resumes" in job.stderr.read()
    assert len(list((run / "rolled-back").iterdir())) == 1

    keima("train", "--run", run, "--generations=0")
    assert "--force to go back again" in refused(run, "--rollback=1", status=2)
    keima("train", "--run", run, "--rollback=1", "--generations=0", "--force")
    assert info(run)["generation"] == 1


def test_the_same_command_resumes_when_the_parent_is_gone(run, finished_run, tmp_path):
    command = ["train", "--run", tmp_path / "child", "--from", run, *TINY, "--generations=1"]
    keima(*command)
    shutil.rmtree(run)
    assert "no longer needs it" in keima(*command).stderr
    assert info(tmp_path / "child")["generation"] == 2
    for other in [finished_run, tmp_path / "new"]:
        assert "cannot read" in refused(other, "--from", run)


def test_defaults_that_an_older_release_stored_become_todays(tmp_path):
    run = shutil.copytree(ROOT / "tests/fixtures/run-1", tmp_path / "run")
    config = run / "config.toml"
    text = config.read_text().replace("batch_size = 1\n", "batch_size = 16\n")
    config.write_text(text + "\n[rating]\nvisits = 8\n")

    def stored_after(*flags):
        keima("train", "--run", run, "--generations=0", *flags)
        stored = tomllib.loads(config.read_text())
        return stored["selfplay"]["batch_size"], stored["rating"]["visits"]

    assert stored_after() == (0, 0)
    chosen = settings(selfplay__batch_size=16, rating__visits=8)
    assert stored_after(*chosen) == stored_after() == (16, 8)


@pytest.mark.parametrize(("share", "words"), [(0.05, "not rated yet, "), (0, "")])
def test_progress_counts_what_is_new_until_there_is_a_rating(background, tmp_path, share, words):
    flags = settings(rating__share=share, train__generation_rows=1_000_000, selfplay__visits=4)
    job = background("train", "--run", tmp_path, "--from=default", *ANY_NETWORK, *flags)
    line = next(line for line in job.stderr if " left, gen " in line).rstrip()
    intake = r"[1-9]\d{0,3} new games?, [1-9]\S*/\S+M rows"
    assert re.fullmatch(rf"\d+:\d\d left, gen 0, {words}{intake}, \S+ evals/s", line)
    assert len(line) < 80


def test_a_job_that_ends_unrated_says_how_to_rate_it(tmp_path):
    flags = [*TINY, "--generations=1", *settings(rating__share=0)]
    log = keima("train", "--run", tmp_path, *flags).stderr
    assert re.search(rf"not rated yet\. Rate it with: .* rate {re.escape(str(tmp_path))}\n", log)


@pytest.mark.parametrize(
    ("command", "setting"),
    [
        ("rate {run}", "train.reuse=3"),
        ("rate {run}", "rating.share=0.1"),
        ("rate {run}", "search.exploration=2"),
        ("rate {run}/ratings", "rating.games=4"),
        ("learn --run {run} --games {run}/games", "selfplay.visits=500"),
        ("learn --run {run} --games {run}/games", "train.prune_games=true"),
    ],
)
def test_rate_and_learn_refuse_keys_that_they_do_not_read(run, command, setting):
    words = [word.format(run=run) for word in command.split()]
    error = keima(*words, "--set", setting, status=2).stderr
    assert f"{setting.split('=')[0]} has no effect" in error


def test_other_rules_get_a_run_of_their_own(tmp_path):
    def train(*flags):
        keima("train", *TINY, "--generations=0", *flags, cwd=tmp_path)
        configs = tmp_path.glob("runs/*/config.toml")
        return {
            path.parent.name: tomllib.loads(path.read_text())["game"]["rules"] for path in configs
        }

    runs = {"5x5-atari-go": "atari-go"}
    assert train("--rules=atari-go") == runs
    runs["5x5"] = "cgos"
    assert train() == train("--rules=capture-go") == train("--rules=cgos") == runs
    assert train("--rules=chinese") == runs | {"5x5-chinese": "chinese"}
    for command in ["train", "selfplay"]:
        error = refused(tmp_path / "runs/5x5", "--rules=atari-go", status=2, command=command)
        assert "atari-go is another game" in error


def test_a_run_keeps_every_jobs_seed_and_settings_and_the_users_comments(tmp_path):
    run = shutil.copytree(ROOT / "tests/fixtures/run-1", tmp_path / "run")
    config = run / "config.toml"
    text = config.read_text().replace("reuse = 20\n", "# Why so many?\nreuse = 20 # see 'notes'\n")
    text = "# For the paper\n" + text.replace('"cgos"', '"cgos"#1') + "# The end\n"
    config.write_text(text)
    keima("train", "--run", run, "--generations=0", "--seed=5", *settings(train__reuse=4))
    keima("train", "--run", run, "--generations=0", *settings(train__reuse=6))

    jobs = [tomllib.loads(path.read_text()) for path in sorted((run / "jobs").iterdir())]
    assert [job["train"]["reuse"] for job in jobs] == [20, 4, 6]
    assert [job["keima"]["seed"] for job in jobs[:2]] == [1, 5]
    assert jobs[2]["keima"]["seed"] not in (-1, 1, 5)
    now = config.read_text()
    assert now.startswith("# For the paper\n[keima]\n")
    assert "\n# Why so many?\nreuse = 6  # see 'notes'\n" in now
    assert '"cgos"  #1\n' in now
    assert now.endswith("# The end\n")
    assert now.count("#") == text.count("#")


@pytest.mark.parametrize(("source", "generation"), [("", 2), ("nets/000001.safetensors", 1)])
def test_a_run_starts_with_its_parents_window(finished_run, tmp_path, source, generation):
    parent = info(finished_run / source)
    child = tmp_path / "child"
    flags = [*TINY, *FLAT, "--generations=1"]
    done = keima("train", "--run", child, "--from", finished_run / source, *flags)
    assert "is cut" not in done.stderr
    assert metrics(child)[0]["learning_rate"] == 0.008
    assert metrics(child)[0]["window_rows"] == info(child)["rows"] > parent["rows"]
    inherited = list(shard_games(child / "parent.window"))
    assert len(inherited) == parent["games"]
    assert max(generations_of(inherited)) < generation
    assert info(child)["games"] == parent["games"] + keima_json("games", child)["games"]

    for command in [["--run", child], ["--run", tmp_path / "grandchild", "--from", child]]:
        keima("train", *command, *flags)
        assert metrics(command[1])[-1]["window_rows"] == info(command[1])["rows"]


def test_the_window_of_another_game_is_not_inherited(finished_run, tmp_path):
    flags = ["--from", finished_run, "--rules=atari-go", *TINY, "--generations=0"]
    assert "0% full" in keima("train", "--run", tmp_path, *flags).stderr


def test_a_trained_network_with_no_totals_learns_as_gently_as_with_them(tmp_path):
    built_in = ROOT / "weights/default.safetensors"
    with safe_open(built_in, "np") as file:
        keys = ["format", "format_version", "graph", "encoder", "decoder", "blocks", "channels"]
        notes = {key: file.metadata()[key] for key in keys}
    save_file(load_file(built_in), tmp_path / "bare", notes)
    keima("net", "new", "--blocks=6", "--channels=48", "--out", tmp_path / "random")

    def rate(parent):
        run = tmp_path / f"from-{parent.name}"
        flags = [*ANY_NETWORK, *FLAT, *settings(train__generation_rows=1, rating__share=0)]
        keima("train", "--run", run, "--from", parent, "--generations=1", *flags)
        return metrics(run)[0]["learning_rate"]

    assert rate(tmp_path / "bare") == rate(built_in) == pytest.approx(0.008 / 125)
    assert rate(tmp_path / "random") == 0.008
    error = refused(tmp_path / "from-bare", "--from", tmp_path / "random", status=2)
    assert "did not start from that network" in error


def test_a_reply_head_is_added_on_resume_and_to_a_parent(run, finished_run, tmp_path):
    head = settings(net__reply_head="true")
    assert "needs a reply head" in refused(run, *settings(train__reply_weight=1), status=2)
    for folder, flags in [(run, []), (tmp_path / "child", ["--from", finished_run, *TINY])]:
        keima("train", "--run", folder, "--generations=1", *head, *flags)
        assert metrics(folder)[-1]["reply_loss"] > 0
        assert "reply.out.weight" in load_file(folder / "latest.safetensors")
        assert info(folder)["heads"] == ["policy", "value", "score", "ownership", "reply"]
    second = "nets/000002.safetensors"
    numpy.testing.assert_equal(load_file(run / second), load_file(finished_run / second))
    assert "cannot lose it" in refused(run, *settings(net__reply_head="false"), status=2)


@pytest.mark.parametrize(
    ("command", "setting", "cause"),
    [
        ("train", "net.reply_head=true", "cannot gain that head"),
        ("train", "net.encoder=keima-2", "cannot change its inputs"),
        ("train", "net.grow=true", "cannot grow"),
        ("train", "play.visits=5", "play.visits has no effect"),
        ("selfplay", "net.blocks=5", "net.blocks has no effect"),
    ],
)
def test_a_setting_that_cannot_take_effect_is_refused(tmp_path, command, setting, cause):
    run = shutil.copytree(ROOT / "tests/fixtures/run-1", tmp_path / "run")
    (run / "learner.lock").touch()
    assert cause in refused(run, "--set", setting, status=2, command=command)
