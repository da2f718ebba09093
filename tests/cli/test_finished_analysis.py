"""The analysis of a finished game is its count, in every protocol."""

import itertools
import json
import subprocess

import hard_endings
import pytest
from program import BINARY, ROOT, keima
from server import Server
from sgfmill import common, sgf

# Black has 34 points and White 45. B9 and F9 are the liberties of a seki.
SEKI = [
    "O.XXX.OX.",
    "OOOOOOOX.",
    "XXXXXXXX.",
    ".........",
    "XXXXXXXXX",
    "OOOOOOOOO",
    ".........",
    ".........",
    ".........",
]
SEKI_OWNERS = ["O.XXX.OXX", "OOOOOOOXX", *["X" * 9] * 3, *["O" * 9] * 4]
# Whoever plays B9 first decides White's life.
UNSETTLED = ["...OX....", "OOOOX....", "XXXXX....", *SEKI[3:]]
OPEN_BORDER = [*SEKI[:4], "XXXXXXX..", "OOOOOOO..", *SEKI[6:]]
DEAD_STONE = [*SEKI[:8], "X........"]
COLUMNS = "ABCDEFGHJ"


def variants(rows):
    """The eight symmetries, each also with the colours swapped. Then the sign is -1."""
    for turns, mirrored, sign in itertools.product(range(4), [False, True], [1, -1]):
        turned = rows
        for _ in range(turns):
            turned = ["".join(row) for row in zip(*turned[::-1], strict=True)]
        turned = [row[::-1] if mirrored else row for row in turned]
        yield [row.translate(str.maketrans("XO", "XO"[::sign])) for row in turned], sign


def stones(rows):
    return [
        ("B" if stone == "X" else "W", x, y)
        for y, row in enumerate(rows)
        for x, stone in enumerate(row)
        if stone != "."
    ]


def vertices(rows):
    return [[colour, f"{COLUMNS[x]}{9 - y}"] for colour, x, y in stones(rows)]


def owners(rows):
    return ["O.X".index(owner) - 1 for row in rows for owner in row]


def query(rows, sign=1, **fields):
    return {
        "rules": "chinese",
        "komi": 7.5 * sign,
        "boardXSize": 9,
        "boardYSize": 9,
        "initialStones": vertices(rows),
        "initialPlayer": "B" if sign == 1 else "W",
        "moves": [],
        "maxVisits": 20,
        "includeOwnership": True,
    } | fields


def analyse(queries):
    lines = [json.dumps(each | {"id": str(i)}) for i, each in enumerate(queries)]
    output = keima("analysis", "--device=cpu", stdin="\n".join(lines)).stdout
    return sorted(map(json.loads, output.splitlines()), key=lambda reply: int(reply["id"]))


def test_a_seki_is_counted_under_every_symmetry_and_colouring():
    replies = analyse(query(rows, sign) for rows, sign in variants(SEKI))
    for reply, (expected, sign) in zip(replies, variants(SEKI_OWNERS), strict=True):
        [best] = reply["moveInfos"]
        for figures in (reply["rootInfo"], best):
            assert (figures["scoreLead"], figures["winrate"]) == (-18.5 * sign, sign < 0)
        assert (best["move"], reply["ownership"]) == ("pass", owners(expected))


@pytest.mark.parametrize(
    ("rules", "lead"), [("chinese", -18.5), ("japanese", -23.5), ("tromp-taylor", 9.5)]
)
def test_after_two_passes_the_rules_say_whether_a_dead_stone_counts(rules, lead):
    [reply] = analyse([query(DEAD_STONE, rules=rules, moves=[["B", "pass"], ["W", "pass"]])])
    assert (reply["rootInfo"]["scoreLead"], reply["rootInfo"]["winrate"]) == (lead, lead > 0)


def test_a_game_with_something_left_to_play_is_searched():
    banned = {"avoidMoves": [{"player": "B", "moves": ["pass"], "untilDepth": 1}]}
    queries = [query(SEKI, **banned), query(OPEN_BORDER), query(DEAD_STONE, rules="tromp-taylor")]
    queries += [query(UNSETTLED, initialPlayer=player) for player in "BW"]
    queries += [query(SEKI, moves=[["B", "A6"]], analyzeTurns=[0])]
    for reply in analyse(queries):
        assert reply["rootInfo"]["scoreStdev"] > 0, reply["id"]


