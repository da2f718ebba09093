import json
import math
import re
import shutil
import subprocess

import pytest
from program import (
    TINY,
    counted_result,
    keima,
    keima_json,
    metrics,
    outside_program,
    settings,
    sgf_games,
    snapshot,
)
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

FEW = ["--games=4", "--visits=2", "--device=cpu"]


def names(report):
    return sorted(rating["name"] for rating in report["ratings"])


def report_data(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text(), re.DOTALL)[1])


def test_records_of_any_origin_are_rated_and_the_rest_are_named(tmp_path):
    def game(black, white, result):
        return f"(;PB[{black}]PW[{white}]RE[{result}])\r\n"

    wins = 300 * (game("Åsa", "Bo", "B+R") + game("Bo", "Åsa", "W+0.5"))
    losses = 100 * (game("Åsa", "Bo", "W+T") + game("Bo", "Åsa", "B+3"))
    (tmp_path / "wins.sgf").write_text(wins, "utf-16")
    (tmp_path / "losses.SGF").write_text(losses, "latin-1")
    (tmp_path / "others.sgf").write_text(game("c", "d", "0") + game("c", "d", "Void"))
    (tmp_path / "broken.sgf").write_text("(;PB[")
    done = keima("rate", tmp_path, tmp_path / "wins.sgf", "--anchor=Bo", "--json")
    report = json.loads(done.stdout)
    assert (report["games"], report["groups"]) == (801, 2)
    assert report["ratings"][0]["name"] == "Åsa"
    assert report["ratings"][0]["elo"] == pytest.approx(400 * math.log10(3), abs=1)
    for warning in ["broken.sgf: line 1", "1 game without a result", "2 groups that never met"]:
        assert warning in done.stderr


def test_a_run_plays_only_the_games_that_it_lacks(run):
    first = keima_json("rate", run, *FEW)
    assert (names(first), first["anchor"], first["played"]) == (
        ["gen0", "gen1", "gen2"],
        "gen0",
        12,
    )
    before = snapshot(run)
    again = keima_json("rate", run, *FEW)
    assert (again["played"], again["ratings"]) == (0, first["ratings"])
    assert snapshot(run) == before

    keima("train", "--run", run, "--generations=1")
    (run / "nets/000000.safetensors").unlink()
    grown = keima_json("rate", run, *FEW)
    assert (grown["played"], grown["games"], grown["anchor"]) == (8, 20, "gen0")


def test_a_generation_that_was_replaced_loses_its_games(run):
    keima("rate", run, *FEW)
    (run / "nets/000002.safetensors").unlink()
    keima("net", "new", "--blocks=1", "--channels=8", "--out", run / "nets/000002.safetensors")
    report = keima_json("rate", run, *FEW)
    assert (report["played"], report["games"]) == (8, 12)


def test_runs_and_a_reference_share_one_scale(run, tmp_path):
    fork = shutil.copytree(run, tmp_path / "fork")
    keima("train", "--run", fork, "--generations=1")
    other = tmp_path / "other"
    keima("train", "--run", other, "--generations=1", *TINY)
    page = tmp_path / "all.html"
    report = keima_json(
        "rate", run, fork, other, "--player=random", "--anchor=random", "--report", page, *FEW
    )
    assert report["groups"] == 1
    assert names(report) == [
        "fork/gen3",
        *(f"my rün/gen{n}" for n in range(3)),
        "other/gen0",
        "other/gen1",
        "random",
    ]
    assert all(pair["wins"] + pair["losses"] + pair["draws"] == 4 for pair in report["pairs"])
    direct = keima_json(
        "rate", run, fork, other, "--anchor=my rün/gen2", "--report", tmp_path / "x", *FEW
    )
    last = next(rating for rating in direct["ratings"] if rating["name"] == "other/gen1")
    assert report["runs"][2]["lead"].items() <= last.items()
    data = report_data(page)
    assert [len(each["ratings"]) for each in data["runs"]] == [3, 4, 2]
    assert data["references"] == [{"name": "random", "elo": 0, "low": 0, "high": 0}]
    assert keima_json("rate", other, fork, run, "--report", page, *FEW)["played"] == 0


