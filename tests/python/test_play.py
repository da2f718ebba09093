import gc
import logging
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from cluster_support import wait_until
from program import TRAINED_ON_9X9, keima_json, metrics
from program import keima as command
from support import ENVIRONMENT, TINY, flat, python, random_position

import keima

LONG_CALLS = {
    "search": lambda network: keima.search(keima.Position(), network, seconds=3600, threads=2),
    "selfplay": lambda network: keima.selfplay(network, games=10**6, threads=2),
    "batched match": lambda network: keima.match({"a": network, "b": "default"}, games=10**6),
    "timed match": lambda network: keima.match({"a": network, "b": "default"}, seconds=3600),
}


def test_a_batch_gives_what_each_position_does_alone():
    network = pickle.loads(pickle.dumps(keima.Network.load()))
    positions = [random_position(9, moves, moves) for moves in range(70)]
    batch = network.evaluate(positions)
    for row in (0, 33, 69):
        alone = keima.Network.load().evaluate(positions[row])
        assert np.array_equal(alone.policy[0], batch.policy[row])
        assert np.array_equal(alone.ownership[0], batch.ownership[row])
        assert np.array_equal(alone.policy[0] > 0, positions[row].legal_mask())
    assert batch.policy.sum(1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("to_move", ["black", "white"])
def test_figures_are_for_black_whoever_moves(to_move):
    position = keima.Position(black="C3 G7 C7 G3 E5", white="A1", to_move=to_move)
    raw, searched = keima.Network.load().evaluate(position), keima.search(position, visits=50)
    for figures in (raw, searched):
        assert figures.winrate > 0.8 and figures.score > 5 and figures.ownership.mean() > 0.2
    assert searched.candidates[0].winrate > 0.8


def test_a_finished_game_can_be_searched():
    position = keima.Position(5)
    position.play("pass")
    position.play("pass")
    assert position.is_legal(keima.search(position, flat, visits=10).move)


def test_threads_can_share_an_engine():
    engine, position = keima.Engine(threads=1, seed=1), random_position(9, 10, 1)
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda _: engine.search(position, visits=100).candidates, range(3)))
    assert found == [engine.search(position, visits=100).candidates] * 3


def test_selfplay_gives_the_games_of_the_command(tmp_path):
    command("selfplay", "--out", tmp_path / "a", "--games=6", "--size=5", "--seed=3")
    games = keima.selfplay(games=6, size=5, seed=3, out=tmp_path / "b")
    theirs = {game.id: game.moves for game in keima.read_games(tmp_path / "a")}
    assert {game.id: game.moves for game in games} == theirs
    assert keima_json("games", tmp_path / "b")["games"] == 6
    game = pickle.loads(pickle.dumps(games[0]))
    assert game.score == game.position().score() == game.ownership.sum() - game.komi


def test_random_opening_moves_have_no_search_figures():
    [game] = keima.selfplay(games=1, size=5, seed=1, settings={"selfplay.opening_share": 1})
    is_searched = ~np.isnan(game.winrates)
    assert not is_searched[0] and is_searched[2:].all()
    assert game.policies.sum(1) == pytest.approx(is_searched.astype(float), abs=0.01)


def test_a_function_gets_the_same_search_as_the_network_it_wraps():
    # It has the features that a function is given.
    network, position = keima.Network.load("zero"), random_position(9, 11, 1)
    # A function is given larger batches, since it may use a GPU.
    one_leaf = {"play.batch_size": 1}
    ours, wrapped = (
        keima.search(position, each, visits=60, threads=1, seed=1, settings=one_leaf)
        for each in (network, lambda *features: network(*features))
    )
    assert [each.visits for each in wrapped.candidates] == [each.visits for each in ours.candidates]
    assert (wrapped.winrate, wrapped.score) == pytest.approx((ours.winrate, ours.score), abs=1e-4)
    assert wrapped.ownership == pytest.approx(ours.ownership, abs=1e-4)


def test_a_match_gives_the_result_of_the_command(tmp_path):
    flags = ["--games=6", "--size=5", "--visits=4", "--seed=2", "--with=a:visits=12"]
    players, own = {"a": keima.Network.load(), "b": "rollout"}, {"a": {"visits": 12}}
    seen = []
    ours = keima.match(
        players, games=6, size=5, visits=4, seed=2, player_settings=own, progress=seen.append
    )
    theirs = keima_json(
        "match", "--player=a=default", "--player=b=rollout", *flags, "--out", tmp_path
    )
    assert (ours["pairs"], ours["ratings"]) == (theirs["pairs"], theirs["ratings"])
    assert seen[-1] == {"games": 6, "total": 6}


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        (lambda n: None, "must return"),
        (lambda n: (np.zeros((n, 25)), np.zeros(n)), r"policy has shape \(1, 25\), not \(1, 26\)"),
        (lambda n: (np.full((n, 26), np.nan), np.zeros(n)), "policy is not finite"),
        (lambda n: (np.zeros((n, 26)), np.full(n, 3)), "from -1 to 1"),
    ],
)
def test_a_wrong_output_is_named(outputs, message):
    with pytest.raises(keima.UsageError, match=message):
        keima.search(keima.Position(5), lambda planes, _: outputs(len(planes)))