@pytest.mark.parametrize("name", ["2007-CGOS-147759.sgf", "2007-CGOS-200368.sgf"])
def test_stones_that_look_dead_but_can_be_saved_leave_the_game_open(name):
    path = ROOT.parent / "shared/data/scoring/fuego" / name
    if not path.exists():
        pytest.skip("../shared/data is absent")
    nodes = sgf.Sgf_game.from_bytes(path.read_bytes()).get_main_sequence()[1:]
    moves = [
        [colour, common.format_vertex(point)] for colour, point in map(sgf.Node.get_move, nodes)
    ]
    while moves[-1][1] == "pass":
        moves.pop()
    [reply] = analyse([query([], moves=moves[:-16])])
    assert reply["rootInfo"]["scoreStdev"] > 0


def test_a_time_limit_does_not_hurry_the_count_of_a_game_that_is_over():
    path = ROOT.parent / "shared/data/scoring/gnugo/nngs-silverado-gnugo-3.3.8-200209120723.sgf"
    if not path.exists():
        pytest.skip("../shared/data is absent")
    ending = hard_endings.read(path)
    fields = {
        "rules": "japanese",
        "komi": ending.komi,
        "boardXSize": 19,
        "boardYSize": 19,
        "initialStones": [[c, common.format_vertex(at)] for at, c in ending.stones.items()],
        "moves": [["B", "pass"], ["W", "pass"]],
        "overrideSettings": {"maxTime": 0.001},
    }
    [reply] = analyse([query([], **fields)])
    assert (reply["rootInfo"]["scoreLead"], reply["rootInfo"]["scoreStdev"]) == (19.5, 0)


@pytest.mark.parametrize("player", "BW")
def test_gtp_analysis_agrees_with_final_score(player):
    side = 1 if player == "B" else -1
    placed = " ".join(itertools.chain(*vertices(SEKI)))
    command = [BINARY, "gtp", "--device=cpu", "--size=9", "--rules=chinese"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as gtp:

        def ask(text, start):
            print(text, file=gtp.stdin, flush=True)
            return next(line for line in gtp.stdout if line.startswith(start)).split()

        assert ask(f"komi 7.5\nset_position {placed}\nfinal_score", "= W") == ["=", "W+18.5"]
        words = ask(f"kata-analyze {player} 1 ownership true", "info")
        assert words[:3] == ["info", "move", "pass"]
        assert float(words[words.index("scoreLead") + 1]) == -18.5 * side
        assert [side * float(word) for word in words[-81:]] == owners(SEKI_OWNERS)
        ask("protocol_version", "= 2")
        words = ask(f"lz-analyze {player} 1", "info")
        assert words[words.index("winrate") + 1] == ("0" if player == "B" else "10000")
        gtp.communicate("quit\n")


def gtp_ownership(gtp, commands):
    reply = gtp("--size=9", "--rules=chinese").ask(*commands.splitlines(), "keima-ownership")
    return [float(word) for word in reply.split()]


@pytest.mark.parametrize("passes", ["", "\nplay b pass\nplay w pass"])
def test_gtp_ownership_of_a_finished_game_is_its_count(gtp, passes):
    placed = " ".join(itertools.chain(*vertices(SEKI)))
    assert gtp_ownership(gtp, f"set_position {placed}{passes}") == owners(SEKI_OWNERS)


@pytest.mark.parametrize("moves", ["play b e5\nplay w c4", "play w c4\nplay b e5"])
def test_gtp_ownership_of_an_opening_does_not_count_the_board(gtp, moves):
    ownership = gtp_ownership(gtp, moves)
    e5, c4, b3 = 4 * 9 + 4, 5 * 9 + 2, 6 * 9 + 1
    assert ownership[e5] > 0.3
    assert max(ownership[c4], ownership[b3]) < 0


def test_the_browsers_analysis_and_graph_agree_with_its_count():
    root = {"SZ": ["9"], "KM": ["7.5"], "RU": ["Chinese"], "AB": [], "AW": []}
    for colour, x, y in stones(SEKI):
        root[f"A{colour}"].append(chr(97 + x) + chr(97 + y))
    passed = [root, {"B": [""]}, {"W": [""]}]
    with Server("--threads=1", "--set=review.visits=10") as server:

        def replies(route, line):
            text = server.fetch(f"/api/{route}", {"line": line, "visits": 20})
            return [json.loads(each) for each in text.splitlines()]

        assert server.ask("count", {"line": passed})["result"] == "W+18.5"
        for line in ([root], passed):
            reply = replies("analyse", line)[-1]
            assert (reply["score"], reply["winrate"]) == (-18.5, 0)
            assert reply["ownership"] == owners(SEKI_OWNERS)
        assert [each["score"] for each in replies("review", passed) if each["number"] == 2] == [
            -18.5
        ]
