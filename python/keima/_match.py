import os
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack

from keima import _core, _settings
from keima._errors import UsageError
from keima._evaluator import AnyNetwork, core_network, default_threads
from keima._types import FilePath, Json, Progress, Settings, Size


def match(
    players: Mapping[str, AnyNetwork],
    *,
    games: int | None = None,
    size: Size | None = None,
    visits: int | None = None,
    seconds: float | None = None,
    komi: float | None = None,
    rules: str | None = None,
    openings: FilePath | None = None,
    sprt: tuple[float, float] | None = None,
    anchor: str | None = None,
    out: FilePath | None = None,
    threads: int | None = None,
    seed: int | None = None,
    config: FilePath | None = None,
    settings: Settings | None = None,
    player_settings: Mapping[str, Settings] | None = None,
    progress: Progress | None = None,
) -> Json:
    """Plays a round robin, and returns what `keima match --json` prints.

    A player is a Network, a function, a file, a network's name such as "default", "random",
    "rollout" or "gtp:COMMAND". The games are saved only with `out`. `progress` gets `games` of
    `total`.
    """
    if not isinstance(players, Mapping) or len(players) < 2:
        raise UsageError("a match needs a dict of two players or more, by name")
    own_settings = player_settings or {}
    for name in own_settings:
        if name not in players:
            raise UsageError(f"player_settings names {name!r}, who is not among the players")

    request, networks = _core.MatchRequest(), []
    for name, player in players.items():
        if name != name.strip():
            raise UsageError(f"a player's name has no space at its ends, not {name!r}")
        own = own_settings.get(name)
        assignments = _settings.assignments(own) if _settings.pairs(own) else []
        if isinstance(player, str | os.PathLike):
            request.add_spec(_settings.text(name), _settings.text(player), assignments)
        else:
            networks.append(core_network(player))
            kind = getattr(player, "__qualname__", type(player).__qualname__)
            request.add_network(_settings.text(name), networks[-1], f"python {kind}", assignments)

    named = {
        "game.size": _settings.board(size),
        "game.komi": komi,
        "game.rules": rules,
        "play.visits": visits,
        "play.seconds": seconds,
        "engine.threads": threads,
        "engine.seed": seed,
    }
    request.settings = _settings.given(
        "a match", config, settings, named, default_threads(*networks)
    )
    request.games, request.sprt, request.anchor = games, sprt, anchor or ""
    request.openings = _settings.optional_path(openings)
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out
        request.out = _settings.optional_path(folder)
        result = _core.match(request, _settings.asks_to_stop(progress))
    return result if out is not None else result | {"out": None}
