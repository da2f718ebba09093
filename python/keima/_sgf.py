from __future__ import annotations

import codecs
from collections.abc import Iterable

from keima import _core, _settings
from keima._errors import UsageError
from keima._position import GameState, Position, core_position, game_of, game_state
from keima._types import Color, FilePath
from keima._wrapper import Wrapper


class Game(Wrapper):
    """The main line of an SGF game."""

    def __init__(
        self,
        position: Position,
        *,
        black_name: str = "",
        white_name: str = "",
        result: str = "",
        date: str = "",
        comment: str = "",
    ) -> None:
        """The game that leads to a position."""
        own = self._own = core_position(position).game()
        own.black_name = black_name or own.black_name
        own.white_name = white_name or own.white_name
        own.result = result or own.result
        own.date = date or own.date
        own.comment = comment or own.comment

    @classmethod
    def _of(cls, own: _core.Game) -> Game:
        game = cls.__new__(cls)
        game._own = own
        return game

    @property
    def size(self) -> tuple[int, int]:
        """(width, height)"""
        return self._own.size()

    @property
    def komi(self) -> float:
        return self._own.komi

    @property
    def rules(self) -> str | None:
        """None if the record names no rules that Keima knows. It is then replayed as Chinese."""
        return self._own.rules or None

    @property
    def handicap(self) -> int:
        return self._own.handicap

    @property
    def players(self) -> dict[Color, str]:
        return {"black": self._own.black_name, "white": self._own.white_name}

    @property
    def result(self) -> str:
        return self._own.result

    @property
    def date(self) -> str:
        return self._own.date

    @property
    def comment(self) -> str:
        return self._own.comment

    @property
    def moves(self) -> list[tuple[Color, str]]:
        return self._own.moves()

    @property
    def warnings(self) -> list[str]:
        """What the reader had to guess or skip."""
        return self._own.warnings

    def position(self, moves: int | None = None) -> Position:
        """After that many moves, or at the end."""
        total = len(self.moves)
        if moves is not None and not 0 <= moves <= total:
            raise UsageError(f"the game has {total} moves, so none after {moves}")
        return Position._of(self._own.position(total if moves is None else moves))

    def to_sgf(self) -> str:
        return self._own.text()

    def _pack(self) -> GameState:
        return game_state(self._own)

    def _unpack(self, packed: GameState) -> None:
        self._own = game_of(packed)

    def __repr__(self) -> str:
        width, height = self.size
        kind, result = type(self).__name__, self.result or "no result"
        return f"<keima.{kind} {width}x{height}, {len(self.moves)} moves, {result}>"

    def _repr_svg_(self) -> str:
        return self.position()._repr_svg_()


def parse_sgf(text: str | bytes) -> list[Game]:
    """Takes SGF, GIB, NGF or UGF. Bytes may be in any encoding that Go programs use, or a zip."""
    # The mark outranks a CA property, which no longer describes text that has been decoded.
    data = codecs.BOM_UTF8 + text.encode(errors="replace") if isinstance(text, str) else text
    return [Game._of(own) for own in _core.parse_sgf(data)]


def read_sgf(path: FilePath) -> list[Game]:
    """Reads a file in any format that `parse_sgf` takes."""
    return [Game._of(own) for own in _core.read_sgf(_settings.path(path))]


def write_sgf(path: FilePath, games: Game | Position | Iterable[Game | Position]) -> None:
    """Writes UTF-8, and replaces the file only once all of it is written."""
    listed = [games] if isinstance(games, Game | Position) else games
    _core.write_file(_settings.path(path), "".join(game.to_sgf() for game in listed).encode())