def test_one_name_for_different_references_is_refused(run, tmp_path):
    other = shutil.copytree(run, tmp_path / "other")
    keima("rate", run, "--player=peer=random", *FEW)
    keima("rate", other, "--player=peer=rollout", *FEW)
    assert "'peer' in" in keima("rate", tmp_path, *FEW, status=1).stderr


def test_a_wrong_anchor_is_refused_before_any_game(run):
    before = snapshot(run)
    assert "'gen99' is none" in keima("rate", run, "--anchor=gen99", *FEW, status=2).stderr
    assert snapshot(run) == before


def test_training_rates_as_it_goes(tmp_path):
    flags = settings(rating__share=0.5, rating__games=2, rating__visits=1)
    done = keima("train", "--run", tmp_path, "--generations=20", *TINY, *flags)
    assert re.search(r"Generation \d+ is rated -?\d+ Elo", done.stderr)
    last = metrics(tmp_path)[-1]
    assert last["elo_low"] < last["elo"] < last["elo_high"]
    assert 0 < last["rated_generation"] < 20
    assert last["trend"] in ("improving", "no clear gain", "getting worse")
    assert re.search(r"generation \d+ is [-+]\d+ Elo .* against generation \d+", done.stderr)
    assert last["game_length"] > 5
    assert 0 <= last["black_winrate"] <= 1
    stored = len(list((tmp_path / "ratings").rglob("*.sgf")))
    assert report_data(tmp_path / "report.html")["runs"][0]["ratings"]
    report = keima_json("rate", tmp_path)
    assert report["games"] == stored + report["played"]


@pytest.mark.parametrize("size", [9, 19])
def test_networks_that_would_pass_at_once_play_their_rating_games_out(run, size):
    for path in (run / "nets").iterdir():
        with safe_open(path, "np") as file:
            notes = {key: value for key, value in file.metadata().items() if key != "checksum"}
        tensors = load_file(path)
        head = json.loads(notes["graph"])["outputs"]["pass"]
        tensors[f"{head}.bias"] += 50
        save_file(tensors, path, notes)
    report = keima_json("rate", run, f"--size={size}", "--games=4", "--visits=1", "--every=2")
    games = sgf_games(next((run / "ratings").glob(f"{size}x*"))).values()
    assert len(games) == report["played"] == 4
    leads = {"gen0": 0, "gen2": 0}
    for game in games:
        assert len(game.get_main_sequence()) > size * size / 2
        result = counted_result(game)
        assert game.root.get("RE") == result
        if result != "0":
            leads[game.get_player_name(result[0].lower())[:4]] += float(result[2:])
    gain = report["runs"][0]["generations"][-1]["gain"]
    assert gain["against"] == 0
    assert gain["margin"]["points"] == pytest.approx((leads["gen2"] - leads["gen0"]) / 4, abs=0.051)


def test_the_report_compares_generations_with_their_neighbours(run):
    keima("train", "--run", run, "--generations=4")
    shown = keima("rate", run, *FEW).stdout
    data = report_data(run / "report.html")["runs"][0]
    assert data["trend"] in shown
    assert "against generation 3" in data["trend"]
    assert [each["gain"]["against"] for each in data["ratings"][1:]] == list(range(6))
    direct = keima_json("rate", run, "--anchor=gen5", *FEW)["ratings"]
    last = next(rating for rating in direct if rating["name"] == "gen6")
    for key in ("elo", "low", "high"):
        assert data["ratings"][6]["gain"][key] == pytest.approx(last[key], abs=0.6)
    assert data["ratings"][5]["against_newest"]["low"] == pytest.approx(-last["high"], abs=0.6)


