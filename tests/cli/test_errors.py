"""A mistake gets one line that names its cause, and harms nothing."""

import shutil
from pathlib import Path

import pytest
from program import BINARY, keima, snapshot

MATCH = ["match", "--player=a=default", "--player=rollout"]


def assert_refused(arguments, status, cause, **options):
    done = keima(*arguments, status=status, **options)
    assert done.stdout == ""
    assert len(done.stderr.splitlines()) == 1
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--minuts", "3"], "no flag '--minuts'; did you mean '--minutes'?"),
        (["--minutes"], "--minutes needs a value"),
        (["--minutes", "--json"], "--minutes needs a value"),
        (["--minutes", "-1"], "--minutes must be a number from 0"),
        (
            ["--size", "26"],
            "--size must be a whole number from 2 to 25, or a rectangle such as 7x5, not '26'",
        ),
        (["--rules", "go\nmoku"], "must be cgos, chinese, chinese-ogs"),
        (["--device", "tpu"], "must be auto, cpu, cuda, cuda:N or a list"),
        (["--device", "cuda:0,cuda:0"], "not 'cuda:0,cuda:0'"),
        (["--set", "selfplay.vists=3"], "did you mean 'selfplay.visits'?"),
        (["--set", "train.reuse"], "KEY=VALUE"),
        (["--set", "train.reuse=1,5"], "not '1,5'"),
        (["--set", "engine.vector_target=mmx"], "this CPU runs"),
        (["--backend", "torch", "--precision", "int16"], "only the native back end has int16"),
        (["stray"], "unexpected argument 'stray'"),
    ],
)
def test_wrong_usage_touches_no_run(run, flags, cause):
    before = snapshot(run)
    assert_refused(["train", "--run", run, *flags], 2, cause)
    assert snapshot(run) == before
    assert_refused(["train", "--run", run / "new", *flags], 2, cause)
    assert not (run / "new").exists()


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([], 2, "no command"),
        (["trian"], 2, "did you mean 'train'?"),
        (["net", "inf"], 2, "did you mean 'net info'?"),
        (["net", "info"], 2, "needs FILE"),
        (["selfplay", "--out", "x"], 2, "needs --out and --games"),
        (["selfplay", "--out", "x", "--games", "0"], 2, "--games must be a whole number from 1"),
        (["selfplay", "--out", "x", "--games", "1", "--net", "absent"], 1, "absent: No such file"),
        (["selfplay", "--run", "x", "--visits", "0"], 2, "--visits must be"),
        (["learn", "--run", "x", "--games", "."], 1, "no game records or SGF games in ."),
        (["gtp", "--net", "."], 1, "Is a directory"),
        (["train", "--config", "absent.toml"], 1, "absent.toml: No such file"),
        (["gtp", "--visits", "inf"], 2, "needs a limit on seconds"),
        (["gtp", "--minutes", "9"], 2, "no flag '--minutes'\n"),
        (["match", "--player=random"], 2, "two players or more"),
        (["match", "--player=random", "--player=random"], 2, "two players are named 'random'"),
        ([*MATCH, "--player=c=absent.bin"], 1, "absent.bin: No such file"),
        ([*MATCH, "--player=c=gtp:no-such-engine"], 1, "c crashed at 'list_commands'"),
        ([*MATCH, "--player=gnugo"], 1, "an engine is gtp:COMMAND"),
        ([*MATCH, "--with=a:vists=3"], 2, "did you mean 'play.visits'?"),
        ([*MATCH, "--with=z:visits=3"], 2, "the name of a player"),
        ([*MATCH, "--with=a:visits=0"], 2, "play.visits must be"),
        ([*MATCH, "--anchor=rollot"], 2, "did you mean 'rollout'?"),
        ([*MATCH, "--sprt=10,0"], 2, "--sprt needs LOW,HIGH"),
        ([*MATCH, "--handicap=5", "--size=8"], 2, "2 to 4 stones"),
        ([*MATCH, "--increment=1"], 2, "needs --clock"),
        ([*MATCH, "--openings=."], 1, "no SGF files"),
        (["rate"], 2, "needs PATH"),
        (["rate", "."], 1, "no run, and no game"),
        (["games", "absent"], 1, "absent: No such file"),
    ],
)
def test_a_mistake_makes_no_file(tmp_path, arguments, status, cause):
    assert_refused(arguments, status, cause, cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_bad_config_names_its_line(run, tmp_path):
    config = tmp_path / "my.toml"
    config.write_text("[train]\nreuse = 2\nbatchsize = 64\n")
    assert_refused(["train", "--run", run, "--config", config], 2, "my.toml:3: unknown key")


def test_a_damaged_network_is_named_and_a_run_with_no_sound_one_is_left_alone(run):
    checkpoint = run / "checkpoint.safetensors"
    for path in run.rglob("*.safetensors"):
        path.write_bytes(path.read_bytes()[:-100])
    before = snapshot(run)
    for command in [["train", "--run", run], ["gtp", "--net", checkpoint]]:
        assert_refused(command, 1, "checkpoint.safetensors: the file is cut short")
    assert snapshot(run) == before


def test_net_new_replaces_no_network(run):
    before = snapshot(run)
    assert_refused(["net", "new", "--out", run / "latest.safetensors"], 1, "exists")
    assert snapshot(run) == before


@pytest.mark.parametrize("command", ["train", "gtp", "bench"])
def test_a_gpu_that_is_not_there(tmp_path, command):
    device = "cuda:99" if Path("/dev/nvidiactl").exists() else "cuda"
    assert_refused(
        [command, "--device", device], 1, f"cannot use the device {device}", cwd=tmp_path
    )
    assert list(tmp_path.iterdir()) == []


def test_without_torch_it_plays_and_trains_and_says_what_it_cannot_do(tmp_path):
    alone = shutil.copy(BINARY, tmp_path)
    assert keima("gtp", stdin="genmove b\n", binary=alone).stdout.startswith("= ")
    train = [
        "train",
        "--device=cpu",
        "--size=5",
        "--generations=1",
        "--set=train.generation_rows=50",
    ]
    assert_refused([*train, "--backend=torch"], 1, "needs LibTorch", binary=alone, cwd=tmp_path)
    assert not (tmp_path / "runs").exists()
    assert "torch: unavailable: this needs LibTorch" in keima("devices", binary=alone).stdout
    keima(*train, binary=alone, cwd=tmp_path)
    assert (tmp_path / "runs/5x5/nets/000001.safetensors").exists()


def test_a_batch_too_large_for_memory_names_its_setting(tmp_path):
    flags = ["--size=5", "--device=cpu", "--threads=1", "--generations=1"]
    flags += ["--set=train.generation_rows=50", "--set=train.batch_size=65536"]
    limited = ["-c", 'ulimit -v 1500000; exec "$@"', "sh", BINARY, "train", *flags]
    error = keima(*limited, status=1, binary="sh", cwd=tmp_path).stderr
    assert error.endswith("the machine is out of memory; lower train.batch_size\n")


@pytest.mark.parametrize(
    ("command", "setting"),
    [
        (["gtp"], "net.blocks=3"),
        (["gtp"], "analysis.visits=3"),
        (["analysis"], "play.visits=3"),
        (["serve", "--run=absent"], "gtp.ponder=true"),
        (["review", "game.sgf", "--out=out"], "game.size=5"),
        (["endgame", "game.sgf"], "game.komi=0"),
        (["solve", "game.sgf"], "train.generation_rows=100"),
        (["net", "eval", "game.sgf"], "search.exploration=2"),
        (["bench"], "train.reuse=2"),
        (MATCH, "selfplay.visits=8"),
    ],
)
def test_a_key_that_the_command_does_not_read_is_refused(tmp_path, command, setting):
    cause = f"{setting.partition('=')[0]} has no effect"
    assert_refused([*command, "--set", setting], 2, cause, cwd=tmp_path)
    assert not list(tmp_path.iterdir())
