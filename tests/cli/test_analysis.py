"""`keima analysis`, as KataGo's scripts use it, and through KaTrain's own engine class."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from program import BINARY, ROOT, keima

QUERY = {
    "id": "q",
    "rules": "japanese",
    "komi": 6.5,
    "boardXSize": 9,
    "boardYSize": 9,
    "moves": [["B", "E5"], ["W", "A1"]],
    "maxVisits": 50,
}


def analyse(*queries, flags=()):
    lines = [query if isinstance(query, str) else json.dumps(QUERY | query) for query in queries]
    done = keima("analysis", "--device=cpu", *flags, stdin="\r\n".join(lines))
    assert "error" not in done.stderr.lower()
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_every_turn_is_answered_in_full_before_it_ends():
    wanted = dict.fromkeys(
        ["includeOwnership", "includeMovesOwnership", "includePolicy", "includePVVisits"], True
    )
    replies = sorted(analyse({"analyzeTurns": [0, 1, 2], **wanted}), key=lambda r: r["turnNumber"])
    assert [reply["rootInfo"]["currentPlayer"] for reply in replies] == list("BWB")
    last = replies[2]
    assert (last["id"], last["isDuringSearch"], last["rootInfo"]["visits"]) == ("q", False, 50)
    assert last["rootInfo"]["winrate"] > replies[0]["rootInfo"]["winrate"] + 0.1
    assert last["rootInfo"]["scoreLead"] > 0
    assert last["ownership"][40] > 0.3
    assert (last["policy"][40], last["policy"][72], len(last["policy"])) == (-1, -1, 82)
    assert sum(share for share in last["policy"] if share > 0) == pytest.approx(1, abs=1e-4)
    assert sum(move["visits"] for move in last["moveInfos"]) == 49
    for order, move in enumerate(last["moveInfos"]):
        assert (move["order"], move["pv"][0], move["pvVisits"][0]) == (
            order,
            move["move"],
            move["visits"],
        )
        assert len(move["ownership"]) == 81


def test_the_point_of_view_comes_from_the_query_or_a_katago_config(tmp_path):
    (tmp_path / "analysis.cfg").write_text(
        "# note\r\nnumAnalysisThreads = 2\r\nreportAnalysisWinratesAs = WHITE # x\r\n"
    )
    flags = [
        "-config",
        tmp_path / "analysis.cfg",
        "-model",
        ROOT / "weights/default.safetensors",
        "-override-config",
        "homeDataDir=/nowhere,maxVisits=1",
    ]
    black = {
        "id": "b",
        "maxVisits": None,
        "overrideSettings": {"reportAnalysisWinratesAs": "SIDETOMOVE"},
    }
    replies = {
        reply["id"]: reply["rootInfo"] for reply in analyse({"maxVisits": None}, black, flags=flags)
    }
    assert replies["q"]["visits"] == 1
    assert replies["q"]["scoreLead"] == -replies["b"]["scoreLead"] < 0


@pytest.mark.parametrize("komi", [-60, -20, 0.5, 30, 150])
def test_the_lead_on_an_empty_board_follows_any_komi(komi):
    [reply] = analyse({"moves": [], "rules": "chinese", "komi": komi})
    assert reply["rootInfo"]["scoreLead"] == pytest.approx(7 - komi, abs=4)
    assert reply["moveInfos"][0]["move"][0] in "CDEFG"


@pytest.mark.parametrize(("network", "is_corrected"), [("default", False), ("zero", True)])
def test_only_a_network_from_self_play_needs_a_large_komi_corrected(network, is_corrected):
    query = {"komi": 30, "rules": "chinese", "maxVisits": 1}
    usual, uncorrected = (
        analyse(query, flags=["--net", network, "--seed=1", *flags])[0]["rootInfo"]["winrate"]
        for flags in ([], ["--set=play.komi_reach=inf"])
    )
    assert (usual != uncorrected) == is_corrected


def test_mirrored_positions_share_only_their_symmetric_hash():
    first, second = (
        reply["rootInfo"] for reply in analyse({}, {"moves": [["B", "E5"], ["W", "J9"]]})
    )
    assert first["symHash"] == second["symHash"]
    assert first["thisHash"] != second["thisHash"]


def test_moves_can_be_allowed_and_avoided():
    ban = {"player": "B", "moves": ["A2", "(1,8)"], "untilDepth": 1}
    avoid = {"avoidMoves": [ban | {"moves": ["A2"]}]}
    [reply] = analyse({"allowMoves": [ban], **avoid})
    assert [move["move"] for move in reply["moveInfos"]] == ["B1"]
    [reply] = analyse({"allowMoves": [ban | {"moves": ["E5"]}]})
    assert [move["move"] for move in reply["moveInfos"]] == ["pass"]


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("rules", "go"),
        ("rules", {"hasButton": True, "scoring": "TERRITORY"}),
        ("boardXSize", 26),
        ("boardYSize", None),
        ("komi", "7"),
        ("moves", [["B", "E5"], ["W", "E5"]]),
        ("moves", [["B", "T19"]]),
        ("initialStones", [["B", "pass"]]),
        ("analyzeTurns", [3]),
        ("analyzeTurns", []),
        ("priorities", [1, 2]),
        ("maxVisits", 0),
        ("avoidMoves", [{"player": "B"}]),
        ("overrideSettings", {"maxTime": -1}),
        ("action", "dance"),
    ],
)
def test_a_bad_query_names_its_id_and_field_and_the_next_is_answered(field, value):
    error, good = analyse({"id": "bad", field: value}, {"maxVisits": 2})
    assert (error["id"], error["field"], bool(error["error"])) == ("bad", field, True)
    assert good["rootInfo"]["visits"] == 2


def test_lines_that_are_no_queries_and_fields_that_are_unknown():
    *errors, warning, good = analyse(
        "{", "[]", '{"id":1}', "[" * 100_000, " " * (2 << 20) + "x", "", {"humanSLProfile": "x"}
    )
    assert [bool(error["error"]) for error in errors] == [True] * 5
    assert (warning["field"], bool(warning["warning"])) == ("humanSLProfile", True)
    assert good["moveInfos"]


def test_a_terminated_query_gets_one_final_reply_for_each_turn():
    endless = {"maxVisits": 10**9, "analyzeTurns": [0, 1], "reportDuringSearchEvery": 0.01}
    stop = {"id": "t", "action": "terminate", "terminateId": "q"}
    command = [BINARY, "analysis", "--device=cpu", "--searches=1"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        print(json.dumps(QUERY | endless), file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["isDuringSearch"]
        print(json.dumps(stop), file=process.stdin)
        process.stdin.close()
        replies = [json.loads(line) for line in process.stdout]
    assert stop in replies
    finals = {r["turnNumber"]: r for r in replies if r.get("isDuringSearch") is False}
    assert len([r for r in replies if not r.get("isDuringSearch")]) == 3
    assert finals[0]["moveInfos"]
    assert finals[1]["noResults"]


def test_a_failed_write_ends_endless_searches_with_an_error():
    endless = QUERY | {"maxVisits": 10**9, "reportDuringSearchEvery": 0.01}
    with (
        Path("/dev/full").open("w") as full,
        subprocess.Popen(
            [BINARY, "analysis", "--device=cpu"],
            stdin=subprocess.PIPE,
            stdout=full,
            stderr=subprocess.PIPE,
            text=True,
        ) as process,
    ):
        print(json.dumps(endless), file=process.stdin, flush=True)
        assert process.wait(120) == 1
        assert "No space left" in process.stderr.read()


@pytest.mark.slow
def test_katrain_analyses_a_game(tmp_path):
    katrain = os.environ.get("KEIMA_KATRAIN")
    if not katrain:
        assert os.environ.get("CI") != "true", "KaTrain is not installed"
        pytest.skip("KaTrain is not installed; scripts/test installs it")
    variables = {"PYTHONPATH": katrain, "KIVY_NO_ARGS": "1", "HOME": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("drive_katrain.py"), BINARY],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
