"""Networks by name: the built-in ones, `net list` and `net use`."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from program import ROOT, TINY, TRAINED_ON_9X9, keima, keima_json
from server import Server

GAME = "(;GM[1]SZ[9]KM[7];B[ee];W[cc])"
TWICE_AS_SLOW = ROOT.parent / "shared/data/katago/nets/b7c96h3tfrs-test5-cnorm.bin.gz"


@pytest.fixture
def fetched(katago, networks):
    """The file of b6c96, as `net get` leaves it."""
    networks.mkdir()
    return Path(shutil.copy(katago.network("6x96"), networks))


@pytest.fixture
def game(tmp_path):
    (tmp_path / "game.sgf").write_text(GAME)
    return tmp_path / "game.sgf"


def listed():
    lines = keima("net", "list", "--json", "--threads=1").stdout.splitlines()
    return {entry["name"]: entry for entry in map(json.loads, lines)}


def gtp_ownership(*flags, status=0, cwd=None):
    commands = "boardsize 9\nplay b e5\nkeima-ownership\n"
    return keima("gtp", "--device=cpu", "--seed=1", *flags, stdin=commands, status=status, cwd=cwd)


@pytest.mark.parametrize("name", ["default", "zero"])
def test_each_built_in_network_is_its_file_in_weights(name, game):
    file = ROOT / f"weights/{name}.safetensors"
    assert keima_json("net", "info", name) == keima_json("net", "info", file)
    evaluate = ("net", "eval", game, "--device=cpu", "--net")
    assert keima_json(*evaluate, name) == keima_json(*evaluate, file)


def test_zero_plays_in_a_match_and_starts_a_run(tmp_path):
    players = ("--player=zero", f"--player=file={ROOT}/weights/zero.safetensors")
    terms = ("--games=2", "--size=5", "--visits=2", "--device=cpu", "--threads=1")
    keima("match", *players, *terms, "--out", tmp_path / "match")
    identities = json.loads((tmp_path / "match/match.json").read_text())["players"]
    assert identities["zero"] == identities["file"]

    flags = [flag for flag in TINY if not flag.startswith("--set=net.")]
    keima("train", "--run", tmp_path / "run", "--from=zero", "--generations=1", *flags)
    child, parent = (keima_json("net", "info", net) for net in (tmp_path / "run", "zero"))
    assert child["parent_games"] == parent["games"]


def test_the_list_follows_the_rule_for_best_and_writes_nothing(networks):
    entries = listed()
    assert [name for name, entry in entries.items() if entry["installed"]] == ["default", "zero"]
    assert [name for name, entry in entries.items() if entry["in_use"]] == ["default"]
    needed = {"b28c512nbt": 200, "b10c384h6nbttflrs": 10, "b18c384nbt": 10, "b10c128": 10}
    fast = [name for name, rate in needed.items() if entries[name]["evals_per_second"] >= rate]
    best = max(fast, key=lambda name: entries[name]["elo"], default="default")
    assert [name for name, entry in entries.items() if entry["best"]] == [best]
    assert not networks.exists()


def test_the_pins_are_those_of_the_real_files_and_of_the_manual(katago, fetched):
    entries = listed()
    assert (entries["b6c96"]["installed"], entries["b6c96"]["path"]) == (True, str(fetched))
    for name, own in {"b6c96": "6x96", "b10c128": "10x128", "b28c512nbt": "28x512"}.items():
        file, entry = katago.network(own), entries[name]
        assert entry["url"].endswith("/" + file.name)
        assert entry["bytes"] == file.stat().st_size
        assert entry["sha256"] == hashlib.sha256(file.read_bytes()).hexdigest()
    manual = (ROOT / "docs/networks.md").read_text()
    assert [name for name, entry in entries.items() if (entry["url"] or name) not in manual] == []


@pytest.mark.parametrize(
    "command", ["gtp --net", "net info", "net use", "match --player=default --player"]
)
def test_a_network_that_is_not_fetched_names_the_command(networks, tmp_path, command):
    for name in ("b10c128", "best"):
        done = keima(*command.split(), name, status=1, cwd=tmp_path)
        assert f"`keima net get {name}`" in done.stderr
    assert not networks.exists()


def test_a_mistyped_name_gets_a_suggestion():
    assert "did you mean 'b10c128'" in keima("net", "info", "b10c182", status=1).stderr


def test_the_chosen_network_plays_until_default_is_chosen(fetched):
    built_in, from_file = gtp_ownership().stdout, gtp_ownership("--net", fetched).stdout
    assert built_in != from_file == gtp_ownership("--net=b6c96").stdout

    result = keima_json("net", "use", "b6c96")
    assert (result["name"], result["path"], result["in_use"]) == ("b6c96", str(fetched), True)
    chosen = gtp_ownership()
    assert (chosen.stdout, "the network b6c96" in chosen.stderr) == (from_file, True)
    assert gtp_ownership("--net=default").stdout == built_in
    keima("net", "use", "default")
    assert gtp_ownership().stdout == built_in


def test_review_analysis_and_the_board_use_the_chosen_network(fetched, game, tmp_path):
    def review(out, *flags):
        terms = ("--visits=2", "--device=cpu", "--threads=1", "--seed=1")
        keima("review", game, "--out", tmp_path / out, *terms, *flags)
        return (tmp_path / out / game.name).read_text()

    built_in, named = review("built in"), review("named", "--net=b6c96")
    keima("net", "use", "b6c96")
    assert built_in != named == review("chosen")
    assert "The network is b6c96" in keima("analysis", "--device=cpu").stderr
    with Server() as server:
        assert server.ask("server")["network"] == "b6c96"


@pytest.mark.skipif(not TWICE_AS_SLOW.exists(), reason="../shared/data is absent")
def test_a_slow_chosen_network_gets_fewer_visits_unless_they_are_given(networks, tmp_path):
    def visits(*flags, before=""):
        commands = f"{before}kata-get-param maxVisits\n"
        return keima("gtp", "--device=cpu", *flags, stdin=commands).stdout.split()[-1]

    def review(out, *flags):
        (tmp_path / "small.sgf").write_text("(;SZ[5]KM[7];B[cc])")
        keima("review", tmp_path / "small.sgf", "--out", tmp_path / out, "--device=cpu", *flags)
        return (tmp_path / out / "small.sgf").read_text()

    networks.mkdir()
    shutil.copy(TWICE_AS_SLOW, networks)
    assert "1/2 of the usual visits" in keima("net", "use", "b7c96h3tfrs").stdout
    timed_for_a_while = "kata-set-param maxTime 1\nkata-set-param maxTime 1e20\n"
    assert visits() == visits(before=timed_for_a_while) == "800"
    assert visits("--visits=1600") == visits("--net=b7c96h3tfrs") == "1600"
    assert "at 100 visits" in review("default")
    assert "at 4 visits" in review("given", "--visits=4")
    with Server() as server:
        nodes = [{"properties": {"SZ": ["5"]}}, {"parent": 0, "properties": {"B": ["cc"]}}]
        reviews = [{"move": "C3", "winrate": 0.5, "score": 0}]
        saved = server.ask("save", {"nodes": nodes, "reviews": reviews})
        assert "at 100 visits" in saved["sgf"]


def test_commands_that_measure_or_train_ignore_the_choice(networks, game, tmp_path):
    """They would fail if they tried to load the chosen network, which is absent."""
    networks.mkdir()
    (networks / "chosen.txt").write_text("b10c128\n")
    small = ("--games=2", "--size=5", "--visits=2", "--device=cpu", "--threads=1")
    keima("selfplay", "--out", tmp_path / "games", *small)
    keima("match", "--player=default", "--player=random", "--out", tmp_path / "match", *small)
    keima("bench", "--device=cpu", "--threads=1", "--seconds=0.1", "--size=5")
    keima("net", "eval", game, "--device=cpu")
    assert "b10c128" in gtp_ownership(status=1).stderr


@pytest.mark.parametrize("remains", [None, b"\x1f\x8b"])
def test_a_chosen_network_that_is_lost_is_an_error_with_both_remedies(fetched, remains):
    keima("net", "use", "b6c96")
    fetched.write_bytes(remains) if remains else fetched.unlink()
    error = gtp_ownership(status=1).stderr
    assert "`keima net get b6c96`" in error
    assert "`keima net use default`" in error
    keima("net", "use", "default")
    assert "the network default" in gtp_ownership().stderr


def test_best_stands_for_the_last_pick_and_use_stores_the_pick_itself(fetched, networks):
    (networks / "best.txt").write_text("b6c96\n")
    assert keima_json("net", "info", "best") == keima_json("net", "info", fetched)
    assert keima_json("net", "use", "best")["name"] == "b6c96"
    (networks / "best.txt").write_text("zero\n")
    assert "the network b6c96" in gtp_ownership().stderr


def test_a_file_hides_a_name_with_a_warning_but_never_the_chosen_network(networks, tmp_path):
    zero = gtp_ownership("--net=zero").stdout
    (tmp_path / "zero").mkdir()
    assert gtp_ownership("--net=zero", cwd=tmp_path).stdout == zero

    (tmp_path / "zero").rmdir()
    shutil.copy(TRAINED_ON_9X9, tmp_path / "zero")
    hidden = gtp_ownership("--net=zero", cwd=tmp_path)
    assert zero != hidden.stdout == gtp_ownership("--net", TRAINED_ON_9X9).stdout
    assert "warning: using ./zero" in hidden.stderr
    keima("net", "use", "zero", cwd=tmp_path)
    assert gtp_ownership(cwd=tmp_path).stdout == zero


def test_the_folder_is_among_the_users_data_and_playing_needs_none(tmp_path, monkeypatch):
    for name in ("KEIMA_NETWORKS", "XDG_DATA_HOME", "HOME"):
        monkeypatch.delenv(name, raising=False)
    assert "the network default" in gtp_ownership().stderr
    assert "KEIMA_NETWORKS" in keima("net", "use", "zero", status=1).stderr
    for name, below in {"HOME": ".local/share/keima", "XDG_DATA_HOME": "keima"}.items():
        monkeypatch.setenv(name, str(tmp_path / name))
        keima("net", "use", "zero")
        assert (tmp_path / name / below / "networks/chosen.txt").read_text() == "zero\n"


def test_net_use_points_to_the_flag_for_a_file():
    assert "give --net" in keima("net", "use", TRAINED_ON_9X9, status=2).stderr
