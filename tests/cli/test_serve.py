import io
import json
import re
import resource
import signal
import zipfile
from pathlib import Path

import pytest
from program import keima
from server import Server
from sgfmill import sgf

EMPTY = [{"SZ": ["9"]}]
ONE_MOVE = [{"properties": EMPTY[0]}, {"parent": 0, "properties": {"B": ["ee"], "C": ["Mine."]}}]
MISTAKE = {
    "move": "E5",
    "winrate": 0.25,
    "score": -3,
    "better": ["D4", "F6"],
    "winrate_lost": 0.5,
    "points_lost": 7,
    "cost": 12,
}


@pytest.fixture(scope="module")
def server():
    flags = ["--threads=1", "--allow-host=goban.test", "--set=review.live_visits=1000000000"]
    with Server(*flags) as started:
        yield started


def test_it_listens_on_loopback_alone_and_shares_no_port(server):
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    listening = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f"{server.port:04X}")]
    assert listening == [f"0100007F:{server.port:04X}"]
    assert "cannot listen" in keima("serve", f"--port={server.port}", status=1).stderr


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "GOBAN.test"}, 200),
        ({"Host": "other.test"}, 403),
        ({"Host": "127.0.0.1.other.test"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin_are_checked(server, headers, status):
    server.fetch("/", status=status, **headers)
    server.fetch("/api/position", {"line": EMPTY}, status=status, **headers)


@pytest.mark.parametrize(
    ("route", "body", "cause"),
    [
        ("position", b"{", "must be a JSON object"),
        pytest.param(
            "position", b'{"line":' + b"[" * 10**6 + b"]" * 10**6 + b"}", "node 0", id="deep"
        ),
        ("position", {"line": [{"SZ": 9}]}, "SZ must be a list of strings"),
        ("position", {"line": [{"SZ": ["99"]}]}, "SZ[99] is no size"),
        ("play", {"line": EMPTY, "move": "T19"}, "'T19' is not on the board"),
        ("genmove", {"line": EMPTY, "level": 11}, "'level' must be a number from 1 to 10"),
        ("genmove", {"line": EMPTY, "network": "3"}, "without --run"),
        ("count", {"line": EMPTY, "dead": ["A1"]}, "A1 has no stone"),
        ("new", {"rules": "chineese"}, "did you mean 'chinese'"),
        ("new", {"overtime": "soon"}, "PERIODSxSECONDS"),
        ("save", {"nodes": [{"properties": {"C[]B": ["aa"]}}]}, "capital letters"),
        ("save", {"nodes": [{"properties": {}}, {"parent": 1, "properties": {}}]}, "earlier node"),
        ("save", {"nodes": ONE_MOVE, "reviews": [{}, {}]}, "longer than the main line"),
        ("save", {"nodes": ONE_MOVE, "reviews": [{"move": "E5"}]}, "move 1: 'winrate' is missing"),
        ("save", {"nodes": ONE_MOVE, "reviews": [MISTAKE | {"move": "A1"}]}, "of another move"),
        ("save", {"nodes": ONE_MOVE, "reviews": [MISTAKE | {"better": ["Z1"]}]}, "list of moves"),
        pytest.param("open", b"(" + b";" * 200_001 + b")", "200000 nodes", id="long"),
        ("open", b"hello", "no SGF game"),
    ],
)
def test_a_bad_request_is_told_its_fault(server, route, body, cause):
    assert cause in server.ask(route, body, status=400)["error"]


def test_beyond_loopback_every_route_needs_the_token(run):
    with Server("--host=0.0.0.0", "--run", run) as wide, Server("--host=0.0.0.0") as other:
        token = wide.folder
        assert re.fullmatch("/[0-9a-f]{32}", token)
        assert other.folder != token, "the seed must not decide it"
        pages = ["/", "/report", "/api/server", "/api/run", "/api/report"]
        posts = ["new", "position", "play", "set-stone", "open", "save", "genmove", "count"]
        posts += ["analyse", "endgame", "review"]
        for page in pages:
            wide.fetch(page)
        assert wide.ask("position", {"line": EMPTY})["size"] == [9, 9]
        assert wide.send("").getresponse().headers["Location"] == f"{token}/"
        for wide.folder in ["", other.folder, token[:-1], f"/x{token}"]:
            for page in pages:
                assert "token" in wide.fetch(page, status=403)
            for route in posts:
                assert "token" in wide.ask(route, {"line": EMPTY}, status=403)["error"]


def test_on_loopback_the_address_has_no_token(server):
    assert server.url == f"http://127.0.0.1:{server.port}/"


def test_saving_a_review_again_replaces_the_first(server):
    text = server.ask("save", {"nodes": ONE_MOVE, "reviews": [MISTAKE]})["sgf"]
    played, better = sgf.Sgf_game.from_string(text).root
    assert played.get("C").startswith("Mine.\n\nKeima: Black's win rate 25.0%, lead -3.0\nMove 1")
    assert better.get("C") == "Keima: A better line. Black's win rate 75.0%, lead +4.0"
    assert [better.get_move(), better[0].get_move()] == [("b", (3, 3)), ("w", (5, 5))]
    [game] = server.ask("open", text.encode())["games"]
    again = server.ask("save", {"nodes": game["nodes"], "reviews": [MISTAKE]})["sgf"]
    assert server.ask("open", again.encode())["games"] == [game]


def test_an_unfinished_review_is_saved_as_far_as_it_goes(server):
    nodes = [*ONE_MOVE, {"parent": 1, "properties": {"W": ["cc"]}}]
    text = server.ask("save", {"nodes": nodes, "reviews": [MISTAKE]})["sgf"]
    root, first, second = sgf.Sgf_game.from_string(text).get_main_sequence()
    assert root.get("C").endswith("The review ends at move 1.")
    assert (first.get_raw("SBKV"), second.has_property("C")) == (b"25.00", False)


def test_searches_take_no_address_space_for_trees_that_they_have_not_grown():
    flags = ["--threads=1", "--set=search.tree_mb=16384", "--set=review.live_visits=1000000000"]
    with Server(*flags) as capped:
        resource.prlimit(capped.process.pid, resource.RLIMIT_AS, (4 << 30, 4 << 30))
        connections = [capped.send("/api/analyse", {"line": EMPTY}) for _ in range(8)]
        replies = [connection.getresponse() for connection in connections]
        for reply in replies:
            assert json.loads(reply.readline())["visits"] > 0


def test_a_request_past_the_limit_is_refused(server):
    assert "8 MB" in server.ask("open", b" " * (2**23 + 1), status=413)["error"]


def test_byo_yomi_is_kept_in_the_record(server):
    [root] = server.ask("new", {"clock": 60, "overtime": "3x10"})["nodes"]
    line = [root["properties"]]
    for move, seconds in [("E5", 75), ("C3", 1)]:
        reply = server.ask("play", {"line": line, "move": move, "seconds": seconds})
        line.append(reply["node"])
    assert line[1:] == [{"B": ["ee"], "BL": ["10.00"], "OB": ["2"]}, {"W": ["cg"], "WL": ["59.00"]}]
    assert [phase["seconds"] for phase in reply["position"]["clocks"]["black"]] == [10, 10]
    assert server.ask("play", {"line": line, "move": "G7", "seconds": 21}) == {"result": "W+T"}


def test_the_pass_that_takes_the_button_ends_nothing(server):
    assert "aga-button" in [rules["name"] for rules in server.ask("server")["rules"]]
    [root] = server.ask("new", {"rules": "aga-button", "komi": 7})["nodes"]
    line = [root["properties"], {"B": [""]}, {"W": [""]}]
    assert server.ask("position", {"line": line})["ending"] is None
    line.append({"B": [""]})
    assert server.ask("position", {"line": line})["ending"] == {"by": "passes"}
    count = server.ask("count", {"line": line})
    assert (count["black"]["button"], count["result"]) == (0.5, "W+6.5")


def test_an_archive_that_unpacks_past_the_limit_is_refused(server):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.sgf", b"(;SZ[9])" + b" " * 2**23)
    assert "8 MB" in server.ask("open", packed.getvalue(), status=400)["error"]


def test_the_engine_captures_dead_stones_when_a_count_is_disputed(server):
    rows = "abcdefghi"
    walls = {"AB": [f"d{row}" for row in rows] + ["ia"], "AW": [f"e{row}" for row in rows]}
    line = [{"SZ": ["9"], "RU": ["Japanese"], **walls}, {"W": [""]}, {"B": [""]}]
    while line[-2:] != [{"W": [""]}, {"B": [""]}] or len(line) == 3:
        reply = server.ask("genmove", {"line": line, "level": 6})
        line += [reply["node"], {"B": [""]}]
    assert "J9" not in reply["position"]["black"]
    count = server.ask("count", {"line": line})
    assert (count["dead"], count["result"]) == (["J9"], "W+10.5")


def test_searches_are_limited_and_end_when_their_clients_go(server):
    connections = [server.send("/api/analyse", {"line": EMPTY}) for _ in range(8)]
    replies = [connection.getresponse() for connection in connections]
    assert json.loads(replies[0].readline())["candidates"][0]["line"]
    assert "busy" in server.ask("analyse", {"line": EMPTY}, status=503)["error"]
    assert server.ask("play", {"line": EMPTY, "move": "E5"})["position"]["black"] == ["E5"]
    for connection in connections:
        connection.close()
    server.wait_for_searches(0)


def test_ctrl_c_ends_it_in_the_middle_of_a_search():
    with Server("--seconds=100000") as endless:
        connection = endless.send("/api/genmove", {"line": EMPTY})
        endless.wait_for_searches(1)
        endless.process.send_signal(signal.SIGINT)
        assert endless.process.wait(120) == 0
        connection.close()


def test_nothing_is_served_from_a_run_but_its_data(run, tmp_path):
    report = run / "report.html"
    report.write_text(report.read_text() + "<script>planted()</script>")
    with Server("--run", run) as server:
        assert server.ask("server")["run"] == {"name": "my rün", "generations": [0, 1, 2]}
        assert server.ask("report")["runs"][0]["metrics"][-1]["generation"] == 2
        assert "planted" not in server.fetch("/report")
        for path in ["/config.toml", "/report.html", "/../run/config.toml", "/%2e%2e/"]:
            server.fetch(path, status=404)
        refusal = server.ask("genmove", {"line": EMPTY, "network": "../latest"}, status=400)
        assert "no generation" in refusal["error"]

        report.rename(tmp_path / "elsewhere.html")
        report.symlink_to(tmp_path / "elsewhere.html")
        assert server.ask("report") is None
    assert "is no run folder" in keima("serve", "--run", tmp_path, status=1).stderr
