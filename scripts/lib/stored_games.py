"""Reads shards and files of unfinished games as docs/formats.md gives them, without Keima."""

import ctypes
import functools
import struct
from dataclasses import dataclass
from pathlib import Path

ZSTD = ctypes.CDLL("libzstd.so.1")
ZSTD.ZSTD_findFrameCompressedSize.restype = ZSTD.ZSTD_decompress.restype = ctypes.c_ssize_t
WORD = 1 << 64
STORED = 2  # The state of an entry that has no game.


@dataclass(frozen=True)
class Game:
    id: int
    first_id: int  # The same for every copy and every continuation of one game.
    size: int
    networks: tuple[str, ...]
    moves: tuple[int, ...]


def unmix(x: int) -> int:
    """The inverse of SplitMix64's finaliser."""
    x ^= x >> 31 ^ x >> 62
    x = x * pow(0x94D049BB133111EB, -1, WORD) % WORD
    x ^= x >> 27 ^ x >> 54
    x = x * pow(0xBF58476D1CE4E5B9, -1, WORD) % WORD
    return x ^ x >> 30 ^ x >> 60


def parse(record: bytes) -> Game:
    at = 0

    def take(layout: str) -> tuple[int, ...]:
        nonlocal at
        at += struct.calcsize("<" + layout)
        return struct.unpack_from("<" + layout, record, at - struct.calcsize("<" + layout))

    def take_list(item_bytes: int) -> bytes:
        nonlocal at
        length = take("I")[0] * item_bytes
        at += length
        return record[at - length : at]

    game_id, size = take("6xQ8xi13x")
    for item_bytes in (1, 1, 3):
        take_list(item_bytes)
    networks = tuple(take_list(1).decode() for _ in range(take("I")[0]))
    moves = []
    for _ in range(take("I")[0]):
        moves.append(take("xH2xI16x"))
        take_list(4)
    # Self-play mixes each searched move into the id.
    first_id = game_id
    for move, visits in reversed(moves):
        if visits:
            first_id = (unmix((unmix(first_id) - move) % WORD) - 0x9E3779B97F4A7C15) % WORD
    return Game(game_id, first_id, size, networks, tuple(move for move, _ in moves))


def read_frame(data: bytes, at: int) -> tuple[Game, int] | None:
    """The game and where it ends, or None if it is cut short."""
    piece = data[at : at + (1 << 20)]
    length = ZSTD.ZSTD_findFrameCompressedSize(piece, ctypes.c_size_t(len(piece)))
    if length < 0:
        return None
    record = ctypes.create_string_buffer(min(100 * length, 1 << 22))
    size = ZSTD.ZSTD_decompress(
        record, ctypes.c_size_t(len(record)), piece, ctypes.c_size_t(length)
    )
    return parse(record.raw[:size]), at + length


@functools.cache
def games_in(shard: bytes) -> list[Game]:
    """Most shards are the same at each look, and parsing them again would take minutes."""
    games, at = [], 0
    while frame := read_frame(shard, at):
        game, at = frame
        games.append(game)
    return games


def shard_games(shard: Path) -> list[Game]:
    return list(games_in(shard.read_bytes()))


def finished_games(folder: Path) -> list[Game]:
    """Copies of a game count once, as they do for Keima."""
    return list({game for shard in folder.rglob("*.games") for game in shard_games(shard)})


def unfinished_games(folder: Path) -> list[Game]:
    """With any that had finished, but was not yet known to be in a shard."""
    games: list[Game] = []
    for path in folder.rglob("*.unfinished"):
        data, at = path.read_bytes(), 0
        by_key: dict[int, Game] = {}
        while at + 14 <= len(data):
            state, key = struct.unpack_from("<5xBQ", data, at)
            at += 14
            if state == STORED:
                by_key.pop(key, None)
            elif frame := read_frame(data, at):
                by_key[key], at = frame
            else:
                break
        games += by_key.values()
    return games


def fault_in(earlier: list[Game], now: list[Game]) -> str | None:
    """Each earlier game must still be there, as far on or further, and no game twice."""
    by_first_id: dict[int, Game] = {}
    for game in now:
        if by_first_id.setdefault(game.first_id, game) != game:
            return f"the game that began as {game.first_id:016x} is there twice"
    for game in earlier:
        later = by_first_id.get(game.first_id)
        if later is None or later.moves[: len(game.moves)] != game.moves:
            return f"the game that began as {game.first_id:016x} has lost moves"
    return None
