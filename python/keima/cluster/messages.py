"""What the driver and a worker send each other."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Setup:
    """How a worker is to play. It does not change during a leg."""

    config: bytes
    device: str
    threads: int


@dataclass(frozen=True)
class Parcel:
    """What a worker has to hand over. It is sent again until the driver confirms its number."""

    number: int
    games: list[bytes] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Why self-play is over. No parcel follows one that has this.
    ending: str | None = None
