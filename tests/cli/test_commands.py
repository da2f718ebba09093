import json
import re

import numpy as np
import pytest
from program import ROOT, counted_result, keima, keima_json, sgf_games
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

COMMANDS = [
    "train",
    "selfplay",
    "learn",
    "games",
    "gtp",
    "analysis",
    "net list",
    "net get",
    "net use",
    "net new",
    "net info",
    "bench",
    "devices",
    "options",
    "match",
    "rate",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_lists_the_command_and_gives_an_example(command):
    assert f"\n  {command} " in keima("--help").stdout
    assert keima(*command.split(), "--help").stdout.count(f"  keima {command}") >= 2


def test_the_settings_page_is_up_to_date():
    assert (ROOT / "docs/settings.md").read_text() == keima("options").stdout


def test_a_network_is_an_ordinary_safetensors_file(tmp_path):
    path = tmp_path / "new.safetensors"
    keima("net", "new", "--blocks=3", "--channels=10", "--out", path)
    info = keima_json("net", "info", path)
    tensors = load_file(path)
    trained = [t for name, t in tensors.items() if not name.endswith((".mean", ".variance"))]
    assert (info["blocks"], info["channels"]) == (3, 10)
    assert info["parameters"] == sum(tensor.size for tensor in trained)
    assert tensors["block3.b.conv.weight"].shape == (10, 10, 3, 3)

    with safe_open(path, "np") as file:
        metadata = file.metadata()
    assert json.loads(metadata["graph"])["outputs"]["value"] == "value.out"
    save_file(tensors, path, metadata)
    assert keima_json("net", "info", path) == info
    tensors["pass.out.bias"] = np.ones(1, np.float32)
    save_file(tensors, path, metadata)
    assert "checksum" in keima("net", "info", path, status=1).stderr
    del metadata["checksum"]
    save_file(tensors, path, metadata)
    assert keima_json("net", "info", path) == info


def test_default_names_the_built_in_network_unless_a_file_has_that_name(tmp_path):
    def parameters():
        done = keima("net", "info", "default", "--json", cwd=tmp_path)
        return json.loads(done.stdout)["parameters"]

    shipped = ROOT / "weights/default.safetensors"
    assert shipped.stat().st_size < 5_000_000
    assert parameters() == keima_json("net", "info", shipped)["parameters"]
    keima("gtp", "--net=default", stdin="quit\n", cwd=tmp_path)
    own = keima_json("net", "new", "--blocks=1", "--channels=8", "--out", tmp_path / "default")
    assert parameters() == own["parameters"]


def test_selfplay_games_replay_and_score_the_same_in_sgfmill(tmp_path):
    played = keima_json("selfplay", "--out", tmp_path, "--games=7", "--size=7", "--visits=8")
    counted = keima_json("games", tmp_path, "--sgf", tmp_path / "sgf")
    assert (played["games"], counted["games"], counted["damaged"]) == (7, 7, 0)
    assert 0 < played["evals"] <= 8 * played["positions"]
    positions = 0
    for game in sgf_games(tmp_path / "sgf").values():
        assert game.get_root().get("RE") == counted_result(game)
        positions += len(game.get_main_sequence()) - 1
    assert positions == played["positions"] == counted["positions"]


def test_a_seed_gives_the_same_games_on_any_number_of_threads(tmp_path):
    for threads, cache in [(1, 0), (3, 8)]:
        flags = [f"--threads={threads}", f"--set=engine.cache_mb={cache}", "--device=cpu"]
        keima("selfplay", "--out", tmp_path, "--games=8", "--size=5", "--seed=3", *flags)
    counted = keima_json("games", tmp_path)
    assert (counted["games"], counted["duplicates"]) == (8, 8)


def test_games_reports_damage_and_keeps_the_rest(run):
    whole = keima_json("games", run)["games"]
    (shard,) = (run / "games").iterdir()
    data = bytearray(shard.read_bytes())
    shard.write_bytes(data[:-5])
    assert keima_json("games", run)["games"] == whole - 1
    data[100] ^= 0xFF
    shard.write_bytes(data)
    counted = keima_json("games", run, status=1)
    assert (counted["games"], counted["damaged"]) == (whole - 1, 1)


@pytest.mark.parametrize("flags", [[], ["--backend=torch"], ["--precision=fp32"]], ids=str)
def test_the_built_in_network_takes_a_big_group_in_atari(flags):
    black = "c6 d6 e6 f6 b5 g5 c4 d4 f4"
    white = "c5 d5 e5 f5 b7 g7 e3 e2"
    script = [f"play b {v}" for v in black.split()] + [f"play w {v}" for v in white.split()]
    done = keima("gtp", "--visits=200", "--seed=1", *flags, stdin="\n".join([*script, "genmove b"]))
    assert done.stdout == "= \n\n" * len(script) + "= E4\n\n"


def test_gtp_plays_every_size_under_a_time_limit():
    script = "".join(f"boardsize {size}\ngenmove b\n" for size in ["2", "13", "25", "19 5"])
    replies = keima("gtp", "--seconds=0.02", stdin=script).stdout
    assert re.fullmatch(r"(= \n\n= ([A-Z]\d+|pass)\n\n){4}", replies)


@pytest.mark.slow
def test_bench_checks_int16_against_torch_on_the_built_in_network():
    report = keima_json("bench", "--seconds=0.1", "--check", "--device=cpu")
    assert (report["device"], report["backend"], report["precision"]) == ("cpu", "native", "int16")
    assert report["vector_target"]
    for key in ["evals_per_second", "visits_per_second", "selfplay_evals_per_second", "speedup"]:
        assert report[key] > 0
    assert 0 < report["policy_kl"] < 0.001
    assert 0 < report["value_error"] < 0.005
    assert report["positions"] > 500


def test_bench_gives_the_peak_and_a_signature_that_only_the_search_changes():
    def bench(*flags):
        return keima_json("bench", "--seconds=0.01", "--size=5", "--device=cpu", *flags)

    first = bench("--seed=1", "--threads=1")
    assert first["peak_int16_per_second"] > 0 and first["peak_fp32_per_second"] > 0
    share = first["products_per_second"] / first["peak_int16_per_second"]
    assert first["peak_share"] == pytest.approx(share, rel=1e-3)
    same = bench("--seed=2", "--threads=2", "--set=engine.cache_mb=0")
    assert same["signature"] == first["signature"]
    assert bench("--set=search.exploration=3")["signature"] != first["signature"]


def test_devices_describes_the_build():
    report = keima_json("devices")
    assert (
        report["vector_targets"][0]
        == keima_json("bench", "--seconds=0.01", "--size=3", "--device=cpu")["vector_target"]
    )
    assert report["torch"].startswith("2.")
    assert {"native", "torch"} <= set(report["backends"])
    assert re.findall(r"^Back end +(\w+):", keima("devices").stdout, re.M) == report["backends"]
    assert ("CUDA          compiled in" in keima("devices").stdout) == report["cuda"]
