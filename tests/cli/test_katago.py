"""KataGo's networks give KataGo's outputs, and serve wherever a network does."""

import json
import math
import random
from dataclasses import replace

import pytest
from katago import Case, differences, keima_outputs, write_cases
from katago_file import write_network
from program import ROOT, keima, keima_json, sgf_games
from sgfmill import common, sgf_moves

SHARED = ROOT.parent / "shared/data/katago"
EXACT = {"policy": 1e-4, "winrate": 1e-4, "score": 0.005, "ownership": 1e-3}
RULES = ["chinese", "japanese", "aga", "tromp-taylor", "stone-scoring", "new-zealand"]
LADDER = "D6 E6 E7 J9 D5 J8 F6"
SPECIAL = [
    Case(9, 9, "chinese", 7, []),
    Case(9, 9, "japanese", 6.5, f"{LADDER} E5 E4".split()),
    Case(9, 9, "chinese", 7.5, ["D5", "E5", "E6", "F6", "E4", "F4", "A1", "G5", "F5"]),
    Case(9, 9, "chinese", -140, ["E5", "pass"]),
    Case(9, 9, "chinese", 7, ["E5", "pass", "pass"]),
    Case(9, 9, "tromp-taylor", 7, ["E5", "pass"]),
    Case(9, 9, "japanese", 6, ["E5", "C3", "pass", "pass", "G7", "C7"]),
    Case(13, 7, "chinese", 0.5, ["C3", "L5"], ["D4", "K4", "G2"]),
    Case(13, 7, "aga", 0.5, [], ["D4", "K4"]),
    Case(19, 19, "japanese", 0.5, ["R14", "O17"], ["D4", "Q16"]),
]


def is_within(found, limits):
    return all(found[key] <= limit for key, limit in limits.items())


def upside_down(case):
    def flipped(move):
        return move if move == "pass" else f"{move[0]}{case.height + 1 - int(move[1:])}"

    return replace(case, moves=list(map(flipped, case.moves)))


def assert_same(ours, theirs, limits=EXACT):
    for index, (a, b) in enumerate(zip(ours, theirs, strict=True)):
        found = differences(a, b)
        assert is_within(found, limits), (index, found)


def compare(katago, network, cases, folder, *flags, **settings):
    ours = keima_outputs(network, write_cases(cases, folder), "--precision=fp32", *flags)
    assert_same(ours, katago.raw_outputs(network, cases, **settings))


def played_cases(folder, player, size, games, every):
    """Positions all through games that the player has with itself, under each set of rules."""
    players = [f"--player=a={player}", f"--player=b={player}", "--visits=2", "--seed=1"]
    keima("match", *players, f"--size={size}", f"--games={games}", "--out", folder, "--device=cpu")
    cases, rng = [], random.Random(1)
    for game in sgf_games(folder).values():
        moves = [common.format_vertex(point) for _, point in sgf_moves.get_setup_and_moves(game)[1]]
        for end in range(len(moves) - 1, 0, -every):
            # A pass in a position that was passed in before ends only KataGo's games.
            if moves[: end - 1].count("pass") == 0:
                cases.append(Case(size, size, rng.choice(RULES), rng.choice([6.5, 7]), moves[:end]))
    return cases


def test_random_games_look_the_same_to_both(katago, tmp_path):
    """They are full of ladders, kos and dead stones."""
    cases = played_cases(tmp_path / "9", "random", 9, 8, 2)
    cases += played_cases(tmp_path / "13", "random", 13, 2, 7)
    assert len(cases) > 200
    network = katago.network("6x96")
    compare(katago, network, SPECIAL, tmp_path)

    # KataGo misreads a few ladders in some orientations only, so those are compared upside down.
    ours = keima_outputs(network, write_cases(cases, tmp_path), "--precision=fp32")
    found = map(differences, ours, katago.raw_outputs(network, cases))
    misread = [case for case, each in zip(cases, found, strict=True) if not is_within(each, EXACT)]
    assert len(misread) <= len(cases) / 200
    if misread:
        compare(katago, network, list(map(upside_down, misread)), tmp_path)


def test_the_trained_networks_give_katagos_outputs(katago, tmp_path):
    cases = played_cases(tmp_path / "9", katago.network("6x96"), 9, 2, 5) + SPECIAL
    compare(katago, katago.network("10x128"), cases, tmp_path)
    compare(katago, katago.network("g170-b6c96-s175395328-d26788732.txt.gz"), cases, tmp_path)


def test_the_large_network_is_right_in_both_precisions(katago, tmp_path):
    cases = SPECIAL[1:3]
    network, files = katago.network("28x512"), write_cases(cases, tmp_path)
    theirs = katago.raw_outputs(network, cases)
    assert_same(keima_outputs(network, files, "--precision=fp32"), theirs)
    assert_same(keima_outputs(network, files), theirs, {"kl": 2e-4, "winrate": 0.002})