@pytest.mark.parametrize("generation", [0, 1])
@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: data[:-4] + b"\1\2\3\4"])
def test_a_damaged_network_stops_neither_ratings_nor_the_report(run, generation, damage):
    keima("rate", run, *FEW)
    network = run / f"nets/{generation:06}.safetensors"
    network.write_bytes(damage(network.read_bytes()))
    (run / "report.html").unlink()
    assert network.name in keima("train", "--run", run, "--generations=1").stderr
    assert report_data(run / "report.html")["runs"][0]["metrics"][-1]["generation"] == 3
    assert names(keima_json("rate", run, *FEW)) == ["gen0", "gen1", "gen2", "gen3"]


def test_the_report_replaces_only_a_report_unless_forced(run):
    before = snapshot(run)
    precious = run / "checkpoint.safetensors"
    assert "--force" in keima("rate", run, "--report", precious, *FEW, status=1).stderr
    assert snapshot(run) == before
    keima("rate", run, "--report", precious, "--force", *FEW)
    keima("rate", run, "--report", precious, *FEW)
    assert report_data(precious)["runs"][0]["ratings"]


def test_one_name_in_two_unicode_forms_is_one_player(tmp_path):
    games = "(;PB[\u00c5sa]PW[Bo]RE[B+R])(;PB[Bo]PW[A\u030asa]RE[B+R])"
    (tmp_path / "games.sgf").write_text(games, "utf-8")
    report = keima_json("rate", tmp_path, "--anchor=A\u030asa")
    assert (names(report), report["anchor"]) == (["Bo", "\u00c5sa"], "\u00c5sa")


def test_no_share_means_no_rating_games(tmp_path):
    keima("train", "--run", tmp_path, "--generations=3", *TINY, *settings(rating__share=0))
    assert not (tmp_path / "ratings").exists()
    assert metrics(tmp_path)[-1]["elo"] is None


def test_a_gate_decides_which_network_plays(run):
    def latest():
        return keima_json("net", "info", run / "latest.safetensors")["generation"]

    keima(
        "train",
        "--run",
        run,
        "--generations=2",
        *settings(train__gate_games=40, train__gate_score=1),
    )
    assert latest() == 2
    assert [line["selfplay_generation"] for line in metrics(run)] == [0, 1, 2, 2]
    assert len(list((run / "gating").rglob("*.sgf"))) == 80

    # The stored games decide, so exactly the score that it got is enough.
    points = float(re.findall(r"took (\S+) of 40", (run / "train.log").read_text())[-1])
    keima(
        "train", "--run", run, "--generations=0", *settings(train__gate_score=(points + 0.25) / 40)
    )
    assert latest() == 2
    keima("train", "--run", run, "--generations=0", *settings(train__gate_score=points / 40))
    assert latest() == 4
    assert len(list((run / "gating").rglob("*.sgf"))) == 80


def test_the_report_draws_in_a_browser_and_names_stay_text(run, tmp_path):
    name = "</script><b id injected>"
    keima("rate", run, f"--player={name}=random", *FEW)
    page = run / "report.html"
    assert not re.search(r"""(src|href)=["']?(https?:)?//""", page.read_text())
    games = report_data(page)["runs"][0]["games"]
    assert games
    for game in games:
        stones = set()
        for move in game["moves"]:
            assert move["point"] not in stones
            stones |= {move["point"]} - {None}
            assert stones >= set(move["removed"])
            stones -= set(move["removed"])

    browser = [
        outside_program("chromium"),
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        f"--user-data-dir={tmp_path / 'browser'}",
    ]
    shown = subprocess.run(
        [*browser, "--dump-dom", page.as_uri()], capture_output=True, text=True, timeout=120
    ).stdout
    assert shown.count('<g class="series"') >= 15
    assert "&lt;/script&gt;&lt;b id injected&gt;" in shown
    assert "<b id" not in shown
    assert "NaN" not in shown
