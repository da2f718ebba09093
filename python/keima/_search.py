import weakref
from dataclasses import dataclass, field

from keima import _core, _settings
from keima._evaluator import AnyNetwork, core_network, default_threads
from keima._position import Position, core_position
from keima._types import FilePath, Floats, Settings


@dataclass(frozen=True)
class Candidate:
    """A move that was searched. Its figures are for Black."""

    move: str
    visits: int
    winrate: float
    score: float
    prior: float
    line: list[str]
    """The play that is expected, beginning with the move."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """What a search found. Its figures are for Black."""

    move: str
    """The move to play. It is the first candidate, but for ties and the end of a game."""
    visits: int
    winrate: float
    score: float
    candidates: list[Candidate] = field(repr=False)
    """The best first."""
    prior: Floats = field(repr=False)
    """[area + 1]: the network's own probabilities."""
    ownership: Floats = field(repr=False)
    """[height, width], from -1 to 1."""


class Engine:
    """Searches positions with one network, whose evaluations it remembers. Threads may share it."""

    def __init__(
        self,
        network: AnyNetwork = None,
        *,
        threads: int | None = None,
        seed: int | None = None,
        config: FilePath | None = None,
        settings: Settings | None = None,
    ) -> None:
        own = core_network(network)
        named = {"engine.threads": threads, "engine.seed": seed}
        given = _settings.given("a search", config, settings, named, default_threads(own))
        # The collector cannot see what the extension holds, and a function may refer to its Engine.
        self._function = own if callable(own) else None
        held = weakref.proxy(own) if callable(own) else own
        self._own = _core.Searcher(held, given)

    def search(
        self,
        position: Position,
        *,
        visits: int | None = None,
        seconds: float | None = None,
        reuse_tree: bool = False,
    ) -> Analysis:
        """It stops at whichever limit comes first. With neither, that is 1,600 visits.

        A tenth of `seconds` is kept for checking a pass, so most searches end that much sooner.

        With `reuse_tree`, it goes on from the tree of the last such search, as `genmove` does, if
        the position follows from that one by a few moves. The visits that it keeps count too.
        """
        limits = _settings.arguments({"play.visits": visits, "play.seconds": seconds})
        found = self._own.search(core_position(position), limits, reuse_tree)
        found["candidates"] = [Candidate(**each) for each in found["candidates"]]
        return Analysis(**found)


def search(
    position: Position,
    network: AnyNetwork = None,
    *,
    visits: int | None = None,
    seconds: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    config: FilePath | None = None,
    settings: Settings | None = None,
) -> Analysis:
    """One search with an Engine of its own."""
    engine = Engine(network, threads=threads, seed=seed, config=config, settings=settings)
    return engine.search(position, visits=visits, seconds=seconds)
