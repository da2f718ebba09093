"""Decides when workers must pause, and which side holds the run back."""

from dataclasses import dataclass

# The learner takes steps for at most two generations' rows at once. The rest is room for the games
# that finish before the workers hear.
MOST_GENERATIONS_AHEAD = 1.5


@dataclass(frozen=True)
class Intake:
    """A line of `keima learn --intake`."""

    waiting: bool
    games: int
    rows: int
    generation_rows: int


class Pacer:
    def __init__(self, first: Intake) -> None:
        self._first = self.intake = first
        self._unread_games = 0

    def hear(self, intake: Intake) -> None:
        if intake.waiting or intake.games != self.intake.games:
            self._unread_games = 0
        self.intake = intake

    def add_games(self, count: int) -> None:
        self._unread_games += count

    def must_hold(self) -> bool:
        """Never while the learner waits, so the two cannot wait for each other."""
        limit = MOST_GENERATIONS_AHEAD * self.intake.generation_rows
        return not self.intake.waiting and self._unread_games * self._rows_per_game() >= limit

    def _rows_per_game(self) -> float:
        # Earlier jobs may have had other settings.
        if new_games := self.intake.games - self._first.games:
            return (self.intake.rows - self._first.rows) / new_games
        return self.intake.rows / max(self.intake.games, 1)


@dataclass
class Balance:
    """How a stretch of time was spent."""

    seconds: float = 0
    waiting_seconds: float = 0
    held_seconds: float = 0
    games: int = 0

    def add(self, seconds: float, waiting: bool, held: bool) -> None:
        self.seconds += seconds
        self.waiting_seconds += seconds * waiting
        self.held_seconds += seconds * held

    def bottleneck(self) -> str:
        return "selfplay" if self.waiting_seconds > self.held_seconds else "learner"

    def figures(self) -> dict[str, object]:
        return {
            "bottleneck": self.bottleneck(),
            "learner_waiting_share": round(self._share(self.waiting_seconds), 3),
            "workers_held_share": round(self._share(self.held_seconds), 3),
        }

    def text(self) -> str:
        side = "self-play" if self.bottleneck() == "selfplay" else "the learner"
        return (
            f"{side} is the bottleneck (learner waits {self._share(self.waiting_seconds):.0%}, "
            f"workers held {self._share(self.held_seconds):.0%})"
        )

    def _share(self, seconds: float) -> float:
        return seconds / self.seconds if self.seconds else 0
