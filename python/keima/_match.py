import json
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

    A player is a Network, a function, a file, "default", "random", "rollout" or "gtp:COMMAND". The
    games are saved only with `out`. `progress` gets `games` of `total`.
    """
    if not isinstance(players, Mapping) or len(players) < 2:
        raise UsageError("a match needs a dict of two players or more, by name")
    words, guests = [], {}
    for name, player in players.items():
        if "=" in name or name != name.strip():
            raise UsageError(f"a player's name has no '=' and no space at its ends, not {name!r}")
        is_spec = isinstance(player, str | os.PathLike)
        words += _settings.flags(player=f"{name}={_settings.text(player) if is_spec else 'python'}")
        if not is_spec:
            kind = getattr(player, "__qualname__", type(player).__qualname__)
            guests[name] = core_network(player), f"python {kind}"
    _settings.require_native(settings)
    for name, own in (player_settings or {}).items():
        _settings.require_native(own)
        words += [f"--with={name}:{key}={value}" for key, value in _settings.pairs(own)]

    networks = [network for network, _ in guests.values()]
    defaults = {"engine.threads": default_threads(threads, *networks)}
    words += _settings.words(config, defaults, settings) + _settings.NATIVE
    words += _settings.flags(
        games=games, size=_settings.side(size), visits=visits, seconds=seconds, komi=komi
    )
    words += _settings.flags(rules=rules, openings=_settings.optional_path(openings), anchor=anchor)
    words += _settings.flags(threads=threads, seed=seed, sprt=sprt and ",".join(map(str, sprt)))
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out
        words += _settings.flags(out=_settings.path(folder))
        result: Json = json.loads(_core.match(words, guests, _settings.asks_to_stop(progress)))
    return result if out is not None else result | {"out": None}
