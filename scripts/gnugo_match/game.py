"""Plays one refereed game, and writes it as SGF."""

import threading
from concurrent.futures import CancelledError
from dataclasses import dataclass

from sgfmill import common, sgf

from gnugo_match.engine import Engine, EngineError
from gnugo_match.openings import Opening
from gnugo_match.referee import IllegalMoveError, Move, Referee


@dataclass(frozen=True)
class Game:
    black: str
    white: str
    size: int
    komi: float
    moves: tuple[Move, ...]
    result: str  # as in SGF: B+3, W+R, or 0 for a draw

    def points_for(self, name: str) -> float:
        if self.result == "0":
            return 0.5
        return float(name == (self.black if self.result.startswith("B") else self.white))

    def to_sgf(self) -> bytes:
        record = sgf.Sgf_game(self.size)
        header = {"PB": self.black, "PW": self.white, "KM": self.komi, "RE": self.result}
        for name, value in header.items():
            record.get_root().set(name, value)
        record.get_root().set("RU", "cgos")
        for number, move in enumerate(self.moves):
            record.extend_main_sequence().set_move("bw"[number % 2], move)
        return bytes(record.serialise())


def play_game(
    black: Engine, white: Engine, referee: Referee, opening: Opening, stop: threading.Event
) -> Game:
    """Raises EngineError if an engine fails or breaks a rule: such a game has no result."""
    result = _play_out(black, white, referee, opening, stop)
    return Game(black.name, white.name, referee.size, referee.komi, tuple(referee.moves), result)


def _play_out(
    black: Engine, white: Engine, referee: Referee, opening: Opening, stop: threading.Event
) -> str:
    for engine in (black, white):
        engine.ask(f"boardsize {referee.size}")
        engine.ask("clear_board")
        engine.ask(f"komi {referee.komi:g}")
    for stone in opening:
        for engine in (black, white):
            engine.ask(f"play {referee.to_move} {common.format_vertex(stone)}")
        referee.play(stone)

    # Superko ends every game, but not always within a lifetime.
    move_limit = 20 * referee.size**2
    while not referee.finished:
        if stop.is_set():
            raise CancelledError
        if len(referee.moves) >= move_limit:
            raise EngineError(f"the game did not end in {move_limit} moves")
        colour = referee.to_move
        mover, other = (black, white) if colour == "b" else (white, black)
        vertex = mover.ask(f"genmove {colour}")
        if vertex.lower() == "resign":
            return "W+R" if colour == "b" else "B+R"
        try:
            referee.play(common.move_from_vertex(vertex, referee.size))
        except (ValueError, IllegalMoveError) as error:
            number = len(referee.moves) + 1
            raise EngineError(
                f"{mover.name} played '{vertex}' at move {number}, which is illegal: {error}"
            ) from error
        other.ask(f"play {colour} {vertex}")

    score = referee.score()
    return "0" if score == 0 else f"{'B' if score > 0 else 'W'}+{abs(score):g}"