@pytest.mark.parametrize("version", range(8, 17))
def test_every_version_that_katago_can_check(katago, tmp_path, version):
    compare(katago, write_network(tmp_path, version, version % 3 > 0), SPECIAL[:7], tmp_path)


def test_a_playout_advantage_is_for_the_side_to_move(katago, tmp_path, gtp):
    network, flag = katago.network("6x96"), "--set=play.playout_advantage=1.5"
    compare(katago, network, SPECIAL[:5], tmp_path, flag, playoutDoublingAdvantage=1.5)

    def winrate(advantage, colour):
        engine.ask(f"kata-set-param playoutDoublingAdvantage {advantage}")
        words = engine.ask("clear_board", f"kata-genmove_analyze {colour} rootInfo true").split()
        return float(words[words.index("winrate", words.index("rootInfo")) + 1])

    engine = gtp("--net", network, "--visits=10", "--size=9")
    for colour, komi in [("b", 7), ("w", -7)]:
        engine.ask(f"komi {komi}")
        assert winrate(-2, colour) + 0.05 < winrate(0, colour) < winrate(2, colour) - 0.05


def test_a_query_can_name_the_side_with_the_advantage(katago):
    """KaTrain always names Black."""
    query = {
        "rules": "chinese",
        "komi": 7,
        "boardXSize": 9,
        "boardYSize": 9,
        "moves": [["B", "E5"]],
    }
    sides = {"mover": {}, "black": {"Pla": "BLACK"}, "white": {"Pla": "W"}}
    lines = []
    for name, side in sides.items():
        given = {f"playoutDoublingAdvantage{end}": x for end, x in ({"": 2} | side).items()}
        lines.append(json.dumps(query | {"id": name, "overrideSettings": given}))
    done = keima("analysis", "--net", katago.network("6x96"), "--visits=10", stdin="\n".join(lines))
    rates = {r["id"]: r["rootInfo"]["winrate"] for r in map(json.loads, done.stdout.splitlines())}
    assert max(rates["mover"], rates["white"]) < 0.3 < 0.7 < rates["black"]
    assert "only KataGo's networks" in keima("analysis", "--visits=2", stdin=lines[0]).stderr


@pytest.mark.parametrize("backend", ["native", "torch"])
def test_the_shared_outputs_match(backend):
    if not SHARED.exists():
        pytest.skip(f"{SHARED} is absent")
    lines = [json.loads(line) for line in (SHARED / "expected.jsonl").read_text().splitlines()]
    for network in {line["net"] for line in lines}:
        wanted = [line for line in lines if line["net"] == network]
        files = [SHARED / line["file"] for line in wanted]
        ours = keima_outputs(SHARED / network, files, "--precision=fp32", f"--backend={backend}")
        assert_same(ours, wanted)
        if "random" in network:
            for got, line in zip(ours, wanted, strict=True):
                pairs = zip(got["policy"], line["policy"], strict=True)
                assert all(abs(math.log(p / q)) < 0.01 for p, q in pairs if q is not None)


def test_a_transformer_runs_alike_on_every_back_end(tmp_path):
    network, files = write_network(tmp_path, 17), write_cases(SPECIAL, tmp_path)
    exact = keima_outputs(network, files, "--precision=fp32")
    assert_same(keima_outputs(network, files, "--device=test:0"), exact)
    close = {"kl": 1e-3, "winrate": 0.01}
    for precision in ["int16", "fp16"]:
        assert_same(keima_outputs(network, files, f"--precision={precision}"), exact, close)


def test_it_plays_matches_and_self_play(katago, tmp_path):
    network = katago.network("6x96")
    players = ["--player", network, "--player=rollout"]
    flags = ["--games=4", "--visits=8", "--seed=1", "--out", tmp_path / "match"]
    match = keima_json("match", *players, *flags)
    assert match["pairs"][0]["a"] == network.name.removesuffix(".bin.gz")
    assert match["pairs"][0]["wins"] == 4
    flags = ["--net", network, "--games=2", "--size=7", "--visits=4"]
    keima("selfplay", "--out", tmp_path, *flags)
    assert keima_json("games", tmp_path)["games"] == 2
    info = keima_json("net", "info", network)
    assert (info["blocks"], info["channels"], info["katago_version"]) == (6, 96, 8)


@pytest.mark.parametrize("rules", ["japanese", "chinese"])
def test_it_finds_dead_stones_and_counts_without_them(katago, gtp, rules):
    walls = [f"{column}{row}" for row in range(1, 10) for column in "EF"]
    case = replace(SPECIAL[0], rules=rules, komi=6.5, moves=[*walls, "H5", "B5", "pass"])
    engine = gtp("--net", katago.network("10x128"))
    engine.ask(*case.gtp_commands())
    assert sorted(engine.ask("final_status_list dead").split()) == ["B5", "H5"]
    assert engine.ask("final_score") == "B+2.5"