@pytest.mark.parametrize("call", LONG_CALLS)
def test_an_exception_in_the_function_reaches_the_caller(call):
    calls = []

    def fails_later(*features):
        calls.append(None)
        if len(calls) > 20:
            raise LookupError("mine")
        return flat(*features)

    with pytest.raises(LookupError, match="mine"):
        LONG_CALLS[call](fails_later)


@pytest.mark.parametrize("call", LONG_CALLS)
@pytest.mark.parametrize("network", [keima.Network.load(), flat], ids=["native", "function"])
def test_ctrl_c_ends_a_long_call(call, network):
    """The timer's thread could not run if the call held the GIL."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
        LONG_CALLS[call](network)
    signal.signal(signal.SIGINT, previous)


def test_python_can_exit_during_a_call_on_another_thread():
    script = """
import threading, keima
started = threading.Event()
play = lambda: keima.selfplay(games=10**6, progress=lambda _: started.set())
threading.Thread(target=play, daemon=True).start()
started.wait()
"""
    assert python("-c", script).stderr == ""


def test_progress_can_stop_selfplay_and_keeps_its_games(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    games = keima.selfplay(
        games=10**4, size=(4, 4), out="~/games", progress=lambda now: np.less(now["games"], 3)
    )
    assert 3 <= len(games) == len(keima.read_games(tmp_path / "games")) < 10**4


def test_an_engine_does_not_keep_its_owner_alive():
    class Agent:
        def __init__(self):
            self.engine = keima.Engine(self.evaluate)

        def evaluate(self, *features):
            return flat(*features)

    agent = Agent()
    gc.collect()
    assert agent.engine.search(keima.Position(5), visits=3).visits == 3
    agent = weakref.ref(agent)
    gc.collect()
    assert agent() is None


def test_warnings_go_to_the_logger_and_nothing_is_printed(caplog, capfd):
    with caplog.at_level(logging.WARNING, "keima"):
        keima.selfplay(TRAINED_ON_9X9, games=4, size=4, threads=2)
    assert caplog.messages == ["this network was trained on 9x9, so it will be weaker on 4x4"]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: keima.selfplay(games=1, settings={"selfplay.vists": 2}), "selfplay.visits"),
        (lambda: keima.selfplay(games=1, settings={"play.visits": 2}), "no effect on self-play"),
        (lambda: keima.Engine(settings={"selfplay.visits": 2}), "no effect on a search"),
        (lambda: keima.match({"a": flat, "b": flat}, settings={"net.blocks": 2}), "on a match"),
        (lambda: keima.selfplay(games=1, visits=-1), "^visits must be"),
        (lambda: keima.selfplay(games=0), "games"),
        (lambda: keima.selfplay(games=1, rules="aga-button"), "button"),
        (lambda: keima.Engine(settings={"engine.backend": "torch"}), "keima.torch"),
        (lambda: keima.search(keima.Position(), visits=0), "visits"),
        (lambda: keima.match({"a": flat}), "two players"),
        (lambda: keima.Network.new(blocks=-1), "^blocks must be"),
        (lambda: keima.Network.load().evaluate([]), "at least one"),
        (lambda: keima.features([keima.Position(5), keima.Position(6)]), "one board size"),
        (lambda: keima.Network.load()(np.ones((1, 32, 26, 9)), np.ones((1, 10))), "sides"),
        (lambda: keima.Network.load()(np.ones((2, 32, 9, 9)), np.ones((1, 10))), "globals"),
        (lambda: keima.Network.load()(np.full((1, 32, 9, 9), 0.5), np.ones((1, 10))), "0 and 1"),
        (lambda: keima.Network.load().with_tensors({"stem.conv.weight": [1]}), "stem.conv"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(keima.UsageError, match=message):
        call()


def test_training_stops_saves_and_resumes(tmp_path):
    def interrupt(line):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        keima.train(tmp_path, minutes=60, size=5, threads=1, settings=TINY, progress=interrupt)
    assert "Stopped and saved" in (tmp_path / "train.log").read_text()
    before = len(metrics(tmp_path))
    run = keima.train(tmp_path, minutes=60, device="cpu", progress=lambda line: False)
    assert run.metrics == metrics(tmp_path)[before:] != []
    assert run.network.notes["generation"] == str(run.metrics[-1]["generation"])
    with pytest.raises(keima.UsageError, match=r"net\.channels is 3"):
        keima.train(tmp_path, settings={"net.channels": 3})


def test_training_saves_and_ends_when_python_is_killed(tmp_path):
    die = "lambda line: os.kill(os.getpid(), 9)"
    script = f"import os, keima; keima.train('.', size=5, settings={TINY}, progress={die})"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=ENVIRONMENT)
    assert done.returncode == -9
    wait_until(lambda: "Stopped and saved" in (tmp_path / "train.log").read_text(), "a save")
