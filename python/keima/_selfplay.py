from __future__ import annotations

import operator

import numpy as np
from numpy.typing import NDArray

from keima import _core, _settings
from keima._errors import UsageError
from keima._evaluator import AnyNetwork, core_network, default_threads
from keima._sgf import Game
from keima._types import FilePath, Floats, Progress, Settings, Size

MAX_GAMES = 10**12


class Record(Game):
    """A self-play game, with what its searches found."""

    _own_record: _core.Record

    def __init__(self) -> None:
        raise TypeError("a Record comes from selfplay or read_games")

    @classmethod
    def _of_record(cls, record: _core.Record) -> Record:
        game = cls.__new__(cls)
        game._own_record = record
        return game

    # Made on demand, since a long run of games is mostly only trained on.
    @property
    def _own(self) -> _core.Game:  # type: ignore[override]
        return self._own_record.game()

    @property
    def id(self) -> int:
        return self._own_record.id

    @property
    def score(self) -> float:
        """Black's final lead."""
        return self._own_record.score

    @property
    def ownership(self) -> NDArray[np.int8]:
        """[height, width] at the end: 1 for Black, -1 for White, 0 for nobody."""
        return self._own_record.ownership()

    @property
    def policies(self) -> Floats:
        """[moves, area + 1]: each search's improved policy, or zeros for a random opening move."""
        return self._own_record.policies()

    @property
    def winrates(self) -> Floats:
        """[moves]: Black's, by each search, or NaN for a random opening move."""
        return self._own_record.winrates()

    def _pack(self) -> bytes:  # type: ignore[override]
        return self._own_record.frame()

    def _unpack(self, packed: bytes) -> None:  # type: ignore[override]
        self._own_record = _core.parse_record(packed)


def read_games(path: FilePath) -> list[Record]:
    """The self-play games of a shard, or of all those under a folder."""
    return [Record._of_record(record) for record in _core.read_records(_settings.path(path))]


def selfplay(
    network: AnyNetwork = None,
    *,
    games: int,
    size: Size | None = None,
    visits: int | None = None,
    komi: float | None = None,
    rules: str | None = None,
    out: FilePath | None = None,
    keep: bool = True,
    threads: int | None = None,
    seed: int | None = None,
    config: FilePath | None = None,
    settings: Settings | None = None,
    progress: Progress | None = None,
) -> list[Record]:
    """Plays many games side by side, as `keima selfplay` does.

    Each is written to the folder `out` as it ends, if that is given, and is returned unless `keep`
    is false. `progress` gets `games` of `total`, `positions`, `evals` and `evals_per_second`.
    """
    if not 1 <= operator.index(games) <= MAX_GAMES:
        raise UsageError(f"games must be from 1 to {MAX_GAMES}, not {games}")
    own = core_network(network)
    named = {
        "game.size": _settings.board(size),
        "selfplay.visits": visits,
        "game.komi": komi,
        "game.rules": rules,
        "engine.threads": threads,
        "engine.seed": seed,
    }
    given = _settings.given("self-play", config, settings, named, default_threads(own))
    folder = _settings.optional_path(out)
    records = _core.selfplay(own, games, given, folder, keep, _settings.asks_to_stop(progress))
    return [Record._of_record(record) for record in records]
