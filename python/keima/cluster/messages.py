"""What the driver and a worker send each other."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Setup:
    """How a worker is to play. It does not change during a job."""

    config: bytes
    device: str
    threads: int
    # Files of unfinished games for it to go on with, by name.
    unfinished: dict[str, bytes] = field(default_factory=dict)


@dataclass(frozen=True)
class Change:
    """Bytes that replace a file, or are added to it. A file that nothing replaces has gone."""

    contents: bytes
    replaces: bool


@dataclass(frozen=True)
class Parcel:
    """What a worker has to hand over. It is sent again until the driver confirms its number."""

    number: int
    games: list[bytes] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unfinished: dict[str, Change] = field(default_factory=dict)
    # Why self-play is over. No parcel follows one that has this.
    ending: str | None = None
